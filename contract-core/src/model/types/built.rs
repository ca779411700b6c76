//! Holds a value that was built in code to what only a reply's JSON is otherwise held to.
//!
//! The rules of an `as` or `opaque` field are in its shape, and not in its Rust type. So `validate` writes such a
//! field as JSON, if its type has `Serialize`, and checks that as a reply.

use serde::Serialize;

use super::LlmContract;
use crate::check::extract::Extract;
use crate::check::{Check, Options};
use crate::json::path::Path;
use crate::model::verdict::{Layer, Violation};
use crate::model::walk::Walk;
use crate::request::dialect::Dialect;

/// Writes a value as JSON if its type has `Serialize`. The inherent method wins where it applies.
pub struct Built<'a, T>(pub &'a T);

impl<T: Serialize> Built<'_, T> {
    /// The JSON.
    pub fn json(&self) -> Option<String> {
        serde_json::to_string(self.0).ok()
    }
}

/// [`Built`] for a type without `Serialize`.
pub trait BuiltOther {
    /// Not known.
    fn json(&self) -> Option<String> {
        None
    }
}

impl<T> BuiltOther for Built<'_, T> {}

/// The codes that may only mean that a type is written otherwise than it is read, which is no fault of the value.
const OTHER_LAYOUT: [&str; 7] = [
    "type",
    "required",
    "unknown_key",
    "not_allowed",
    "ambiguous",
    "variant",
    "too_complex",
];

/// Reports what a check would, if `json` were the reply for a value that is read as a `Shape`.
pub fn recheck<Shape: LlmContract>(json: Option<String>, path: &Path<'_>, walk: &mut Walk<'_>) {
    let Some(json) = json else { return };
    let mut options = Options {
        sent_as: Some(Dialect::Plain),
        max_bytes: usize::MAX,
        ..Options::default()
    };
    options.extractor.mode = Extract::Off;
    options.max_violations = walk.findings.limit;
    let check = Check {
        contract: Shape::__contract(),
        options,
        context: walk.context,
    };
    let Err(rejection) = check.text::<Shape>(&json) else {
        return;
    };
    if !matches!(rejection.layer(), Layer::Schema | Layer::Domain) {
        return;
    }
    for violation in rejection.violations() {
        if rejection.layer() == Layer::Domain || !OTHER_LAYOUT.contains(&violation.code()) {
            walk.findings
                .add(|| violation.clone().under(&path.to_string()));
        }
    }
}

/// Reports a float that JSON has no way to write, so that no reply could have given it.
#[inline]
pub(super) fn require_finite(value: f64, path: &Path<'_>, walk: &mut Walk<'_>) {
    if walk.is_built() && !value.is_finite() {
        report_not_finite(path, walk);
    }
}

#[cold]
fn report_not_finite(path: &Path<'_>, walk: &mut Walk<'_>) {
    let has_failed_a_rule = walk
        .findings
        .kept
        .last()
        .is_some_and(|last| last.path() == path.to_string());
    if !has_failed_a_rule {
        walk.findings
            .add(|| Violation::of(path, "number_range", "must be a finite number"));
    }
}

/// A contract with the shape of an opaque field of type `T`. It keeps no value.
#[cfg(feature = "schemars")]
#[derive(serde::Deserialize)]
#[serde(transparent, bound = "")]
pub struct Opaque<T> {
    _value: serde::de::IgnoredAny,
    _type: std::marker::PhantomData<T>,
}

#[cfg(feature = "schemars")]
#[diagnostic::do_not_recommend]
impl<T: schemars::JsonSchema + 'static> LlmContract for Opaque<T> {
    fn __shape(builder: &mut crate::model::shape::build::Builder) -> crate::model::shape::Node {
        super::named_rules::with_named_rules::<T>(builder, super::through::opaque::<T>)
    }
}
