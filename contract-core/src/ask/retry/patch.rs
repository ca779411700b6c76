//! A retry that asks for only the faulty fields, and puts them into the earlier answer.

use std::collections::HashSet;

use serde_json::{Map, Value};

use crate::check::Check;
use crate::check::extract::{Answer, Root};
use crate::json::path::KeySegment;
use crate::json::{self, Doc, quote};
use crate::reply::Completion;
use crate::shape::{Kind, Node, Prop};
use crate::verdict::{Layer, Rejection, Repair, Violation};

/// A rejected answer that waits for some of its fields.
pub(super) struct Patch {
    /// The members that had no fault, each with its value as the model wrote it.
    kept: Vec<(String, String)>,
    /// The names of the fields to ask for.
    faulty: Vec<String>,
    repairs: Vec<Repair>,
}

impl Patch {
    /// Gives `None` unless each violation is the fault of one field of the root alone.
    pub(super) fn after(rejection: &Rejection, check: Check<'_>) -> Option<Self> {
        let shape = check.contract.shape();
        let root = shape.resolve(&shape.root);
        let Kind::Object(object) = &root.kind else {
            return None;
        };
        // In a run-time schema, a keyword such as `if` ties one field to another.
        let may_tie_fields =
            |node: &Node| matches!(node.kind, Kind::Object(_)) && !node.keywords.is_empty();
        if rejection.layer() < Layer::Schema
            || rejection.omitted() > 0
            || shape.nodes().any(may_tie_fields)
        {
            return None;
        }
        let mut faulty = Vec::new();
        for violation in rejection.violations() {
            faulty.push(
                object
                    .props
                    .iter()
                    .find(|prop| is_fault_of(violation, prop))?,
            );
        }

        let earlier = Completion::from_text(rejection.raw());
        let answer = check.answer_in(&earlier)?;
        let doc = Doc::trusted(&answer.text)?;
        let mut kept = Vec::new();
        for (key, value) in doc.root().members() {
            if !faulty.iter().any(|prop| prop.is_named(&key)) {
                kept.push((key.into_owned(), value.raw().to_owned()));
            }
        }
        if kept.is_empty() {
            return None;
        }
        Some(Self {
            kept,
            faulty: faulty.iter().map(|prop| prop.name.clone()).collect(),
            repairs: rejection.repairs().to_vec(),
        })
    }

    /// Takes the fields that are not asked for out of the written schema of the whole. Gives `None`
    /// if a part of the schema refers to the whole, or to one of its fields.
    pub(super) fn narrowed(&self, mut schema: Value) -> Option<Value> {
        if refers_to_root(&schema) {
            return None;
        }
        let is_faulty = |name: &str| self.faulty.iter().any(|faulty| faulty == name);
        let properties = schema.get_mut("properties")?.as_object_mut()?;
        properties.retain(|name, _| is_faulty(name));
        if let Some(Value::Array(required)) = schema.get_mut("required") {
            required.retain(|name| name.as_str().is_some_and(is_faulty));
        }
        Some(schema)
    }

    /// Gives the whole answer with the fields of `reply` in it, and all that was mended on the way.
    /// Gives `None` for a reply that has no object to take them from.
    ///
    /// # Errors
    /// Fails if the reply's text has no answer, or has two.
    pub(super) fn apply(
        &self,
        reply: &Completion,
        check: Check<'_>,
    ) -> Result<Option<(String, Vec<Repair>)>, Rejection> {
        if reply.fault().is_some() || reply.wants_tools() {
            return Ok(None);
        }
        let root = Root::of_some_fields(check.contract.shape());
        match check.answer_for(&root, reply) {
            Ok(answer) => Ok(self.merged_with(&answer)),
            Err(fault) => Err(check.reject(fault, reply.raw())),
        }
    }

    fn merged_with(&self, answer: &Answer<'_>) -> Option<(String, Vec<Repair>)> {
        let doc = Doc::trusted(&answer.text)?;
        if doc.root().kind() != json::Kind::Object {
            return None;
        }
        let sent: HashSet<_> = doc.root().members().map(|(key, _)| key).collect();
        let mut whole = String::from("{");
        for (key, value) in self.kept.iter().filter(|(key, _)| !sent.contains(&**key)) {
            quote(key, &mut whole);
            whole.extend([":", value, ","]);
        }
        if sent.is_empty() {
            whole.pop();
        }
        // The members are copied as they were written, so that a repeated key is still found.
        whole += doc.root().raw().strip_prefix('{')?;

        let mut repairs = self.repairs.clone();
        repairs.extend(
            answer
                .repairs
                .iter()
                .filter(|repair| !self.repairs.contains(repair)),
        );
        Some((whole, repairs))
    }
}

/// Whether a `$ref` leads to the root or into its fields, which narrowing would change.
fn refers_to_root(schema: &Value) -> bool {
    let mut pending = vec![schema];
    while let Some(value) = pending.pop() {
        if let Some(target) = value["$ref"].as_str()
            && (target == "#" || target.starts_with("#/properties/"))
        {
            return true;
        }
        pending.extend(value.as_array().into_iter().flatten());
        pending.extend(value.as_object().into_iter().flat_map(Map::values));
    }
    false
}

fn is_fault_of(violation: &Violation, prop: &Prop) -> bool {
    let rest = violation
        .path()
        .strip_prefix(&format!("${}", KeySegment(&prop.name)));
    !violation.spans_fields
        && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_reference_to_the_root_is_found_at_any_depth() {
        for (target, expected) in [("#", true), ("#/properties/a", true), ("#/$defs/A", false)] {
            let schema = json!({ "properties": { "b": { "anyOf": [true, { "$ref": target }] } } });
            assert_eq!(super::refers_to_root(&schema), expected, "{target}");
        }
    }
}
