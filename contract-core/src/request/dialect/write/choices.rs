//! Writes an enum, as one branch for each JSON type among its values.

use serde_json::Value;

use super::{Schema, Writer, any_of, typed};
use crate::json;
use crate::shape::{Choice, kind_of};
use crate::verdict::{Finding, Severity};

impl Writer<'_> {
    pub(super) fn choices(&mut self, choices: &[Choice], path: &str) -> Schema {
        let mut branches = Vec::new();
        for kind in json::Kind::ALL {
            let all = choices.iter().map(|choice| &choice.value);
            let values: Vec<_> = all
                .filter(|value| kind_of(value) == kind)
                .cloned()
                .collect();
            if values.is_empty() {
                continue;
            }
            let branch = if self.takes_as_constants(kind, &values) {
                self.branch_of_values(kind, values, path)
            } else {
                self.branch_in_words(kind, &values, path)
            };
            branches.push(branch.into());
        }
        any_of(branches)
    }

    fn takes_as_constants(&self, kind: json::Kind, values: &[Value]) -> bool {
        if matches!(kind, json::Kind::Array | json::Kind::Object) {
            return self.profile.is_complete();
        }
        let mut texts = values.iter().filter_map(Value::as_str);
        texts.all(|text| self.profile.takes_in_enum(text))
    }

    /// Asks for any value of the kind, and lists the constants in its description.
    fn branch_in_words(&mut self, kind: json::Kind, values: &[Value], path: &str) -> Schema {
        let listed: Vec<_> = values.iter().map(Value::to_string).collect();
        let choice = format!("one of {}", listed.join(", "));
        let rule = format!("must be {choice}");
        self.findings
            .push(Finding::new(Severity::Described, path, &rule, None));
        if kind != json::Kind::String && self.profile.spellings.json_text {
            return self.json_text(&choice, path);
        }
        let mut branch = typed(kind.name());
        branch.insert("description".to_owned(), rule.into());
        if kind == json::Kind::Object {
            branch.insert("additionalProperties".to_owned(), true.into());
        }
        branch
    }

    fn branch_of_values(&mut self, kind: json::Kind, values: Vec<Value>, path: &str) -> Schema {
        let are_integers = values.iter().all(|value| value.is_i64() || value.is_u64());
        let mut branch = typed(if are_integers { "integer" } else { kind.name() });
        match kind {
            // The type says all there is to say of `null`, and of both booleans together.
            json::Kind::Null => {}
            json::Kind::Boolean if values.len() > 1 => {}
            json::Kind::Boolean if !self.profile.takes_booleans_in_enums => {
                let rule = format!("must be {}", values[0]);
                self.findings
                    .push(Finding::new(Severity::Described, path, &rule, None));
                branch.insert("description".to_owned(), rule.into());
            }
            _ => {
                branch.insert("enum".to_owned(), values.into());
            }
        }
        branch
    }
}
