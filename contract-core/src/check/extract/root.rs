//! What extraction knows of the schema: enough to tell an attempt to answer from other JSON.

use std::collections::HashSet;

use crate::json::{self, Item};
use crate::shape::{Kind, Maps, Node, Object, Presence, Prop, Rest, Shape};

/// A summary of the schema's root. It allows for a root inside `{"value": ..}`, where strict dialects put it.
pub(crate) struct Root {
    kinds: Vec<json::Kind>,
    /// The keys that an object may have, or `None` if it may have any.
    keys: Option<HashSet<String>>,
    /// The objects that the root may be.
    objects: Vec<Outline>,
    /// The kinds that an array's items may have.
    item_kinds: Vec<json::Kind>,
    /// The objects that an array's items may be.
    item_objects: Vec<Outline>,
}

/// The keys by which an object of the schema is recognised. Each entry has a field's name and its aliases.
struct Outline {
    required: Vec<Vec<String>>,
    optional: Vec<Vec<String>>,
}

impl Outline {
    fn of(object: &Object) -> Self {
        let (required, optional): (Vec<_>, Vec<_>) = object
            .props
            .iter()
            .partition(|prop| prop.presence == Presence::Required);
        Self {
            required: required.into_iter().map(names_of).collect(),
            optional: optional.into_iter().map(names_of).collect(),
        }
    }

    /// Whether `keys` has every required key. Where none is required, one of the others must be there instead.
    fn is_met_by(&self, keys: &HashSet<&str>) -> bool {
        let is_there = |names: &Vec<String>| names.iter().any(|name| keys.contains(name.as_str()));
        if !self.required.is_empty() {
            self.required.iter().all(is_there)
        } else if !self.optional.is_empty() {
            self.optional.iter().any(is_there)
        } else {
            !keys.is_empty()
        }
    }
}

fn names_of(prop: &Prop) -> Vec<String> {
    let aliases = prop.aliases.iter().map(|alias| (*alias).to_owned());
    aliases.chain([prop.name.clone()]).collect()
}

fn kinds_of(shape: &Shape, node: &Node) -> Vec<json::Kind> {
    json::Kind::ALL
        .into_iter()
        .filter(|&kind| shape.takes(node, kind))
        .collect()
}

fn outlines_of(shape: &Shape, node: &Node) -> Vec<Outline> {
    let outline = |leaf: &Node| match &leaf.kind {
        Kind::Object(object) => Some(Outline::of(object)),
        Kind::Any => Some(Outline::of(&Object::default())),
        _ => None,
    };
    shape.leaves(node).into_iter().filter_map(outline).collect()
}

fn meets_any(outlines: &[Outline], object: Item<'_>) -> bool {
    let keys: Vec<_> = object.members().map(|(key, _)| key).collect();
    let keys = keys.iter().map(|key| &**key).collect();
    outlines.iter().any(|outline| outline.is_met_by(&keys))
}

/// What may be keys in a text that is not JSON.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(['"', '\'', '“', '”', '‘', '’', '{', ',', ':', '='])
        .map(str::trim)
}

impl Root {
    pub(crate) fn of(shape: &Shape) -> Self {
        let mut root = Self {
            kinds: kinds_of(shape, &shape.root),
            keys: Some(HashSet::new()),
            objects: outlines_of(shape, &shape.root),
            item_kinds: Vec::new(),
            item_objects: Vec::new(),
        };
        for leaf in shape.leaves(&shape.root) {
            match &leaf.kind {
                Kind::Any => {
                    root.keys = None;
                    root.item_kinds = json::Kind::ALL.to_vec();
                }
                Kind::Object(object) if matches!(object.rest, Rest::Entries(_)) => root.keys = None,
                Kind::Object(object) => root.add_keys(object.props.iter().flat_map(names_of)),
                _ => {
                    for item in leaf.children() {
                        root.item_kinds.extend(kinds_of(shape, item));
                        root.item_objects.extend(outlines_of(shape, item));
                    }
                }
            }
        }
        if shape.is_bare(Maps::AsEntries) {
            root.kinds.push(json::Kind::Object);
            root.add_keys(["value".to_owned()]);
        }
        root
    }

    /// The root of a reply that gives only some fields of the shape's root, and so needs no key.
    pub(crate) fn of_some_fields(shape: &Shape) -> Self {
        let mut root = Self::of(shape);
        for outline in &mut root.objects {
            outline.optional.append(&mut outline.required);
        }
        root
    }

    fn add_keys(&mut self, names: impl IntoIterator<Item = String>) {
        if let Some(keys) = &mut self.keys {
            keys.extend(names);
        }
    }

    pub(super) fn takes(&self, kind: json::Kind) -> bool {
        self.kinds.contains(&kind)
    }

    pub(super) fn takes_items_of(&self, kind: json::Kind) -> bool {
        self.item_kinds.contains(&kind)
    }

    pub(super) fn takes_any_key(&self) -> bool {
        self.keys.is_none()
    }

    pub(super) fn has_key(&self, key: &str) -> bool {
        self.keys.as_ref().is_none_or(|keys| keys.contains(key))
    }

    /// Whether a text that is not JSON has one of the root's keys.
    pub(super) fn is_mentioned_in(&self, text: &str) -> bool {
        words(text).any(|word| self.has_key(word))
    }

    /// Whether a text that is not JSON has an object, and all the keys that the root requires.
    pub(super) fn is_outlined_in(&self, text: &str) -> bool {
        if !text.contains('{') {
            return false;
        }
        let keys = words(text).collect();
        self.objects.iter().any(|outline| outline.is_met_by(&keys))
    }

    /// Whether a value is an object with the root's required keys, or a list that starts with an object that has those
    /// of the root's items.
    pub(super) fn is_outline_of(&self, value: Item<'_>) -> bool {
        match value.kind() {
            json::Kind::Object => meets_any(&self.objects, value),
            json::Kind::Array => meets_any(&self.item_objects, value.at(0)),
            _ => false,
        }
    }
}
