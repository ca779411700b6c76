//! A retry that asks for only the faulty fields.

use contract_core::{Api, Completion, LlmContract, Prompt, Session, Step, Violation};

#[derive(Debug, PartialEq, serde::Deserialize, LlmContract)]
#[invariant(self.net + self.tax == self.total, at = total, retry)]
struct Bill {
    #[invariant(range = ..=100, retry)]
    net: u32,
    #[serde(alias = "vat")]
    tax: u32,
    total: u32,
    note: Option<String>,
}

fn session() -> Session<Bill> {
    let prompt = Prompt::from("Read it.").retry_fields_only(true).retries(5);
    Session::new(Bill::checker(), Api::Chat, "m", prompt).unwrap()
}

/// Gives a reply that must be rejected, and lists the fields that are asked for next.
fn asked_after(session: &mut Session<Bill>, reply: &str) -> String {
    assert!(
        matches!(session.receive(&Completion::from_text(reply)), Step::Retry),
        "{reply}"
    );
    asked(session)
}

fn asked(session: &Session<Bill>) -> String {
    let schema = &session.request()["response_format"]["json_schema"]["schema"];
    let names: Vec<_> = schema["properties"]
        .as_object()
        .unwrap()
        .keys()
        .cloned()
        .collect();
    assert_eq!(schema["required"], serde_json::json!(names));
    names.join(" ")
}

const WHOLE: &str = "net tax total note";

#[test]
fn the_faulty_fields_are_asked_for_and_the_whole_is_checked() {
    let mut session = session();
    assert_eq!(
        asked_after(
            &mut session,
            r#"{"net": 500, "vat": "2", "total": 12, "note": "a"}"#
        ),
        "tax"
    );
    assert_eq!(asked_after(&mut session, r#"{"tax": 2}"#), "net");
    let Step::Accepted(outcome) = session.receive(&Completion::from_text(r#"Sorry: {"net": 10}"#))
    else {
        panic!("the bill is now right");
    };
    let note = Some("a".to_owned());
    assert_eq!(
        **outcome.value(),
        Bill {
            net: 10,
            tax: 2,
            total: 12,
            note
        }
    );

    let _ = session.reject([Violation::new("is unknown").at("note").retry()]);
    assert_eq!(asked(&session), WHOLE);
}

#[test]
fn any_other_fault_asks_for_the_whole() {
    let first = r#"{"net": 500, "tax": 2, "total": 12}"#;
    for second in [
        r#"{"net": 11}"#,
        r#"{"net": 10, "net": 10}"#,
        r#"{"net": 10, "x": 1}"#,
        "No.",
    ] {
        let mut session = session();
        assert_eq!(asked_after(&mut session, first), "net");
        assert_eq!(asked_after(&mut session, second), WHOLE, "{second}");
    }
}

#[test]
fn a_correction_stands_against_the_fields_that_were_asked_for() {
    let whole = r#"{"net": 10, "tax": 2, "total": 12}"#;
    for draft in [r#"{"net": 10}"#, whole] {
        for correction in [
            r#"[{"net": 7}]"#,
            r#"{"bill": {"net": 7}}"#,
            "```js\n{\"net\": 7}\n```",
        ] {
            let mut session = session();
            asked_after(&mut session, r#"{"net": 500, "tax": 2, "total": 12}"#);
            asked_after(&mut session, &format!("{draft}\nNo, wait:\n{correction}"));
            let rejection = session.attempts()[1].rejection().unwrap();
            assert_eq!(rejection.violations()[0].code(), "several_answers");
        }
    }
}
