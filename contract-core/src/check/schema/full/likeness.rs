//! How well a value suits a branch of a union at a glance, and what to say if it suits none.

use super::FullReader;
use crate::json::path::Path;
use crate::json::visible::quoted;
use crate::json::{self, Item};
use crate::shape::{Kind, Node, Object, Presence, Prop, Rest};
use crate::verdict::{Violation, list};

/// How well a value suits a branch, seen without going into its fields. The best is last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    /// The branch takes no value of this kind of JSON.
    OtherKind,
    /// The value names another variant, or none.
    OtherTag,
    /// The value lacks a required key, or has one that the branch does not know.
    OtherKeys,
    Alike,
}

impl<'a> FullReader<'a, '_> {
    pub(super) fn likeness(&mut self, node: &'a Node, item: Item<'_>) -> Likeness {
        let node = self.shape.resolve(node);
        match (&node.kind, item.kind()) {
            (Kind::Union(branches), _) => branches
                .iter()
                .map(|branch| self.likeness(branch, item))
                .max()
                .unwrap_or(Likeness::OtherKind),
            (Kind::Object(object), json::Kind::Object) => self.object_likeness(object, item),
            (Kind::Object(object), json::Kind::Array) if self.may_be_entries(object) => {
                if item.items().take(1).all(|pair| pair.get("key").exists()) {
                    Likeness::Alike
                } else {
                    Likeness::OtherKeys
                }
            }
            (Kind::Tuple(_), json::Kind::Object) if self.is_numbered_tuple(item) => Likeness::Alike,
            (Kind::Enum(_), json::Kind::Object) if self.is_json_text(node, item) => Likeness::Alike,
            (_, kind) if !self.shape.takes(node, kind) => Likeness::OtherKind,
            (Kind::Enum(choices), _) => match self.lookup.choice(choices, item) {
                Some(_) => Likeness::Alike,
                None => Likeness::OtherTag,
            },
            _ => Likeness::Alike,
        }
    }

    fn object_likeness(&mut self, object: &'a Object, item: Item<'_>) -> Likeness {
        if object.props.iter().any(|prop| is_failed_tag(prop, item)) {
            return Likeness::OtherTag;
        }
        let is_complete = object
            .props
            .iter()
            .all(|prop| prop.presence != Presence::Required || member(item, prop).is_some());
        let mut knows_all_keys = || {
            item.members()
                .all(|(key, _)| self.lookup.field(object, &key).is_some())
        };
        if is_complete && (!matches!(object.rest, Rest::Closed) || knows_all_keys()) {
            Likeness::Alike
        } else {
            Likeness::OtherKeys
        }
    }

    /// Says what is wrong with a value that is of no branch's kind, or that names no variant.
    pub(super) fn no_branch(&mut self, node: &Node, item: Item<'_>, path: &Path<'_>) {
        // A variant is named by a plain value, by an object's one key, or by the value of a tag.
        let mut values = Vec::new();
        let mut keys = Vec::new();
        let mut tags = Vec::new();
        for leaf in self.shape.leaves(node) {
            match &leaf.kind {
                Kind::Enum(choices) => {
                    values.extend(choices.iter().map(|choice| &choice.value));
                }
                Kind::Object(object) => {
                    match object.props.iter().find(|prop| is_failed_tag(prop, item)) {
                        Some(tag) if tag.variant_name().is_some() => tags.push(tag),
                        Some(key) => keys.push(format!("{{{}: …}}", quoted(&key.name))),
                        None => {}
                    }
                }
                _ => {}
            }
        }
        if item.kind() == json::Kind::Object
            && let Some(tag) = tags.last()
        {
            return self.reject(item, || wrong_tag(tag, &tags, item, path));
        }
        let may_be_a_name =
            item.kind() == json::Kind::String || self.shape.takes(node, item.kind());
        if may_be_a_name && !keys.is_empty() {
            let names = values.iter().map(ToString::to_string).chain(keys);
            return self.reject(item, || Violation::not_among(path, names, item));
        }
        if may_be_a_name && !values.is_empty() {
            return self.reject(item, || Violation::not_one_of(path, &values, item));
        }
        self.wrong_type(node, item, path);
    }
}

/// The violation for an object whose `tag` is missing, or names none of the variants of `all`.
fn wrong_tag(tag: &Prop, all: &[&Prop], object: Item<'_>, path: &Path<'_>) -> Violation {
    let alike = all.iter().filter(|other| other.name == tag.name);
    let names = alike.filter_map(|other| other.variant_name());
    let mut names: Vec<_> = names.map(|choice| &choice.value).collect();
    names.dedup();
    let path = path.key(&tag.name);
    if let Some(found) = member(object, tag) {
        return Violation::not_one_of(&path, &names, found);
    }
    let message = format!(
        "is required: one of {}",
        list(names.iter().map(ToString::to_string))
    );
    Violation::of(&path, "required", message)
}

/// The value of a field, under its name or under an alias.
fn member<'i>(item: Item<'i>, prop: &Prop) -> Option<Item<'i>> {
    let names = std::iter::once(&*prop.name).chain(prop.aliases.iter().copied());
    names
        .map(|name| item.get(name))
        .find(|value| value.exists())
}

/// Whether `prop` is a tag that `item` lacks, or in which it names another variant.
pub(in crate::check::schema) fn is_failed_tag(prop: &Prop, item: Item<'_>) -> bool {
    if !prop.tag {
        return false;
    }
    match member(item, prop) {
        Some(value) => prop.variant_name().is_some_and(|name| !name.matches(value)),
        None => true,
    }
}
