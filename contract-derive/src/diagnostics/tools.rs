//! Mistakes in a tool set.

use super::{Case, assert_cases};

/// Each of these derives `LlmTools`.
const CASES: &[Case] = &[
    Case {
        name: "misspelt tool of an origin",
        input: r#"enum T { FindOrders, A { #[invariant(origin(find_order = "$.id"))] a: u8 } }"#,
        underlined: Some(r#""find_order""#),
        message: "no such tool; did you mean `find_orders`? For one that is added at run time, put \
                  its name in quotes",
    },
    Case {
        name: "origin with no path",
        input: "enum T { A { #[invariant(origin(find))] a: u8 } }",
        underlined: None,
        message: r#"write `origin(user)`, `origin(a_tool = "$.items[*].id")`, or several of these"#,
    },
    Case {
        name: "approval and retry",
        input: "enum T { A { #[invariant(origin(user), approval, retry)] a: u8 } }",
        underlined: None,
        message: "`approval` stands in the place of `retry` or `warn`; keep one",
    },
    Case {
        name: "approval of another rule",
        input: "enum T { A { #[invariant(origin(user), range = 1.., approval)] a: u8 } }",
        underlined: None,
        message: "`approval` is for `origin` alone; give the other rules an `#[invariant]` of their own",
    },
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
