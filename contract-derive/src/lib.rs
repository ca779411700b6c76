//! The derive macros of llm-contract. Use them through `contract-core`, which re-exports them and
//! holds their documentation.

// Both derives run the same three stages:
//
// 1. `parse` turns the item and its attributes into a model, and reports bad syntax.
// 2. `validate` reports what is well formed but cannot work.
// 3. `expand` writes the impls. It runs only if there was no mistake, and it cannot fail.
//
// To add a rule to `#[invariant]`, start with a variant of `Rule` in `parse/rule.rs`. The crate
// then does not compile until each of these knows the rule:
//
// - `KEYWORDS` in `parse/invariant.rs`, which reads it, and the methods of `Rule`;
// - `validate/rule.rs`, which refuses arguments that can never work;
// - `expand/check.rs`, which tests a value;
// - `expand/tell.rs`, which tells the model of it;
// - `expand/audit.rs`, which gives `lint` its remarks.
//
// An option, such as `retry`, starts as a field of `Invariant` in the same way. Each new message
// gets a case in `diagnostics/`. The code that runs is in contract-core's `check/domain`.

#[cfg(test)]
mod diagnostics;
mod errors;
mod expand;
mod formats;
mod mention;
mod parse;
mod validate;

use proc_macro2::TokenStream;
use syn::{DeriveInput, parse_macro_input};

use crate::errors::Errors;

/// The macro is defined in `contract-derive`. Use it through `contract-core`.
#[proc_macro_derive(LlmContract, attributes(contract, invariant, serde))]
pub fn derive_contract(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    contract(&input)
        .unwrap_or_else(|errors| expand::contract_stub(&input, &errors))
        .into()
}

/// The macro is defined in `contract-derive`. Use it through `contract-core`.
#[proc_macro_derive(LlmTools, attributes(contract, invariant, serde, tool))]
pub fn derive_tools(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    tools(&input)
        .unwrap_or_else(|errors| expand::tools_stub(&input, &errors))
        .into()
}

fn contract(input: &DeriveInput) -> Result<TokenStream, Errors> {
    let mut errors = Errors::default();
    let Some(model) = parse::model(input, &mut errors) else {
        return Err(errors);
    };
    validate::contract(&model, &mut errors);
    errors.into_result()?;
    Ok(expand::contract(&model))
}

fn tools(input: &DeriveInput) -> Result<TokenStream, Errors> {
    let mut errors = Errors::default();
    let model = parse::model(input, &mut errors);
    let Some(set) = parse::tool_set(input, model.as_ref(), &mut errors) else {
        return Err(errors);
    };
    validate::tools(&set, &mut errors);
    errors.into_result()?;
    Ok(expand::tools(&set))
}
