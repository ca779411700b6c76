//! Writes a parsed value again, as compact text or as a `serde_json::Value`.

use serde_json::Value;

use super::{Item, Kind, number};

impl Item<'_> {
    /// Appends the value without white space. Strings and numbers stay as written.
    pub(crate) fn compact(self, out: &mut String) {
        let (opener, closer) = match self.kind() {
            Kind::Object => ('{', '}'),
            Kind::Array => ('[', ']'),
            _ => return out.push_str(self.raw()),
        };
        out.push(opener);
        for (index, child) in self.children(self.kind()).enumerate() {
            // An object's children are its keys and values in turn.
            if self.kind() == Kind::Object && index % 2 == 1 {
                out.push(':');
            } else if index > 0 {
                out.push(',');
            }
            child.compact(out);
        }
        out.push(closer);
    }

    /// The value as a tree, in which a number that does not fit is rounded.
    pub(crate) fn to_value(self) -> Value {
        match self.kind() {
            Kind::Null => Value::Null,
            Kind::Boolean => self.is_true().into(),
            Kind::Number => number::nearest(self.raw()).map_or(Value::Null, Value::Number),
            Kind::String => self.text().into(),
            Kind::Array => self.items().map(Item::to_value).collect(),
            Kind::Object => self
                .members()
                .map(|(key, value)| (key, value.to_value()))
                .collect(),
        }
    }
}
