//! Writes the expression that describes the JSON of a type and of its fields, as a `Node`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::annotations::{annotated, made_default, with_default};
use super::audit::audit;
use super::enums;
use super::route::place_of;
use super::tell::tell;
use super::tokens::{amended, at, strings};
use crate::parse::{Attrs, Body, Field, FieldDefault, Fields, Invariant, Model, Style, Tagging};

/// What serde does about a missing field that has no default of its own.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Missing {
    /// It takes the field from the default of the whole struct.
    Defaulted,
    /// It fails, unless the field's type is an `Option`.
    Refused,
}

pub(super) fn shape(model: &Model<'_>) -> TokenStream {
    let node = if let Some(source) = &model.attrs.as_type {
        quote_spanned!(at(source)=> __p::through::<#source>(__builder).held_by::<Self>())
    } else if let Some(source) = &model.converted_from {
        quote_spanned!(at(source)=> __p::through::<#source>(__builder).converted_to::<Self>())
    } else {
        match &model.body {
            Body::Struct(fields) => structure(model, fields),
            Body::Enum(variants) => enums::enumeration(model, variants),
        }
    };
    let node = described(model, node, &model.attrs, model.struct_fields());
    let has_final_garde = model.attrs.garde.is_some() && !model.attrs.retry;
    let finality = has_final_garde.then(|| quote!(__node.note_final_rule();));
    let audit = audit(model);
    amended(node, quote!(#finality #audit))
}

/// Adds the doc comment to `node`, and tells the model of each invariant. `fields` are those that
/// an `at` can name.
pub(super) fn described(
    model: &Model<'_>,
    node: TokenStream,
    attrs: &Attrs,
    fields: Option<&Fields<'_>>,
) -> TokenStream {
    let doc = attrs.doc.iter();
    let key_of = |invariant: &Invariant| Some(fields?.get(invariant.at.as_ref()?)?.name.as_str());
    let told = attrs
        .invariants
        .iter()
        .map(|each| tell(model, each, key_of(each)));
    amended(
        annotated(quote!(#node #(.doc(#doc))*), attrs),
        told.collect(),
    )
}

fn structure(model: &Model<'_>, fields: &Fields<'_>) -> TokenStream {
    let missing = if model.has_default {
        Missing::Defaulted
    } else {
        Missing::Refused
    };
    // serde writes a struct's tag, but does not need it back, so the tag may be left out. If the
    // struct denies unknown fields, serde even refuses its own tag.
    if let Tagging::Internal { tag } = &model.tagging
        && !model.denies_unknown_fields
    {
        let name = &model.name;
        let choice = quote!(__p::Choice::new(#name, &[], ::core::option::Option::None));
        let value = quote!(__p::Node::choices(::std::vec![#choice]));
        let tag = quote!(__p::Prop::new(#tag, &[], __p::Presence::Defaulted, #value));
        return object(model, fields, missing, Some(tag));
    }
    content(model, fields, missing)
}

/// Describes the fields of a struct or a variant.
pub(super) fn content(model: &Model<'_>, fields: &Fields<'_>, missing: Missing) -> TokenStream {
    if let Some(field) = fields.sole() {
        return value(model, field);
    }
    match fields.style {
        Style::Named => object(model, fields, missing, None),
        Style::Tuple => {
            let items = fields.read().map(|field| value(model, field));
            quote!(__p::Node::tuple(::std::vec![#(#items),*]))
        }
        // A newtype gets here only if its field is skipped.
        Style::Unit | Style::Newtype => quote!(__p::Node::null()),
    }
}

/// Describes named fields, after `tag` if there is one. A flattened field splits the others into
/// the parts before and after it, so that the keys keep their order.
pub(super) fn object(
    model: &Model<'_>,
    fields: &Fields<'_>,
    missing: Missing,
    tag: Option<TokenStream>,
) -> TokenStream {
    let mut parts = Vec::new();
    let mut props = Vec::from_iter(tag);
    for field in fields.read() {
        if field.is_flattened {
            parts.push(closed_object(&props));
            parts.push(flattened(model, field));
            props.clear();
        } else {
            props.push(prop(model, field, missing));
        }
    }
    let mut node = if parts.is_empty() {
        closed_object(&props)
    } else {
        parts.push(closed_object(&props));
        merged(&parts)
    };
    let skipped = fields.list.iter().filter(|field| field.is_skipped);
    for make in skipped.filter_map(|field| made_default(model, field, missing)) {
        node = quote!({ __builder.note_skipped_default(#make); #node });
    }
    match &skipped_keys(fields)[..] {
        [] => node,
        keys => quote!(#node.skipping(__builder, &[#(#keys),*])),
    }
}

/// Lists the keys of the skipped fields, unless a field that is read has the same.
fn skipped_keys<'f>(fields: &'f Fields<'_>) -> Vec<&'f String> {
    let skipped = fields
        .list
        .iter()
        .filter(|field| field.is_skipped && !field.is_flattened);
    let keys = skipped.map(|field| &field.name);
    keys.filter(|key| fields.read().all(|field| field.name != **key))
        .collect()
}

/// Describes an object that has these properties and no others.
pub(super) fn closed_object(props: &[TokenStream]) -> TokenStream {
    quote!(__p::Node::object(::std::vec![#(#props),*]))
}

/// Describes one object that has the keys of all the parts.
pub(super) fn merged(parts: &[TokenStream]) -> TokenStream {
    quote!({
        let __parts = ::std::vec![#(#parts),*];
        __builder.all(__parts)
    })
}

fn flattened(model: &Model<'_>, field: &Field<'_>) -> TokenStream {
    let node = value(model, field);
    // A function cannot be asked how it reads, so the type that `as` names answers for it.
    let read_as = match field.deserialize_with {
        Some(_) => field.attrs.as_type.as_ref(),
        None => Some(field.ty),
    };
    match read_as {
        Some(ty) => quote!(__p::flattened::<#ty>(#node)),
        None => quote!(#node.buffered()),
    }
}

fn prop(model: &Model<'_>, field: &Field<'_>, missing: Missing) -> TokenStream {
    let name = &field.name;
    let aliases = strings(&field.aliases);
    let presence = presence(field, missing);
    let node = with_default(value(model, field), model, field, missing);
    let mut prop = quote!(__p::Prop::new(#name, #aliases, __p::Presence::#presence, #node));
    if let Some(make) = made_default(model, field, missing) {
        prop = quote!(#prop.defaulted(#make));
    }
    if may_tell_null_apart(field, missing) {
        prop = quote!(#prop.may_tell_null_apart());
    }
    match field.attrs.hidden {
        Some(_) => {
            let member = &field.member;
            quote!({ __builder.note_hidden(::core::stringify!(#member)); #prop.hidden(__builder) })
        }
        None => prop,
    }
}

/// Says whether the field's key must be there. `of::<T>` leaves it to the compiler to find out
/// whether the type is an `Option`, whose missing key serde reads as `None`.
fn presence(field: &Field<'_>, missing: Missing) -> TokenStream {
    if field.attrs.required.is_some() {
        return quote!(Required);
    }
    let ty = field.ty;
    let has_function = field.deserialize_with.is_some();
    match field.default {
        Some(FieldDefault::Trait) if !has_function => {
            quote_spanned!(at(ty)=> of::<#ty>(__p::Presence::Defaulted))
        }
        Some(_) => quote!(Defaulted),
        None if missing == Missing::Defaulted => quote!(Defaulted),
        // With `deserialize_with`, serde wants the key even for an `Option`.
        None if has_function => quote!(Required),
        None => quote_spanned!(at(ty)=> of::<#ty>(__p::Presence::Required)),
    }
}

/// Whether the field may be a double option, or a type of the user's that does the same job.
fn may_tell_null_apart(field: &Field<'_>, missing: Missing) -> bool {
    if field.default.is_none() && missing != Missing::Defaulted {
        return false;
    }
    match inside_option(field.ty) {
        // serde's own reading of two options gives the outer `None` for `null`.
        Some(inner) => field.deserialize_with.is_some() && inside_option(inner).is_some(),
        None => field.deserialize_with.is_none(),
    }
}

/// The `T` of a type that is written as `Option<T>`.
pub(super) fn inside_option(ty: &syn::Type) -> Option<&syn::Type> {
    let last = match ty {
        syn::Type::Group(group) => return inside_option(&group.elem),
        syn::Type::Path(path) => path.path.segments.last()?,
        _ => return None,
    };
    let syn::PathArguments::AngleBracketed(arguments) = &last.arguments else {
        return None;
    };
    match arguments.args.first()? {
        syn::GenericArgument::Type(inner) if last.ident == "Option" => Some(inner),
        _ => None,
    }
}

/// Describes the value of a field.
fn value(model: &Model<'_>, field: &Field<'_>) -> TokenStream {
    let ty = field.ty;
    let node = if let Some(as_type) = &field.attrs.as_type {
        let node = quote_spanned!(at(as_type)=> __p::through::<#as_type>(__builder));
        tied_to_field(node, field)
    } else if field.attrs.opaque.is_some() {
        let (place, must_run) = (place_of(model, field), !field.attrs.is_checked_elsewhere);
        let node = quote_spanned!(at(ty)=> __p::opaque::<#ty>(__builder, #place, #must_run));
        tied_to_field(node, field)
    } else {
        quote_spanned!(at(ty)=> <#ty as __p::Shaped>::__shape(__builder))
    };
    let node = described(model, node, &field.attrs, None);
    if field.attrs.is_verbatim {
        return quote!(#node.verbatim());
    }
    node
}

/// A node from `as` or `opaque` may allow JSON that the field does not read. This has the node try
/// the field's own reading too, so that such a value is rejected at its own path.
fn tied_to_field(node: TokenStream, field: &Field<'_>) -> TokenStream {
    let ty = field.ty;
    if let Some(function) = &field.deserialize_with {
        let read = quote!(|__json| #function(__json).map(|_: #ty| ()));
        return quote!(#node.holding(|__text| __p::read_with(__text, #read)));
    }
    let node = quote!(#node.nullable_like::<#ty>().held_by::<#ty>());
    if field.attrs.as_type.is_none() {
        return node;
    }
    let remark = quote!(__node.remark(&[], __p::audit::other_kind::<#ty>()););
    amended(node, remark)
}

/// Writes the method that gives the value as the key of a map, for the path of a violation. Only a
/// newtype or a unit variant can be a key.
pub(super) fn key_method(model: &Model<'_>) -> Option<TokenStream> {
    let (key, is_listed) = match &model.body {
        Body::Struct(fields) => {
            let member = &fields.sole()?.member;
            let inner = quote!(__p::Nested(&self.#member));
            (quote!(#inner.key()), quote!(#inner.is_listed_key()))
        }
        Body::Enum(variants) => {
            let is_listed = quote!(__p::Shaped::__key(self).is_some());
            (enums::unit_name(variants)?, is_listed)
        }
    };
    Some(quote! {
        fn __key(&self) -> ::core::option::Option<::std::string::String> { #key }
        fn __is_listed_key(&self) -> bool { #is_listed }
    })
}
