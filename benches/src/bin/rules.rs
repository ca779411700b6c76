//! How the time of `quote_of` and `one_of` grows with ten times the values and ten times the context.

use contract_benches::{race, work};
use contract_core::{Checkable, LlmContract};
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize, LlmContract)]
#[contract(context = String)]
struct Quotes(#[invariant(each(quote_of = ctx))] Vec<String>);

#[derive(Deserialize, LlmContract)]
#[contract(context = String)]
struct Amounts(#[invariant(each(quote_of = ctx))] Vec<u64>);

#[derive(Deserialize, LlmContract)]
#[contract(context = Vec<String>)]
struct Labels(#[invariant(each(one_of = ctx))] Vec<String>);

/// A megabyte of lines for each step of `scale`. They differ only in a number.
fn source(scale: usize) -> String {
    (0..20_000 * scale)
        .map(|line| {
            format!(
                "The café sent invoice {}, due in a week.  \n",
                100_000 + line
            )
        })
        .collect()
}

/// A hundred values for each step of `scale`, made from numbers that are `step` apart.
fn reply(scale: usize, step: usize, value: fn(usize) -> serde_json::Value) -> String {
    json!(Vec::from_iter(
        (0..100 * scale).map(|index| value(100_000 + index * step))
    ))
    .to_string()
}

fn row<T: Checkable<C>, C: 'static>(name: &str, input: impl Fn(usize) -> (String, C)) {
    let [small, large] = [1, 10].map(input);
    let check = |(reply, context): &(String, C)| T::check_with(reply, context).is_ok();
    let times = race(9, &mut [work(|| check(&small)), work(|| check(&large))]);
    let verdict = if check(&large) { "accept" } else { "reject" };
    println!(
        "| {name} | {verdict} | {:.1} | {:.1} |",
        times[1] * 1e3,
        times[1] / times[0]
    );
}

fn main() {
    println!("| Input | Verdict | Time, ms | Times that of a tenth |\n|---|---|--:|--:|");
    row::<Quotes, _>("1,000 quotes in 10 MB", |scale| {
        (
            reply(scale, 200, |n| json!(format!("invoice {n}, due"))),
            source(scale),
        )
    });
    row::<Quotes, _>("The same, all false", |scale| {
        (
            reply(scale, 200, |n| json!(format!("invoice {n}, paid"))),
            source(scale),
        )
    });
    row::<Amounts, _>("1,000 numbers in 10 MB", |scale| {
        (reply(scale, 200, |n| json!(n)), source(scale))
    });

    let labels =
        |scale: usize| Vec::from_iter((0..10_000 * scale).map(|n| format!("sku-{}", 100_000 + n)));
    row::<Labels, _>("1,000 values, 100,000 choices", |scale| {
        (
            reply(scale, 100, |n| json!(format!("sku-{n}"))),
            labels(scale),
        )
    });
    row::<Labels, _>("The same, all wrong", |scale| {
        (
            reply(scale, 100, |n| json!(format!("skew-{n}"))),
            labels(scale),
        )
    });
}
