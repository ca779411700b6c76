//! Gates, steps and case files in the library.

use contract_core::{Contract, Dialect, Gate, Layer, LlmContract, Next, Workflow, WriteMode};
use contract_tests::order::{GOOD, Order};
use serde_json::{Value, json};

fn lesson(field: Value) -> Value {
    json!({ "id": "keep", "slateWrite": {
        "to": { "slate": "Notes", "folder": "lessons", "file": "main.md" }, "field": field, "on": "replace",
        "match": { "required": ["lesson"], "properties": { "lesson": { "type": "string" }, "n": { "type": "number" } } },
    } })
}

#[test]
fn a_gate_is_false_with_a_reason_and_closes_objects() {
    let gate =
        Gate::new(json!({ "required": ["a"], "properties": { "a": { "type": "integer" } } }))
            .unwrap();
    assert!(gate.matches(r#"So: {"a": 1}"#) && gate.warnings().is_empty());
    for (reply, layer) in [
        ("", Layer::Empty),
        ("fine", Layer::Extract),
        (r#"{"a": 1, "b": 2}"#, Layer::Schema),
    ] {
        assert!(!gate.matches(reply));
        assert_eq!(gate.why_not(reply).unwrap().layer(), layer);
    }
}

#[test]
fn a_gate_that_requires_nothing_does_not_pass_an_empty_object() {
    let schema = json!({ "properties": { "a": { "minimum": 7 } } });
    let gate = Gate::new(schema.clone()).unwrap();
    assert!(gate.matches(r#"{"a": 7}"#) && !gate.matches(r#"{"a": "2"}"#));
    assert_eq!(gate.why_not("{ }").unwrap().layer(), Layer::Schema);

    let checker = Contract::new(schema.clone()).unwrap().checker();
    assert!(!Gate::from(checker.sent_as(Dialect::OpenAi)).matches(r#"{"a": null}"#));
    let workflow = Workflow::new(&json!({ "if": { "jsonMatches": schema } })).unwrap();
    assert!(workflow.steps()[0].decide("{}").verdict.is_err());

    assert!(Gate::from(Contract::plain(schema).unwrap().checker()).matches("{}"));
    assert!(Gate::new(json!({ "const": {} })).unwrap().matches("{}"));
}

#[test]
fn a_step_writes_a_field_only_on_a_match() {
    let decide =
        |field, reply| Workflow::new(&lesson(json!(field))).unwrap().steps()[0].decide(reply);
    let decision = decide("lesson", r#"I learnt {"lesson": "a\nb", "n": 1.10}."#);
    let write = &decision.writes[0];
    assert_eq!(
        (&*write.content, write.mode, &decision.next),
        ("a\nb\n", WriteMode::Replace, &Next::Continue)
    );
    assert_eq!(write.path, std::path::Path::new("Notes/lessons/main.md"));
    assert_eq!(
        decide("n", r#"{"lesson": "", "n": 1.10}"#).writes[0].content,
        "1.10\n"
    );
    for (field, reply) in [
        ("lesson", r#"{"lesson": 1}"#),
        ("n", r#"{"lesson": "no n"}"#),
        ("lesson", "{"),
    ] {
        let decision = decide(field, reply);
        assert!(decision.verdict.is_err() && decision.writes.is_empty());
    }
}

#[test]
fn a_fault_in_a_workflow_has_its_place() {
    let place = |steps: Value| Workflow::new(&steps).unwrap_err().pointer().to_owned();
    let jump =
        json!({ "id": "a", "if": { "jsonMatches": true, "else": { "jump": { "stepId": "b" } } } });
    assert_eq!(
        Workflow::new(&jump).unwrap().steps()[0].decide("").next,
        Next::Jump("b".into())
    );
    assert_eq!(place(json!([jump])), "/0/if/else/jump/stepId");
    assert_eq!(place(json!([{ "id": "a" }, { "id": "a" }])), "/1/id");
    assert_eq!(
        place(json!({ "if": { "jsonMatch": true } })),
        "/if/jsonMatch"
    );
    assert_eq!(
        place(json!({ "if": { "jsonMatches": { "type": "text" } } })),
        "/if/jsonMatches/type"
    );
    for name in ["..", "/etc", "a/../../b", "C:x", "a\\b", ""] {
        let mut step = lesson(json!("lesson"));
        step["slateWrite"]["to"]["folder"] = name.into();
        assert_eq!(place(step), "/slateWrite/to/folder", "{name}");
    }
}

#[test]
fn a_case_file_runs_against_a_type() {
    let value: Value = serde_json::from_str(GOOD).unwrap();
    let good = json!({ "text": GOOD, "value": value });
    let bad = json!({ "text": GOOD.replace(": 3", ": 0"), "expect": "domain" });
    Order::checker().assert_cases(&format!("\u{feff}{good}\r\n\r\n{bad}"));
}

#[test]
#[should_panic(expected = "line 1: \"zero\": expected accept, got domain: $.quantity")]
fn a_case_that_differs_fails_the_test() {
    let row = json!({ "id": "zero", "text": GOOD.replace(": 3", ": 0"), "expect": "accept" });
    Order::checker().assert_cases(&row.to_string());
}
