//! Holds a value that was built in code to the rules that are otherwise tested on a reply's JSON.
//!
//! The rules of an `as` or `opaque` field are in its shape, and not in its Rust type. So `validate`
//! writes such a field as JSON, and checks that as a stored value.

use serde::{Deserialize, Serialize};

use crate::check::compiled::Compiled;
use crate::check::extract::Extract;
use crate::check::schema::full::Origin;
use crate::check::{Check, Options, registry};
use crate::json::path::Path;
use crate::request::dialect::Dialect;
use crate::shape::Node;
use crate::shape::build::{Audience, Builder};
use crate::shape::types::Shaped;
use crate::shape::types::derived::OwnRules;
use crate::shape::walk::Walk;
use crate::verdict::{Layer, Violation};

/// A `T` whose shape has its hidden fields too.
#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct Stored<T>(pub(crate) T);

impl<T: Shaped> Shaped for Stored<T> {
    crate::shape::types::parts::appears_whole!();

    fn __shape(builder: &mut Builder) -> Node {
        builder.audience = Audience::Storage;
        T::__shape(builder)
    }

    fn __walk(&self, path: &Path<'_>, walk: &mut Walk<'_>) {
        self.0.__walk(path, walk);
    }
}

/// Makes the check of JSON that is in the type's own spelling.
pub(crate) fn of_own_json<'a>(contract: &'a Compiled, walk: &Walk<'a>) -> Check<'a> {
    let mut options = Options {
        sent_as: Some(Dialect::Plain),
        origin: Origin::Program,
        locale: walk.locale,
        max_bytes: usize::MAX,
        max_violations: walk.findings.limit,
        ..Options::default()
    };
    options.extractor.mode = Extract::Off;
    Check {
        contract,
        options,
        context: walk.context,
        quoting: walk.quoting,
    }
}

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

impl<T: Serialize + serde::de::DeserializeOwned + PartialEq> Built<'_, T> {
    /// Gives the value's JSON, if that is read back as the same value.
    pub fn exact_json(&self) -> Option<String> {
        let json = self.json()?;
        (crate::json::de::read::<T>(&json).ok()? == *self.0).then_some(json)
    }
}

impl<T: std::fmt::Debug> Built<'_, T> {
    /// Gives what `Debug` shows of the value.
    pub fn debug_text(&self) -> Option<String> {
        Some(format!("{:?}", self.0))
    }
}

/// The fallback of [`Built`], for a type without `Serialize`.
pub trait BuiltOther {
    /// Gives nothing, since the value cannot be compared with what is read back.
    fn exact_json(&self) -> Option<String> {
        None
    }

    /// Gives nothing, since the value cannot be shown.
    fn debug_text(&self) -> Option<String> {
        None
    }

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

/// Rejects a value that was built in code and whose rules cannot run, unless it `is_excused`.
pub fn cannot_recheck(is_excused: bool, path: &Path<'_>, walk: &mut Walk<'_>) {
    if !is_excused {
        let cause = "its rules are on JSON that no `Serialize` of it writes (give that JSON to `check_stored`)";
        walk.bad_rule(path, cause);
    }
}

/// Reports what a check would find if `json` were stored for a value of type `T`. If there is no
/// such JSON, the rules of `T` cannot run, which rejects the value unless that `is_excused`.
pub fn recheck<T: Shaped>(
    json: Option<String>,
    is_excused: bool,
    path: &Path<'_>,
    walk: &mut Walk<'_>,
) {
    let contract = registry::compiled::<Stored<T>>();
    let verdict = json.map(|json| of_own_json(contract, walk).text::<Stored<T>>(&json));
    let before = walk.count();
    match verdict {
        Some(Ok(_)) => return,
        Some(Err(rejection)) => {
            let faults = rejection.violations().iter();
            for violation in faults.filter(|each| is_fault_of_value(rejection.layer(), each)) {
                walk.findings
                    .add(|| violation.clone().under(&path.written()));
            }
        }
        None => {}
    }
    if walk.count() == before && contract.shape().has_rules(OwnRules::OnValue) {
        cannot_recheck(is_excused, path, walk);
    }
}

fn is_fault_of_value(layer: Layer, violation: &Violation) -> bool {
    match layer {
        Layer::Domain => true,
        Layer::Schema => !OTHER_LAYOUT.contains(&violation.code()),
        _ => false,
    }
}
