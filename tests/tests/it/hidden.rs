//! What the model may neither see nor set: hidden and skipped fields, and defaults.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use contract_core::{Api, Checkable, Dialect, LlmContract, Prompt, Schemars, Session};
use contract_tests::brief;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::nested_rules::refusal;

#[derive(Debug, Serialize, Deserialize, LlmContract, JsonSchema)]
struct Refund {
    #[invariant(range = 1..=100)]
    refund_cents: u32,
    #[serde(default = "secret", alias = "approver")]
    #[contract(hidden)]
    approved_by: Option<String>,
}

/// The same, and left out of schemars' schema too.
#[derive(Debug, Serialize, Deserialize, LlmContract, JsonSchema)]
struct Payout {
    #[invariant(range = 1..=100)]
    payout_cents: u32,
    #[serde(default = "secret", alias = "approver")]
    #[contract(hidden)]
    #[schemars(skip)]
    approved_by: Option<String>,
}

fn secret() -> Option<String> {
    Some("SECRET".to_owned())
}

fn refund() -> Refund {
    Refund {
        refund_cents: 1,
        approved_by: secret(),
    }
}

/// Each way for a contract to hold another.
#[derive(Debug, Serialize, Deserialize, LlmContract, JsonSchema)]
enum Own {
    Refund(Refund),
    Payout(Payout),
    List(Vec<Own>),
    Map(BTreeMap<String, Own>),
    Optional { own: Option<Box<Own>> },
    Flat(Flat),
    Converted(Converted),
    Opaque(#[contract(opaque)] Box<Foreign>),
    OpaqueRefund(#[contract(opaque)] Refund),
}

#[derive(Debug, Serialize, Deserialize, LlmContract, JsonSchema)]
struct Flat {
    #[serde(flatten)]
    payout: Payout,
    #[serde(flatten)]
    rest: BTreeMap<String, String>,
}

#[derive(Debug, Serialize, Deserialize, LlmContract, JsonSchema)]
#[serde(from = "Refund")]
struct Converted {
    refund_cents: u32,
}

impl From<Refund> for Converted {
    fn from(Refund { refund_cents, .. }: Refund) -> Self {
        Self { refund_cents }
    }
}

/// Each way for a type that is no contract to hold one.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
enum Foreign {
    Own(Box<Own>),
    Refund(Refund),
    Payout(Payout),
    Pair(u8, Box<Foreign>),
    Transparent(Transparent),
    Tagged(Tagged),
    Untagged(Untagged),
    FlatRefund(ForeignFlat<Refund>),
    FlatPayout(ForeignFlat<Payout>),
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
struct Transparent(Box<Foreign>);

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind")]
enum Tagged {
    Next { next: Box<Foreign> },
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Untagged {
    Number(u8),
    Next(Vec<Foreign>),
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct ForeignFlat<T> {
    #[serde(flatten)]
    inner: T,
    #[serde(flatten)]
    rest: BTreeMap<String, String>,
}

/// Writes random wrappers around one object.
struct Nesting {
    random: fastrand::Rng,
    cents: u32,
    /// A further member of that object.
    key: Option<&'static str>,
}

impl Nesting {
    fn innermost(&self, cents_key: &str) -> Value {
        let mut object = json!({ cents_key: self.cents });
        if let Some(key) = self.key {
            object[key] = json!("ada");
        }
        object
    }

    fn own(&mut self, depth: usize) -> Value {
        match (depth, self.random.u8(..5)) {
            (0, 0) => json!({ "Refund": self.innermost("refund_cents") }),
            (0, 1) => json!({ "Payout": self.innermost("payout_cents") }),
            (0, 2) => json!({ "Flat": self.innermost("payout_cents") }),
            (0, 3) => json!({ "Converted": self.innermost("refund_cents") }),
            (0, _) => json!({ "OpaqueRefund": self.innermost("refund_cents") }),
            (_, 0) => json!({ "List": [self.own(depth - 1)] }),
            (_, 1) => json!({ "Map": { "k": self.own(depth - 1) } }),
            (_, 2) => json!({ "Optional": { "own": self.own(depth - 1) } }),
            _ => json!({ "Opaque": self.foreign(depth - 1) }),
        }
    }

    fn foreign(&mut self, depth: usize) -> Value {
        match (depth, self.random.u8(..5)) {
            (0, 0) => json!({ "Refund": self.innermost("refund_cents") }),
            (0, 1) => json!({ "Payout": self.innermost("payout_cents") }),
            (0, 2) => json!({ "FlatRefund": self.innermost("refund_cents") }),
            (0, _) => json!({ "FlatPayout": self.innermost("payout_cents") }),
            (_, 0) => json!({ "Pair": [1, self.foreign(depth - 1)] }),
            (_, 1) => json!({ "Transparent": self.foreign(depth - 1) }),
            (_, 2) => json!({ "Tagged": { "kind": "Next", "next": self.foreign(depth - 1) } }),
            (_, 3) => json!({ "Untagged": [self.foreign(depth - 1)] }),
            _ => json!({ "Own": self.own(depth - 1) }),
        }
    }
}

/// Gives the first request of a session that has `example`.
fn request<T: Checkable>(example: &impl Serialize) -> String {
    let prompt = Prompt::from("x").example("y", example).unwrap();
    let session = Session::new(T::checker(), Api::Ollama, "m", prompt);
    session.unwrap().request().to_string()
}

fn assert_discreet(text: &str) {
    assert!(
        !text.contains("approve") && !text.contains("SECRET"),
        "{text}"
    );
}

fn keeps_the_rule_and_the_secret<T: Checkable + Serialize + std::fmt::Debug>(
    write: fn(&mut Nesting, usize) -> Value,
) {
    for seed in 0..120 {
        let reply = |cents, key| {
            let random = fastrand::Rng::with_seed(seed);
            write(&mut Nesting { random, cents, key }, seed as usize % 6).to_string()
        };
        let right = reply(1, None);
        let value = T::check(&right).unwrap_or_else(|error| panic!("{right}: {error}"));
        assert!(
            brief(T::check(&reply(0, None))).ends_with("_cents range"),
            "{right}"
        );
        for key in ["approved_by", "approver"] {
            assert!(T::check(&reply(1, Some(key))).is_err(), "{right}");
        }
        let stored = serde_json::to_string(&value).unwrap();
        assert_eq!(
            brief(T::checker().check_stored(&stored)),
            "accept",
            "{stored}"
        );
        assert_discreet(&request::<T>(&value));
    }
    assert_discreet(&T::prompt());
}

#[test]
fn under_random_wrappers_a_hidden_field_is_never_set_or_shown_and_a_rule_runs() {
    keeps_the_rule_and_the_secret::<Own>(Nesting::own);
    keeps_the_rule_and_the_secret::<Schemars<Foreign>>(Nesting::foreign);
}

#[test]
fn a_type_that_alternates_with_an_opaque_one_is_checked_at_any_depth() {
    let mut reply = json!({ "Refund": { "refund_cents": 0 } });
    for _ in 0..30 {
        reply = json!({ "Opaque": { "Own": reply } });
    }
    assert!(Own::check(&reply.to_string()).is_err());
}

#[test]
fn as_cannot_uncover_a_hidden_field() {
    #[derive(Debug, Deserialize, LlmContract)]
    struct Reply(#[contract(as = Value)] Refund);

    #[derive(Debug, Deserialize, LlmContract)]
    struct InText(
        #[serde(deserialize_with = "from_text")]
        #[contract(as = String)]
        Refund,
    );

    fn from_text<'de, D: serde::Deserializer<'de>>(json: D) -> Result<Refund, D::Error> {
        serde_json::from_str(&String::deserialize(json)?).map_err(serde::de::Error::custom)
    }

    assert!(refusal::<Reply>(r#"{"refund_cents": 1}"#).contains("`Refund`"));
    assert!(refusal::<InText>(r#""{\"refund_cents\": 1}""#).contains("`Refund`"));
}

#[test]
fn a_flattened_map_does_not_take_the_key_of_a_skipped_field() {
    #[derive(Debug, Deserialize, LlmContract)]
    struct User {
        n: u8,
        #[serde(skip_deserializing)]
        role: String,
    }

    #[derive(Debug, Deserialize, LlmContract)]
    struct Beside {
        #[serde(skip)]
        id: String,
        #[serde(flatten)]
        user: User,
        #[serde(flatten)]
        rest: BTreeMap<String, String>,
    }

    assert_eq!(brief(Beside::check(r#"{"n": 1, "other": "a"}"#)), "accept");
    assert_eq!(
        brief(Beside::check(r#"{"n": 1, "id": "a"}"#)),
        "schema: $.id unknown_key"
    );
    for reply in [
        r#"{"n": 1, "role": "admin"}"#,
        r#"{"n": 1, "_other_keys": [{"key": "role", "value": "admin"}]}"#,
    ] {
        assert_eq!(brief(Beside::check(reply)), "schema: $.role unknown_key");
    }
}

#[test]
fn a_default_is_made_and_told_only_if_it_is_to_be_shown() {
    static MADE: AtomicUsize = AtomicUsize::new(0);

    fn url() -> String {
        MADE.fetch_add(1, Ordering::Relaxed);
        "postgres://SECRET".to_owned()
    }

    #[derive(Debug, Deserialize, LlmContract)]
    struct Job {
        #[serde(default = "url")]
        database: String,
        #[serde(default = "refund")]
        #[contract(show_default, example = refund())]
        refund: Refund,
    }

    #[derive(Debug, Deserialize, JsonSchema)]
    #[allow(dead_code)]
    struct Legacy {
        #[serde(default = "secret")]
        token: Option<String>,
    }

    let schema = Job::schema(Dialect::OpenAi).unwrap().to_string();
    assert_discreet(&schema);
    assert!(schema.contains(r#"Default: {\"refund_cents\":1}\nExamples: {\"refund_cents\":1}"#));
    assert_eq!(MADE.load(Ordering::Relaxed), 0);
    assert_discreet(
        &Schemars::<Legacy>::schema(Dialect::OpenAi)
            .unwrap()
            .to_string(),
    );
}

#[test]
fn no_rule_tells_the_model_of_a_hidden_field() {
    #[derive(Debug, Deserialize, LlmContract)]
    #[invariant(self.cents < 100 || self.approved_by.is_some(), retry)]
    struct Large {
        cents: u32,
        #[contract(hidden)]
        approved_by: Option<String>,
    }

    #[derive(Debug, Deserialize, LlmContract)]
    struct Signed {
        #[serde(default)]
        #[contract(hidden)]
        #[invariant(length = 1.., retry)]
        approved_by: String,
    }

    #[derive(Debug, Deserialize, LlmContract)]
    #[invariant(self.refund.approved_by.is_none(), retry)]
    struct Outer {
        refund: Refund,
    }

    assert_discreet(&Outer::schema(Dialect::OpenAi).unwrap().to_string());
    for reply in [
        r#"{"refund_cents": 1}"#,
        r#"{"refund_cents": 1, "approver": "ada"}"#,
    ] {
        let rejection = Outer::check(&format!(r#"{{"refund": {reply}}}"#)).unwrap_err();
        assert_discreet(&rejection.feedback());
    }
    assert_discreet(&Signed::check("{}").unwrap_err().feedback());
    assert_discreet(&Large::schema(Dialect::OpenAi).unwrap().to_string());
    assert_discreet(&Large::check(r#"{"cents": 100}"#).unwrap_err().feedback());
}
