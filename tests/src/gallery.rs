//! Types of every kind that a domain model uses. Tests run over all of them with [`each`].
#![allow(missing_docs)]

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Debug;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::num::{NonZeroI16, NonZeroU32};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use contract_core::{Checkable, LlmContract};
use indexmap::{IndexMap, IndexSet};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::order::{Currency, Order};

macro_rules! contracts {
    ($($item:item)*) => {$(
        #[derive(Debug, PartialEq, Serialize, Deserialize, LlmContract)]
        $item
    )*};
}

contracts! {
    #[derive(Clone, Eq, PartialOrd, Ord, Hash)]
    #[contract(partial)]
    pub struct Line {
        pub name: String,
        #[invariant(range = 1..=9)]
        pub qty: u8,
    }

    #[contract(partial)]
    pub struct Scalars { flag: bool, small: i8, count: u32, id: i64, big: u64, ratio: f32, exact: f64, text: String }
    pub struct Wide { pub signed: i128, pub unsigned: u128 }
    pub struct NonZeros { count: NonZeroU32, delta: NonZeroI16 }
    pub struct Letters { grade: char, path: PathBuf }
    pub struct Addresses { any: IpAddr, v4: Ipv4Addr, v6: Ipv6Addr }
    pub struct Nothing {}
    pub struct Unit;
    pub struct Pair(pub String, pub Line);

    #[derive(Clone, Eq, PartialOrd, Ord, Hash)]
    #[invariant(pattern = r"^[A-Z]{2}-\d{4}$")]
    pub struct Sku(pub String);

    #[serde(transparent)]
    pub struct Note { text: Option<String> }

    #[contract(partial)]
    pub struct Options { text: Option<String>, line: Option<Line>, note: Note, #[contract(required)] due: Option<u8> }

    pub struct Defaults {
        #[serde(default)] pub tags: Vec<String>,
        #[serde(default = "seven")] #[contract(show_default)] pub size: u8,
        #[serde(default = "some_seven")] #[contract(show_default)] pub limit: Option<u8>,
        #[serde(skip)] pub cache: u8,
    }

    #[serde(rename_all = "camelCase")]
    #[contract(partial)]
    pub struct Renamed { #[serde(alias = "name")] pub first_name: String, #[serde(rename = "e-mail")] pub email: String }

    pub enum Priority {
        /// Can wait a week.
        Low,
        /// Wake someone up.
        #[serde(alias = "Urgent")]
        High,
    }

    #[serde(rename_all = "snake_case", rename_all_fields = "camelCase")]
    pub enum External { Wait, One(Line), Two(u8, Line), Named { first_line: Line } }

    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Internal {
        Cash,
        /// Paid by card.
        #[invariant(month <= last_month, at = month, message = "is after the last month")]
        Card { month: u8, last_month: u8 },
        Item(Line),
    }

    #[serde(tag = "t", content = "c")]
    pub enum Adjacent { Stop, Say(String), Move(i8, i8), Add { line: Line }, Maybe(Option<u8>) }

    #[serde(untagged)]
    pub enum Untagged { Count(u8), Text(String), Lines(Vec<Line>), Line(Line) }

    #[serde(untagged)]
    pub enum Overlapping { Short { a: u8 }, Long { a: u8, b: u8 } }

    #[contract(partial)]
    pub struct Page<T> { pub items: Vec<T>, pub next: Option<u32> }
    #[contract(partial)]
    pub struct Tree { pub line: Line, pub children: Vec<Tree> }
    #[contract(partial)]
    pub struct Chain { link: u8, next: Option<Box<Chain>> }

    #[serde(tag = "op", rename_all = "lowercase")]
    pub enum Expr { Number { value: i8 }, Negate { of: Box<Expr> }, Add { left: Box<Expr>, right: Box<Expr> } }

    #[contract(partial)]
    pub struct Tuples { point: (i8, i8), tagged: (String, Line, bool) }
    #[contract(partial)]
    pub struct Arrays { rgb: [u8; 3], queue: VecDeque<Line> }
    pub struct Sets { pub words: HashSet<String>, pub sizes: BTreeSet<u8>, pub lines: HashSet<Line> }
    #[contract(partial)]
    pub struct Maps { pub by_name: HashMap<String, Line>, pub by_id: BTreeMap<u16, Line>, pub by_currency: BTreeMap<Currency, u8> }
    pub struct Stock { pub counts: BTreeMap<Sku, u8> }
    pub struct Ordered { map: IndexMap<String, u8>, set: IndexSet<i8> }
    #[contract(partial)]
    pub struct Pointers { boxed: Box<Line>, counted: Rc<Line>, shared: Arc<str>, cow: Cow<'static, str>, slice: Box<[Line]> }
    pub struct Anything { pub data: Value }
    pub struct Flat { id: u8, #[serde(flatten)] line: Line, last: bool }
    pub struct FlatEnum { id: u8, #[serde(flatten)] payment: Internal }
    pub struct FlatOption { pub id: u8, #[serde(flatten)] pub line: Option<Line> }
    pub struct FlatMap { pub id: u8, #[serde(flatten)] pub rest: BTreeMap<String, u8> }

    #[serde(try_from = "u8")]
    pub struct Even(pub u8);

    #[serde(from = "Line", into = "Line")]
    #[derive(Clone)]
    pub struct Summary { text: String, count: u8 }

    pub struct Custom {
        #[serde(with = "hex")]
        #[contract(as = String)]
        pub colour: u8,
        pub even: Even,
    }

    pub struct Foreign { #[contract(opaque)] pub size: Size, #[contract(opaque)] pub other: Option<Size> }

    #[contract(partial)]
    pub struct Chrono {
        day: chrono::NaiveDate,
        time: chrono::NaiveTime,
        local: chrono::NaiveDateTime,
        at: chrono::DateTime<chrono::Utc>,
    }

    pub struct Jiff { day: jiff::civil::Date, time: jiff::civil::Time, at: jiff::Timestamp, zoned: jiff::ZonedDateTime, takes: jiff::SignedDuration }
    pub struct Links { id: uuid::Uuid, url: url::Url }
    #[contract(partial)]
    pub struct Money { #[invariant(range = "0.01"..)] pub amount: Decimal, pub currency: Currency }

    pub struct Bounded {
        #[invariant(range = 0.0..1.0)] share: f64,
        #[invariant(length = 1..=3000)] essay: String,
        #[invariant(length = 1..=5000, each(range = 0..=5))] marks: Vec<u8>,
        #[invariant(pattern = "B-", length = ..=10)] code: String,
        #[invariant(length = ..=3, each(range = 1..))] counts: BTreeMap<String, u8>,
    }

    pub struct AsAddresses {
        #[contract(as = IpAddr)] any: String,
        #[contract(as = Ipv4Addr)] v4: String,
        #[contract(as = Vec<Ipv6Addr>)] v6: Vec<String>,
        #[contract(as = Option<char>)] grade: Option<String>,
        #[contract(as = Option<SocketAddr>)] socket: Option<String>,
    }

    pub struct AsTimes {
        #[contract(as = chrono::NaiveDate)] day: String,
        #[contract(as = jiff::civil::Time)] time: String,
        #[contract(as = chrono::NaiveDateTime)] local: String,
        #[contract(as = jiff::Timestamp)] at: String,
        #[contract(as = jiff::ZonedDateTime)] zoned: String,
        #[contract(as = jiff::SignedDuration)] takes: String,
    }

    #[contract(as = uuid::Uuid)]
    pub struct Id(String);

    pub struct AsLinks { id: Id, #[contract(as = url::Url)] url: String, #[contract(as = Decimal)] amount: String }

    pub struct AsGuards {
        #[contract(as = f64)] ratio: f32,
        #[contract(as = Vec<String>)] words: BTreeSet<String>,
        #[contract(as = BTreeSet<u8>)] sizes: Vec<u8>,
        #[contract(as = BTreeMap<u16, u8>)] by_id: BTreeMap<String, u8>,
    }

    pub struct OpaqueGuards {
        #[contract(opaque)] ratio: f32,
        #[contract(opaque)] words: BTreeSet<String>,
        #[contract(opaque)] host: Ipv4Addr,
        #[contract(opaque)] grade: char,
    }

    #[serde(transparent)]
    pub struct Wrapped<T>(T);

    pub struct WrappedForms {
        host: Wrapped<Ipv4Addr>,
        day: Wrapped<chrono::NaiveDate>,
        at: Wrapped<jiff::Timestamp>,
        id: Wrapped<Id>,
        url: Wrapped<url::Url>,
        amount: Wrapped<Decimal>,
    }

    pub struct Spans { wait: std::time::Duration, since: std::time::SystemTime, amount: serde_json::Number }

    pub struct Ranges {
        pages: std::ops::Range<u8>,
        skus: std::ops::RangeInclusive<Sku>,
        from: std::ops::RangeFrom<u8>,
        to: std::ops::RangeTo<u8>,
    }

    pub struct Calendar { day: chrono::Weekday, at: chrono::DateTime<chrono::Local> }

    pub struct TimeCrate { day: time::Date, time: time::Time, local: time::PrimitiveDateTime, at: time::OffsetDateTime }

    #[contract(partial)]
    pub struct SmallStrings {
        #[invariant(length = ..=20)] short: smol_str::SmolStr,
        compact: compact_str::CompactString,
        id: ulid::Ulid,
    }

    pub struct Formats {
        #[invariant(format = "uri")] link: String,
        #[contract(format = "date", example = "2026-03-01")] days: Vec<String>,
        #[contract(hidden)] #[serde(skip_serializing_if = "Option::is_none")] owner: Option<String>,
    }

    pub struct WrappedGuards {
        ratio: Wrapped<f32>,
        words: Wrapped<BTreeSet<String>>,
        by_id: Wrapped<BTreeMap<u16, u8>>,
        #[serde(flatten)] line: Wrapped<Option<Line>>,
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Size {
    #[schemars(range(max = 9))]
    pub width: u8,
    pub label: Option<String>,
}

fn seven() -> u8 {
    7
}

fn some_seven() -> Option<u8> {
    Some(7)
}

impl TryFrom<u8> for Even {
    type Error = String;

    fn try_from(number: u8) -> Result<Self, String> {
        if number.is_multiple_of(2) {
            Ok(Self(number))
        } else {
            Err(format!("{number} is odd"))
        }
    }
}

impl From<Line> for Summary {
    fn from(line: Line) -> Self {
        Self {
            text: line.name,
            count: line.qty,
        }
    }
}

impl From<Summary> for Line {
    fn from(summary: Summary) -> Self {
        Self {
            name: summary.text,
            qty: summary.count,
        }
    }
}

mod hex {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub(super) fn serialize<S: Serializer>(value: &u8, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&format!("{value:x}"))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
        u8::from_str_radix(&String::deserialize(deserializer)?, 16).map_err(D::Error::custom)
    }
}

/// What a test asks of a type.
pub trait Exhibit: Checkable<__Partial: Serialize> + Debug + PartialEq + Serialize {}

impl<T: Checkable<__Partial: Serialize> + Debug + PartialEq + Serialize> Exhibit for T {}

/// A test of every type.
pub trait Visitor {
    fn visit<T: Exhibit>(&mut self, name: &'static str);
}

/// Shows every type to `visitor`.
pub fn each(visitor: &mut impl Visitor) {
    macro_rules! visit {
        ($($name:literal $type:ty),* $(,)?) => {$(visitor.visit::<$type>($name);)*};
    }

    visit! {
        "order" Order, "scalars" Scalars, "128-bit integers" Wide, "non-zero integers" NonZeros,
        "char and path" Letters, "IP addresses" Addresses, "empty struct" Nothing, "unit struct" Unit,
        "tuple struct" Pair, "newtype" Sku, "options" Options, "defaults and skip" Defaults,
        "renames and aliases" Renamed, "plain enum" Priority, "externally tagged" External,
        "internally tagged" Internal, "adjacently tagged" Adjacent, "untagged" Untagged,
        "untagged with overlap" Overlapping, "generic of struct" Page<Line>, "generic of enum" Page<Internal>,
        "recursive list" Tree, "recursive option" Chain, "recursive enum" Expr, "tuples" Tuples, "arrays" Arrays,
        "sets" Sets, "maps" Maps, "map with newtype keys" Stock, "indexmap" Ordered, "pointers" Pointers,
        "any JSON" Anything, "flattened struct" Flat, "flattened enum" FlatEnum, "flattened option" FlatOption,
        "flattened map" FlatMap, "from" Summary, "with and try_from" Custom, "opaque" Foreign, "chrono" Chrono,
        "jiff" Jiff, "uuid and url" Links, "decimal" Money, "bounds and patterns" Bounded,
        "list at the root" Vec<Line>, "map at the root" BTreeMap<String, u8>, "option at the root" Option<Line>,
        "addresses behind as" AsAddresses, "times behind as" AsTimes, "links and decimals behind as" AsLinks,
        "guards behind as" AsGuards, "guards behind opaque" OpaqueGuards,
        "forms in a generic wrapper" WrappedForms, "guards in a generic wrapper" WrappedGuards,
        "durations and Number" Spans, "ranges" Ranges, "weekday and local time" Calendar, "time" TimeCrate,
        "small strings and ulid" SmallStrings, "formats and hidden" Formats,
    }
}

/// How many types [`each`] shows.
pub fn size() -> usize {
    struct Count(usize);
    impl Visitor for Count {
        fn visit<T: Exhibit>(&mut self, _: &'static str) {
            self.0 += 1;
        }
    }
    let mut count = Count(0);
    each(&mut count);
    count.0
}
