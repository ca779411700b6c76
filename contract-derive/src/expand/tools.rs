//! Puts together the impls that `#[derive(LlmTools)]` writes.
//!
//! The arguments of each tool are a contract. For a variant with named fields, that contract is a
//! hidden struct with the same fields, which derives `LlmContract`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, DeriveInput, Ident, Type, parse_quote};

use super::fits::fits;
use super::tokens::{optional, strings};
use super::twin::{self, Twin};
use super::{core_path, scoped};
use crate::errors::Errors;
use crate::parse::{Arguments, Field, Model, Tool, ToolSet, Variant};

pub(crate) fn tools(set: &ToolSet<'_>) -> TokenStream {
    let ToolSet { model, tools } = set;
    let ident = &model.input.ident;
    let structs = tools.iter().map(|tool| hidden_struct(model, tool));
    let entries = tools.iter().map(entry);
    let contracts: Vec<Type> = tools.iter().map(contract_of).collect();
    let contracts: Vec<&Type> = contracts.iter().collect();
    let fits = fits(model.input, model.attrs.context.as_ref(), &contracts);
    let Twin {
        declaration,
        impls,
        items,
    } = match model.attrs.partial {
        Some(_) => twin::of_tools(set),
        None => Twin::none(no_partial_calls()),
    };
    let scope = scoped(
        model.input,
        quote! {
            #impls
            #(#structs)*
            #[automatically_derived]
            impl __core::LlmTools for #ident {
                #items

                fn __tools() -> ::std::vec::Vec<__p::Tool<Self>> {
                    ::std::vec![#(#entries),*]
                }
            }
            #fits
        },
    );
    quote!(#declaration #scope)
}

fn no_partial_calls() -> TokenStream {
    quote!(
        type __Partial = __p::NoPartialCall;
    )
}

/// Writes the errors beside an empty impl. Without it, each use of the set would add an error.
pub(crate) fn tools_stub(input: &DeriveInput, errors: &Errors) -> TokenStream {
    let mut generics = input.generics.clone();
    let predicates = &mut generics.make_where_clause().predicates;
    predicates.push(parse_quote!(Self: 'static));
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let ident = &input.ident;
    let fits = fits(input, None, &[]);
    let items = no_partial_calls();
    scoped(
        input,
        quote! {
            #errors
            impl #impl_generics __core::LlmTools for #ident #type_generics #where_clause {
                #items
                fn __tools() -> ::std::vec::Vec<__p::Tool<Self>> { ::std::vec::Vec::new() }
            }
            #fits
        },
    )
}

/// Writes the expression that makes one tool.
fn entry(tool: &Tool<'_>) -> TokenStream {
    let contract = contract_of(tool);
    let name = &tool.name;
    let aliases = strings(&tool.variant.aliases);
    let doc = optional(tool.variant.attrs.doc.as_ref());
    let variant = build_variant(tool);
    let approval = tool.needs_approval.then(|| quote!(.with_approval()));
    quote!(__p::Tool::new::<#contract>(#name, #aliases, #doc, |__arguments| #variant) #approval)
}

fn contract_of(tool: &Tool<'_>) -> Type {
    match tool.arguments {
        Arguments::Contract(field) => field.ty.clone(),
        Arguments::Accepted(_, contract) => contract.clone(),
        Arguments::Fields { .. } => {
            let name = hidden_name(tool.variant);
            parse_quote!(#name)
        }
    }
}

/// Writes the expression that turns the accepted `__arguments` into the variant.
fn build_variant(tool: &Tool<'_>) -> TokenStream {
    let Variant { ident, fields, .. } = tool.variant;
    match tool.arguments {
        Arguments::Contract(_) => quote!(Self::#ident(__arguments.into_inner())),
        Arguments::Accepted(..) => quote!(Self::#ident(__arguments)),
        Arguments::Fields { .. } => {
            let members = fields.list.iter().map(|field| &field.member);
            quote!({
                let __fields = __arguments.into_inner();
                Self::#ident { #(#members: __fields.#members),* }
            })
        }
    }
}

fn hidden_name(variant: &Variant<'_>) -> Ident {
    format_ident!("__{}Arguments", variant.ident)
}

/// Writes the struct that holds a variant's fields, if the tool needs one.
fn hidden_struct(model: &Model<'_>, tool: &Tool<'_>) -> Option<TokenStream> {
    let Arguments::Fields { rename_all } = &tool.arguments else {
        return None;
    };
    let variant = tool.variant;
    let core = core_path(model.input);
    let serde = quote!(#core::__private::serde);
    let serde_as_text = serde.to_string();
    let rename_all = rename_all.iter();
    let context = model.attrs.context.iter();
    let retry = model.attrs.retry.then(|| quote!(, retry));
    let elsewhere = variant
        .attrs
        .is_checked_elsewhere
        .then(|| quote!(, checked_elsewhere));
    let invariants = named(&variant.original.attrs, &["invariant"]);
    let name = hidden_name(variant);
    let fields = variant.fields.list.iter().map(hidden_field);
    Some(quote! {
        #[derive(#serde::Deserialize, #core::LlmContract)]
        #[serde(crate = #serde_as_text #(, rename_all #rename_all)*)]
        #[contract(__tool, crate = #core #retry #elsewhere #(, context = #context)*)]
        #(#invariants)*
        struct #name { #(#fields),* }
    })
}

/// Copies a field with the attributes that the hidden struct's derives know.
fn hidden_field(field: &Field<'_>) -> TokenStream {
    let Field { member, ty, .. } = field;
    let known = ["doc", "serde", "contract", "invariant"];
    let attributes = named(&field.original.attrs, &known);
    quote!(#(#attributes)* #member: #ty)
}

fn named<'a>(attributes: &'a [Attribute], names: &[&str]) -> Vec<&'a Attribute> {
    attributes
        .iter()
        .filter(|attribute| names.iter().any(|name| attribute.path().is_ident(name)))
        .collect()
}
