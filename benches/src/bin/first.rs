//! The time of a type's first check and of its first rejection, each in a process that is new.
//!
//! The first call builds the type's shape and plan, and has the kernel map each page of code that
//! it runs. Neither happens twice in one process, so the program starts itself for each sample.

use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};

use contract_benches::replies::{self, Order};
use contract_core::LlmContract;
use serde::Deserialize;

const SAMPLES: usize = 201;

#[derive(Deserialize, LlmContract)]
struct Code {
    #[invariant(pattern = r"^[A-Z]{2}-\d{4}$")]
    sku: String,
}

/// One row of the table. `run` says whether the reply was accepted.
struct Case {
    name: &'static str,
    reply: String,
    run: fn(&str) -> bool,
    is_accepted: bool,
}

fn cases() -> [Case; 5] {
    let order = replies::order(0).to_string();
    let wrong = replies::with_two_faults(&order);
    [
        Case {
            name: "`serde_json::from_str` of the order",
            reply: order.clone(),
            run: |reply| black_box(serde_json::from_str::<Order>(reply)).is_ok(),
            is_accepted: true,
        },
        Case {
            name: "Accepting the order",
            reply: order,
            run: |reply| black_box(Order::check(reply)).is_ok(),
            is_accepted: true,
        },
        Case {
            name: "Rejecting the order",
            reply: wrong.clone(),
            run: |reply| black_box(Order::check(reply)).is_ok(),
            is_accepted: false,
        },
        Case {
            name: "Rejecting the order, and asking for the schema's hash",
            reply: wrong,
            run: |reply| {
                Order::check(reply)
                    .inspect_err(|rejection| {
                        black_box(rejection.schema_hash());
                    })
                    .is_ok()
            },
            is_accepted: false,
        },
        Case {
            name: "Accepting one field that has a `pattern`",
            reply: r#"{"sku":"AB-0001"}"#.to_owned(),
            run: |reply| black_box(Code::check(reply)).is_ok(),
            is_accepted: true,
        },
    ]
}

/// Times the case in this process, which must not have run one before.
fn time_here(case: &Case) -> Duration {
    // Reading the clock has a first time too.
    black_box(Instant::now());
    let start = Instant::now();
    let is_accepted = (case.run)(black_box(&case.reply));
    let time = start.elapsed();
    assert_eq!(is_accepted, case.is_accepted, "{}", case.name);
    time
}

fn time_in_new_process(case: usize) -> Duration {
    let program = std::env::current_exe().unwrap();
    let output = Command::new(program)
        .arg(case.to_string())
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let nanoseconds = String::from_utf8(output.stdout).unwrap();
    Duration::from_nanos(nanoseconds.trim().parse().unwrap())
}

fn main() {
    let cases = cases();
    if let Some(case) = std::env::args().nth(1) {
        let case = &cases[case.parse::<usize>().unwrap()];
        return println!("{}", time_here(case).as_nanos());
    }
    // The cases take turns, so that noise hits all alike.
    let mut samples = vec![Vec::new(); cases.len()];
    for _ in 0..SAMPLES {
        for (case, times) in samples.iter_mut().enumerate() {
            times.push(time_in_new_process(case));
        }
    }
    println!("| First call in a process | Median, µs |");
    println!("|---|--:|");
    for (case, mut times) in cases.iter().zip(samples) {
        times.sort();
        println!("| {} | {} |", case.name, times[SAMPLES / 2].as_micros());
    }
}
