//! How the time of `quote_of` and `one_of` grows with ten times the values and ten times the context.

use contract_benches::{quotes, race, work};
use contract_core::{Api, Completion, Contract, LlmContract, Prompt, Session, Step};
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize, LlmContract)]
#[contract(context = Vec<String>)]
struct Labels(#[invariant(each(one_of = ctx))] Vec<String>);

fn row<T>(name: &str, input: impl Fn(usize) -> T, check: impl Fn(&T) -> bool) {
    let [small, large] = [1, 10].map(input);
    let times = race(5, &mut [work(|| check(&small)), work(|| check(&large))]);
    let verdict = if check(&large) { "accept" } else { "reject" };
    println!(
        "| {name} | {verdict} | {:.1} | {:.1} |",
        times[1] * 1e3,
        times[1] / times[0]
    );
}

/// A hundred values and 10,000 choices for each step of the scale.
fn labels(name: &str, prefix: &str) {
    let input = |scale: usize| {
        let numbers = 100_000..100_000 + 10_000 * scale;
        let values = numbers
            .clone()
            .step_by(100)
            .map(|n| format!("{prefix}-{n}"));
        let choices = Vec::from_iter(numbers.map(|n| format!("sku-{n}")));
        (json!(Vec::from_iter(values)).to_string(), choices)
    };
    row(name, input, |(reply, choices)| {
        Labels::check_with(reply, choices).is_ok()
    });
}

/// Many replies that one checker holds to one source, as `eval --source` does.
fn replies_to_one_source() {
    let contract = Contract::new(json!({ "type": "array", "x-quote": true })).unwrap();
    let input = |scale: usize| {
        let line = |n| format!("Invoice {n} is due. {}\n", "So it goes. ".repeat(20));
        let numbers = 1000..1000 + 300 * scale;
        let replies = numbers.clone().map(|n| format!(r#"[{n}, "Invoice {n}"]"#));
        (
            Vec::from_iter(replies),
            String::from_iter(numbers.map(line)),
        )
    };
    row(
        "3,000 replies to one source of 780 kB",
        input,
        |(replies, source)| {
            let checker = contract.checker().source(source.as_str());
            replies.iter().all(|reply| checker.check(reply).is_ok())
        },
    );
}

/// A table that is read in pieces, by a model that answers at once.
fn rows_of_a_document() {
    #[derive(Deserialize, LlmContract)]
    #[contract(context = str)]
    struct Code(#[invariant(quote_of = ctx)] String);

    let input = |scale: usize| String::from_iter((0..4000 * scale).map(|n| format!("row,R{n}\n")));
    row("A document of 40,000 rows, in pieces", input, |text| {
        let (checker, prompt) = (Vec::<Code>::checker(), Prompt::from("List.").over(text));
        let mut session = Session::new(checker.context(&**text), Api::Chat, "m", prompt).unwrap();
        loop {
            let request = session.request();
            let piece = request["messages"][0]["content"].as_str().unwrap();
            let codes = Vec::from_iter(piece.lines().filter_map(|line| line.strip_prefix("row,")));
            match session.receive(&Completion::from_text(json!(codes).to_string())) {
                Step::Retry => {}
                Step::Accepted(all) => break all.value().len() == text.lines().count(),
                Step::Failed(_) => break false,
            }
        }
    });
}

fn main() {
    println!("| Input | Verdict | Time, ms | Times that of a tenth |\n|---|---|--:|--:|");
    for case in quotes::all() {
        row(case.name, |scale| case.input(scale), quotes::Input::check);
    }
    replies_to_one_source();
    rows_of_a_document();
    labels("1,000 values, 100,000 choices", "sku");
    labels("The same, all wrong", "skew");
}
