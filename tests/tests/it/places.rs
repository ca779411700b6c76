//! Which of its places a quote takes.

use std::collections::BTreeMap;
use std::ops::Range;

use contract_core::Contract;
use contract_tests::shared;
use serde_json::{Value, json};

/// The places of each item of `reply`, in which every value is a quote.
fn places(source: &str, reply: &[Value]) -> Vec<Vec<Range<usize>>> {
    let checker = Contract::new(json!({ "type": "array", "x-quote": true }))
        .unwrap()
        .checker();
    let accepted = checker
        .source(source)
        .locale("en-US")
        .check(&json!(reply).to_string())
        .unwrap();
    let mut items = vec![Vec::new(); reply.len()];
    for quote in accepted.quotes() {
        let index: usize = quote.path()[2..]
            .split(']')
            .next()
            .unwrap()
            .parse()
            .unwrap();
        items[index].push(quote.range());
    }
    items
}

/// The same as line numbers.
fn lines(source: &str, reply: &[Value]) -> Vec<Vec<usize>> {
    let ends: Vec<_> = source.match_indices('\n').map(|(at, _)| at).collect();
    let line = |place: &Range<usize>| ends.partition_point(|&end| end < place.start);
    let items = places(source, reply).into_iter();
    items.map(|item| item.iter().map(line).collect()).collect()
}

#[test]
fn equal_quotes_take_successive_places_and_fields_the_nearest() {
    let table = [
        (
            "Mira, Mira, Mira",
            json!(["Mira", "Mira"]),
            json!([[0], [6]]),
        ),
        (
            "Mira, Mira",
            json!(["Mira", "Mira", "Mira"]),
            json!([[0], [6], [6]]),
        ),
        (
            "Mira, Bo, Mira",
            json!(["Bo", "Mira", "Mira"]),
            json!([[6], [0], [10]]),
        ),
        (
            "Mira, Mira, Mira",
            json!([["Mira", "Mira", "Mira"]]),
            json!([[0, 6, 12]]),
        ),
        ("Ann 5. Bo 5.", json!([[5, "Bo"]]), json!([[10, 7]])),
        ("Ann 1, Bo 2, Ann 2", json!([["Ann", 2]]), json!([[13, 17]])),
        (
            "Ann and Bo paid 5. Cy paid 5.",
            json!([["Ann", 5], ["Bo", 5], ["Cy", 5]]),
            json!([[0, 16], [8, 16], [19, 27]]),
        ),
        (
            "Ann paid\n5. Then\n\nAnn paid 5.",
            json!([["Ann", 5], ["Ann", 5]]),
            json!([[0, 9], [18, 27]]),
        ),
        (
            "Ann\n5\nBo\n5",
            json!([[5, "Ann"], [5, "Bo"]]),
            json!([[4, 0], [9, 6]]),
        ),
        (
            "| 0 | Ann | 0 |\n| 0 | Bo | 0 |",
            json!([[0, "Bo", 0]]),
            json!([[18, 22, 27]]),
        ),
        (
            "| Ann | 5 |\n| Bo | 5 |",
            json!([["Ann", 5, 5]]),
            json!([[2, 8, 8]]),
        ),
        (
            "Ann: tea\nAnn: jam",
            json!([["Ann", [["jam"]]]]),
            json!([[9, 14]]),
        ),
        (
            "A\n| 1 |\n\nA\n| 2 |\n| 3 |",
            json!([["A", 2], ["A", 3]]),
            json!([[9, 13], [9, 19]]),
        ),
        (
            "| 1 |\ndent\n| 2 |\n\ndent",
            json!([[2, "dent"]]),
            json!([[13, 18]]),
        ),
    ];
    for (source, reply, expected) in table {
        let items = places(source, reply.as_array().unwrap()).into_iter();
        let starts: Vec<Vec<_>> = items
            .map(|it| it.iter().map(|place| place.start).collect())
            .collect();
        assert_eq!(json!(starts), expected, "{reply} in {source:?}");
    }
}

/// No value of these tables is rare, and many rows are wholly equal.
#[test]
fn each_record_lands_on_a_row_of_its_own_under_its_heading() {
    let mut rng = fastrand::Rng::with_seed(7);
    let (mut source, mut rows) = (String::new(), Vec::new());
    for section in ["Trucks", "Trailers", "Vans"] {
        source += &format!("\n# {section}\n\n");
        for _ in 0..100 {
            let (make, year, axles) = (
                rng.choice(["Volvo", "Mack", "Ford"]).unwrap(),
                rng.u32(2020..2025),
                rng.u32(2..5),
            );
            rows.push((source.lines().count(), json!([section, make, year, axles])));
            source += &format!("| {make} | {year} | {axles} |\n");
        }
    }
    let reply: Vec<_> = rows.iter().map(|(_, row)| row.clone()).collect();
    for ((line, row), found) in rows.iter().zip(lines(&source, &reply)) {
        assert_eq!(found[1..], [*line; 3], "{row}");
    }

    // Out of order, equal rows cannot be told apart. Each record still has one such row to itself.
    let mut reply: Vec<_> = reply
        .iter()
        .map(|row| json!(row.as_array().unwrap()[1..]))
        .collect();
    rng.shuffle(&mut reply);
    reply.truncate(200);
    let mut found = lines(&source, &reply);
    assert!(found.iter().all(|lines| lines[..] == [lines[0]; 3]));
    found.sort();
    found.dedup();
    assert_eq!(found.len(), 200);
}

/// Gives each record's values in the order of the table's columns, but for those that are not quotes.
fn true_records(name: &str, source: &str) -> Vec<Vec<Value>> {
    let checker = Contract::new(json!({ "x-quote": true }))
        .unwrap()
        .checker()
        .source(source)
        .locale("en-US");
    let value = |value: Value| match value.as_f64() {
        Some(number) => json!((number * 1e4).round() / 1e4),
        None => value,
    };
    let labels = std::fs::read_to_string(shared(&format!("documents/{name}.jsonl"))).unwrap();
    let record = |line| {
        let fields: indexmap::IndexMap<String, Value> = serde_json::from_str(line).unwrap();
        let values = fields.into_values().map(value);
        values
            .filter(|it| checker.check(&it.to_string()).is_ok())
            .collect()
    };
    labels.lines().map(record).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn the_records_of_long_documents_land_on_their_own_rows() {
    let is_vehicle = |line: &str| {
        line.trim_start_matches(['|', ' '])
            .starts_with(char::is_numeric)
            && line.split_whitespace().count() >= 5
    };
    let is_claim_number =
        |word: &str| word.len() == 14 && word.starts_with("00") && word.contains('-');
    type IsFirstLine<'a> = &'a dyn Fn(&str) -> bool;
    let documents: [(&str, IsFirstLine<'_>); 3] = [
        ("vehicle_schedule_sparse_001", &|line| {
            is_vehicle(line) && !line.contains(" units") && !line.contains(" of ")
        }),
        ("ifta_tax_summary_001", &|line| {
            line.matches('$').count() == 4
        }),
        ("loss_run_external_001", &|line| {
            line.split([' ', '|']).any(is_claim_number)
        }),
    ];
    for (name, starts_record) in documents {
        let source = std::fs::read_to_string(shared(&format!("documents/{name}.md"))).unwrap();
        let text: Vec<_> = source.lines().collect();
        let starts: Vec<_> = (0..text.len())
            .filter(|&line| starts_record(text[line]))
            .collect();
        let records = true_records(name, &source);
        assert_eq!(starts.len(), records.len(), "{name}");

        let all: Vec<_> = (0..records.len()).collect();
        let mut shuffled = all.clone();
        fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
        let some: Vec<_> = all.iter().copied().step_by(3).collect();
        for order in [&all[..], &some, &shuffled, &shuffled[..100]] {
            let reply: Vec<_> = order.iter().map(|&index| json!(records[index])).collect();
            let mut strays = BTreeMap::new();
            for ((&index, lines), places) in order
                .iter()
                .zip(lines(&source, &reply))
                .zip(places(&source, &reply))
            {
                let own = starts[index]..starts.get(index + 1).copied().unwrap_or(text.len());
                // A value may be elsewhere only if it is in a heading, or if the OCR misread its cell.
                let own_text = text[own.clone()].join("\n");
                let is_stray = |(line, place): &(usize, Range<usize>)| {
                    let mut words = own_text.split([' ', '|', '\n', ';']);
                    let first = source[place.clone()].split(' ').next().unwrap();
                    let is_there = own_text.contains(&source[place.clone()])
                        && words.any(|it| it.trim_matches(['$', '.', '(', ')']) == first);
                    !own.contains(line) && is_there && !first.starts_with("SC")
                };
                let is_on_row =
                    lines.iter().filter(|line| own.contains(line)).count() * 2 > lines.len();
                if !is_on_row || lines.iter().copied().zip(places).any(|it| is_stray(&it)) {
                    strays.insert(starts[index], lines);
                }
            }
            assert!(
                strays.is_empty(),
                "{name}, {} records: {strays:?}",
                order.len()
            );
        }
    }
}
