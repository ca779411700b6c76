//! A value of a workflow that knows where it stands, so that each error can point at it.

use serde_json::Value;

use super::GateError;
use crate::json::visible::quoted;
use crate::json_schema::pointer::pointer_to;
use crate::json_schema::typo::likely_meant;

pub(super) struct Located<'a> {
    pub(super) value: &'a Value,
    /// A JSON Pointer from the root of the workflow.
    pub(super) pointer: String,
}

impl Located<'_> {
    pub(super) fn error(&self, problem: impl Into<String>) -> GateError {
        GateError::new(&self.pointer, problem)
    }

    /// Makes an error that points at one of this mapping's keys.
    pub(super) fn error_at(&self, key: &str, problem: impl Into<String>) -> GateError {
        GateError::new(&pointer_to(&self.pointer, key), problem)
    }

    pub(super) fn unknown_key(&self, key: &str) -> GateError {
        self.error_at(key, format!("unknown key {}", quoted(key)))
    }

    pub(super) fn get(&self, key: &str) -> Option<Self> {
        Some(Self {
            value: self.value.get(key)?,
            pointer: pointer_to(&self.pointer, key),
        })
    }

    pub(super) fn require(&self, key: &str) -> Result<Self, GateError> {
        self.get(key)
            .ok_or_else(|| self.error(format!("`{key}` is missing")))
    }

    /// Fails unless this is a mapping with no keys but the known ones.
    pub(super) fn allow_only(&self, known: &[&str]) -> Result<(), GateError> {
        let expected = format!("`{}`", known.join("`, `"));
        let Some(members) = self.value.as_object() else {
            return Err(self.error(format!("expected a mapping with {expected}")));
        };
        let Some(key) = members.keys().find(|key| !known.contains(&key.as_str())) else {
            return Ok(());
        };
        let fix = match likely_meant(key, known.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("expected {expected}"),
        };
        Err(self.unknown_key(key).with_fix(fix))
    }

    /// Reads a name. YAML takes `2026` for a number, which names a folder or a step just as well.
    pub(super) fn name(&self) -> Result<String, GateError> {
        match self.value {
            Value::String(text) if !text.is_empty() && !text.contains(char::is_control) => {
                Ok(text.clone())
            }
            Value::Number(number) if !number.is_f64() => Ok(number.to_string()),
            _ => Err(self
                .error("expected a name on one line")
                .with_fix("put it in quotes")),
        }
    }

    /// Reads the name under `key`, if this mapping has that key.
    pub(super) fn optional_name(&self, key: &str) -> Result<Option<String>, GateError> {
        self.get(key).map(|member| member.name()).transpose()
    }

    /// Says whether this is `word`, in any letter case and with any white space round it.
    pub(super) fn is_word(&self, word: &str) -> bool {
        self.value
            .as_str()
            .is_some_and(|text| text.trim().eq_ignore_ascii_case(word))
    }
}
