//! Holds the defaults of a value to what they were at an earlier check of the same text.
//!
//! A default is made by the user's code, so it may be another in the next process. One that can be
//! written as JSON is put into the value's own JSON, and stays. Of any other a print is kept, which
//! shows that it has changed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::json::{self, Item, stack};
use crate::shape::{Choice, Kind, MakeDefault, Node, Object, Prop, Rest, Shape};

/// The defaults that one value took, by their places in it. A parked conversation stores this.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Defaults {
    written: BTreeMap<String, String>,
    /// A print is `None` if the type has no way to show its value.
    printed: BTreeMap<String, Vec<Option<String>>>,
}

impl Defaults {
    /// Whether the value is sure to be the one that took the `earlier` defaults.
    pub(crate) fn is_same_as(&self, earlier: &Self) -> bool {
        self == earlier && self.printed.values().flatten().all(Option::is_some)
    }

    /// Writes `value` with its defaults, which are those that `self` has already or else today's.
    /// `self` then has those that were used.
    pub(super) fn fill(&mut self, shape: &Shape, value: Item<'_>) -> String {
        let mut filler = Filler {
            shape,
            earlier: std::mem::take(self).written,
            used: self,
        };
        for make in &shape.skipped_defaults {
            filler.print("", make().print);
        }
        filler.value(&[&shape.root], value, "$")
    }
}

/// Whether any value of the shape can take a default.
pub(crate) fn has_defaults(shape: &Shape) -> bool {
    let has_one = |node: &Node| matches!(&node.kind, Kind::Object(object) if object.props.iter().any(|prop| prop.default.is_some()));
    !shape.skipped_defaults.is_empty() || shape.nodes().any(has_one)
}

struct Filler<'a> {
    shape: &'a Shape,
    earlier: BTreeMap<String, String>,
    used: &'a mut Defaults,
}

impl<'a> Filler<'a> {
    /// Writes `value`, which is of one of `nodes`.
    fn value(&mut self, nodes: &[&'a Node], value: Item<'_>, place: &str) -> String {
        let mut leaves = Vec::from_iter(nodes.iter().flat_map(|node| self.shape.leaves(node)));
        leaves.sort_by_key(|leaf| std::ptr::from_ref(*leaf));
        leaves.dedup_by_key(|leaf| std::ptr::from_ref(*leaf));
        stack::deeper(|| match value.kind() {
            _ if leaves.is_empty() => value.raw().to_owned(),
            json::Kind::Array => {
                let mut items = Vec::new();
                for (index, item) in value.items().enumerate() {
                    let inner = Vec::from_iter(leaves.iter().filter_map(|it| it.element(index)));
                    items.push(self.value(&inner, item, &format!("{place}[{index}]")));
                }
                format!("[{}]", items.join(","))
            }
            json::Kind::Object => self.object(&leaves, value, place),
            _ => value.raw().to_owned(),
        })
    }

    fn object(&mut self, leaves: &[&'a Node], value: Item<'_>, place: &str) -> String {
        let objects = leaves.iter().filter_map(|leaf| match &leaf.kind {
            Kind::Object(object) if has_its_tags(object, value) => Some(object),
            _ => None,
        });
        let objects: Vec<&'a Object> = objects.collect();
        let mut members = Vec::new();
        for (key, member) in value.members() {
            let inner = Vec::from_iter(objects.iter().filter_map(|it| node_of(it, &key)));
            let key = json!(key);
            let member = self.value(&inner, member, &format!("{place}[{key}]"));
            members.push(format!("{key}:{member}"));
        }
        for prop in objects.iter().flat_map(|object| &object.props) {
            let Some(make) = prop.default.filter(|_| !member_of(value, prop).exists()) else {
                continue;
            };
            // A key that is added could change which of several variants the value is read as.
            let may_write = objects.len() == 1;
            let key = json!(prop.name);
            if let Some(json) = self.default(make, may_write, format!("{place}[{key}]")) {
                members.push(format!("{key}:{json}"));
            }
        }
        format!("{{{}}}", members.join(","))
    }

    /// Notes the default at `place`, and gives its JSON if it can be written.
    fn default(&mut self, make: MakeDefault, may_write: bool, place: String) -> Option<String> {
        let made = make();
        let Some(today) = made.json.filter(|_| may_write) else {
            self.print(&place, made.print);
            return None;
        };
        let json = self.earlier.remove(&place).unwrap_or(today);
        self.used.written.insert(place, json.clone());
        Some(json)
    }

    fn print(&mut self, place: &str, print: Option<String>) {
        // The value may be a secret, so only its hash is stored.
        let hash = print.map(|print| crate::shape::hash::hash(&Value::from(print)));
        let prints = self.used.printed.entry(place.to_owned()).or_default();
        prints.push(hash);
        prints.sort();
    }
}

fn member_of<'v>(value: Item<'v>, prop: &Prop) -> Item<'v> {
    let mut by_alias = prop.aliases.iter().map(|alias| value.get(alias));
    let found = by_alias.find(|member| member.exists());
    found.unwrap_or_else(|| value.get(&prop.name))
}

/// Whether `value` has the keys and the names that tell this variant from others.
fn has_its_tags(object: &Object, value: Item<'_>) -> bool {
    object.props.iter().filter(|prop| prop.tag).all(|prop| {
        let member = member_of(value, prop);
        let is_named =
            |name: &Choice| name.value == *member.text() || name.aliases.contains(&&*member.text());
        member.exists() && prop.variant_name().is_none_or(is_named)
    })
}

fn node_of<'a>(object: &'a Object, key: &str) -> Option<&'a Node> {
    match (
        object.props.iter().find(|it| it.is_named(key)),
        &object.rest,
    ) {
        (Some(prop), _) => Some(&prop.node),
        (None, Rest::Entries(entry)) => Some(&entry.1),
        (None, Rest::Open | Rest::Closed) => None,
    }
}
