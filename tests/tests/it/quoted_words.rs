//! Which strings count as quotes of a source, and where.

use std::ops::Range;

use contract_core::{Contract, LlmContract};
use contract_tests::{rows, shared};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Debug, Deserialize, LlmContract)]
#[contract(context = String)]
struct Words(#[invariant(quote_of = ctx)] String);

fn place(value: &str, source: &str) -> Option<Range<usize>> {
    let words = Words::check_with(&json!(value).to_string(), &source.to_owned()).ok()?;
    assert_eq!(words.0, value);
    Some(words.quotes()[0].range())
}

fn text<'a>(row: &'a Value, key: &str) -> &'a str {
    row[key].as_str().unwrap()
}

/// The rows are model-labelled.
#[test]
fn each_reported_quote_gets_its_verdict_and_its_place() {
    let mut wrong = Vec::new();
    for row in rows(include_str!("../../cases/quotes.jsonl")) {
        let contract = Contract::new(row["schema"].clone()).unwrap();
        let checker = contract.checker().source(text(&row, "source"));
        let is_right = match checker.check(text(&row, "text")) {
            Ok(accepted) => {
                let places = accepted.quotes().iter().map(|quote| {
                    (
                        quote.path(),
                        json!([quote.range().start, quote.range().end]),
                    )
                });
                let places = Value::from_iter(places);
                row["expect"] == "accept"
                    && row.get("quotes").is_none_or(|quotes| *quotes == places)
            }
            Err(rejection) => {
                row["expect"] == json!(rejection.layer()) || row["safe_is_enough"] == true
            }
        };
        if !is_right {
            wrong.push(text(&row, "id").to_owned());
        }
    }
    assert!(wrong.is_empty(), "{wrong:?}");
}

/// The rows are model-labelled. A source has `⟦` and `⟧` around the value's place, if it has one.
#[test]
fn words_are_found_whole_with_only_their_print_folded() {
    let mut wrong = Vec::new();
    for row in rows(include_str!("../../cases/words.jsonl")) {
        let marked = text(&row, "source");
        let expected = marked.find('⟦').zip(marked.find('⟧'));
        let expected = expected.map(|(start, end)| start..end - '⟦'.len_utf8());
        let found = place(text(&row, "value"), &marked.replace(['⟦', '⟧'], ""));
        if found != expected {
            wrong.push(format!("{row}: {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Prints a word in one of the ways that change nothing of what it says.
fn printed(word: &str, rng: &mut fastrand::Rng) -> String {
    let (head, tail) = word.split_at(rng.usize(1..word.len()));
    let wide = |c| char::from_u32(u32::from(c) + 0xfee0).unwrap();
    match rng.usize(..9) {
        0 => word.replace("fi", "ﬁ").replace("ff", "ﬀ"),
        1 => word.chars().map(wide).collect(),
        2 => format!("{head}&#{};{}", tail.as_bytes()[0], &tail[1..]),
        3..=5 => {
            let inside = ["\u{ad}", "\u{200b}", "-\n", "-\r\n  ", " -\n", "\u{ad}\n"];
            format!("{head}{}{tail}", rng.choice(inside).unwrap())
        }
        _ => word.to_owned(),
    }
}

#[test]
fn a_run_of_whole_words_is_found_at_its_place_however_it_is_printed() {
    let mut rng = fastrand::Rng::with_seed(20);
    for _ in 0..400 {
        // Each word has a letter of its own, so a run has one place.
        let words: Vec<String> = ('g'..='z')
            .map(|own| {
                format!(
                    "{}{own}{}",
                    rng.choice(["a", "ff", "de"]).unwrap(),
                    rng.choice(["fi", "e", "ab"]).unwrap()
                )
            })
            .collect();
        let (mut source, mut places) = (String::new(), Vec::new());
        for word in &words {
            let emphasis = rng.choice(["", "", "", "*", "**", "_", "__"]).unwrap();
            source += emphasis;
            let start = source.len();
            source += &printed(word, &mut rng);
            places.push(start..source.len());
            source += emphasis;
            source += rng
                .choice([
                    " ",
                    " ",
                    "  ",
                    "\n",
                    "\r\n",
                    "\u{a0}",
                    "\t",
                    "\u{200b} ",
                    "\n\u{c}",
                ])
                .unwrap();
        }
        let first = rng.usize(..words.len());
        let last = rng.usize(first..words.len());
        let run = words[first..=last].join(" ");
        let expected = places[first].start..places[last].end;
        assert_eq!(
            place(&run, &source),
            Some(expected.clone()),
            "{run:?} in {source:?}"
        );
        let copy = &source[expected.clone()];
        assert_eq!(
            place(copy, &source),
            Some(expected),
            "{copy:?} in {source:?}"
        );
        for cut in [&run[1..], &run[..run.len() - 1]] {
            assert_eq!(place(cut, &source), None, "{cut:?} in {source:?}");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_strings_of_long_documents_are_found() {
    #[derive(Debug, Deserialize, LlmContract)]
    #[contract(context = String)]
    struct Many(#[invariant(each(quote_of = ctx), warn)] Vec<String>);

    for name in [
        "vehicle_schedule_sparse",
        "ifta_tax_summary",
        "loss_run_external",
    ] {
        let read = |ending| {
            std::fs::read_to_string(shared(&format!("documents/{name}_001.{ending}"))).unwrap()
        };
        let (source, records) = (read("md"), rows(&read("jsonl")));
        let values = records
            .iter()
            .flat_map(|record| record.as_object().unwrap().values());
        let values = values
            .filter_map(Value::as_str)
            .filter(|value| !value.is_empty());
        // A few labels are not in the text, since it was misread from the page.
        let plain = Vec::from_iter(source.split_whitespace()).join(" ");
        let (present, absent): (Vec<_>, Vec<_>) = values.partition(|value| plain.contains(value));
        let many = Many::check_with(&json!(present).to_string(), &source).unwrap();
        println!(
            "{name}: {} strings, and {} not in the text",
            present.len(),
            absent.len()
        );
        assert_eq!(many.quotes().len(), many.0.len(), "{:?}", many.warnings());
    }
}
