//! Writes a field with the way to leave it out, which differs by dialect.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::{Schema, Writer, record, schema};
use crate::json;
use crate::shape::spelling::{JSON_TEXT, SPELLED_NULL};
use crate::shape::{Annotation, Node, Presence, Prop, show};

const NULL_IS_RIGHT: &str = "null is right if the source does not say";

impl Writer<'_> {
    /// Gives the field as the model is to see it.
    pub(super) fn as_offered<'p>(&self, prop: &'p Prop) -> Cow<'p, Prop> {
        let takes_null = self.shape.takes(&prop.node, json::Kind::Null);
        let is_quote = self.shape.stands_for(&prop.node, |node| node.is_quote);
        if !self.is_hashed && self.must_vouch_for_default(prop) {
            let mut prop = prop.clone();
            if takes_null && self.profile.spellings.nulls {
                // A bare `null` would bring the default, so only the spelled one says nothing.
                prop.node.tell(&format!(
                    "for no value write {SPELLED_NULL}, and never a bare null"
                ));
                return Cow::Owned(prop);
            }
            prop.presence = Presence::Required;
            if takes_null && is_quote {
                prop.node.tell(NULL_IS_RIGHT);
            }
            return Cow::Owned(prop);
        }
        // A model that must quote, and sees no way to say nothing, invents a value.
        if !is_quote || (prop.presence == Presence::Required && !takes_null) {
            return Cow::Borrowed(prop);
        }
        let is_sent_nullable = self.profile.spellings.nulls
            || (takes_null && !self.profile.spares_union_of(self.shape, prop));
        let mut prop = prop.clone();
        prop.node.tell(if is_sent_nullable {
            NULL_IS_RIGHT
        } else {
            "leave it out if the source does not say"
        });
        Cow::Owned(prop)
    }

    /// Whether the field's default would be looked up in the context, as a quote or in a list. A
    /// default is fixed before the context is known, so the model is not led to rely on it.
    fn must_vouch_for_default(&self, prop: &Prop) -> bool {
        let is_looked_up = |node: &Node| {
            node.is_quote
                || !node.origins.is_empty()
                || node.list.is_some_and(|list| !list.is_advice)
        };
        let is_null = |annotation: &Annotation| {
            matches!(annotation, Annotation::Default(value)
                if show(self.shape, &prop.node, value).as_deref() == Some("null"))
        };
        prop.presence == Presence::Defaulted
            && self.shape.is_derived()
            && self.shape.stands_for(&prop.node, is_looked_up)
            && !prop.node.annotations.iter().any(is_null)
    }

    pub(super) fn field(&mut self, prop: &Prop, path: &str) -> Value {
        let spellings = self.profile.spellings;
        // The dialect requires every field, so the model needs `null` to leave this one out.
        if spellings.nulls && prop.presence != Presence::Required {
            if spellings.leaves_null_free(self.shape, &prop.node) {
                return self.with_bare_null(&prop.node, path);
            }
            if self.shape.spells_null(prop) {
                return self.with_spelled_null(&prop.node, path);
            }
        }
        if self.profile.spares_union_of(self.shape, prop)
            && let Some(present) = prop.node.present()
        {
            let mut value = present.clone();
            value.absorb(&prop.node);
            return self.node(&value, path);
        }
        self.node(&prop.node, path)
    }

    fn with_bare_null(&mut self, node: &Node, path: &str) -> Value {
        let mut value = node.clone();
        let nullable = Node {
            description: value.description.take(),
            annotations: std::mem::take(&mut value.annotations),
            ..Node::union(vec![value, Node::null()])
        };
        self.node(&nullable, path)
    }

    /// Adds the spelling of `null` to a node that takes a bare one. All fields share one definition
    /// of it, so that it counts once against the provider's limits.
    fn with_spelled_null(&mut self, node: &Node, path: &str) -> Value {
        let mut node = node.clone();
        node.tell(&format!(
            "null leaves this field out, and {SPELLED_NULL} sets it to null"
        ));
        let Value::Object(mut written) = self.node(&node, path) else {
            return false.into();
        };
        let name = match self.name_of_null.take() {
            Some(name) => name,
            None => self.unique_name("SetToNull".to_owned()),
        };
        let reference = json!({ "$ref": format!("#/$defs/{name}") });
        self.name_of_null = Some(name);

        if let Some(Value::Array(branches)) = written.get_mut("anyOf") {
            branches.push(reference);
            return written.into();
        }
        let description = written.shift_remove_entry("description");
        let mut union = Schema::from_iter(description);
        union.insert("anyOf".to_owned(), json!([written, reference]));
        union.into()
    }
}

/// The schema of [`SPELLED_NULL`].
pub(super) fn spelled_null() -> Value {
    let text = json!({ "type": "string", "enum": ["null"] });
    record(schema([(JSON_TEXT, text)])).into()
}
