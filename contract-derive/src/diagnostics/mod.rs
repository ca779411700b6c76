//! A named case for each error that the derives report.
//!
//! These run on tokens, with no compiler. What needs one is in `tests/compile-errors`: the errors from
//! trait bounds, the stub impls, and the places that a parser's errors point at.

mod contracts;
mod syntax;
mod tools;

use proc_macro2::TokenStream;
use syn::DeriveInput;

use crate::errors::{Errors, Mistake};

/// An item that has exactly one mistake.
struct Case {
    name: &'static str,
    input: &'static str,
    /// The code that the error underlines. A parser's error keeps only a span, which has no text
    /// outside the compiler, so for those this is `None`.
    underlined: Option<&'static str>,
    message: &'static str,
}

type Derive = fn(&DeriveInput) -> Result<TokenStream, Errors>;

/// Returns the underlined code and the message of each error.
fn errors_of(derive: Derive, input: &str) -> Vec<(Option<String>, String)> {
    let Err(errors) = derive(&syn::parse_str(input).unwrap()) else {
        return Vec::new();
    };
    let described = errors.mistakes.into_iter().map(|mistake| match mistake {
        Mistake::Syntax(error) => (None, error.to_string()),
        Mistake::Misuse { tokens, message } => (Some(unspaced(&tokens.to_string())), message),
    });
    described.collect()
}

fn unspaced(code: &str) -> String {
    code.replace(' ', "")
}

fn assert_cases(derive: Derive, cases: &[Case]) {
    for case in cases {
        let expected = (case.underlined.map(unspaced), case.message.to_owned());
        assert_eq!(errors_of(derive, case.input), [expected], "{}", case.name);
    }
}

#[test]
fn one_build_shows_every_mistake() {
    let input = "struct S<'a> {
        #[invariant(rang = 1..)] a: u8,
        #[invariant(range = 2..1)] b: u8,
        #[invariant(self.a > 0)] c: &'a str,
    }";
    let errors = errors_of(crate::contract, input);
    let underlined: Vec<_> = errors.iter().map(|(code, _)| code.as_deref()).collect();
    assert_eq!(underlined, [None, Some("2..1"), Some("'a"), Some("self")]);
}

#[test]
fn what_only_resembles_a_mistake_is_accepted() {
    let inputs = [
        "enum E { #[invariant(ready)] A { ready: bool } }",
        "enum E { #[invariant(*ctx > 0)] A { ctx: u8 } }",
        "#[invariant(self.ctx > 0)] struct S { ctx: u8 }",
        "#[invariant(range = 1..)] struct S(u8);",
        "struct S(#[invariant(range = 3..=3)] u8);",
        "#[contract(checked_elsewhere)] enum E { A { #[validate(email)] a: String } }",
        "#[contract(garde)] struct S { #[garde(ascii)] a: String }",
        "struct S { #[contract(hidden)] #[schemars(skip)] a: Option<u8> }",
        "struct S(#[invariant(length = 0)] String);",
        r#"struct S(#[invariant(range = "9".."10.5")] Decimal);"#,
        r#"#[serde(from = "u8")] struct S(#[serde(deserialize_with = "f")] u8);"#,
    ];
    for input in inputs {
        assert_eq!(errors_of(crate::contract, input), [], "{input}");
    }
}
