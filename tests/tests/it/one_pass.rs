//! The one pass has a parser of its own. These tests hold its grammar to that of the full reading.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use contract_core::__private::{takes_in_one_pass, without_one_pass};
use contract_core::LlmContract;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

#[derive(Debug, PartialEq, Deserialize, LlmContract)]
struct Sample {
    n: i64,
    wide: u128,
    x: f64,
    single: f32,
    #[serde(rename = "a\"b")]
    text: String,
    maybe: Option<bool>,
    pair: (u8, char),
    set: BTreeSet<i8>,
    map: BTreeMap<u8, String>,
    shapes: Vec<Figure>,
}

#[derive(Debug, PartialEq, Deserialize, LlmContract)]
enum Figure {
    Dot,
    Ring { r: u8 },
}

const SAMPLE: &str = r#"{"n":-10,"wide":10,"x":10.25,"single":1e-1,"a\"b":"é\n\ud83d\ude00", "maybe" : null,
    "pair":[1,"c"],"set":[1,-1,10],"map":{"1":"","10":"b"},"shapes":["Dot",{"Ring":{"r":0}}]}"#;

/// Each text that is one character away from the sample.
fn neighbours() -> Vec<String> {
    let mut texts = Vec::new();
    for (at, old) in SAMPLE.char_indices() {
        let (before, after) = (&SAMPLE[..at], &SAMPLE[at + old.len_utf8()..]);
        texts.push(format!("{before}{after}"));
        for new in "{}[],:\"\\ \n\u{b}\0-+.019eEnté".chars() {
            texts.push(format!("{before}{new}{after}"));
            texts.push(format!("{before}{new}{old}{after}"));
        }
    }
    texts
}

#[test]
fn a_slip_of_one_character_is_sure_only_if_the_full_reading_and_serde_json_agree() {
    assert!(takes_in_one_pass::<Sample>(SAMPLE));
    let full = without_one_pass(Sample::checker());
    let mut sure = neighbours();
    sure.retain(|text| takes_in_one_pass::<Sample>(text));
    assert!(sure.len() > 200, "{}", sure.len());
    for text in sure {
        let value = Sample::check(&text).unwrap().into_inner();
        assert_eq!(
            full.check(&text).expect(&text).into_inner(),
            value,
            "{text}"
        );
        assert_eq!(
            serde_json::from_str::<Sample>(&text).expect(&text),
            value,
            "{text}"
        );
    }
}

#[derive(Debug, Deserialize, LlmContract)]
struct Lenient {
    #[serde(deserialize_with = "skipping_errors")]
    #[contract(as = Vec<u8>)]
    items: Vec<u8>,
}

fn skipping_errors<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    struct Skipping;
    impl<'de> Visitor<'de> for Skipping {
        type Value = Vec<u8>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a list")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Vec<u8>, A::Error> {
            let mut items = Vec::new();
            while let Some(item) = seq.next_element::<u8>().transpose() {
                items.extend(item.ok());
            }
            Ok(items)
        }
    }
    deserializer.deserialize_seq(Skipping)
}

#[test]
fn a_type_that_skips_errors_neither_hides_a_fault_nor_hangs() {
    assert_eq!(Lenient::check(r#"{"items":[1,2]}"#).unwrap().items, [1, 2]);
    for items in [r#"[1,"x",2]"#, "[1,[2]]", "[1 2]", "[1,]", "[300]", "[1"] {
        assert!(
            Lenient::check(&format!(r#"{{"items":{items}}}"#)).is_err(),
            "{items}"
        );
    }
}
