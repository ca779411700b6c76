//! Attributes that cannot be read.

use super::{Case, assert_cases};

/// A parser finds these, so they have no underlined text to compare.
const CASES: &[Case] = &[
    Case {
        name: "misspelled rule",
        input: "struct S { #[invariant(lenght = 1..)] a: u8 }",
        underlined: None,
        message: "unknown option `lenght`; did you mean `length`?",
    },
    Case {
        name: "misspelled retry",
        input: "struct S { #[invariant(range = 1.., retyr)] a: u8 }",
        underlined: None,
        message: "unknown option `retyr`; did you mean `retry`?",
    },
    Case {
        name: "misspelled each",
        input: "struct S { #[invariant(eahc(range = 1..))] a: u8 }",
        underlined: None,
        message: "unknown option `eahc`; did you mean `each`?",
    },
    Case {
        name: "rule in another case",
        input: "struct S { #[invariant(Range = 1..)] a: u8 }",
        underlined: None,
        message: "unknown option `Range`; did you mean `range`?",
    },
    Case {
        name: "rule of another crate",
        input: r#"struct S { #[invariant(regex = "a")] a: u8 }"#,
        underlined: None,
        message: "unknown option `regex`; did you mean `pattern`?",
    },
    Case {
        name: "unknown rule",
        input: "struct S { #[invariant(email = true)] a: u8 }",
        underlined: None,
        message: "unknown option `email`; expected one of `range`, `length`, `pattern`, `format`, \
                  `one_of`, `quote_of`, `origin`, `each`, `with`, `message`, `code`, `at`, `retry`, \
                  `warn`, `approval`",
    },
    Case {
        name: "no rule",
        input: r#"struct S { #[invariant(message = "m")] a: u8 }"#,
        underlined: None,
        message: "this checks nothing; add an expression, `range`, `length`, `pattern`, `one_of`, \
                  `quote_of`, `each` or `with`",
    },
    Case {
        name: "range as a call",
        input: "struct S { #[invariant(range(min = 1))] a: u8 }",
        underlined: None,
        message: "write `range = 1..=10`",
    },
    Case {
        name: "length as a call",
        input: "struct S { #[invariant(length(min = 1))] a: u8 }",
        underlined: None,
        message: "write `length = 1..=10`",
    },
    Case {
        name: "range of one number",
        input: "struct S { #[invariant(range = 1)] a: u8 }",
        underlined: None,
        message: "`range` takes a range, such as `1..=10`, `1..` or `..=10`",
    },
    Case {
        name: "length of a constant",
        input: "struct S { #[invariant(length = MAX)] a: u8 }",
        underlined: None,
        message: "`length` takes a range, such as `1..=10`, `1..` or `..=10`",
    },
    Case {
        name: "each with a value",
        input: "struct S { #[invariant(each = f)] a: u8 }",
        underlined: None,
        message: "write `each(..)`, with the rules inside",
    },
    Case {
        name: "retry with a value",
        input: "struct S { #[invariant(range = 1.., retry = true)] a: u8 }",
        underlined: None,
        message: "write `retry` alone",
    },
    Case {
        name: "quoted function",
        input: r#"struct S { #[invariant(with = "f")] a: u8 }"#,
        underlined: None,
        message: "write `with = function`, with no quotes",
    },
    Case {
        name: "quoted field",
        input: r#"#[invariant(true, at = "a")] struct S { a: u8 }"#,
        underlined: None,
        message: "write `at = field`, with no quotes",
    },
    Case {
        name: "two messages",
        input: r#"struct S { #[invariant(true, message = "a", message = "b")] a: u8 }"#,
        underlined: None,
        message: "`message` is given twice; keep one",
    },
    Case {
        name: "two codes",
        input: r#"struct S { #[invariant(true, code = "a", code = "b")] a: u8 }"#,
        underlined: None,
        message: "`code` is given twice; keep one",
    },
    Case {
        name: "two places",
        input: "#[invariant(true, at = a, at = a)] struct S { a: u8 }",
        underlined: None,
        message: "`at` is given twice; keep one",
    },
    Case {
        name: "misspelled contract option",
        input: "#[contract(contxt = u8)] struct S;",
        underlined: None,
        message: "unknown option `contxt`; did you mean `context`?",
    },
    Case {
        name: "rule as a contract option",
        input: "struct S { #[contract(min = 1)] a: u8 }",
        underlined: None,
        message: "`min` is a rule; write it as `range` in `#[invariant(..)]`",
    },
    Case {
        name: "context on a field",
        input: "struct S { #[contract(context = u8)] a: u8 }",
        underlined: None,
        message: "`context` belongs on the struct or the enum",
    },
    Case {
        name: "opaque on a type",
        input: "#[contract(opaque)] struct S;",
        underlined: None,
        message: "`opaque` belongs on a field",
    },
    Case {
        name: "required on a variant",
        input: "enum E { #[contract(required)] A }",
        underlined: None,
        message: "`required` belongs on a field",
    },
    Case {
        name: "as on a variant",
        input: "enum E { #[contract(as = u8)] A }",
        underlined: None,
        message: "`as` belongs on a field or a type",
    },
    Case {
        name: "quoted type",
        input: r#"struct S { #[contract(as = "u8")] a: u8 }"#,
        underlined: None,
        message: "write `as = Type`, with no quotes",
    },
    Case {
        name: "missing type",
        input: "#[contract(context)] struct S;",
        underlined: None,
        message: "write `context = Type`, with no quotes",
    },
    Case {
        name: "union",
        input: "union U { a: u8 }",
        underlined: None,
        message: "Serde does not support derive for unions",
    },
];

#[test]
fn bad_syntax_names_the_fix() {
    assert_cases(crate::contract, CASES);
}
