//! Equality of JSON values: `1.0` is `1`, an escape is its character, and key order does not count.

use std::fmt::Write;

use serde_json::Value;

use super::{Item, Kind, number, quote};

impl Item<'_> {
    /// A text that two items share exactly when they are equal as JSON values.
    pub(crate) fn fingerprint(self) -> String {
        let mut out = String::new();
        self.write_fingerprint(&mut out);
        out
    }

    fn write_fingerprint(self, out: &mut String) {
        match self.kind() {
            Kind::Null | Kind::Boolean => out.push_str(self.raw()),
            Kind::Number => drop(write!(out, "{}", number::Exact::new(self.raw()))),
            Kind::String => quote(&self.text(), out),
            Kind::Array => {
                out.push('[');
                self.items().for_each(|item| item.write_fingerprint(out));
            }
            Kind::Object => {
                let mut members: Vec<_> = self.members().collect();
                members.sort_by(|a, b| a.0.cmp(&b.0));
                out.push('{');
                for (key, value) in members {
                    quote(&key, out);
                    value.write_fingerprint(out);
                }
            }
        }
        // Every value ends in this, which keeps `[[1],2]` apart from `[[1,2]]`.
        out.push(';');
    }

    /// Whether the item equals `value` as JSON.
    pub(crate) fn equals(self, value: &Value) -> bool {
        match (self.kind(), value) {
            (Kind::Null, Value::Null) => true,
            (Kind::Boolean, Value::Bool(value)) => self.is_true() == *value,
            (Kind::String, Value::String(value)) => self.text() == *value,
            (Kind::Number, Value::Number(value)) => is_same_number(self.raw(), value),
            (Kind::Array, Value::Array(values)) => {
                self.items().count() == values.len()
                    && self.items().zip(values).all(|(a, b)| a.equals(b))
            }
            (Kind::Object, Value::Object(values)) => {
                self.members().count() == values.len()
                    && self
                        .members()
                        .all(|(key, a)| values.get(&*key).is_some_and(|b| a.equals(b)))
            }
            _ => false,
        }
    }
}

/// An integer must equal `value` exactly. A fraction is rounded first, as `value` has been.
fn is_same_number(raw: &str, value: &serde_json::Number) -> bool {
    if value.is_f64() && !number::is_integer(raw) {
        return raw.parse().ok() == value.as_f64();
    }
    let written = value.to_string();
    // Most numbers differ in their first digits, so a long one need not be read whole for each
    // value of an enum.
    let starts_alike = leading_digits(raw)
        .zip(leading_digits(&written))
        .all(|(a, b)| a == b);
    starts_alike && number::Exact::new(raw).to_string() == number::Exact::new(&written).to_string()
}

/// A number's digits, from the first that is not 0.
fn leading_digits(raw: &str) -> impl Iterator<Item = u8> {
    let mantissa = raw.bytes().take_while(|byte| !matches!(byte, b'e' | b'E'));
    mantissa
        .filter(u8::is_ascii_digit)
        .skip_while(|&digit| digit == b'0')
}

#[cfg(test)]
mod tests {
    use crate::json::Doc;

    #[test]
    fn fingerprints_and_equals_agree_on_what_is_one_value() {
        let table = [
            ("1.0", "1", true),
            ("1e2", "100", true),
            ("-0", "0", true),
            (r#""\u0041""#, r#""A""#, true),
            (r#"{"a":1,"b":2}"#, r#"{"b":2,"a":1}"#, true),
            ("9007199254740993", "9007199254740992", false),
            ("[1,2]", "[2,1]", false),
            ("[[1],2]", "[[1,2]]", false),
            (r#""1""#, "1", false),
            ("{}", "[]", false),
        ];
        for (a, b, same) in table {
            let left = Doc::trusted(a).unwrap();
            let right = Doc::trusted(b).unwrap();
            assert_eq!(
                left.root().fingerprint() == right.root().fingerprint(),
                same,
                "{a}"
            );
            assert_eq!(left.root().equals(&right.root().to_value()), same, "{a}");
        }
    }
}
