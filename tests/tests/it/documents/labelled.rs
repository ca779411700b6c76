//! The documents of LongListBench, read by a model that gives the true records of each piece.

use std::collections::{HashMap, HashSet};

use contract_core::{Completion, Contract};
use contract_tests::{rows, shared};
use serde_json::{Map, Value, json};

use super::{in_pieces, read};

/// Each document, and the fields that a record's first line has.
const DOCUMENTS: [(&str, &[&str]); 3] = [
    ("vehicle_schedule_sparse_001", &["veh_number", "year"]),
    ("ifta_tax_summary_001", &["jurisdiction", "fuel_type"]),
    ("loss_run_external_001", &["claim_number"]),
];

/// It stands in the heading of a record's section.
const FROM_HEADING: &str = "policy_number";

/// The fields of a record, each with the line that has it. One that the OCR misread has none.
type Located<'t> = Vec<(String, Value, Option<&'t str>)>;

/// The schema of a record like `sample`, in which the fields that pass `is_quote` are quotes.
fn contract(sample: &Value, is_quote: impl Fn(&str) -> bool) -> Contract {
    let property = |(name, value): (&String, &Value)| {
        let kind = if value.is_number() {
            "number"
        } else {
            "string"
        };
        let schema = json!({ "type": [kind, "null"], "x-quote": is_quote(name) });
        (name.clone(), schema)
    };
    let properties: Map<_, _> = sample.as_object().unwrap().iter().map(property).collect();
    let required: Vec<_> = properties.keys().collect();
    Contract::new(json!({ "properties": properties, "required": required })).unwrap()
}

/// Pairs each record with its first line.
fn located<'t>(text: &'t str, labels: &[Value], keys: &[&str]) -> Vec<(&'t str, Located<'t>)> {
    let lines: Vec<_> = text.lines().collect();
    let mut starts: Vec<usize> = Vec::new();
    for label in labels {
        let from = starts.last().map_or(0, |line| line + 1);
        let has_keys = |line: &&str| {
            let has = |word: &str| line.split([' ', '|']).any(|cell| cell == word);
            keys.iter()
                .all(|key| has(label[key].to_string().trim_matches('"')))
        };
        starts.push(from + lines[from..].iter().position(has_keys).expect("its line"));
    }
    let quote = Contract::new(json!({ "type": ["string", "number"], "x-quote": true })).unwrap();
    let checkers: Vec<_> = lines.iter().map(|&it| quote.checker().source(it)).collect();
    let ends = starts[1..].iter().copied().chain([lines.len()]);
    let record = |((label, &start), end): ((&Value, &usize), usize)| {
        let field = |(name, value): (&String, &Value)| {
            let value = match value.as_f64().filter(|_| value.is_f64()) {
                Some(number) => json!((number * 1e4).round() / 1e4),
                None => value.clone(),
            };
            let has_it = |&line: &usize| checkers[line].check(&value.to_string()).is_ok();
            let line = match name == FROM_HEADING {
                true => (0..start).rfind(has_it),
                false => (start..end.min(start + 8)).find(has_it),
            };
            (name.clone(), value, line.map(|line| lines[line]))
        };
        (
            lines[start],
            label.as_object().unwrap().iter().map(field).collect(),
        )
    };
    labels.iter().zip(&starts).zip(ends).map(record).collect()
}

/// The record with `null` for each value whose line is not `seen`.
fn as_seen(record: &Located<'_>, seen: impl Fn(&str) -> bool) -> Value {
    let field = |(name, value, line): &(String, Value, Option<&str>)| {
        (
            name.clone(),
            json!(line.filter(|it| seen(it)).map(|_| value)),
        )
    };
    record.iter().map(field).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn no_record_of_the_labelled_documents_is_lost_or_doubled() {
    for (name, keys) in DOCUMENTS {
        let file = |kind| std::fs::read_to_string(shared(&format!("documents/{name}.{kind}")));
        let (text, labels) = (file("md").unwrap(), rows(&file("jsonl").unwrap()));
        let records = located(&text, &labels, keys);
        let by_line: HashMap<_, _> = records.iter().cloned().collect();
        let model = |piece: &str| {
            let lines: HashSet<_> = piece.lines().collect();
            let records = piece.lines().filter_map(|line| by_line.get(line));
            let records = records.map(|record| as_seen(record, |line| lines.contains(line)));
            Completion::from_text(records.collect::<Value>().to_string())
        };
        let truth = Vec::from_iter(records.iter().map(|(_, record)| as_seen(record, |_| true)));
        let all = contract(&labels[0], |_| true);
        let one = contract(&labels[0], |name| name == keys[0]);
        for (contract, quoted) in [(all, "all"), (one, "one")] {
            let list = contract.list().unwrap();
            for bytes in [500, 2000, 8000, 40_000] {
                let run = format!("{name}, {quoted} quoted, {bytes} bytes");
                let outcome = read(list.checker(), in_pieces(&text, bytes), model);
                let outcome = outcome.unwrap_or_else(|error| panic!("{run}: {error}"));
                let found: Vec<Map<_, _>> = serde_json::from_str(outcome.value().as_str()).unwrap();
                let mut whole = 0;
                for (index, (record, right)) in found.iter().zip(&truth).enumerate() {
                    let fits =
                        |(key, value): (&String, &Value)| value.is_null() || right[key] == *value;
                    assert!(
                        record.iter().all(fits),
                        "{run}: {:?}",
                        &found[index.max(2) - 2..=index]
                    );
                    whole += usize::from(right.as_object() == Some(record));
                }
                assert_eq!(found.len(), truth.len(), "{run}");
                let requests = outcome.validation_attempts();
                println!(
                    "{run}: {requests} requests, {whole} of {} records whole",
                    truth.len()
                );
            }
        }
    }
}
