//! The documents of LongListBench, read by a model that gives the true records of each piece.

use std::collections::HashMap;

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

/// Pairs each record with its first line. A value that the OCR has misread becomes `null`.
fn located<'t>(text: &'t str, labels: &[Value], keys: &[&str]) -> Vec<(&'t str, Value)> {
    let lines: Vec<_> = text.lines().collect();
    let mut starts: Vec<usize> = Vec::new();
    for label in labels {
        let from = starts.last().map_or(0, |line| line + 1);
        let has_keys = |line: &&str| {
            let line = line.replace(',', "");
            let has = |word: &str| line.split([' ', '|']).any(|cell| cell == word);
            keys.iter()
                .all(|key| has(label[key].to_string().trim_matches('"')))
        };
        starts.push(from + lines[from..].iter().position(has_keys).expect("its line"));
    }
    let contract = contract(&labels[0], |name| name != FROM_HEADING);
    let ends = starts[1..].iter().copied().chain([lines.len()]);
    let record = |((label, &start), end): ((&Value, &usize), usize)| {
        let mut record = label.clone();
        for value in record.as_object_mut().unwrap().values_mut() {
            match value.as_f64().filter(|_| value.is_f64()) {
                Some(number) => *value = json!((number * 1e4).round() / 1e4),
                None if value == "" => *value = Value::Null,
                None => {}
            }
        }
        let below = lines[start + 1..end]
            .iter()
            .take_while(|l| l.starts_with("  "));
        let own = below.fold(lines[start].to_owned(), |own, line| own + "\n" + line);
        if let Err(rejection) = contract.checker().source(own).check(&record.to_string()) {
            for violation in rejection.violations() {
                record[&violation.path()[2..]] = Value::Null;
            }
        }
        (lines[start], record)
    };
    labels.iter().zip(&starts).zip(ends).map(record).collect()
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
            let seen = piece.lines().filter_map(|line| by_line.get(line));
            let mut seen: Vec<_> = seen.cloned().collect();
            for heading in seen.iter_mut().filter_map(|it| it.get_mut(FROM_HEADING)) {
                if !piece.contains(heading.as_str().unwrap()) {
                    *heading = Value::Null;
                }
            }
            Completion::from_text(json!(seen).to_string())
        };
        let truth: Vec<_> = records.into_iter().map(|(_, record)| record).collect();
        let all = contract(&labels[0], |_| true);
        let one = contract(&labels[0], |name| name == keys[0]);
        for (contract, quoted) in [(all, "all"), (one, "one")] {
            let list = contract.list().unwrap();
            for bytes in [300, 1500, 8000, 40_000] {
                let outcome = read(list.checker(), in_pieces(&text, bytes), model);
                let outcome = outcome.unwrap_or_else(|e| panic!("{name} {quoted} {bytes}: {e}"));
                let found: Value = outcome.value().as_str().parse().unwrap();
                let found = found.as_array().unwrap();
                let odd = found
                    .iter()
                    .zip(&truth)
                    .find(|(found, right)| found != right);
                assert_eq!(
                    (odd, found.len()),
                    (None, truth.len()),
                    "{name} {quoted} {bytes}"
                );
            }
        }
    }
}
