//! Holds a part of a value to a contract that its Rust type does not run.
//!
//! [`hold`] does so for a derived type inside an `opaque` one, on the JSON. [`recheck`] does so for
//! a value that was built in code, whose `as` or `opaque` field has rules only in its shape.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::check::compiled::Compiled;
use crate::check::extract::Extract;
use crate::check::schema::full::{self, FullReader, Origin};
use crate::check::{Check, Options, registry};
use crate::json::de::read;
use crate::json::path::Path;
use crate::json::{Doc, Item};
use crate::model::shape::build::{Audience, Builder};
use crate::model::shape::{Kind, Node, Rest, RulesOnJson, Shape};
use crate::model::types::Shaped;
use crate::model::types::derived::OwnRules;
use crate::model::types::through::run_on_text;
use crate::model::verdict::{Fault, Layer, Violation};
use crate::model::walk::Walk;
use crate::request::dialect::Dialect;

/// A `T` whose shape has its hidden fields too.
#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct Stored<T>(pub(crate) T);

impl<T: Shaped> Shaped for Stored<T> {
    crate::model::types::parts::appears_whole!();

    fn __shape(builder: &mut Builder) -> Node {
        builder.audience = Audience::Storage;
        T::__shape(builder)
    }

    fn __walk(&self, path: &Path<'_>, walk: &mut Walk<'_>) {
        self.0.__walk(path, walk);
    }
}

/// Makes the check of JSON that is in the type's own spelling.
fn of_own_json<'a>(contract: &'a Compiled, walk: &Walk<'a>) -> Check<'a> {
    let mut options = Options {
        sent_as: Some(Dialect::Plain),
        origin: Origin::Program,
        max_bytes: usize::MAX,
        max_violations: walk.findings.limit,
        ..Options::default()
    };
    options.extractor.mode = Extract::Off;
    Check {
        contract,
        options,
        context: walk.context,
    }
}

/// Holds the JSON at `path` to the contract `T`. Unless it is `SURE` to be a `T`, JSON that `T`
/// does not read is taken to be of another type.
#[cfg_attr(not(feature = "schemars"), expect(dead_code))]
pub(crate) fn hold<T: Shaped, const SURE: bool>(json: &str, path: &Path<'_>, walk: &mut Walk<'_>) {
    let contract = registry::compiled::<T>();
    let own = own_members(contract.shape(), json);
    if SURE || read::<T>(&own).is_ok() {
        // Where one such type holds another, both find what is wrong with the inner one.
        walk.without_repeats(|walk| hold_to(contract, run_on_text::<T>, &own, path, walk));
    }
}

/// The contracts whose shapes are being read, one inside the other.
#[derive(Default)]
struct Held(BTreeSet<usize>);

fn hold_to(
    contract: &Compiled,
    rules: RulesOnJson,
    json: &str,
    path: &Path<'_>,
    walk: &mut Walk<'_>,
) {
    if let Some(problem) = contract.refusal() {
        return walk.bad_rule(path, problem);
    }
    let before = walk.count();
    // In a recursive type, each level holds those below it already. Reading their shapes again from
    // each level would take exponential time.
    let address = std::ptr::from_ref(contract).addr();
    if walk.with_memo(|held: &mut Held, _| held.0.insert(address)) {
        let check = of_own_json(contract, walk);
        let shaped = Doc::trusted(json).map(|doc| check.read_inner(doc.root(), path, walk));
        for violation in shaped.unwrap_or_else(|| full::too_complex().violations) {
            walk.findings.add(|| violation);
        }
        walk.with_memo(|held: &mut Held, _| held.0.remove(&address));
    }
    if walk.count() == before {
        rules(json, path, walk);
    }
}

impl Check<'_> {
    /// Runs the `schema` layer on a value that stands at `path` of another contract.
    fn read_inner(self, value: Item<'_>, path: &Path<'_>, walk: &mut Walk<'_>) -> Vec<Violation> {
        let (shape, growth) = (self.contract.shape(), self.contract.plan().growth);
        let mut reader = FullReader::new(shape, self.options.sent_spellings(), walk);
        let judged = match reader.part(&shape.root, value, path, growth) {
            None => Err(full::too_complex()),
            Some(()) if reader.findings.count > 0 => return reader.findings.kept,
            Some(()) => self.judge_opaque_fields(value),
        };
        let violations = judged
            .err()
            .into_iter()
            .flat_map(|fault: Fault| fault.violations);
        violations.map(|each| each.under(&path.written())).collect()
    }
}

/// Gives an object without the keys that `shape` does not take, as those of the types that are
/// flattened beside it.
fn own_members<'t>(shape: &Shape, json: &'t str) -> Cow<'t, str> {
    let leaves = shape.leaves(&shape.root);
    let takes = |key: &str| {
        leaves.iter().any(|leaf| match &leaf.kind {
            Kind::Object(object) => {
                !matches!(object.rest, Rest::Closed)
                    || object.props.iter().any(|prop| prop.is_named(key))
            }
            other => matches!(other, Kind::Any),
        })
    };
    if json.starts_with('{') {
        return full::only_members(json, takes).into();
    }
    json.into()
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
