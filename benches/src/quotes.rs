//! Replies whose values must be quotes, each with its source, at any scale.

use contract_core::Contract;
use serde_json::{Value, json};

/// One kind of reply and source. Both grow with the scale.
pub struct Case {
    pub name: &'static str,
    source: fn(usize) -> String,
    values: fn(usize) -> Vec<Value>,
}

/// A case at one scale.
pub struct Input {
    contract: Contract,
    source: String,
    reply: String,
}

impl Case {
    pub fn input(&self, scale: usize) -> Input {
        Input {
            contract: Contract::new(json!({ "type": "array", "x-quote": true })).unwrap(),
            source: (self.source)(scale),
            reply: json!((self.values)(scale)).to_string(),
        }
    }
}

impl Input {
    /// Reads the source anew, and checks the reply.
    pub fn check(&self) -> bool {
        let checker = self.contract.checker().source(self.source.as_str());
        checker.check(&self.reply).is_ok()
    }

    pub fn bytes(&self) -> usize {
        self.source.len() + self.reply.len()
    }
}

/// A megabyte of lines for each step of `scale`. They differ only in a number.
fn invoices(scale: usize) -> String {
    (100_000..100_000 + 20_000 * scale)
        .map(|number| format!("The café sent invoice {number}, due in a week.  \n"))
        .collect()
}

/// A hundred values for each step of `scale`, made from the numbers of invoices.
fn of_invoices(scale: usize, value: fn(usize) -> Value) -> Vec<Value> {
    Vec::from_iter((0..100 * scale).map(|index| value(100_000 + index * 200)))
}

fn counting(scale: usize) -> String {
    Vec::from_iter((1..=20_000 * scale).map(|number| number.to_string())).join(",")
}

fn cells(row: usize) -> [usize; 4] {
    [row % 7, 10 + row % 11, 30 + row % 13, 50 + row % 2]
}

fn table(scale: usize) -> String {
    let line = |[a, b, c, d]: [usize; 4]| format!("| {a} | {b} | {c} | {d} |\n");
    (0..10_000 * scale).map(cells).map(line).collect()
}

pub fn all() -> Vec<Case> {
    let case = |name, source, values| Case {
        name,
        source,
        values,
    };
    vec![
        case("1,000 strings in 10 MB", invoices, |scale| {
            of_invoices(scale, |n| json!(format!("invoice {n}, due")))
        }),
        case("The same, all false", invoices, |scale| {
            of_invoices(scale, |n| json!(format!("invoice {n}, paid")))
        }),
        case("1,000 numbers in 10 MB", invoices, |scale| {
            of_invoices(scale, |n| json!(n))
        }),
        case("100,000 rows with no rare value", table, |scale| {
            Vec::from_iter((0..10_000 * scale).map(|n| json!(cells(n))))
        }),
        case("100,000 times `1` in `1,2,3,..`", counting, |scale| {
            vec![json!(1); 10_000 * scale]
        }),
        case("The same, as strings", counting, |scale| {
            vec![json!("1"); 10_000 * scale]
        }),
        case(
            "100,000 times `1` in `1` and a million letters",
            |scale| format!("1{}", "a".repeat(100_000 * scale)),
            |scale| vec![json!(1); 10_000 * scale],
        ),
        case(
            "100,000 times `\"0\"` in a table of `0.00`",
            |scale| "| 0.00 | N |\n".repeat(10_000 * scale) + "| 0 |",
            |scale| vec![json!("0"); 10_000 * scale],
        ),
        case(
            "10,000 runs of one word, in 100,000 of it",
            |scale| "la ".repeat(10_000 * scale),
            |scale| Vec::from_iter((0..1000 * scale).map(|n| json!("la ".repeat(n % 20) + "la"))),
        ),
        case(
            "The same, each with a false end",
            |scale| "la ".repeat(10_000 * scale),
            |scale| {
                Vec::from_iter(
                    (0..1000 * scale).map(|n| json!(format!("{}{n}", "la ".repeat(n % 20)))),
                )
            },
        ),
    ]
}
