//! Finding the answer in a reply, and mending it.

use contract_core::{Contract, Extract, LlmContract, Repair};
use contract_tests::{brief, laws, rows};
use serde_json::{Value, json};

#[test]
fn every_awkward_reply_gets_its_layer_and_value() {
    let rows = rows(include_str!("../../cases/replies.jsonl"));
    assert_eq!(rows.len(), 150);
    let mut wrong = Vec::new();
    for (row, repair) in rows.iter().flat_map(|row| [(row, false), (row, true)]) {
        let mut completion = contract_core::Completion::from_text(row["text"].as_str().unwrap());
        completion = completion.with_finish_reason(row["finish"].as_str().unwrap_or("stop"));
        let verdict = Contract::new(row["schema"].clone())
            .unwrap()
            .checker()
            .repair(repair)
            .check_completion(&completion);
        let right = match (&verdict, row.get("repaired").filter(|_| repair)) {
            (Ok(value), Some(repaired)) => **value == *repaired && !value.repairs().is_empty(),
            (Ok(value), None) => {
                row["expect"] == "accept" && **value == row["value"] && value.repairs().is_empty()
            }
            (Err(rejection), repaired) => {
                repaired.is_none() && row["expect"] == rejection.layer().as_str()
            }
        };
        wrong.extend((!right).then(|| format!("{} (repair {repair}): {verdict:?}", row["id"])));
    }
    assert_eq!(wrong, [""; 0]);
}

fn grade() -> Contract {
    Contract::new(
        json!({ "properties": { "v": { "type": "integer" }, "s": { "type": "string" } }, "required": ["v"] }),
    )
    .unwrap()
}

fn outcome(checker: &contract_core::Checker<contract_core::Json>, reply: &str) -> String {
    checker.check(reply).map_or_else(
        |rejection| rejection.layer().to_string(),
        |value| value.to_string(),
    )
}

#[test]
fn more_replies_of_each_kind() {
    const ONE: &str = r#"{"v":1}"#;
    let cases = [
        ("<THINK>{\"v\":2}</Think>{\"v\":1}", ONE),
        (
            "<think>{\"s\":\"</think>\"} {\"v\":2}</think>{\"v\":1}",
            ONE,
        ),
        ("<think>use `</think>` then {\"v\":2}</think>{\"v\":1}", ONE),
        ("<think>try {\"v\": \"x</think>{\"v\":1}", ONE),
        ("maybe {\"v\": 2, hmm\n</think> {\"v\":1}", ONE),
        (
            "<reasoning>{\"v\":2}</reasoning>\n```JSON\n{\"v\":1}\n```",
            ONE,
        ),
        (
            "<|channel|>analysis<|message|>{\"v\":2}<|end|><|start|>assistant<|channel|>final<|message|>{\"v\":1}<|return|>",
            ONE,
        ),
        (
            "<|channel|>final <|constrain|>json<|message|>{\"v\":1}",
            ONE,
        ),
        ("analysisWe say {\"v\":2}.assistantfinal{\"v\":1}", ONE),
        ("analysisWe say {\"v\":2}", "empty"),
        ("<thinking mode=\"deep\">maybe {\"v\":2}", "empty"),
        ("<think >{\"v\":2}</think>{\"v\":1}", ONE),
        ("<think about it> {\"v\":1}", ONE),
        (
            "<think>Use a ```json block.</think>```json\n{\"v\":1}\n```",
            ONE,
        ),
        (
            "{\"v\":2} has a ` in it.</think>I cannot call `pay`.",
            "extract",
        ),
        ("{\"v\":1}\n\"s\": \"x\"}", "parse"),
        ("{\"v\":1}, s: \"x\"}", "parse"),
        ("{\"v\":1}, \"s", "parse"),
        ("{\"v\":1}00}", "parse"),
        ("{\"v\":1}, note: see {this}", ONE),
        ("{\"v\":1}\nCorrection: [{\"v\": 2, \"s", "truncation"),
        (
            "```json\n{\"v\":1}\n```\n```\nCorrected:\n{\"v\":2}\n```",
            "extract",
        ),
        ("```json\n{\"v\":1}\n```\n```\nlet x = rows[0]\n```", ONE),
        ("analysis shows {\"v\":1}", ONE),
        ("See [the docs](http://x/y) and rows[0][1]: {\"v\":1}", ONE),
        ("- [ ] todo\n- [x] done\n{\"v\":1}", ONE),
        ("An empty {} would not do. {\"v\":1}", ONE),
        ("Use {\"v\": <number>}: {\"v\":1}", ONE),
        ("`{\"v\":1}`", ONE),
        ("```json title=\"a\"\n{\"v\":1}\n```", ONE),
        ("```sh\ncurl -d '{\"v\":2}'\n```\n{\"v\":1}", ONE),
        ("```js\n{\"v\":2}\n```\n{\"v\":1}", "extract"),
        ("{\"v\":1}\n```", ONE),
        ("{\"v\":1} and {\"v\":1.0}", ONE),
        ("{\"v\":1}\n```\nCorrection: {\"v\":2}", "extract"),
        ("{\"v\":1} no, {v: 2}", "extract"),
        ("{\"v\":1} {\"v\":1,\"v\":1}", "extract"),
        (
            "{\"v\":9007199254740992} {\"v\":9007199254740993}",
            "extract",
        ),
        ("```json\n{\"v\":2}\n```json\n{\"v\":1}\n```", "extract"),
        ("```python\nx = {\"v\":1}", "extract"),
        ("{\"outer\": {\"v\":1}", "truncation"),
        ("Here: [{\"v\":1}, ", "truncation"),
        ("{\"v\":1} Correction:\n```json\n", "truncation"),
        ("{\"outer\": {\"v\":1} oops", "parse"),
        ("{{\"v\":1}}", "parse"),
        ("[1, {\"v\":1}, oops", "parse"),
        ("{\"v\":1}, \"s\": \"x\"}", "parse"),
        ("\"inner\": {\"v\":1}}", "parse"),
        ("```json\n{\"v\":1}\n{\"v\":2}\n```", "parse"),
        ("{\"v\":18446744073709551616}", "parse"),
    ];
    let checker = grade().checker();
    let wrong: Vec<_> = cases
        .iter()
        .map(|(reply, want)| (reply, want, outcome(&checker, reply)))
        .filter(|c| *c.1 != c.2)
        .collect();
    assert_eq!(wrong, []);
}

#[test]
fn a_draft_does_not_win_by_its_dress() {
    let draft = r#"{"v":2}"#;
    let corrections = [
        "```js\n{\"v\":1}\n```",
        "```text\n{\"v\":1}\n```",
        "```javascript\n{v: 1}\n```",
        "```json\n{\"v\":1}\n```",
        r#"[{"v":1}]"#,
        r#"[{"v":1},]"#,
        r#"[{"v":1} oops]"#,
        r#"{"result": {"v":1}}"#,
        r#"{"data": [{"rows": [{"v":2}, {"v":1}]}]}"#,
    ];
    let checker = grade().checker();
    for correction in corrections {
        for draft in [draft.to_owned(), format!("```json\n{draft}\n```")] {
            for reply in [
                format!("Draft:\n{draft}\nFinal:\n{correction}"),
                format!("{correction}\nDraft:\n{draft}"),
            ] {
                assert_eq!(
                    brief(checker.check(&reply)),
                    "extract: $ several_answers",
                    "{reply}"
                );
            }
        }
    }
    assert_eq!(
        outcome(&checker, "{\"v\":2}\nFinal:\n```js\n{\"v\":"),
        "truncation"
    );
}

#[test]
fn other_json_does_not_stand_against_the_answer() {
    let others = [
        "```js\n{\"v\":1.0}\n```",
        "```js\n{\"s\":\"only a part\"}\n```",
        "```python\norder = {\"v\":2}\n```",
        "```ts\n{ v: number }\n```",
        r#"[{"v":1}]"#,
        r#"{"options": {"temperature": 0}}"#,
        r#"{"schema": {"type": "object", "properties": {"v": {"type": "integer"}}}}"#,
    ];
    for other in others {
        assert_eq!(
            outcome(&grade().checker(), &format!("{other}\nSo: {{\"v\":1}}")),
            r#"{"v":1}"#,
            "{other}"
        );
    }
}

#[test]
fn a_list_or_a_scalar_is_not_chosen_over_its_correction() {
    let several = "extract: $ several_answers";
    assert_eq!(
        brief(Vec::<u8>::check(r#"[1, 2] No: {"result": [1, 3]}"#)),
        several
    );
    assert_eq!(
        brief(Vec::<u8>::check("[1, 2] No:\n```js\n[1, 3]\n```")),
        several
    );
    let rows = Contract::new(
        json!({ "type": "array", "items": { "properties": { "id": {} }, "type": "object" } }),
    );
    assert_eq!(
        brief(
            rows.unwrap()
                .check(r#"[{"id": 1}] No: {"n": 1, "rows": [{"id": 2}]}"#)
        ),
        several
    );
    assert_eq!(
        brief(u8::check("```json\n5\n```\nNo:\n```text\n6\n```")),
        several
    );
    assert_eq!(
        brief(u8::check("```json\n5\n```<think>No.</think>6")),
        several
    );
}

#[test]
fn the_modes() {
    let (first, off) = (
        grade().checker().extract(Extract::First),
        grade().checker().extract(Extract::Off),
    );
    assert_eq!(outcome(&first, r#"{"v":1} {"v":2}"#), r#"{"v":1}"#);
    assert_eq!(
        outcome(&first, "{\"v\":2}\n```json\n{\"v\":1}\n```\n{\"v\":3}"),
        r#"{"v":1}"#
    );
    assert_eq!(
        outcome(&first, "{\"v\":1}\n```js\n{\"v\":2}\n```"),
        r#"{"v":1}"#
    );
    assert_eq!(
        outcome(&first, r#"Maybe {"v":2}.</think>{"v":1}"#),
        "extract"
    );
    assert_eq!(outcome(&first, r#"{"v":1} {"v":"#), "truncation");
    assert_eq!(outcome(&off, "\u{feff} {\"v\":1}\r\n"), r#"{"v":1}"#);
    assert_eq!(outcome(&off, "```json\n{\"v\":1}\n```"), "extract");
    assert_eq!(outcome(&off, r#"{"v":1} thanks"#), "parse");
    assert_eq!(outcome(&off, r#"{"v":"#), "truncation");
    assert_eq!(outcome(&off, "<think>hm</think>"), "empty");
}

#[test]
fn a_root_that_is_no_object() {
    assert_eq!(*u8::check("<think>4?</think> 5").unwrap(), 5);
    assert!(*bool::check("```\ntrue\n```").unwrap());
    assert_eq!(
        *String::check("```json\n\"a ``` b\"\n```").unwrap(),
        "a ``` b"
    );
    assert_eq!(
        String::check("\"cut").unwrap_err().layer().as_str(),
        "truncation"
    );
    assert_eq!(
        u8::check("```json\n12 + 3").unwrap_err().layer().as_str(),
        "parse"
    );
    assert_eq!(*Vec::<u8>::check(r#"Here: {"value": [1]}"#).unwrap(), [1]);
}

#[test]
fn repair_mends_syntax_and_nothing_else() {
    let checker = Value::checker().repair(true);
    let mended = checker
        .check("{a: 'it\\'s \"x\"', /* c */ “b”: [True, None,], \"c\": \"x\ty\"}")
        .unwrap();
    assert_eq!(
        *mended,
        json!({ "a": "it's \"x\"", "b": [true, null], "c": "x\ty" })
    );
    assert_eq!(mended.repairs().len(), 7);
    for broken in [
        "[1/**/2]",
        "[,]",
        "[1,,]",
        "[01]",
        "[NaN]",
        "{\"a\": b}",
        "{'a': 'it's'}",
        "{“a\": 1, \"b”: 2}",
        "{'a': 1",
        "[1 /* ]",
    ] {
        assert!(checker.check(broken).is_err(), "{broken}");
    }
    assert_eq!(
        Vec::<u8>::checker()
            .repair(true)
            .check("['a',]")
            .unwrap_err()
            .repairs(),
        [Repair::SingleQuotes, Repair::TrailingComma]
    );
}

#[test]
fn awkward_text_ends_in_a_rejection() {
    for unit in [
        "{",
        "[",
        "`",
        "<think>",
        "[a ",
        "[a \"",
        "```a\n",
        "{\"a\":",
        "` ``",
        "{/*",
        "~~~~\n```\n",
        "</think>{a",
        "\"a </think> ",
        "\"a [1] ",
        "<think>\"</think>\" ",
        "“[",
        "<|",
        "◁",
    ] {
        assert!(
            grade()
                .checker()
                .repair(true)
                .check(&unit.repeat(20_000))
                .is_err(),
            "{unit}"
        );
    }
}

#[test]
fn a_list_that_is_closed_too_early_is_not_the_answer() {
    let lists = Contract::new(json!({ "type": "array", "items": { "type": "object" } }))
        .unwrap()
        .checker();
    assert_eq!(outcome(&lists, r#"[{"id":1}], {"id":2}]"#), "parse");
    assert_eq!(
        outcome(&lists, r#"[{"id":1}], 1 item in all [3]"#),
        r#"[{"id":1}]"#
    );
}

#[test]
fn the_fuzzed_laws_hold_for_every_awkward_reply() {
    for (pick, row) in (0..).zip(rows(include_str!("../../cases/replies.jsonl"))) {
        let text = row["text"].as_str().unwrap().as_bytes();
        laws::extraction(&[&[pick], text].concat());
        laws::streams(&[&[pick], text].concat());
        laws::repair(text);
        laws::previews(text);
        laws::dialects(row["schema"].to_string().as_bytes());
    }
}
