//! A value that breaks a rule is rejected under every pair of wrappers, and one that keeps it is accepted.
//!
//! `Wrapped<T>` has a variant for each wrapper, so `Wrapped<Wrapped<T>>` has every pair for the price of two types.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use contract_core::__private::without_one_pass;
use contract_core::{Checkable, Layer, LlmContract};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer};

#[derive(Deserialize, LlmContract)]
struct Line {
    #[invariant(range = 1..=10)]
    qty: u8,
}

#[derive(Deserialize, LlmContract)]
#[serde(bound = "T: DeserializeOwned")]
enum Wrapped<T> {
    Option(Option<T>),
    Vec(Vec<T>),
    Deque(VecDeque<T>),
    List(LinkedList<T>),
    Array([T; 2]),
    Slice(Box<[T]>),
    Tuple((u8, T)),
    TreeMap(BTreeMap<String, T>),
    HashMap(HashMap<String, T>),
    IndexMap(indexmap::IndexMap<String, T>),
    TreeSet(BTreeSet<Item<T>>),
    HashSet(HashSet<Item<T>>),
    Box(Box<T>),
    Rc(Rc<T>),
    Arc(Arc<T>),
    Newtype(Item<T>),
    Transparent(Transparent<T>),
    TupleVariant(u8, T),
    Renamed {
        #[serde(rename = "a", alias = "b")]
        inner: T,
    },
    Default {
        #[serde(default = "Vec::new")]
        inner: Vec<T>,
    },
    Flatten {
        #[serde(flatten)]
        inner: Field<T>,
    },
    FlattenOption {
        #[serde(flatten)]
        inner: Option<Field<T>>,
    },
    FlattenMap {
        #[serde(flatten)]
        inner: BTreeMap<String, T>,
    },
    Internal(Internal<T>),
    Adjacent(Adjacent<T>),
    Untagged(Untagged<T>),
    From(Dropped<T>),
    TryFrom(Tried<T>),
    As(#[contract(as = T)] IgnoredAny),
    With(
        #[serde(deserialize_with = "locked")]
        #[contract(as = T)]
        std::sync::Mutex<T>,
    ),
}

/// The JSON of each variant, with `@` for the inner value.
const SPELLINGS: [(&str, &str); 33] = [
    ("Option", "@"),
    ("Vec", "[@]"),
    ("Deque", "[@]"),
    ("List", "[@]"),
    ("Array", "[@, @]"),
    ("Slice", "[@]"),
    ("Tuple", "[1, @]"),
    ("TreeMap", r#"{"k": @}"#),
    ("HashMap", r#"{"k": @}"#),
    ("IndexMap", r#"{"k": @}"#),
    ("TreeSet", "[@]"),
    ("HashSet", "[@]"),
    ("Box", "@"),
    ("Rc", "@"),
    ("Arc", "@"),
    ("Newtype", "@"),
    ("Transparent", "@"),
    ("TupleVariant", "[1, @]"),
    ("Renamed", r#"{"a": @}"#),
    ("Renamed", r#"{"b": @}"#),
    ("Default", r#"{"inner": [@]}"#),
    ("Flatten", r#"{"field": @}"#),
    ("FlattenOption", r#"{"field": @}"#),
    ("FlattenMap", r#"{"k": @}"#),
    ("Internal", r#"{"tag": "Struct", "inner": @}"#),
    ("Internal", r#"{"field": @, "tag": "Newtype"}"#),
    ("Adjacent", r#"{"tag": "Newtype", "content": @}"#),
    ("Adjacent", r#"{"content": @, "tag": "Newtype"}"#),
    ("Untagged", "[@]"),
    ("From", "[@]"),
    ("TryFrom", "[@]"),
    ("As", "@"),
    ("With", "@"),
];

/// A newtype that a set can hold. All are equal, so a set has one.
#[derive(Deserialize, LlmContract)]
struct Item<T>(T);

impl<T> PartialEq for Item<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for Item<T> {}

impl<T> PartialOrd for Item<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Item<T> {
    fn cmp(&self, _: &Self) -> std::cmp::Ordering {
        std::cmp::Ordering::Equal
    }
}

impl<T> Hash for Item<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

#[derive(Deserialize, LlmContract)]
#[serde(transparent)]
struct Transparent<T> {
    inner: T,
}

#[derive(Deserialize, LlmContract)]
struct Field<T> {
    field: T,
}

#[derive(Deserialize, LlmContract)]
#[serde(tag = "tag")]
enum Internal<T> {
    Struct { inner: T },
    Newtype(Field<T>),
}

#[derive(Deserialize, LlmContract)]
#[serde(tag = "tag", content = "content")]
enum Adjacent<T> {
    Newtype(T),
}

#[derive(Deserialize, LlmContract)]
#[serde(untagged)]
enum Untagged<T> {
    Flag(bool),
    List(Vec<T>),
}

/// Keeps nothing of what it is read from, so only the JSON can show a broken rule.
#[derive(Deserialize, LlmContract)]
#[serde(from = "Vec<T>", bound = "T: DeserializeOwned")]
struct Dropped<T>(std::marker::PhantomData<T>);

impl<T> From<Vec<T>> for Dropped<T> {
    fn from(_: Vec<T>) -> Self {
        Self(std::marker::PhantomData)
    }
}

#[derive(Deserialize, LlmContract)]
#[serde(try_from = "Vec<T>")]
struct Tried<T>(T);

impl<T> TryFrom<Vec<T>> for Tried<T> {
    type Error = &'static str;

    fn try_from(mut items: Vec<T>) -> Result<Self, Self::Error> {
        items.pop().map(Self).ok_or("no item")
    }
}

fn locked<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    json: D,
) -> Result<std::sync::Mutex<T>, D::Error> {
    T::deserialize(json).map(std::sync::Mutex::new)
}

fn wrap((variant, spelling): (&str, &str), inner: &str) -> String {
    format!(r#"{{"{variant}": {}}}"#, spelling.replace('@', inner))
}

/// Checks `reply` in both readings, with a good and a bad quantity for its `#`.
fn assert_ruled<T: Checkable>(reply: &str, random: &mut fastrand::Rng) {
    let good = reply.replace('#', &random.u8(1..=10).to_string());
    let bad = reply.replace('#', &random.u8(11..).to_string());
    for checker in [T::checker(), without_one_pass(T::checker())] {
        if let Err(rejection) = checker.check(&good) {
            panic!("{good} is rejected: {rejection}");
        }
        let Err(rejection) = checker.check(&bad) else {
            panic!("{bad} is accepted")
        };
        assert_eq!(rejection.layer(), Layer::Domain, "{bad}: {rejection}");
        assert!(
            rejection
                .violations()
                .iter()
                .all(|violation| violation.code() == "range"),
            "{bad}: {rejection}"
        );
    }
}

#[test]
fn a_rule_holds_behind_a_parameter_with_no_bound() {
    #[derive(Deserialize, LlmContract)]
    struct Unbounded<T: DeserializeOwned>(
        #[serde(bound = "")]
        #[contract(as = serde_json::Value)]
        Vec<Option<T>>,
    );

    #[derive(Deserialize, LlmContract)]
    struct Concrete(Wrapped<Line>);

    #[derive(Deserialize, LlmContract)]
    struct OnValue(Field<Internal<Line>>);

    let reply = r#"[{"field": {"tag": "Struct", "inner": {"qty": #}}}]"#;
    assert_ruled::<Unbounded<OnValue>>(reply, &mut fastrand::Rng::with_seed(11));
    // Some wrappers keep no value to look at, and `as` replaces the shape that checks their JSON.
    assert!(crate::nested_rules::refusal::<Unbounded<Concrete>>("[]").contains("do not run"));
}

#[test]
fn a_rule_holds_under_every_pair_of_wrappers() {
    let mut random = fastrand::Rng::with_seed(10);
    for inner in SPELLINGS {
        let once = wrap(inner, r#"{"qty": #}"#);
        for outer in SPELLINGS {
            assert_ruled::<Wrapped<Wrapped<Line>>>(&wrap(outer, &once), &mut random);
        }
    }
}
