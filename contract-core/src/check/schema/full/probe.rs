//! Asks the Rust type what no shape can say, such as whether a conversion takes a value.

use std::borrow::Cow;

use super::{FullReader, dropped};
use crate::json::de::DeError;
use crate::json::path::Path;
use crate::json::{Doc, brake, quote};
use crate::shape::{Kind, Node, Probe, Rest, Test};
use crate::verdict::Violation;

impl FullReader<'_, '_> {
    /// Puts a question to the Rust type about the value just written, which starts at `start`.
    pub(super) fn probe(&mut self, probe: &Probe, node: &Node, start: usize, path: &Path<'_>) {
        let is_moot = match probe.test {
            Test::Variant(..) => true,
            Test::Lacks(_) => !self.shape.stands_for(node, has_map),
            _ => false,
        };
        if is_moot || !self.may_ask_serde(node, start) {
            return;
        }
        let text = without(&self.out[start..], &probe.hidden);
        match probe.test {
            // Only such a node has a type that may read in another way than its shape says.
            Test::Holds(holds) if node.unsure => match brake::tallied(|| holds(&text)) {
                (Ok(()), errors) if dropped::is_any(self.shape, node, &text, errors, holds) => {
                    let message = "serde would drop some of these fields, as it cannot read them \
                                   where they are flattened; give all of them, or none";
                    self.report(path, "variant", message);
                }
                (Ok(()), _) => {}
                (Err(error), _) => self.report_refusal(text.starts_with(['[', '{']), &error, path),
            },
            Test::Holds(holds) => {
                if let Err(error) = holds(&text) {
                    self.report_refusal(text.starts_with(['[', '{']), &error, path);
                }
            }
            Test::Lacks(keys) => {
                let doc = Doc::trusted(&text);
                let members = doc.iter().flat_map(|doc| doc.root().members());
                for (key, _) in members.filter(|(key, _)| keys.contains(&&**key)) {
                    self.findings
                        .add(|| Violation::unknown_key(path, &key, std::iter::empty()));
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

    fn report_refusal(&mut self, is_of_container: bool, error: &DeError, path: &Path<'_>) {
        self.effort.conversion_refused |= is_of_container;
        self.findings.add(|| refused(path, &error.message));
    }
}

/// The violation for a value that has the right shape, and that its type does not take.
pub(crate) fn refused(path: &Path<'_>, reason: &str) -> Violation {
    // The type's own message may quote the value, so only the model sees it.
    Violation::of(path, "invalid_value", "is not a value that its type takes").quoting(reason)
}

/// An object's text without the members that belong to another type, as flattened ones may.
pub(super) fn without<'t>(object: &'t str, hidden: &[String]) -> Cow<'t, str> {
    if hidden.is_empty() || !object.starts_with('{') {
        return Cow::Borrowed(object);
    }
    only_members(object, |key| hidden.iter().all(|name| name != key)).into()
}

/// An object's text with only the members whose keys `is_kept`.
pub(crate) fn only_members(object: &str, is_kept: impl Fn(&str) -> bool) -> String {
    let doc = Doc::trusted(object);
    let members = doc.iter().flat_map(|doc| doc.root().members());
    let mut out = String::from('{');
    for (key, value) in members.filter(|(key, _)| is_kept(key)) {
        if out.len() > 1 {
            out.push(',');
        }
        quote(&key, &mut out);
        out.extend([":", value.raw()]);
    }
    out + "}"
}

/// Whether the node is an object that takes keys besides those that it names.
pub(in crate::check::schema) fn has_map(node: &Node) -> bool {
    matches!(&node.kind, Kind::Object(object) if !matches!(object.rest, Rest::Closed))
}
