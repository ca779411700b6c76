//! The derive macros of llm-contract. Use them through `contract-core`, which re-exports them.

mod attrs;
mod audit;
mod errors;
mod expand;
mod invariant;
mod literals;
mod model;
mod registry;
mod route;
mod rules;
mod shape;
mod source;
mod tokens;
mod tools;
mod walk;

use proc_macro::TokenStream;

/// Makes a type a contract: it gets a schema for each provider, a reader for replies, and its invariants.
///
/// The type must also derive `Deserialize`. Its `#[serde(..)]` attributes are read as serde reads them, and its doc
/// comments become descriptions.
///
/// # `#[invariant(..)]`
///
/// On a struct, an enum, a variant or a field. A failure rejects at the `domain` layer. A rule on an `Option` skips
/// `None`, and a type's own rules run only when its fields have passed theirs.
///
/// | Rule | Holds when |
/// |---|---|
/// | an expression | It gives `true` or `Some(true)`. It sees `self` on a type, `value` on a field, and the fields by name on a variant |
/// | `range = 1..=10` | The number is in the range. Decimals and dates take strings: `"0.01"..` |
/// | `length = ..=5` | The count of characters, items or entries is in the range |
/// | `pattern = "^a+$"` | The regular expression matches somewhere in the string |
/// | `each(..)` | Every item, or every value of a map, passes the rules inside |
/// | `with = function` | `function(value)`, or `function(value, ctx)` on a type with a context, finds nothing |
///
/// | Option | Means |
/// |---|---|
/// | `message = ".."` | What the violation, and the model, are told |
/// | `code = ".."` | The violation's code |
/// | `at = field` | On a type or a variant, the field to report at |
/// | `retry` | The retry loop may ask the model again |
///
/// Plain `+` wraps in a release build, and the model chooses the numbers. Sum with `checked_add`: `None` rejects.
/// A rule that panics rejects too, with the code `panic`.
///
/// # `#[contract(..)]`
///
/// | Attribute | On | Means |
/// |---|---|---|
/// | `context = Type` | a type | Its invariants can read `ctx`, and it is checked with `check_with` |
/// | `required` | a field | The key must be there, though its value may be `null` |
/// | `as = Type` | a field, a type | Its JSON is that of `Type`: for `deserialize_with`, or a hand-written `Deserialize` |
/// | `opaque` | a field | Its schema comes from schemars' `JsonSchema` |
#[proc_macro_derive(LlmContract, attributes(contract, invariant, serde))]
pub fn derive_contract(input: TokenStream) -> TokenStream {
    expand::contract(&syn::parse_macro_input!(input)).into()
}

/// Makes an enum a set of tools, one for each variant.
///
/// A variant holds its arguments as named fields, as one contract, or as `Accepted<ThatContract>`; a unit variant has
/// none. Its doc comment describes the tool. Its name is in `snake_case`, unless `#[serde(rename)]` or
/// `#[serde(rename_all)]` says otherwise. `#[invariant(..)]` and `#[contract(..)]` work as they do for
/// `#[derive(LlmContract)]`. The enum itself needs no `Deserialize`.
#[proc_macro_derive(LlmTools, attributes(contract, invariant, serde))]
pub fn derive_tools(input: TokenStream) -> TokenStream {
    tools::tools(&syn::parse_macro_input!(input)).into()
}
