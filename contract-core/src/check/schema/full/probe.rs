//! Asks the Rust type what no shape can say, such as whether a conversion takes a value.

use std::borrow::Cow;

use super::FullReader;
use crate::json::path::Path;
use crate::json::{Doc, quote};
use crate::model::shape::{Kind, Node, Probe, Test};
use crate::model::verdict::Violation;

impl FullReader<'_, '_> {
    /// Puts a question to the Rust type about the value just written, which starts at `start`.
    pub(super) fn probe(&mut self, probe: &Probe, node: &Node, start: usize, path: &Path<'_>) {
        if matches!(probe.test, Test::Variant(..)) || !self.may_ask_serde(node, start) {
            return;
        }
        let text = without(&self.out[start..], &probe.hidden);
        match probe.test {
            Test::Holds(holds) => {
                if let Err(error) = holds(&text) {
                    self.effort.conversion_refused |= text.starts_with(['[', '{']);
                    self.findings.add(|| refused(path, &error.message));
                }
            }
            Test::Present(is_present) => {
                if !is_present(&text) {
                    let message = "serde would drop these fields, as it cannot read them where \
                                   they are flattened";
                    self.report(path, "variant", message);
                }
            }
            Test::Rules(_) if self.places.is_some() => {}
            Test::Rules(rules) => rules(&text, path, self.domain),
            Test::Repeat(repeat) if matches!(node.kind, Kind::Array { .. }) => {
                if let Some(index) = repeat(&text) {
                    self.report(
                        &path.index(index),
                        "duplicate_item",
                        "repeats an earlier item",
                    );
                }
            }
            // A map asks the first of its keys, and a union the second of the branch that it chose.
            Test::Repeat(_) | Test::Variant(..) => {}
        }
    }
}

/// The violation for a value that has the right shape, and that its type does not take.
pub(crate) fn refused(path: &Path<'_>, reason: &str) -> Violation {
    // The type's own message may quote the value, so only the model sees it.
    Violation::of(path, "invalid_value", "is not a value that its type takes").quoting(reason)
}

/// An object's text without the members that belong to another type, as flattened ones may.
pub(super) fn without<'t>(object: &'t str, hidden: &[String]) -> Cow<'t, str> {
    if hidden.is_empty() {
        return Cow::Borrowed(object);
    }
    let doc = Doc::trusted(object);
    let mut out = String::from('{');
    for (key, value) in doc.iter().flat_map(|doc| doc.root().members()) {
        if hidden.iter().any(|name| *name == key) {
            continue;
        }
        if out.len() > 1 {
            out.push(',');
        }
        quote(&key, &mut out);
        out.extend([":", value.raw()]);
    }
    Cow::Owned(out + "}")
}
