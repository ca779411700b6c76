//! Holds a value that was built in code to the rules that are otherwise tested on a reply's JSON.
//!
//! The rules of an `as` or `opaque` field are in its shape, and not in its Rust type. So `validate`
//! writes such a field as JSON, if its type has `Serialize`, and checks that as a reply.

use serde::Serialize;

use crate::check::extract::Extract;
use crate::check::schema::full::Origin;
use crate::check::{Check, Options, registry};
use crate::json::path::Path;
use crate::model::types::Shaped;
use crate::model::verdict::{Layer, Violation};
use crate::model::walk::Walk;
use crate::request::dialect::Dialect;

/// Writes a value as JSON if its type has `Serialize`.
///
/// Method lookup prefers the inherent `json`, and falls back to that of [`BuiltOther`].
pub struct Built<'a, T>(pub &'a T);

impl<T: Serialize> Built<'_, T> {
    /// Gives the value's JSON.
    pub fn json(&self) -> Option<String> {
        serde_json::to_string(self.0).ok()
    }
}

/// The fallback of [`Built`], for a type without `Serialize`.
pub trait BuiltOther {
    /// Gives nothing, since the value cannot be written.
    fn json(&self) -> Option<String> {
        None
    }
}

impl<T> BuiltOther for Built<'_, T> {}

/// These codes may only mean that a type is written in another layout than it is read in, which is
/// no fault of the value.
const OTHER_LAYOUT: [&str; 7] = [
    "type",
    "required",
    "unknown_key",
    "not_allowed",
    "ambiguous",
    "variant",
    "too_complex",
];

/// Reports what a check would find if `json` were the reply for a value of type `T`.
pub fn recheck<T: Shaped>(json: Option<String>, path: &Path<'_>, walk: &mut Walk<'_>) {
    let Some(json) = json else { return };
    let mut options = Options {
        sent_as: Some(Dialect::Plain),
        origin: Origin::Program,
        max_bytes: usize::MAX,
        max_violations: walk.findings.limit,
        ..Options::default()
    };
    options.extractor.mode = Extract::Off;
    let check = Check {
        contract: registry::compiled::<T>(),
        options,
        context: walk.context,
    };
    let Err(rejection) = check.text::<T>(&json) else {
        return;
    };
    for violation in rejection.violations() {
        if is_fault_of_value(rejection.layer(), violation) {
            walk.findings
                .add(|| violation.clone().under(&path.to_string()));
        }
    }
}

fn is_fault_of_value(layer: Layer, violation: &Violation) -> bool {
    match layer {
        Layer::Domain => true,
        Layer::Schema => !OTHER_LAYOUT.contains(&violation.code()),
        _ => false,
    }
}
