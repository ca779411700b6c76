//! The impls that `#[derive(LlmTools)]` writes. A variant with fields gets a hidden struct as its contract.

use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use serde_derive_internals::ast::Style;
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Data, DeriveInput, GenericArgument, Meta, PathArguments, Token, Type, parse_quote,
};

use crate::attrs::ignored;
use crate::errors::Errors;
use crate::expand::{fits, scoped};
use crate::model::{Body, Model, Variant};
use crate::shape::aliases;
use crate::tokens::optional;

pub(crate) fn tools(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let expanded = match (&input.data, Model::parse(input, &mut errors)) {
        (
            Data::Enum(data),
            Some(
                ref model @ Model {
                    body: Body::Enum(ref variants),
                    ..
                },
            ),
        ) => expand(model, variants.iter().zip(&data.variants), &mut errors),
        _ => {
            errors.at(
                &input.ident,
                "`LlmTools` is for an enum whose variants are the tools; for one tool, derive `LlmContract`",
            );
            TokenStream::new()
        }
    };
    match errors.into_tokens() {
        Some(errors) => {
            let stub = stub(input);
            scoped(quote!(#errors #stub))
        }
        None => expanded,
    }
}

/// An impl to stand beside errors, which keeps each use of the tool set from adding one of its own.
fn stub(input: &DeriveInput) -> TokenStream {
    let mut generics = input.generics.clone();
    generics
        .make_where_clause()
        .predicates
        .push(parse_quote!(Self: 'static));
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let ident = &input.ident;
    let fits = fits(input, None, &[]);
    quote! {
        impl #impl_generics ::contract_core::LlmTools for #ident #type_generics #where_clause {
            fn __tools() -> ::std::vec::Vec<__p::Tool<Self>> { ::std::vec::Vec::new() }
        }
        #fits
    }
}

fn expand<'a>(
    model: &Model<'_>,
    variants: impl Iterator<Item = (&'a Variant<'a>, &'a syn::Variant)>,
    errors: &mut Errors,
) -> TokenStream {
    let (input, ident) = (model.input, &model.input.ident);
    if !input.generics.params.is_empty() {
        errors.at(
            &input.generics,
            "a tool set cannot be generic; name the types in its variants",
        );
    }
    for invariant in input
        .attrs
        .iter()
        .filter(|attribute| attribute.path().is_ident("invariant"))
    {
        errors.at(
            invariant,
            "move this invariant to the tool that it is about",
        );
    }
    let (mut structs, mut tools, mut contracts, mut names) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (variant, original) in variants.filter(|(variant, _)| !variant.serde.skip_deserializing()) {
        let tool = &variant.ident;
        let serde_name = &variant.serde.name().deserialize_name().value;
        let renamed = serde_option(&input.attrs, "rename_all")
            .or(serde_option(&original.attrs, "rename"))
            .is_some();
        let name = if renamed {
            serde_name.clone()
        } else {
            serde_name.to_snake_case()
        };
        if names.contains(&name) {
            errors.at(tool, format!("two tools are named `{name}`; rename one"));
        }
        let (contract, build): (Type, _) = match (variant.fields.style, &variant.fields.list[..]) {
            (Style::Newtype, [field]) => {
                if !variant.attrs.invariants.is_empty() || !field.attrs.invariants.is_empty() {
                    errors.at(
                        tool,
                        "move this tool's invariants to the type of its arguments",
                    );
                }
                if let Some(shape) = &field.attrs.shape {
                    errors.at(
                        shape,
                        "a tool's arguments are read as their own type; move `as` to that type",
                    );
                }
                match accepted(field.ty) {
                    Some(inner) => (inner.clone(), quote!(Self::#tool(__arguments))),
                    None => (
                        field.ty.clone(),
                        quote!(Self::#tool(__arguments.into_inner())),
                    ),
                }
            }
            (Style::Struct | Style::Unit, fields) => {
                let (hidden, members) = (
                    format_ident!("__{}Arguments", tool),
                    fields.iter().map(|field| &field.member),
                );
                structs.push(arguments(model, original, &hidden));
                (
                    parse_quote!(#hidden),
                    quote!({ let __fields = __arguments.into_inner(); Self::#tool { #(#members: __fields.#members),* } }),
                )
            }
            _ => {
                errors.at(
                    &original.fields,
                    "a tool's arguments have names; use named fields, or one struct",
                );
                continue;
            }
        };
        let (aliases, doc) = (
            aliases(variant.serde.aliases(), serde_name),
            optional(variant.attrs.doc.as_ref()),
        );
        tools
            .push(quote!(__p::Tool::new::<#contract>(#name, #aliases, #doc, |__arguments| #build)));
        contracts.push(contract);
        names.push(name);
    }
    let fits = fits(
        input,
        model.attrs.context.as_ref(),
        &contracts.iter().collect::<Vec<_>>(),
    );
    scoped(quote! {
        #(#structs)*
        #[automatically_derived]
        impl ::contract_core::LlmTools for #ident {
            fn __tools() -> ::std::vec::Vec<__p::Tool<Self>> {
                ::std::vec![#(#tools),*]
            }
        }
        #fits
    })
}

/// The struct that holds a variant's fields, with their attributes.
fn arguments(model: &Model<'_>, variant: &syn::Variant, hidden: &syn::Ident) -> TokenStream {
    let ours = |attribute: &&Attribute| {
        ["doc", "serde", "contract", "invariant"]
            .iter()
            .any(|name| attribute.path().is_ident(name))
    };
    let fields = variant.fields.iter().map(|field| {
        let (attributes, name, ty) = (field.attrs.iter().filter(ours), &field.ident, &field.ty);
        let ignored = field.attrs.iter().filter_map(ignored);
        quote!(#(#attributes)* #(#[contract(__ignored = #ignored)])* #name: #ty)
    });
    let invariants = variant
        .attrs
        .iter()
        .filter(|attribute| attribute.path().is_ident("invariant"));
    let rule = serde_option(&variant.attrs, "rename_all")
        .or(serde_option(&model.input.attrs, "rename_all_fields"));
    // What follows the option's name is `= ".."`, or a list such as `(deserialize = "..")`.
    let rule = rule.map(|rule| {
        rule.into_token_stream()
            .into_iter()
            .skip(1)
            .collect::<TokenStream>()
    });
    let ignored = variant.attrs.iter().filter_map(ignored);
    let (rule, context) = (rule.iter(), model.attrs.context.iter());
    quote! {
        #[derive(::contract_core::__private::serde::Deserialize, ::contract_core::LlmContract)]
        #[serde(crate = "::contract_core::__private::serde" #(, rename_all #rule)*)]
        #[contract(__tool #(, context = #context)* #(, __ignored = #ignored)*)]
        #(#invariants)*
        struct #hidden { #(#fields),* }
    }
}

fn serde_option(attributes: &[Attribute], name: &str) -> Option<Meta> {
    let serde = attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("serde"));
    let lists = serde.filter_map(|attribute| {
        attribute
            .parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
            .ok()
    });
    lists.flatten().find(|option| option.path().is_ident(name))
}

/// The `T` of `Accepted<T>`.
fn accepted(ty: &Type) -> Option<&Type> {
    let Type::Path(path) = ty else { return None };
    let last = path
        .path
        .segments
        .last()
        .filter(|segment| segment.ident == "Accepted")?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else {
        return None;
    };
    match arguments.args.first()? {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    }
}
