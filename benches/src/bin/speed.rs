//! The time of a check beside the other ways to read a reply, as ratios to bare `serde_json::from_str`.

use contract_benches::replies::{self, Events, Order, Region, Report, Rows, Stock};
use contract_benches::{Work, race, work};
use contract_core::{Checkable, Dialect, Layer};
use rstructor::{Instructor, LLMClient, MockClient};
use serde_json::Value;

/// The JSON between fences, as people find it by hand.
fn unfenced(reply: &str) -> &str {
    reply
        .split_once("```json")
        .and_then(|(_, rest)| rest.rsplit_once("```"))
        .map_or(reply, |(json, _)| json)
}

/// `Value`, then jsonschema, then `from_value`; on failure, every error with its path.
fn by_hand<T: Checkable>(validator: &jsonschema::Validator, reply: &str) -> Result<T, Vec<String>> {
    let value: Value = serde_json::from_str(reply).unwrap();
    if validator.is_valid(&value) {
        return Ok(serde_json::from_value(value).unwrap());
    }
    Err(validator
        .iter_errors(&value)
        .map(|error| format!("{}: {error}", error.instance_path()))
        .collect())
}

/// rstructor's two ways: `from_str` and `validate`, and its mock client. Each must accept the reply.
fn peers<T: Instructor + Send + 'static>(reply: &str) -> Vec<Work<'_>> {
    let client = MockClient::new().with_default_response(reply);
    let mock = move || {
        client.clear_requests();
        pollster::block_on(client.materialize::<T>("An order")).is_ok()
    };
    let direct =
        || serde_json::from_str::<T>(reply).is_ok_and(|value| Instructor::validate(&value).is_ok());
    assert_eq!(mock(), direct());
    vec![work(direct), work(mock)]
}

fn compare<T: Checkable>(name: &str, value: &Value, peers: fn(&str) -> Vec<Work<'_>>) {
    let bare = value.to_string();
    let fenced = format!(
        "Here is what you asked for:\n\n```json\n{bare}\n```\n\nTell me if I can help with more."
    );
    let wrong = replies::with_two_faults(&bare);
    let validator = jsonschema::validator_for(&T::schema(Dialect::Plain).unwrap()).unwrap();
    for (form, reply) in [("bare", &bare), ("fenced", &fenced), ("rejected", &wrong)] {
        let rejected = form == "rejected";
        let json = || {
            if form == "fenced" {
                unfenced(reply)
            } else {
                reply
            }
        };
        assert_eq!(
            T::check(reply).err().map(|rejection| rejection.layer()),
            rejected.then_some(Layer::Schema)
        );
        assert_eq!(by_hand::<T>(&validator, json()).is_err(), rejected);
        let mut works = vec![
            work(|| serde_json::from_str::<T>(&bare).unwrap()),
            work(|| T::check(reply)),
            work(|| by_hand::<T>(&validator, json())),
        ];
        works.extend(peers(json()));
        let times = race(40, &mut works);
        let ratio = |at: usize| {
            times
                .get(at)
                .map_or("".to_owned(), |time| format!("{:.2}", time / times[0]))
        };
        let (size, floor) = (bare.len(), times[0] * 1e6);
        println!(
            "| {name}, {size} B | {form} | {floor:.1} | {} |",
            [1, 2, 3, 4].map(ratio).join(" | ")
        );
    }
}

fn main() {
    println!(
        "| Reply | Form | Floor, µs | llm-contract | By hand | rstructor `validate` | rstructor mock |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|");
    compare::<Order>("order", &replies::order(0), peers::<Order>);
    compare::<Report>("nested", &replies::report(), peers::<Report>);
    compare::<Region>("list", &replies::region(2900), peers::<Region>);
    compare::<Stock>("map", &replies::stock(180), |_| Vec::new());
    compare::<Events>("tagged enums", &replies::events(180), |_| Vec::new());
    compare::<Rows>("flattened", &replies::rows(180), |_| Vec::new());
}
