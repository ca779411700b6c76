//! Strings in and out of JSON's escapes, and values written back as text.

use std::fmt::Write;

use serde_json::Value;

use super::{Item, Kind, number};

/// Decodes the escapes of a scanned string, and says whether all surrogates were paired.
///
/// A lone surrogate stays as its escape. In an envelope's text it then reaches the check of the answer.
pub(super) fn unescape(mut rest: &str) -> (String, bool) {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut out, mut paired) = (String::with_capacity(rest.len()), true);
    while let Some(at) = rest.find('\\') {
        out.push_str(&rest[..at]);
        rest = &rest[at..];
        let (decoded, length) = match rest.as_bytes().get(1) {
            Some(b'u') => {
                let units = unit(rest).into_iter().chain(rest.get(6..).and_then(unit));
                let decoded = char::decode_utf16(units).next().and_then(Result::ok);
                paired &= decoded.is_some();
                decoded.map_or(('\\', 1), |c| (c, 6 * c.len_utf16()))
            }
            Some(b'n') => ('\n', 2),
            Some(b't') => ('\t', 2),
            Some(b'r') => ('\r', 2),
            Some(b'b') => ('\u{8}', 2),
            Some(b'f') => ('\u{c}', 2),
            Some(&byte) if byte.is_ascii() => (char::from(byte), 2),
            _ => ('\\', 1),
        };
        out.push(decoded);
        rest = &rest[length..];
    }
    out.push_str(rest);
    (out, paired)
}

/// Appends `text` as a JSON string.
pub(crate) fn quote(text: &str, out: &mut String) {
    if text
        .bytes()
        .any(|byte| byte < 0x20 || byte == b'"' || byte == b'\\')
    {
        let _ = write!(out, "{}", Value::from(text));
    } else {
        out.extend(["\"", text, "\""]);
    }
}

impl Item<'_> {
    /// Appends the value without white space. Strings and numbers stay as written.
    pub(crate) fn compact(self, out: &mut String) {
        if !self.is_container() {
            return out.push_str(self.raw());
        }
        let object = self.kind() == Kind::Object;
        out.push(if object { '{' } else { '[' });
        for (index, child) in self.children(self.kind()).enumerate() {
            if index > 0 {
                out.push(if object && index % 2 == 1 { ':' } else { ',' });
            }
            child.compact(out);
        }
        out.push(if object { '}' } else { ']' });
    }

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
        out.push(';');
    }

    /// The value with each number at its nearest.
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

    /// Whether the item equals `value` as JSON: `1.0` is `1`, and key order does not count.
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

/// An integer must equal `value` exactly, and a fraction is taken at its nearest.
fn is_same_number(raw: &str, value: &serde_json::Number) -> bool {
    if value.is_f64() && !number::is_integer(raw) {
        return raw.parse().ok() == value.as_f64();
    }
    let written = value.to_string();
    // Most numbers differ in their first digits, so a long one need not be read whole for each value of an enum.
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
