//! Writes the expression that describes a type's JSON.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use serde_derive_internals::ast::Style;
use serde_derive_internals::attr::{self, TagType};
use serde_derive_internals::name::Name;

use crate::attrs::Attrs;
use crate::audit::audit;
use crate::invariant::Invariant;
use crate::model::{Body, Field, Fields, Model, Variant};
use crate::rules;
use crate::tokens::{at, optional};

pub(crate) fn shape(model: &Model<'_>) -> TokenStream {
    let own = match &model.body {
        Body::Struct(fields) => Some(fields),
        Body::Enum(_) => None,
    };
    let node = match (model.source(), &model.body) {
        (Some(source), _) if model.attrs.shape.is_some() => {
            quote_spanned!(at(source)=> __p::through::<#source>(__builder).held_by::<Self>())
        }
        (Some(source), _) => {
            quote_spanned!(at(source)=> __p::through::<#source>(__builder).converted_to::<Self>())
        }
        (None, Body::Enum(variants)) => enumeration(model, variants),
        (None, Body::Struct(fields)) => structure(model, fields),
    };
    let node = described(node, &model.attrs, own);
    let mut remarks = audit(model);
    if model.attrs.shape.is_some() {
        remarks.extend(quote!(__node.remark(&[], __p::audit::other_kind::<Self>());));
    }
    if remarks.is_empty() {
        node
    } else {
        quote!({ let mut __node = #node; #remarks __node })
    }
}

/// Adds the doc comment, and tells the model of each invariant.
fn described(node: TokenStream, attrs: &Attrs, fields: Option<&Fields<'_>>) -> TokenStream {
    let doc = attrs.doc.iter();
    let node = quote!(#node #(.doc(#doc))*);
    let place = |invariant: &Invariant| {
        fields?
            .list
            .iter()
            .find(|field| Some(&field.member) == invariant.at.as_ref())
            .map(Field::name)
    };
    let told: TokenStream = attrs
        .invariants
        .iter()
        .map(|invariant| rules::tell(invariant, place(invariant)))
        .collect();
    if told.is_empty() {
        node
    } else {
        quote!({ let mut __node = #node; #told __node })
    }
}

fn structure(model: &Model<'_>, fields: &Fields<'_>) -> TokenStream {
    let all_default = !model.serde.default().is_none();
    match model.serde.tag() {
        // serde writes a struct's tag and does not need it back. Where it denies unknown fields, it refuses it.
        TagType::Internal { tag } if !model.serde.deny_unknown_fields() => {
            let name = &model.serde.name().deserialize_name().value;
            let name = quote!(__p::Node::choices(
                ::std::vec![__p::Choice::new(#name, &[], ::core::option::Option::None)]
            ));
            object(
                fields,
                all_default,
                Some(quote!(__p::Prop::new(#tag, &[], __p::Presence::Defaulted, #name))),
            )
        }
        _ => content(fields, all_default),
    }
}

/// The fields of a struct or a variant.
fn content(fields: &Fields<'_>, all_default: bool) -> TokenStream {
    if let Some(field) = fields.sole() {
        return value(field);
    }
    match fields.style {
        Style::Struct => object(fields, all_default, None),
        Style::Tuple => {
            let items = fields.read().map(value);
            quote!(__p::Node::tuple(::std::vec![#(#items),*]))
        }
        Style::Unit | Style::Newtype => quote!(__p::Node::null()),
    }
}

/// Named fields, after `tag` if there is one. A flattened field splits them into parts, which keeps the order.
fn object(fields: &Fields<'_>, all_default: bool, tag: Option<TokenStream>) -> TokenStream {
    let closed = |props: Vec<TokenStream>| quote!(__p::Node::object(::std::vec![#(#props),*]));
    let (mut parts, mut props) = (Vec::new(), Vec::from_iter(tag));
    for field in fields.read() {
        if !field.serde.flatten() {
            props.push(prop(field, all_default));
            continue;
        }
        parts.push(closed(std::mem::take(&mut props)));
        parts.push(flattened(field));
    }
    if parts.is_empty() {
        return closed(props);
    }
    parts.push(closed(props));
    all(&parts)
}

fn flattened(field: &Field<'_>) -> TokenStream {
    let node = value(field);
    // A function cannot be asked how it reads, so the type that `as` names answers for it.
    let read_as = match field.serde.deserialize_with() {
        Some(_) => field.attrs.shape.as_ref(),
        None => Some(field.ty),
    };
    match read_as {
        Some(ty) => quote!(__p::flattened::<#ty>(#node)),
        None => quote!(#node.buffered()),
    }
}

fn all(parts: &[TokenStream]) -> TokenStream {
    quote!({
        let __parts = ::std::vec![#(#parts),*];
        __builder.all(__parts)
    })
}

pub(crate) fn aliases<'a>(all: impl IntoIterator<Item = &'a Name>, name: &str) -> TokenStream {
    let others = all
        .into_iter()
        .map(|alias| &alias.value)
        .filter(|alias| *alias != name);
    quote!(&[#(#others),*])
}

fn prop(field: &Field<'_>, all_default: bool) -> TokenStream {
    let (name, ty, node) = (field.name(), field.ty, value(field));
    let aliases = aliases(field.serde.aliases(), name);
    let custom = field.serde.deserialize_with().is_some();
    let presence = match field.serde.default() {
        _ if field.attrs.required.is_some() => quote!(Required),
        attr::Default::Default if !custom => {
            quote_spanned!(at(ty)=> of::<#ty>(__p::Presence::Defaulted))
        }
        attr::Default::Default | attr::Default::Path(_) => quote!(Defaulted),
        attr::Default::None if all_default => quote!(Defaulted),
        attr::Default::None if custom => quote!(Required),
        attr::Default::None => quote_spanned!(at(ty)=> of::<#ty>(__p::Presence::Required)),
    };
    quote!(__p::Prop::new(#name, #aliases, __p::Presence::#presence, #node))
}

fn value(field: &Field<'_>) -> TokenStream {
    let ty = field.ty;
    let node = match (&field.attrs.shape, &field.attrs.opaque) {
        (Some(shape), _) => quote_spanned!(at(shape)=> __p::through::<#shape>(__builder)),
        (_, Some(_)) => {
            quote_spanned!(at(ty)=> __p::with_named_rules::<#ty>(__builder, __p::opaque::<#ty>))
        }
        _ => {
            quote_spanned!(at(ty)=> <#ty as ::contract_core::LlmContract>::__field_shape(__builder))
        }
    };
    let node = match field.serde.deserialize_with() {
        _ if field.is_plain() => node,
        Some(read) => {
            quote!(#node.holding(|__text| __p::read_with(__text, |__json| #read(__json).map(|_: #ty| ()))))
        }
        None if field.attrs.shape.is_some() => quote!({
            let mut __node = #node.nullable_like::<#ty>().held_by::<#ty>();
            __node.remark(&[], __p::audit::other_kind::<#ty>());
            __node
        }),
        None => quote!(#node.nullable_like::<#ty>().held_by::<#ty>()),
    };
    described(node, &field.attrs, None)
}

fn choice(variant: &Variant<'_>, doc: Option<&String>) -> TokenStream {
    let name = &variant.serde.name().deserialize_name().value;
    let (aliases, doc) = (aliases(variant.serde.aliases(), name), optional(doc));
    quote!(__p::Choice::new(#name, #aliases, #doc))
}

fn is_unit(variant: &Variant<'_>) -> bool {
    matches!(variant.fields.style, Style::Unit | Style::Newtype) && variant.fields.sole().is_none()
}

fn enumeration(model: &Model<'_>, variants: &[Variant<'_>]) -> TokenStream {
    let idents = variants.iter().map(|variant| &variant.ident);
    let indexes = 0..variants.len();
    let pick = quote!(|__text| __p::variant_of::<Self>(__text, |__value| match __value { #(Self::#idents { .. } => #indexes),* }));
    let (mut names, mut branches, mut untagged) = (Vec::new(), Vec::new(), false);
    for (index, variant) in variants
        .iter()
        .enumerate()
        .filter(|(_, variant)| !variant.serde.skip_deserializing())
    {
        let tagging = if variant.serde.untagged() {
            &TagType::None
        } else {
            model.serde.tag()
        };
        if matches!(tagging, TagType::External) && is_unit(variant) {
            names.push(choice(variant, variant.attrs.doc.as_ref()));
            continue;
        }
        let mut node = described(
            branch(variant, tagging),
            &variant.attrs,
            Some(&variant.fields),
        );
        // Beside an untagged variant, serde falls from any variant that it cannot read to the next.
        if matches!(tagging, TagType::None)
            || variants.iter().any(|variant| variant.serde.untagged())
        {
            (node, untagged) = (quote!(#node.variant(__pick, #index)), true);
        }
        branches.push(node);
    }
    let names = (!names.is_empty()).then(|| quote!(__p::Node::choices(::std::vec![#(#names),*]),));
    let pick =
        untagged.then(|| quote!(let __pick: fn(&str) -> ::core::option::Option<usize> = #pick;));
    quote!({ #pick __p::Node::union(::std::vec![#names #(#branches),*]) })
}

fn branch(variant: &Variant<'_>, tagging: &TagType) -> TokenStream {
    let (name, content) = (
        &variant.serde.name().deserialize_name().value,
        content(&variant.fields, false),
    );
    let tag = |key: &str| {
        let choice = choice(variant, None);
        quote!(__p::Prop::tag(#key, &[], __p::Node::choices(::std::vec![#choice])))
    };
    let closed = |props: TokenStream| quote!(__p::Node::object(::std::vec![#props]));
    match tagging {
        TagType::None => content,
        TagType::External => {
            let aliases = aliases(variant.serde.aliases(), name);
            closed(quote!(__p::Prop::tag(#name, #aliases, #content)))
        }
        TagType::Internal { tag: key } | TagType::Adjacent { tag: key, .. } if is_unit(variant) => {
            closed(tag(key))
        }
        TagType::Internal { tag: key } => {
            let node = match variant.fields.sole() {
                Some(_) => all(&[closed(tag(key)), content]),
                None => object(&variant.fields, false, Some(tag(key))),
            };
            quote!(#node.buffered())
        }
        TagType::Adjacent {
            tag: key,
            content: content_key,
        } => {
            let presence = match variant
                .fields
                .sole()
                .filter(|field| field.serde.deserialize_with().is_none())
            {
                Some(Field { ty, .. }) => quote!(of::<#ty>(__p::Presence::Required)),
                None => quote!(Required),
            };
            let tag = tag(key);
            closed(
                quote!(#tag, __p::Prop::new(#content_key, &[], __p::Presence::#presence, #content)),
            )
        }
    }
}
