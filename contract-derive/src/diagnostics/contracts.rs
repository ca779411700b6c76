//! Contracts that are well formed, but cannot work.

use super::{Case, assert_cases};

/// Rules that no value, or every value, would pass.
const RULES: &[Case] = &[
    Case {
        name: "hidden with no default",
        input: "struct T { #[contract(hidden)] a: u8 }",
        underlined: Some("hidden"),
        message: "the model never gives a hidden field, so add `#[serde(default)]`, or make it an `Option`",
    },
    Case {
        name: "hidden with no key",
        input: "struct T(#[contract(hidden)] Option<u8>);",
        underlined: Some("hidden"),
        message: "`hidden` is for a field that serde reads by its own key",
    },
    Case {
        name: "a rule of garde that would not run",
        input: "struct T { #[garde(range(max = 5))] a: u8, #[garde(skip)] b: u8 }",
        underlined: Some("range"),
        message: "the contract does not apply this `#[garde(..)]`; write it as an `#[invariant(..)]`, or put `#[contract(garde)]` on the type; if your own code checks it, write `#[contract(checked_elsewhere)]`",
    },
    Case {
        name: "a rule of schemars",
        input: "struct T { #[schemars(description = \"A\", length(max = 5))] a: String }",
        underlined: Some("length"),
        message: "the contract does not apply this `#[schemars(..)]`; write it as an `#[invariant(..)]`; if your own code checks it, write `#[contract(checked_elsewhere)]`",
    },
    Case {
        name: "a field that only schemars skips",
        input: "struct T { #[schemars(skip)] a: Option<u8> }",
        underlined: Some("skip"),
        message: "the contract does not apply this `#[schemars(..)]`; write `#[contract(hidden)]` or `#[serde(skip)]` too; if your own code checks it, write `#[contract(checked_elsewhere)]`",
    },
    Case {
        name: "a format that would not be checked",
        input: "struct T { #[contract(format = \"iban\")] a: String }",
        underlined: Some("\"iban\""),
        message: "this is no format of JSON Schema, so it would not be checked; write an `#[invariant(..)]` for it; if your own code checks it, write `#[contract(checked_elsewhere)]`",
    },
    Case {
        name: "hidden in a type that has another's JSON",
        input: "#[contract(as = Value)] struct T { #[contract(hidden)] a: Option<u8> }",
        underlined: Some("hidden"),
        message: "this type is read through another, so this would not be checked; move it to that type",
    },
    Case {
        name: "no default to show",
        input: "struct T { #[contract(show_default)] a: u8 }",
        underlined: Some("show_default"),
        message: "this field has no default to show; add `#[serde(default)]`",
    },
    Case {
        name: "a rule among the options",
        input: "struct T { #[contract(range = 1..)] a: u8 }",
        underlined: None,
        message: "`range` belongs in `#[invariant(..)]`",
    },
    Case {
        name: "a rule of validator",
        input: "struct T { #[invariant(email)] a: String }",
        underlined: Some("email"),
        message: "write `format = \"email\"`",
    },
    Case {
        name: "an unknown format",
        input: "struct T { #[invariant(format = \"iban\")] a: String }",
        underlined: Some("\"iban\""),
        message: "this is no format of JSON Schema, such as \"email\" or \"uri\"; use a `pattern`",
    },
    Case {
        name: "a pattern from a call",
        input: "struct T { #[invariant(pattern = sku())] a: String }",
        underlined: Some("sku()"),
        message: "a `pattern` is a string literal or a constant; for any other, use an expression",
    },
    Case {
        name: "a context that borrows",
        input: "#[contract(context = C<'_>)] struct T { a: u8 }",
        underlined: Some("C<'_>"),
        message: "a context cannot borrow; let it own its data, or name the type behind the reference, as in `context = str`",
    },
    Case {
        name: "a formatted message",
        input: "struct T { #[invariant(true, message = format!(\"a\"))] a: u8 }",
        underlined: None,
        message: "a `message` is a string literal; to word one from the value, use `with` and give a `Violation`",
    },
    Case {
        name: "a name on a field",
        input: "struct T { #[contract(name = \"b\")] a: u8 }",
        underlined: None,
        message: "`name` belongs on the struct or the enum; `#[serde(rename)]` names a field, a variant or a tool",
    },
    Case {
        name: "a description from a constant",
        input: "#[contract(description = TEXT)] struct T { a: u8 }",
        underlined: None,
        message: "write `description = \"..\"`, with a string literal",
    },
    Case {
        name: "range with no end",
        input: "struct S { #[invariant(range = ..)] a: u8 }",
        underlined: Some(".."),
        message: "this range rules nothing out; give it a start or an end",
    },
    Case {
        name: "twin of an enum",
        input: "#[contract(partial)] enum E { A }",
        underlined: Some("partial"),
        message: "`partial` is for a struct that is read by its named fields; any other type \
                  appears when it is whole",
    },
    Case {
        name: "empty list",
        input: "struct S { #[invariant(one_of = [])] a: u8 }",
        underlined: Some("[]"),
        message: "this list is empty, so no value could pass",
    },
    Case {
        name: "list that reads the value",
        input: "struct S { #[invariant(one_of = [*value])] a: u8 }",
        underlined: Some("value"),
        message: "the list cannot depend on the reply; use an expression or `with` for that",
    },
    Case {
        name: "source outside the context",
        input: "struct S { #[invariant(quote_of = TEXT)] a: String }",
        underlined: Some("TEXT"),
        message: "the source is a text in the context, as in `quote_of = ctx.text`, or a field beside \
                  this one, as in `quote_of = self.evidence`",
    },
    Case {
        name: "missing sibling",
        input: "struct S { #[invariant(quote_of = self.proof)] a: u8, b: String }",
        underlined: Some("proof"),
        message: "no such field; expected one of `a`, `b`",
    },
    Case {
        name: "sibling that is no quote",
        input: "struct S { #[invariant(each(quote_of = self.b))] a: Vec<u8>, b: String }",
        underlined: Some("b"),
        message: "`b` is no quote itself, so the model could make it up; give it \
                  `#[invariant(quote_of = ctx)]`",
    },
    Case {
        name: "field that quotes itself",
        input: "struct S { #[invariant(quote_of = self.a)] a: String, b: u8 }",
        underlined: Some("a"),
        message: "`a` leads back to this field; one of them must quote the context, as in \
                  `quote_of = ctx`",
    },
    Case {
        name: "sibling of a type",
        input: "#[invariant(quote_of = self.b)] struct S(String);",
        underlined: Some("b"),
        message: "only a field can quote another; move the rule to a field",
    },
    Case {
        name: "warning with a retry",
        input: "struct S { #[invariant(range = 1.., warn, retry)] a: u8 }",
        underlined: Some("warn"),
        message: "`warn` keeps the value, so there is nothing to `retry`; keep one",
    },
    Case {
        name: "length with no end",
        input: "struct S { #[invariant(length = ..)] a: u8 }",
        underlined: Some(".."),
        message: "this range rules nothing out; give it a start or an end",
    },
    Case {
        name: "reversed integers",
        input: "struct S { #[invariant(range = 10..=1)] a: u8 }",
        underlined: Some("10..=1"),
        message: "this range is empty, so no value could pass; put the smaller end first",
    },
    Case {
        name: "reversed decimals",
        input: r#"struct S { #[invariant(range = "10.5"..="9")] a: u8 }"#,
        underlined: Some(r#""10.5"..="9""#),
        message: "this range is empty, so no value could pass; put the smaller end first",
    },
    Case {
        name: "reversed dates",
        input: r#"struct S { #[invariant(range = "2026-02-01".."2026-01-31")] a: u8 }"#,
        underlined: Some(r#""2026-02-01".."2026-01-31""#),
        message: "this range is empty, so no value could pass; put the smaller end first",
    },
    Case {
        name: "equal ends",
        input: "struct S { #[invariant(length = 3..3)] a: u8 }",
        underlined: Some("3..3"),
        message: "this range is empty, so no value could pass; write `..=` to include its end",
    },
    Case {
        name: "length below zero",
        input: "struct S { #[invariant(length = ..0)] a: u8 }",
        underlined: Some("..0"),
        message: "this range is empty, so no value could pass; write `..=` to include its end",
    },
    Case {
        name: "negative length",
        input: "struct S { #[invariant(length = -1..)] a: u8 }",
        underlined: Some("-1.."),
        message: "a length is a whole number, 0 or more",
    },
    Case {
        name: "fractional length",
        input: "struct S { #[invariant(length = 1.5)] a: u8 }",
        underlined: Some("1.5"),
        message: "a length is a whole number, 0 or more",
    },
    Case {
        name: "word as a bound",
        input: r#"struct S { #[invariant(range = "ten"..)] a: u8 }"#,
        underlined: Some(r#""ten".."#),
        message: r#"a string in a range is a decimal or a date, such as "0.01" or "2026-01-31""#,
    },
    Case {
        name: "comma in a bound",
        input: r#"struct S { #[invariant(range = "1,000.00"..)] a: u8 }"#,
        underlined: Some(r#""1,000.00".."#),
        message: r#"a decimal in a range has no comma; write it as "1000.50""#,
    },
    Case {
        name: "impossible date",
        input: r#"struct S { #[invariant(range = "2026-13-45"..)] a: u8 }"#,
        underlined: Some(r#""2026-13-45".."#),
        message: r#"there is no such date; write a real one, as "2026-01-31""#,
    },
    Case {
        name: "invalid pattern",
        input: r#"struct S { #[invariant(pattern = "[a-")] a: u8 }"#,
        underlined: Some(r#""[a-""#),
        message: "invalid regular expression: unclosed character class; correct it, or use an \
                  expression for what the `regex` crate cannot say",
    },
    Case {
        name: "huge pattern",
        input: r#"struct S { #[invariant(pattern = "(a{1,1000} ){1,10000}")] a: u8 }"#,
        underlined: Some(r#""(a{1,1000} ){1,10000}""#),
        message: "this pattern is too large to compile; write `+` or `*` for its large counts, \
                  and add a `length`",
    },
    Case {
        name: "empty range inside each",
        input: "struct S { #[invariant(each(range = 2..1))] a: u8 }",
        underlined: Some("2..1"),
        message: "this range is empty, so no value could pass; put the smaller end first",
    },
    Case {
        name: "empty range in a skipped variant",
        input: "enum E { #[serde(skip)] A(#[invariant(range = 2..1)] u8) }",
        underlined: Some("2..1"),
        message: "this range is empty, so no value could pass; put the smaller end first",
    },
];

/// Invariants that do not suit the place where they stand.
const PLACES: &[Case] = &[
    Case {
        name: "at an unknown field",
        input: "#[invariant(true, at = z)] struct S { a: u8, b: u8 }",
        underlined: Some("z"),
        message: "no such field; expected one of `a`, `b`",
    },
    Case {
        name: "at on a field",
        input: "struct S { #[invariant(true, at = a)] a: u8 }",
        underlined: Some("a"),
        message: "`at` names a field of the struct or the variant that the invariant stands on; \
                  remove it here",
    },
    Case {
        name: "at on an enum",
        input: "#[invariant(true, at = a)] enum E { A { a: u8 } }",
        underlined: Some("a"),
        message: "`at` names a field of the struct or the variant that the invariant stands on; \
                  remove it here",
    },
    Case {
        name: "length on a struct",
        input: "#[invariant(length = 1..)] struct S { a: u8 }",
        underlined: Some("length"),
        message: "this rule is for one value; move it to a field",
    },
    Case {
        name: "pattern on a variant",
        input: r#"enum E { #[invariant(pattern = "a")] A { a: u8 } }"#,
        underlined: Some(r#""a""#),
        message: "this rule is for one value; move it to a field",
    },
    Case {
        name: "each on an enum",
        input: "#[invariant(each(true))] enum E { A(u8) }",
        underlined: Some("each"),
        message: "this rule is for one value; move it to a field",
    },
    Case {
        name: "ctx with no context",
        input: "struct S { #[invariant(ctx.knows(value))] a: u8 }",
        underlined: Some("ctx"),
        message: "`ctx` needs `#[contract(context = YourType)]` on the type",
    },
    Case {
        name: "ctx in a bound with no context",
        input: "struct S { #[invariant(range = ..ctx.limit)] a: u8 }",
        underlined: Some("ctx"),
        message: "`ctx` needs `#[contract(context = YourType)]` on the type",
    },
    Case {
        name: "self on a field",
        input: "struct S { #[invariant(self.a > 0)] a: u8 }",
        underlined: Some("self"),
        message: "a field's invariant sees `value`; to compare fields, put the invariant on the \
                  type, with `at`",
    },
];

/// Types whose JSON cannot be described.
const ITEMS: &[Case] = &[
    Case {
        name: "lifetime",
        input: "struct S<'a> { a: &'a str }",
        underlined: Some("'a"),
        message: "a contract owns its data; use `String` or `Cow<'static, str>`, and drop the \
                  lifetime",
    },
    Case {
        name: "remote definition",
        input: r#"#[serde(remote = "Other")] struct S;"#,
        underlined: Some("Other"),
        message: "a `remote` definition is no contract; put `#[contract(as = ..)]` on the field \
                  that uses it",
    },
    Case {
        name: "function reads a variant",
        input: r#"enum E { #[serde(deserialize_with = "f")] A(u8) }"#,
        underlined: Some("f"),
        message: "the JSON shape of this variant is not known; move `deserialize_with` to its \
                  field, with `#[contract(as = ..)]`",
    },
    Case {
        name: "function reads a field",
        input: r#"struct S { #[serde(deserialize_with = "f")] a: u8 }"#,
        underlined: Some("f"),
        message: "the JSON shape that this function reads is not known; add `#[contract(as = \
                  String)]`, with the type that it reads",
    },
    Case {
        name: "required and flattened",
        input: "struct S { #[serde(flatten)] #[contract(required)] a: T }",
        underlined: Some("required"),
        message: "this field has no key of its own to require; remove `required`",
    },
    Case {
        name: "required and skipped",
        input: "struct S { #[serde(skip)] #[contract(required)] a: u8 }",
        underlined: Some("required"),
        message: "this field has no key of its own to require; remove `required`",
    },
    Case {
        name: "opaque and as",
        input: "struct S { #[contract(opaque, as = u8)] a: u8 }",
        underlined: Some("opaque"),
        message: "`opaque` and `as` both give the field's shape; keep one",
    },
];

#[test]
fn an_unusable_rule_is_refused() {
    assert_cases(crate::contract, RULES);
}

#[test]
fn a_misplaced_invariant_is_refused() {
    assert_cases(crate::contract, PLACES);
}

#[test]
fn a_type_with_no_known_shape_is_refused() {
    assert_cases(crate::contract, ITEMS);
}
