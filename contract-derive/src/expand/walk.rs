//! Writes the walk over a value, which runs each invariant with its path in the JSON.
//!
//! The walk binds the fields to `__field0`, `__field1` and so on. It goes from the inside out, so
//! that a rule on a type can rely on the rules of its fields.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Ident, Member, Type};

use super::check::{Subject, check, sibling_binding};
use super::enums::content_key;
use super::route::route;
use super::tokens::at;
use super::types::may_hold_contract;
use crate::formats::is_standard_format;
use crate::parse::{Attrs, Body, Field, Fields, Invariant, Model, Variant};

/// Where the fields of a value come from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// serde reads each field that it does not skip from the reply.
    Json,
    /// Code fills the fields, since the type is read through another or the variant is skipped.
    Code,
}

/// Writes the body of `__walk`.
pub(super) fn walk(model: &Model<'_>) -> TokenStream {
    match &model.attrs.context {
        Some(context) => {
            quote!(__walk.with_context::<Self, #context>(self, __path, Self::__walk_in_context);)
        }
        None => rules(model),
    }
}

/// Writes the method that the context calls back, if the type has a context.
pub(super) fn walk_in_context(model: &Model<'_>) -> Option<TokenStream> {
    let context = model.attrs.context.as_ref()?;
    let rules = rules(model);
    Some(quote! {
        fn __walk_in_context(&self, __context: &__p::Itself<#context>, __path: &__p::Path<'_>, __walk: &mut __p::Walk<'_>) {
            #rules
        }
    })
}

fn rules(model: &Model<'_>) -> TokenStream {
    let mut body = match &model.body {
        Body::Struct(fields) => walk_struct(model, fields),
        Body::Enum(variants) => walk_enum(model, variants),
    };
    body = rechecked(&body, &rechecks_of_type(model));
    let garde = garde(model);
    quote!(let __before = __walk.count(); #body #garde)
}

fn garde(model: &Model<'_>) -> Option<TokenStream> {
    let option = model.attrs.garde.as_ref()?;
    let retry = model.attrs.retry;
    let run = quote_spanned!(at(option)=> __p::run_garde::<Self, Self>);
    Some(quote! {
        let __rule = __p::Rule {
            code: ::core::option::Option::None,
            message: ::core::option::Option::None,
            retry: #retry,
            warn: false,
            spans_fields: true,
        };
        __walk.guarded(__path, |__walk| #run(__walk, __path, __rule, self));
    })
}

/// Writes the method that runs one field's rules while the rest of a struct is still streaming.
pub(super) fn walk_part(model: &Model<'_>) -> Option<TokenStream> {
    let value = binding(0);
    let mut arms = TokenStream::new();
    for field in model
        .named_fields()?
        .read()
        .filter(|field| field.is_plain() && !field.is_flattened)
    {
        let (key, ty) = (&field.name, field.ty);
        if !field.attrs.invariants.is_empty() {
            let subject = Subject::Value(value.clone());
            let checks = field
                .attrs
                .invariants
                .iter()
                .map(|each| check(model, each, &subject));
            let inside = walk_inside(model, field, &value, Origin::Json);
            let siblings = field.siblings().map(sibling_binding);
            let mut rules = quote!(#(let #siblings = __p::Sibling::UNKNOWN;)* #(#checks)* #inside);
            if let Some(context) = &model.attrs.context {
                let run = quote!(|#value, __context, __path, __walk| { #rules });
                rules = quote!(__walk.with_context::<#ty, #context>(#value, __path, #run););
            }
            arms.extend(quote! {
                [__p::Segment::Key(#key)] => {
                    if let ::core::option::Option::Some(#value) = &__p::read_part::<#ty>(__json) {
                        #rules
                    }
                }
            });
        }
        if may_hold_contract(ty) {
            arms.extend(quote_spanned! {at(ty)=>
                [__p::Segment::Key(#key), __rest @ ..] => {
                    <#ty as __p::Shaped>::__walk_part(__rest, __json, __path, __walk)
                }
            });
        }
    }
    if arms.is_empty() {
        return None;
    }
    Some(quote! {
        #[inline]
        fn __walk_part(__segments: &[__p::Segment], __json: &str, __path: &__p::Path<'_>, __walk: &mut __p::Walk<'_>) {
            match __segments {
                [] => __p::walk_whole::<Self>(__json, __path, __walk),
                #arms
                _ => {}
            }
        }
    })
}

fn walk_struct(model: &Model<'_>, fields: &Fields<'_>) -> TokenStream {
    let pattern = pattern(fields);
    let inner = walk_fields(model, fields, origin(model));
    // The user wrote a tool's rules on a variant, so they see the fields by name.
    let names = if model.attrs.is_tool_arguments {
        bind_by_name(fields)
    } else {
        TokenStream::new()
    };
    let own = own_checks(model, &model.attrs.invariants, Some(fields), &names);
    quote!(let Self #pattern = self; #inner #own)
}

fn walk_enum(model: &Model<'_>, variants: &[Variant<'_>]) -> TokenStream {
    let arms = variants.iter().map(|variant| walk_variant(model, variant));
    let own = own_checks(model, &model.attrs.invariants, None, &TokenStream::new());
    quote!(match self { #(#arms)* _ => {} } #own)
}

fn walk_variant(model: &Model<'_>, variant: &Variant<'_>) -> TokenStream {
    let Variant { ident, fields, .. } = variant;
    let pattern = pattern(fields);
    let step = content_key(model, variant).map(|key| quote!(let __path = &__path.key(#key);));
    let origin = if variant.is_skipped {
        Origin::Code
    } else {
        origin(model)
    };
    let inner = walk_fields(model, fields, origin);
    let names = bind_by_name(fields);
    let own = own_checks(model, &variant.attrs.invariants, Some(fields), &names);
    quote!(Self::#ident #pattern => { #step #inner #own })
}

fn origin(model: &Model<'_>) -> Origin {
    match model.read_through() {
        Some(_) => Origin::Code,
        None => Origin::Json,
    }
}

/// Runs the invariants on each field, and then those inside it.
fn walk_fields(model: &Model<'_>, fields: &Fields<'_>, origin: Origin) -> TokenStream {
    let mut blocks = TokenStream::new();
    for (index, field) in in_order_of_quotes(fields) {
        let value = binding(index);
        let subject = Subject::Value(value.clone());
        let mut checks = TokenStream::new();
        for invariant in &field.attrs.invariants {
            checks.extend(check(model, invariant, &subject));
        }
        let mut quoted = fields.list.iter().flat_map(Field::siblings);
        if let Some(member) = quoted.find(|member| **member == field.member) {
            let (sibling, name) = (sibling_binding(member), &field.name);
            let peeled = quote_spanned!(at(member)=> __p::Peel(#value).peel());
            blocks.extend(quote_spanned!(at(member)=> __p::sibling_must_be_text(#peeled);));
            blocks.extend(quote!(#[allow(non_snake_case)] let #sibling;));
            checks = quote!(#sibling = __p::Sibling::tested(__walk, #name, |__walk| { #checks }););
        }
        checks.extend(walk_inside(model, field, &value, origin));
        if origin == Origin::Json && !field.is_skipped {
            checks = rechecked(&checks, &rechecks_of_field(field, &value));
        }
        let step = step_to(model, fields, field);
        blocks.extend(quote!({ #step #checks }));
    }
    blocks
}

/// Gives the fields with their indexes, each after those that it quotes. One that quotes a sibling
/// with `warn` comes last, so that it takes no place from one whose rule binds.
fn in_order_of_quotes<'f, 'a>(fields: &'f Fields<'a>) -> Vec<(usize, &'f Field<'a>)> {
    let only_warns = |field: &Field<'_>| {
        let mut invariants = field.attrs.invariants.iter();
        invariants.any(|each| each.warn.is_some() && !each.siblings().is_empty())
    };
    let rank = |field: &'f Field<'a>| {
        let siblings = field.siblings().filter_map(|member| fields.get(member));
        let chains = siblings.map(|sibling| {
            let chain = || fields.quoted_by(sibling).chain([sibling]);
            (
                only_warns(field) || chain().any(only_warns),
                chain().count(),
            )
        });
        chains.max()
    };
    let mut ordered: Vec<_> = fields.list.iter().enumerate().collect();
    ordered.sort_by_key(|(_, field)| rank(field));
    ordered
}

/// Runs the invariants of a field's own type. Only a plain field that is read from the JSON is sure
/// to be a contract, so any other is reached by a route.
fn walk_inside(model: &Model<'_>, field: &Field<'_>, value: &Ident, origin: Origin) -> TokenStream {
    let ty = field.ty;
    if origin == Origin::Json && field.is_plain() {
        return quote_spanned! {at(ty)=>
            <#ty as __p::Shaped>::__walk(#value, __path, __walk);
        };
    }
    let route = route(model, ty);
    quote!(__p::Route::<#ty>::walk(&#route, #value, __path, __walk);)
}

/// Runs the invariants of a type or a variant, if everything inside it has passed. `names` binds
/// what they can see besides `self`, and `fields` is `None` for an enum as a whole.
fn own_checks(
    model: &Model<'_>,
    invariants: &[Invariant],
    fields: Option<&Fields<'_>>,
    names: &TokenStream,
) -> TokenStream {
    if invariants.is_empty() {
        return TokenStream::new();
    }
    let subject = match fields.and_then(sole_binding) {
        Some(value) => Subject::Wrapper(value),
        None => Subject::Whole,
    };
    let blocks = invariants.iter().map(|invariant| {
        let step = fields.and_then(|fields| {
            let field = fields.get(invariant.at.as_ref()?)?;
            step_to(model, fields, field)
        });
        let check = check(model, invariant, &subject);
        quote!({ #step #check })
    });
    quote!(if __walk.count() == __before { #names #(#blocks)* })
}

fn binding(index: usize) -> Ident {
    format_ident!("__field{index}")
}

fn sole_binding(fields: &Fields<'_>) -> Option<Ident> {
    let sole = &fields.sole()?.member;
    let index = fields.list.iter().position(|field| field.member == *sole)?;
    Some(binding(index))
}

/// Writes the pattern that binds every field. Braces work for tuples and units too.
fn pattern(fields: &Fields<'_>) -> TokenStream {
    let members = fields.list.iter().map(|field| &field.member);
    let bindings = (0..).map(binding);
    quote!({ #(#members: #bindings),* })
}

/// Binds each field to its own name. Fields that have none become `_0`, `_1` and so on.
fn bind_by_name(fields: &Fields<'_>) -> TokenStream {
    let statements = fields.list.iter().enumerate().map(|(index, field)| {
        let name = match &field.member {
            Member::Named(name) => name.clone(),
            Member::Unnamed(position) => format_ident!("_{}", position.index, span = position.span),
        };
        let value = binding(index);
        quote!(let #name = #value;)
    });
    statements.collect()
}

/// Moves `__path` down to a field, if the field has a place of its own in the JSON.
fn step_to(model: &Model<'_>, fields: &Fields<'_>, field: &Field<'_>) -> Option<TokenStream> {
    if fields.sole().is_some() || field.is_flattened {
        return None;
    }
    let name = &field.name;
    match field.member {
        Member::Named(_) => Some(quote!(let __path = &__path.key(#name);)),
        Member::Unnamed(_) if model.read_through().is_some() => None,
        Member::Unnamed(_) => {
            // A skipped field takes no place in the array.
            let index = fields.read().position(|read| read.member == field.member)?;
            Some(quote!(let __path = &__path.index(#index);))
        }
    }
}

/// Writes the tests of a field's JSON. With `deserialize_with`, what its `Serialize` writes need not
/// be what is read.
fn rechecks_of_field(field: &Field<'_>, value: &Ident) -> TokenStream {
    let (ty, attrs) = (field.ty, &field.attrs);
    let json = match field.deserialize_with {
        Some(_) => quote!(::core::option::Option::None),
        None => quote!(__p::Built(#value).json()),
    };
    let is_none = quote!(__p::Peel(#value).peel().is_none());
    if attrs.opaque.is_some() && field.deserialize_with.is_some() {
        let is_elsewhere = attrs.is_checked_elsewhere;
        return quote!(__p::cannot_recheck(#is_elsewhere || #is_none, __path, __walk););
    }
    let opaque = attrs.opaque.as_ref().map(|_| quote!(__p::Opaque<#ty>));
    let as_type = attrs
        .as_type
        .as_ref()
        .filter(|as_type| !is_same(as_type, ty));
    let stand_in = as_type.map(ToTokens::to_token_stream).or(opaque);
    rechecks(attrs, stand_in, &json, &is_none)
}

/// Writes the tests of the JSON of a whole value. With `from`, only `into` writes what is read.
fn rechecks_of_type(model: &Model<'_>) -> TokenStream {
    let sole = model
        .struct_fields()
        .and_then(Fields::sole)
        .map(|field| &field.member);
    let json = match (&model.converted_from, model.read_through(), sole) {
        (Some(_), ..) if !model.has_into => quote!(::core::option::Option::None),
        (_, None, Some(member)) => quote!(__p::Built(&self.#member).json()),
        _ => quote!(__p::Built(self).json()),
    };
    // A type that keeps what it was read from has those rules on its walk.
    let is_kept = |source: &&Type| model.all_fields().any(|field| is_same(field.ty, source));
    let stand_in = model.read_through().filter(|source| !is_kept(source));
    let stand_in = stand_in.map(ToTokens::to_token_stream);
    rechecks(&model.attrs, stand_in, &json, &quote!(false))
}

/// Writes what holds `json` to the contract that stands in for its type, and to its `format`.
fn rechecks(
    attrs: &Attrs,
    stand_in: Option<TokenStream>,
    json: &TokenStream,
    is_none: &TokenStream,
) -> TokenStream {
    let is_elsewhere = attrs.is_checked_elsewhere;
    let arguments = quote!(#json, #is_elsewhere || #is_none, __path, __walk);
    let stand_in = stand_in.iter();
    let format = attrs
        .format
        .iter()
        .filter(|name| is_standard_format(&name.value()));
    quote!(#(__p::recheck::<#stand_in>(#arguments);)* #(__p::recheck_format(#format, #arguments);)*)
}

/// Runs `checks`. A value that was built in code has not been through the `schema` layer, so if it
/// passes them, `rechecks` then run on its JSON.
fn rechecked(checks: &TokenStream, rechecks: &TokenStream) -> TokenStream {
    if rechecks.is_empty() {
        return checks.clone();
    }
    quote! {
        let __earlier = __walk.count();
        #checks
        if __walk.is_built() && __walk.count() == __earlier {
            #rechecks
        }
    }
}

fn is_same(one: &Type, other: &Type) -> bool {
    one.to_token_stream().to_string() == other.to_token_stream().to_string()
}
