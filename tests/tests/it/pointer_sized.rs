//! `usize` and `isize` have the schema of 64-bit integers on every target.

use std::collections::BTreeMap;
use std::num::NonZero;

use contract_core::__private::{Builder, Deeper, Fits, Growth, Node, Segment, Shaped};
use contract_core::{Layer, LlmContract};
use serde::Deserialize;

/// What `usize` is on a 32-bit target: it has the shape of `usize`, and holds less.
#[derive(Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(transparent)]
struct NarrowUsize(u32);

impl Shaped for NarrowUsize {
    type __Partial = Self;

    fn __grow(_: &mut Option<Self>, _: &[Segment], _: Growth<'_>) {}

    fn __shape(builder: &mut Builder) -> Node {
        usize::__shape(builder)
    }
}

impl<C, D> Fits<C, Deeper<D>> for NarrowUsize {}

#[derive(Debug, Deserialize, LlmContract)]
struct Page {
    offset: NarrowUsize,
    #[serde(default)]
    notes: BTreeMap<NarrowUsize, String>,
}

#[test]
fn the_hashes_are_those_of_64_bits() {
    assert_eq!(usize::schema_hash(), u64::schema_hash());
    assert_eq!(isize::schema_hash(), i64::schema_hash());
    assert_eq!(
        NonZero::<usize>::schema_hash(),
        NonZero::<u64>::schema_hash()
    );
    assert_eq!(
        NonZero::<isize>::schema_hash(),
        NonZero::<i64>::schema_hash()
    );
}

#[test]
fn a_number_that_the_target_cannot_hold_is_rejected() {
    let page = Page::check(r#"{"offset": 4294967295, "notes": {"7": "a"}}"#).unwrap();
    assert_eq!(page.offset, NarrowUsize(u32::MAX));
    assert_eq!(page.notes[&NarrowUsize(7)], "a");

    let rejection = Page::check(r#"{"offset": 4294967296}"#).unwrap_err();
    assert_eq!(rejection.layer(), Layer::Schema);
    assert_eq!(rejection.violations()[0].path(), "$.offset");
    assert!(!rejection.to_string().contains("4294967296"), "{rejection}");

    let rejection = Page::check(r#"{"offset": 0, "notes": {"4294967296": "a"}}"#).unwrap_err();
    assert_eq!(rejection.layer(), Layer::Schema);
}
