//! Limits, name rules, lint and request fields.

use contract_core::{Api, Contract, Dialect, LlmContract, Severity};
use contract_tests::gallery::{Bounded, Line, Tree};
use contract_tests::order::Order;
use serde_json::{Value, json};

fn object(count: usize, required: bool, each: &Value) -> Contract {
    let names = || (0..count).map(|n| format!("f{n}"));
    let properties: Value = names().map(|name| (name, each.clone())).collect();
    Contract::new(
        json!({ "properties": properties, "required": names().filter(|_| required).collect::<Vec<_>>() }),
    )
    .unwrap()
}

#[test]
fn each_size_limit_is_exact() {
    let (text, nullable) = (
        json!({ "type": "string" }),
        json!({ "type": ["string", "null"] }),
    );
    let values = |count: usize| object(1, true, &json!({ "enum": (0..count).collect::<Vec<_>>() }));
    let nested = |levels| {
        let schema = (0..levels).fold(
            text.clone(),
            |inner, _| json!({ "type": "object", "properties": { "a": inner }, "required": ["a"] }),
        );
        Contract::new(schema).unwrap()
    };
    type OfSize<'a> = &'a dyn Fn(usize) -> Contract;
    let limits: [(Dialect, usize, OfSize<'_>); 6] = [
        (Dialect::Azure, 100, &|count| object(count, true, &text)),
        (Dialect::Azure, 5, &nested),
        (Dialect::OpenAi, 10, &nested),
        (Dialect::OpenAi, 1000, &values),
        (Dialect::Anthropic, 23, &|count| object(count, false, &text)),
        (Dialect::Anthropic, 15, &|count| {
            object(count, true, &nullable)
        }),
    ];
    for (dialect, max, contract) in limits {
        assert!(
            contract(max)
                .lint(dialect)
                .limits()
                .iter()
                .any(|limit| (limit.used, limit.max) == (max, max)),
            "{dialect} {max}"
        );
        assert!(contract(max).schema(dialect).is_ok());
        assert!(
            contract(max + 1)
                .schema(dialect)
                .unwrap_err()
                .message()
                .contains("limit of"),
            "{dialect} {max}"
        );
    }
}

#[test]
fn what_cannot_be_said_has_a_path_and_a_way_out() {
    let error = Tree::schema(Dialect::Anthropic).unwrap_err();
    assert_eq!(error.path(), "$.children[*]");
    assert!(error.message().contains("recursion") && error.fix().contains("flat list"));
    let odd = Contract::new(
        json!({ "title": "1 odd/name", "properties": { "a b": { "type": "string" } } }),
    )
    .unwrap();
    assert_eq!(odd.tool(Api::Anthropic).unwrap_err().path(), r#"$["a b"]"#);
    assert_eq!(
        odd.tool(Api::Chat).unwrap()["function"]["name"],
        "_1_odd_name"
    );
}

#[test]
fn lint_lists_what_moved() {
    let lint = Bounded::lint(Dialect::Anthropic);
    assert!(lint.is_ok());
    assert!(
        lint.findings()
            .iter()
            .any(|f| (f.severity, &*f.path, &*f.message)
                == (Severity::Described, "$.share", "must be less than 1.0")),
        "{lint}"
    );
    assert!(!Tree::lint(Dialect::Bedrock).is_ok());
}

#[test]
fn a_conditional_schema_can_still_be_answered() {
    let contract = Contract::new(json!({
        "properties": { "kind": { "enum": ["card", "cash"] } }, "required": ["kind"],
        "if": { "properties": { "kind": { "const": "card" } } },
        "then": { "properties": { "last4": { "type": "string" } }, "required": ["last4"] },
    }))
    .unwrap();
    assert_eq!(
        contract.schema(Dialect::OpenAi).unwrap()["required"],
        json!(["kind", "last4"])
    );
    let checker = contract.checker().sent_as(Dialect::OpenAi);
    assert!(
        checker.check(r#"{"kind": "cash", "last4": null}"#).is_ok()
            && checker.check(r#"{"kind": "card", "last4": null}"#).is_err()
    );
}

#[test]
fn a_wrapped_document_keeps_its_references() {
    let contract = Contract::new(
        json!({ "type": "array", "items": { "anyOf": [{ "$ref": "#" }, { "type": "null" }] } }),
    )
    .unwrap();
    let validator = jsonschema::validator_for(&contract.schema(Dialect::Mcp).unwrap()).unwrap();
    assert!(
        validator.is_valid(&json!({ "value": [[null]] }))
            && !validator.is_valid(&json!({ "value": [{ "value": [] }] }))
    );
}

#[test]
fn request_fields_and_tools_of_each_api() {
    let each = |api: &Api| {
        format!(
            "{api}\n{}\n{}\n",
            Line::request_fields(*api).unwrap(),
            Line::tool(*api).unwrap()
        )
    };
    insta::assert_snapshot!(Api::ALL.iter().map(each).collect::<String>() + &Order::prompt());
}
