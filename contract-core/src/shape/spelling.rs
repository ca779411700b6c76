//! The keys of the two strict spellings that could pass for a value, and the fields whose `null`
//! needs one of them.

use crate::json::Item;
use crate::shape::{Kind, Node, Object, Presence, Prop, Rest, Shape};

/// The one key of the object that holds a value as JSON text.
pub(crate) const JSON_TEXT: &str = "_json";

/// The field that lists an object's free keys beside its named ones.
const OTHER_KEYS: &str = "_other_keys";

/// How deep the JSON in such a text may nest.
pub(crate) const TEXT_DEPTH: usize = 64;

/// Whether `json` may have one of these keys, written plainly or with escapes.
pub(crate) fn may_have_key(json: &str) -> bool {
    [JSON_TEXT, OTHER_KEYS, "\\u005", "\\u006", "\\u007"]
        .iter()
        .any(|key| json.contains(key))
}

/// Whether `key` is one of these keys.
pub(crate) fn is_key(key: &str) -> bool {
    key == JSON_TEXT || key.trim_end_matches('_') == OTHER_KEYS
}

/// Whether `item` is an object that has one of these spellings in its exact form.
pub(crate) fn is_spelled(item: Item<'_>) -> bool {
    json_text(item).is_some() || item.get(OTHER_KEYS).kind() == crate::json::Kind::Array
}

/// The string inside `{"_json": ".."}`.
pub(crate) fn json_text(item: Item<'_>) -> Option<Item<'_>> {
    item.only(JSON_TEXT)
        .filter(|text| text.kind() == crate::json::Kind::String)
}

/// How a field is set to `null` where a bare `null` leaves it out.
pub(crate) const SPELLED_NULL: &str = r#"{"_json":"null"}"#;

/// Whether `item` is [`SPELLED_NULL`].
pub(crate) fn is_spelled_null(item: Item<'_>) -> bool {
    json_text(item).is_some_and(|text| text.text().trim_ascii() == "null")
}

impl Object {
    /// The name of the field that lists the free keys, if the object has named fields too.
    pub(crate) fn other_keys_field(&self) -> Option<String> {
        if self.props.is_empty() || !matches!(self.rest, Rest::Entries(_)) {
            return None;
        }
        let mut name = OTHER_KEYS.to_owned();
        while self.props.iter().any(|prop| prop.is_named(&name)) {
            name.push('_');
        }
        Some(name)
    }
}

impl Shape {
    /// Whether a reply could have one of these spellings.
    pub(crate) fn has_keyed_spellings(&self) -> bool {
        self.nodes().any(|node| match &node.kind {
            Kind::Object(object) => object.other_keys_field().is_some(),
            _ => node.may_be_json_text(),
        }) || self.has_fields_that_spell_null()
    }

    pub(crate) fn has_fields_that_spell_null(&self) -> bool {
        self.nodes().any(|node| match &node.kind {
            Kind::Object(object) => object.props.iter().any(|prop| self.spells_null(prop)),
            _ => false,
        })
    }

    /// Whether a field may be left out and may be `null`, and the two can mean different things. A
    /// dialect that requires every key then needs [`SPELLED_NULL`] for the second.
    pub(crate) fn spells_null(&self, prop: &Prop) -> bool {
        let may_differ = match prop.presence {
            Presence::Required => false,
            Presence::Optional => prop.tells_null_apart,
            Presence::Defaulted => true,
        };
        // A Rust type that takes nothing but `null`, such as `()`, has only one value.
        let is_unit = || self.is_derived() && matches!(self.resolve(&prop.node).kind, Kind::Null);
        may_differ
            && self.takes(&prop.node, crate::json::Kind::Null)
            && !self.takes_null_only_as_any(&prop.node)
            && !is_unit()
    }

    /// Whether `node` takes `null` only as a value of any type. Where that is sent as text, a bare
    /// `null` is free to mean an absent field.
    pub(crate) fn takes_null_only_as_any(&self, node: &Node) -> bool {
        let leaves = self.leaves(node).into_iter();
        let mut takers = leaves.filter(|leaf| self.takes(leaf, crate::json::Kind::Null));
        takers.all(|leaf| matches!(leaf.kind, Kind::Any))
    }
}
