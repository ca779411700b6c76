//! Mistakes in a tool set.

use super::{Case, assert_cases};

/// Each of these derives `LlmTools`.
const CASES: &[Case] = &[
    Case {
        name: "misspelt approval",
        input: "enum T { #[tool(aproval)] A }",
        underlined: Some("#[tool(aproval)]"),
        message: "write `#[tool(approval)]`",
    },
    Case {
        name: "approval on the set",
        input: "#[tool(approval)] enum T { A }",
        underlined: Some("#[tool(approval)]"),
        message: "`#[tool(approval)]` belongs on a variant",
    },
    Case {
        name: "struct as a tool set",
        input: "struct S;",
        underlined: Some("S"),
        message: "`LlmTools` is for an enum whose variants are the tools; for one tool, derive \
                  `LlmContract`",
    },
    Case {
        name: "generic tool set",
        input: "enum E<T> { A(T) }",
        underlined: Some("<T>"),
        message: "a tool set cannot be generic; name the types in its variants",
    },
    Case {
        name: "invariant on the set",
        input: "#[invariant(true)] enum E { A }",
        underlined: Some("#[invariant(true)]"),
        message: "move this invariant to the tool that it is about",
    },
    Case {
        name: "two tools with one name",
        input: r#"enum E { GetUser, #[serde(rename = "get_user")] B }"#,
        underlined: Some("B"),
        message: "two tools are named `get_user`; rename one",
    },
    Case {
        name: "invariant on a tool that holds a contract",
        input: "enum E { #[invariant(true)] A(T) }",
        underlined: Some("A"),
        message: "move this tool's invariants to the type of its arguments",
    },
    Case {
        name: "invariant on the contract of a tool",
        input: "enum E { A(#[invariant(true)] T) }",
        underlined: Some("A"),
        message: "move this tool's invariants to the type of its arguments",
    },
    Case {
        name: "as on the contract of a tool",
        input: "enum E { A(#[contract(as = u8)] u32) }",
        underlined: Some("u8"),
        message: "a tool's arguments are read as their own type; move `as` to that type",
    },
    Case {
        name: "unnamed arguments",
        input: "enum E { A(u8, u8) }",
        underlined: Some("(u8, u8)"),
        message: "a tool's arguments have names; use named fields, or one struct",
    },
    Case {
        name: "empty range in a tool",
        input: "enum E { A { #[invariant(range = 2..1)] a: u8 } }",
        underlined: Some("2..1"),
        message: "this range is empty, so no value could pass; put the smaller end first",
    },
];

#[test]
fn a_faulty_tool_set_is_refused() {
    assert_cases(crate::tools, CASES);
}
