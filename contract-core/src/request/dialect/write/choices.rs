//! Writes an enum, as one branch for each JSON type among its values.

use serde_json::Value;

use super::{Schema, Writer, any_of, typed};
use crate::json;
use crate::model::shape::{Choice, kind_of};
use crate::model::{Finding, Severity};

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
            if let Some((problem, fix)) = self.problem_with_values(kind, &values) {
                return self.refuse(path, &problem, fix);
            }
            branches.push(self.branch_of_values(kind, values, path).into());
        }
        any_of(branches)
    }

    /// Why the dialect cannot take these values of one kind, and the fix.
    fn problem_with_values(
        &self,
        kind: json::Kind,
        values: &[Value],
    ) -> Option<(String, &'static str)> {
        let dialect = self.dialect;
        if matches!(kind, json::Kind::Array | json::Kind::Object) && !self.profile.is_complete() {
            let problem =
                format!("{dialect} takes only strings, numbers and booleans as constants");
            return Some((problem, "describe the object or the list instead"));
        }
        let mut texts = values.iter().filter_map(Value::as_str);
        if texts.any(|text| !self.profile.takes_in_enum(text)) {
            let problem = format!("{dialect} takes no `\"` and no line break in an enum value");
            return Some((problem, "rename the value"));
        }
        None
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
