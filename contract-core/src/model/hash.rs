//! A schema's fingerprint. Users store these, so the canonical form must never change.

use std::collections::HashMap;

use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::json::{number, quote};

/// SHA-256, in hex, of the canonical form of a schema.
pub(crate) fn hash(schema: &Value) -> String {
    let digest = Sha256::digest(canonical(schema));
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A text that is the same for schemas which differ only in spelling.
///
/// Keywords are sorted, numbers are written by their value, and `default` is left out. Properties
/// keep their order, since the model writes them in it. Each definition gets a line of its own, and
/// is named by a number in the order of first use.
fn canonical(schema: &Value) -> String {
    let mut canon = Canon {
        text: String::new(),
        defs: schema.get("$defs").and_then(Value::as_object),
        used: Vec::new(),
        numbers: HashMap::new(),
    };
    match schema {
        Value::Object(keywords) => {
            canon.keywords(keywords.iter().filter(|(name, _)| *name != "$defs"))
        }
        other => canon.schema(other),
    }
    canon.definitions();
    canon.text
}

type Member<'a> = (&'a String, &'a Value);

/// Writes the canonical form.
struct Canon<'a> {
    text: String,
    /// The `$defs` of the root.
    defs: Option<&'a Map<String, Value>>,
    /// The names of the definitions that have a number, in the order of those numbers.
    used: Vec<&'a str>,
    /// The place of each name in `used`.
    numbers: HashMap<&'a str, usize>,
}

impl<'a> Canon<'a> {
    fn definitions(&mut self) {
        let Some(defs) = self.defs else {
            return;
        };
        let mut declared = defs.keys();
        for number in 0..defs.len() {
            // A definition that no plain reference names may still be reached by an anchor, so
            // those are written too, once all that are used have been.
            if number == self.used.len()
                && let Some(unused) =
                    declared.find(|name| !self.numbers.contains_key(name.as_str()))
            {
                self.number_of(unused);
            }
            self.text += &format!("\n{number}=");
            self.schema(&defs[self.used[number]]);
        }
    }

    /// The number of a definition. Its first use gives it one.
    fn number_of(&mut self, name: &'a str) -> usize {
        *self.numbers.entry(name).or_insert_with(|| {
            self.used.push(name);
            self.used.len() - 1
        })
    }

    /// Writes a schema, or a list of them.
    fn schema(&mut self, schema: &'a Value) {
        match schema {
            Value::Object(keywords) => self.keywords(keywords.iter()),
            Value::Array(schemas) => self.list(schemas, Self::schema),
            _ => self.data(schema),
        }
    }

    fn keywords(&mut self, keywords: impl Iterator<Item = Member<'a>>) {
        let kept = keywords.filter(|(name, _)| *name != "default");
        self.object(sorted(kept), Self::value_of_keyword);
    }

    fn value_of_keyword(&mut self, keyword: &'a str, value: &'a Value) {
        match (keyword, value) {
            ("$ref", Value::String(target)) => match self.definition_at(target) {
                Some(name) => {
                    let number = self.number_of(name);
                    self.text += &number.to_string();
                }
                None => self.data(value),
            },
            ("properties", Value::Object(named)) => self.named_schemas(named.iter().collect()),
            (
                "patternProperties" | "dependentSchemas" | "dependencies" | "$defs" | "definitions",
                Value::Object(named),
            ) => self.named_schemas(sorted(named.iter())),
            ("const" | "enum" | "examples" | "dependentRequired", _) => self.data(value),
            _ => self.schema(value),
        }
    }

    /// The name of the root's definition that a reference points at, if it points at one.
    fn definition_at(&self, target: &'a str) -> Option<&'a str> {
        let name = target.strip_prefix("#/$defs/")?;
        self.defs?.contains_key(name).then_some(name)
    }

    fn named_schemas(&mut self, named: Vec<Member<'a>>) {
        self.object(named, |canon, _, schema| canon.schema(schema));
    }

    /// Writes a value that is no schema, so that a key such as `default` means nothing special.
    fn data(&mut self, value: &'a Value) {
        match value {
            Value::Array(values) => self.list(values, Self::data),
            Value::Object(members) => {
                self.object(sorted(members.iter()), |canon, _, value| canon.data(value));
            }
            Value::Number(written) => {
                self.text += &number::Exact::new(&written.to_string()).to_string();
            }
            _ => self.text += &value.to_string(),
        }
    }

    fn list(&mut self, values: &'a [Value], write_value: impl Fn(&mut Self, &'a Value)) {
        self.text.push('[');
        for value in values {
            write_value(self, value);
            self.text.push(',');
        }
        self.text.push(']');
    }

    fn object(
        &mut self,
        members: Vec<Member<'a>>,
        write_value: impl Fn(&mut Self, &'a str, &'a Value),
    ) {
        self.text.push('{');
        for (name, value) in members {
            quote(name, &mut self.text);
            self.text.push(':');
            write_value(self, name, value);
            self.text.push(',');
        }
        self.text.push('}');
    }
}

fn sorted<'a>(members: impl Iterator<Item = Member<'a>>) -> Vec<Member<'a>> {
    let mut members: Vec<_> = members.collect();
    members.sort_by_key(|(name, _)| *name);
    members
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_canonical_form_is_fixed() {
        #[rustfmt::skip]
        let table = [
            (json!(true), "true"),
            (json!({ "type": "string", "format": "date", "default": "x" }), r#"{"format":"date","type":"string",}"#),
            (json!({ "properties": { "z": {}, "default": {} } }), r#"{"properties":{"z":{},"default":{},},}"#),
            (json!({ "const": { "z": null, "default": [true] } }), r#"{"const":{"default":[true,],"z":null,},}"#),
            (json!({ "$ref": "#/$defs/Missing" }), r##"{"$ref":"#/$defs/Missing",}"##),
            (
                json!({ "$ref": "#/$defs/B", "$defs": { "Unused": false, "A": true, "B": { "$ref": "#/$defs/A" } } }),
                "{\"$ref\":0,}\n0={\"$ref\":1,}\n1=true\n2=false",
            ),
        ];
        for (schema, text) in table {
            assert_eq!(canonical(&schema), text);
        }
    }

    #[test]
    fn numbers_count_by_their_value() {
        let with_minimum = |minimum: Value| hash(&json!({ "minimum": minimum }));
        assert_eq!(with_minimum(json!(10)), with_minimum(json!(10.0)));
        assert_ne!(with_minimum(json!(10)), with_minimum(json!(10.5)));
    }

    #[test]
    fn the_hash_is_sha256_of_the_canonical_form() {
        let of_braces = "44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a";
        assert_eq!(hash(&json!({})), of_braces);
    }
}
