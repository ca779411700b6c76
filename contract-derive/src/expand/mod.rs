//! The last stage: writes the impls for a model that has no mistakes.
//!
//! The output holds calls, and the logic is in `contract-core`. It reaches that crate as `__core`,
//! and its hidden items as `__p`. Its own variables start with `__` too, so that they do not hide
//! the user's.
//!
//! - `contract` and `tools` put together the impls of the two derives.
//! - `shape` and `enums` describe the JSON. To that, `tell` adds what the model is told of each
//!   rule, `annotations` adds formats, defaults and examples, and `audit` adds the remarks for `lint`.
//! - `walk` visits each part of a value, and `check` tests each rule there, with the guards of
//!   `arithmetic`. `route` and `registry` find the rules inside a type that need not be a contract.
//! - `twin` writes the partial twin of a type.
//! - `fits` says which contexts the type can be checked with.
//! - `bounds`, `source`, `tokens` and `types` are helpers.

mod annotations;
mod arithmetic;
mod audit;
mod bounds;
mod check;
mod contract;
mod enums;
mod fits;
mod origin;
mod registry;
mod route;
mod shape;
mod source;
mod tell;
mod tokens;
mod tools;
mod twin;
mod types;
mod walk;

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

pub(crate) use self::contract::{contract, contract_stub};
pub(crate) use self::tools::{tools, tools_stub};

/// The path by which the user's crate knows `contract-core`.
fn core_path(input: &DeriveInput) -> TokenStream {
    match crate::parse::core_path(input) {
        Some(path) => quote!(#path),
        None => quote!(::contract_core),
    }
}

/// Puts generated items into a scope of their own, where their names meet none of the user's.
fn scoped(input: &DeriveInput, items: TokenStream) -> TokenStream {
    let core = core_path(input);
    quote! {
        #[allow(
            unused_imports, unused_variables, unused_mut, unreachable_patterns, deprecated,
            non_snake_case, unused_parens
        )]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery)]
        const _: () = {
            use #core as __core;
            use #core::__private::{
                self as __p, NamingOther as _, BuiltOther as _, NestedOther as _, PeelOther as _,
                QuoteSource as _, ReaderOther as _, RouteContainer as _, RouteOther as _,
                with::{OfBoth as _, OfValue as _},
            };
            #items
        };
    }
}
