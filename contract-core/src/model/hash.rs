//! A schema's fingerprint. Users store these, so the canonical form must never change.

use std::collections::HashMap;
use std::fmt::Write;

use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::json::{number, quote};

/// SHA-256, in hex, of the schema with keywords sorted, properties in declared order, `$defs` numbered by first
/// use, numbers by value, and no `default`.
pub(crate) fn hash(schema: &Value) -> String {
    let defs = schema.get("$defs").and_then(Value::as_object);
    let mut canon = Canon {
        out: String::new(),
        defs,
        used: Vec::new(),
        numbers: HashMap::new(),
    };
    canon.schema(schema, true);
    let mut done = 0;
    // A definition that no plain reference names may still be reached by an anchor, so those come last.
    let mut unused = defs.into_iter().flatten().map(|(name, _)| name.as_str());
    while let Some(name) = canon
        .used
        .get(done)
        .copied()
        .or_else(|| unused.find(|name| !canon.numbers.contains_key(name)))
    {
        canon.number_of(name);
        let _ = write!(canon.out, "\n{done}=");
        canon.schema(&schema["$defs"][name], false);
        done += 1;
    }
    Sha256::digest(canon.out)
        .iter()
        .fold(String::new(), |mut hex, byte| {
            let _ = write!(hex, "{byte:02x}");
            hex
        })
}

struct Canon<'a> {
    out: String,
    defs: Option<&'a Map<String, Value>>,
    used: Vec<&'a str>,
    /// The place of each name in `used`.
    numbers: HashMap<&'a str, usize>,
}

impl<'a> Canon<'a> {
    fn number_of(&mut self, name: &'a str) -> usize {
        *self.numbers.entry(name).or_insert_with(|| {
            self.used.push(name);
            self.used.len() - 1
        })
    }

    fn schema(&mut self, schema: &'a Value, root: bool) {
        let keywords = match schema {
            Value::Object(keywords) => keywords,
            Value::Array(list) => {
                return self.list(list, |canon, schema| canon.schema(schema, false));
            }
            _ => return self.data(schema),
        };
        let kept = keywords
            .iter()
            .filter(|(name, _)| *name != "default" && !(root && *name == "$defs"));
        self.object(sorted(kept), |canon, name, value| match (name, value) {
            ("$ref", Value::String(target)) => {
                let name = target.strip_prefix("#/$defs/");
                match name.filter(|name| canon.defs.is_some_and(|defs| defs.contains_key(*name))) {
                    Some(name) => {
                        let number = canon.number_of(name);
                        let _ = write!(canon.out, "{number}");
                    }
                    None => canon.data(value),
                }
            }
            ("properties", Value::Object(named)) => {
                canon.object(named.iter().collect(), |canon, _, schema| {
                    canon.schema(schema, false)
                });
            }
            (
                "patternProperties" | "dependentSchemas" | "dependencies" | "$defs" | "definitions",
                Value::Object(named),
            ) => {
                canon.object(sorted(named.iter()), |canon, _, schema| {
                    canon.schema(schema, false)
                });
            }
            ("const" | "enum" | "examples" | "dependentRequired", _) => canon.data(value),
            _ => canon.schema(value, false),
        });
    }

    fn data(&mut self, value: &'a Value) {
        match value {
            Value::Array(list) => self.list(list, Self::data),
            Value::Object(members) => {
                self.object(sorted(members.iter()), |canon, _, value| canon.data(value))
            }
            Value::Number(value) => drop(write!(
                self.out,
                "{}",
                number::Exact::new(&value.to_string())
            )),
            _ => drop(write!(self.out, "{value}")),
        }
    }

    fn list(&mut self, list: &'a [Value], each: impl Fn(&mut Self, &'a Value)) {
        self.out.push('[');
        for value in list {
            each(self, value);
            self.out.push(',');
        }
        self.out.push(']');
    }

    fn object(
        &mut self,
        members: Vec<(&'a String, &'a Value)>,
        each: impl Fn(&mut Self, &'a str, &'a Value),
    ) {
        self.out.push('{');
        for (name, value) in members {
            quote(name, &mut self.out);
            self.out.push(':');
            each(self, name, value);
            self.out.push(',');
        }
        self.out.push('}');
    }
}

fn sorted<'a>(
    members: impl Iterator<Item = (&'a String, &'a Value)>,
) -> Vec<(&'a String, &'a Value)> {
    let mut members: Vec<_> = members.collect();
    members.sort_by_key(|(name, _)| *name);
    members
}
