//! Writes the walk over a value that runs its invariants, each with its path in the JSON.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use serde_derive_internals::ast::Style;
use serde_derive_internals::attr::TagType;
use syn::{Ident, Member};

use crate::invariant::Invariant;
use crate::model::{Body, Field, Fields, Model, Variant};
use crate::route::route;
use crate::rules::{self, Subject};
use crate::tokens::at;

pub(crate) fn walk(model: &Model<'_>) -> TokenStream {
    let context = model.attrs.context.as_ref().map(|context| {
        quote!(let ::core::option::Option::Some(__context) = __walk.context::<#context>(__path) else { return };)
    });
    let own = &model.attrs.invariants;
    let body = match &model.body {
        Body::Struct(fields) => {
            let (pattern, inner) = (bindings(fields), visit(model, fields, true));
            let own = checks(model, own, Some(fields), model.attrs.tool);
            quote!(let Self #pattern = self; #inner #own)
        }
        Body::Enum(variants) => {
            let arms = variants.iter().map(|variant| arm(model, variant));
            let own = checks(model, own, None, false);
            quote!(match self { #(#arms)* _ => {} } #own)
        }
    };
    let body = match written_as(model) {
        Some(shape) => rechecked(&body, &quote!(#shape), &quote!(self)),
        None => body,
    };
    quote!(#context let __before = __walk.count(); #body)
}

/// The key that a variant's content stands under, if it has one.
pub(crate) fn variant_key<'a>(model: &'a Model<'_>, variant: &'a Variant<'_>) -> Option<&'a str> {
    if variant.serde.untagged()
        || matches!(variant.fields.style, Style::Unit)
        || model.source().is_some()
    {
        return None;
    }
    match model.serde.tag() {
        TagType::External => Some(&variant.serde.name().deserialize_name().value),
        TagType::Adjacent { content, .. } => Some(content),
        TagType::Internal { .. } | TagType::None => None,
    }
}

fn arm(model: &Model<'_>, variant: &Variant<'_>) -> TokenStream {
    let ident = &variant.ident;
    let step = variant_key(model, variant).map(|key| quote!(let __path = &__path.key(#key);));
    let (pattern, inner) = (
        bindings(&variant.fields),
        visit(model, &variant.fields, !variant.serde.skip_deserializing()),
    );
    let own = checks(
        model,
        &variant.attrs.invariants,
        Some(&variant.fields),
        true,
    );
    quote!(Self::#ident #pattern => { #step #inner #own })
}

fn binding(index: usize) -> Ident {
    format_ident!("__field{index}")
}

fn bindings(fields: &Fields<'_>) -> TokenStream {
    let (members, names) = (
        fields.list.iter().map(|field| &field.member),
        (0..).map(binding),
    );
    quote!({ #(#members: #names),* })
}

/// Moves `__path` down to a field.
fn step(model: &Model<'_>, fields: &Fields<'_>, field: &Field<'_>) -> Option<TokenStream> {
    if fields.sole().is_some() || field.serde.flatten() {
        return None;
    }
    match field.member {
        Member::Named(_) => Some(field.name()).map(|name| quote!(let __path = &__path.key(#name);)),
        Member::Unnamed(_) if model.source().is_some() => None,
        Member::Unnamed(_) => {
            let index = fields
                .read()
                .position(|other| other.member == field.member)?;
            Some(quote!(let __path = &__path.index(#index);))
        }
    }
}

/// The contract that stands in for a field's type, if what `Serialize` writes can be held to it.
fn disguise(field: &Field<'_>) -> Option<TokenStream> {
    if field.serde.deserialize_with().is_some() || field.serde.skip_deserializing() {
        return None;
    }
    let ty = field.ty;
    match (&field.attrs.shape, &field.attrs.opaque) {
        (Some(shape), _) => Some(quote!(#shape)),
        (None, Some(_)) => Some(quote!(__p::Opaque<#ty>)),
        (None, None) => None,
    }
}

/// The type that a whole value is read through, if the value is also written as one.
fn written_as<'a>(model: &'a Model<'_>) -> Option<&'a syn::Type> {
    if model.attrs.shape.is_none() && model.serde.type_into().is_none() {
        return None;
    }
    model.source()
}

/// Runs `checks`. A value that passes them and was built in code is then held to `shape`, as a reply would be.
fn rechecked(checks: &TokenStream, shape: &TokenStream, value: &TokenStream) -> TokenStream {
    quote! {
        let __earlier = __walk.count();
        #checks
        if __walk.is_built() && __walk.count() == __earlier {
            __p::recheck::<#shape>(__p::Built(#value).json(), __path, __walk);
        }
    }
}

/// Runs the invariants on and inside each field. `read` says whether the fields come from the JSON.
fn visit(model: &Model<'_>, fields: &Fields<'_>, read: bool) -> TokenStream {
    let each = fields.list.iter().enumerate().map(|(index, field)| {
        let (ty, value, step) = (field.ty, binding(index), step(model, fields, field));
        let nested = if read && field.is_plain() && model.source().is_none() {
            quote_spanned!(at(ty)=> <#ty as ::contract_core::LlmContract>::__field_walk(#value, __path, __walk);)
        } else {
            let route = route(model, ty);
            quote!(__p::Route::<#ty>::walk(&#route, #value, __path, __walk);)
        };
        let subject = Subject {
            whole: quote!(#value),
            single: Some(quote!(#value)),
            peel: true,
            context: model.attrs.context.is_some(),
        };
        let own = field.attrs.invariants.iter().map(|invariant| rules::check(invariant, &subject));
        let checks = quote!(#(#own)* #nested);
        match disguise(field) {
            Some(shape) if read && model.source().is_none() => {
                let checks = rechecked(&checks, &shape, &quote!(#value));
                quote!({ #step #checks })
            }
            _ => quote!({ #step #checks }),
        }
    });
    each.collect()
}

/// The invariants of a type or a variant, which run only if all inside it has passed.
fn checks(
    model: &Model<'_>,
    invariants: &[Invariant],
    fields: Option<&Fields<'_>>,
    by_name: bool,
) -> TokenStream {
    if invariants.is_empty() {
        return TokenStream::new();
    }
    let list = || {
        fields
            .into_iter()
            .flat_map(|fields| fields.list.iter().enumerate())
    };
    let sole = fields
        .and_then(Fields::sole)
        .and_then(|sole| list().find(|(_, field)| field.member == sole.member));
    let single = sole
        .map(|(index, _)| binding(index))
        .map(|value| quote!(#value));
    let names = list().filter(|_| by_name).map(|(index, field)| {
        let (value, name) = match &field.member {
            Member::Named(name) => (binding(index), name.clone()),
            Member::Unnamed(position) => (
                binding(index),
                format_ident!("_{}", position.index, span = position.span),
            ),
        };
        quote!(let #name = #value;)
    });
    let subject = Subject {
        whole: quote!(self),
        single,
        peel: false,
        context: model.attrs.context.is_some(),
    };
    let each = invariants.iter().map(|invariant| {
        let place = list().find(|(_, field)| Some(&field.member) == invariant.at.as_ref());
        let (step, check) = (
            place.and_then(|(_, field)| step(model, fields?, field)),
            rules::check(invariant, &subject),
        );
        quote!({ #step #check })
    });
    quote!(if __walk.count() == __before { #(#names)* #(#each)* })
}

/// How the value is written as a map's key, for a newtype or a plain enum.
pub(crate) fn key(model: &Model<'_>) -> Option<TokenStream> {
    let body = match &model.body {
        Body::Struct(fields) => {
            let member = &fields.sole()?.member;
            quote!(__p::Nested(&self.#member).key())
        }
        Body::Enum(variants) => {
            let units: Vec<_> = variants
                .iter()
                .filter(|variant| matches!(variant.fields.style, Style::Unit))
                .collect();
            let idents = units.iter().map(|variant| &variant.ident);
            let names = units
                .iter()
                .map(|variant| &variant.serde.name().deserialize_name().value);
            units.first()?;
            quote!(::core::option::Option::Some(::std::string::String::from(match self { #(Self::#idents => #names,)* _ => "" })))
        }
    };
    Some(quote!(fn __key(&self) -> ::core::option::Option<::std::string::String> { #body }))
}
