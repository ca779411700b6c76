//! Holds the JSON of a derived type inside an `opaque` one to its own contract.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::check::compiled::Compiled;
use crate::check::recheck::of_own_json;
use crate::check::schema::full::{self, FullReader};
use crate::check::{Check, registry};
use crate::json::de::read;
use crate::json::path::Path;
use crate::json::{Doc, Item};
use crate::shape::types::Shaped;
use crate::shape::types::through::run_on_text;
use crate::shape::walk::Walk;
use crate::shape::{Kind, Rest, RulesOnJson, Shape};
use crate::verdict::Violation;

/// Holds the JSON at `path` to the contract `T`.
pub(super) fn hold<T: Shaped>(json: &str, path: &Path<'_>, walk: &mut Walk<'_>) {
    let contract = registry::compiled::<T>();
    let own = own_members(contract.shape(), json);
    // Where one such type holds another, both find what is wrong with the inner one.
    walk.without_repeats(|walk| hold_to(contract, run_on_text::<T>, &own, path, walk));
}

/// Does the same for JSON that only has the schema of `T`, and is of another type if `T` does not
/// read it. An object with the same fields is taken for a `T`. A lone value is too weak a sign to
/// blame the reply, so there the program is asked to give `T` a name.
pub(super) fn hold_likeness<T: Shaped>(json: &str, path: &Path<'_>, walk: &mut Walk<'_>) {
    let contract = registry::compiled::<T>();
    if read::<T>(&own_members(contract.shape(), json)).is_err() {
        return;
    }
    let start = walk.count();
    hold::<T>(json, path, walk);
    if walk.count() > start && !json.starts_with('{') {
        walk.findings.rewind(start);
        let name = contract.title().unwrap_or_default();
        let cause = format!(
            "it may be a transparent `{name}`, whose rules it breaks (give `{name}` a doc comment, \
             so that schemars shows where it stands)"
        );
        walk.bad_rule(path, &cause);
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
        let shaped = Doc::trusted(json).map(|doc| read_inner(check, doc.root(), path, walk));
        for violation in shaped.unwrap_or_else(|| full::too_complex().violations) {
            walk.findings.add(|| violation);
        }
        walk.with_memo(|held: &mut Held, _| held.0.remove(&address));
    }
    if walk.count() == before {
        rules(json, path, walk);
    }
}

/// Runs the `schema` layer on a value that stands at `path` of another contract.
fn read_inner(
    check: Check<'_>,
    value: Item<'_>,
    path: &Path<'_>,
    walk: &mut Walk<'_>,
) -> Vec<Violation> {
    let (shape, growth) = (check.contract.shape(), check.contract.plan().growth);
    let mut reader = FullReader::new(shape, check.options.sent_spellings(), walk);
    let judged = match reader.part(&shape.root, value, path, growth) {
        None => Err(full::too_complex()),
        Some(()) if reader.findings.count > 0 => return reader.findings.kept,
        Some(()) => check.judge_opaque_fields(value),
    };
    let violations = judged.err().into_iter().flat_map(|fault| fault.violations);
    violations.map(|each| each.under(&path.written())).collect()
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
