//! Reads a workflow's steps. Inside a gate every key must be known, since a misspelt one would check nothing.

use std::path::PathBuf;

use serde_json::{Map, Value};

use super::step::{Branch, Destination, GateStep, Next, WriteMode};
use super::{Gate, GateError};
use crate::json::visible::quoted;
use crate::model::SchemaError;
use crate::runtime::schema::graph::pointer_to;
use crate::runtime::schema::laxness::nearest;

type MakeGate<'a> = &'a dyn Fn(Value) -> Result<Gate, SchemaError>;

/// A value, and where it is.
struct Place<'a> {
    value: &'a Value,
    pointer: String,
}

impl<'a> Place<'a> {
    fn fail<T>(&self, message: impl Into<String>) -> Result<T, GateError> {
        Err(GateError {
            pointer: self.pointer.clone(),
            message: message.into(),
        })
    }

    fn get(&self, key: &str) -> Option<Self> {
        Some(Self {
            value: self.value.get(key)?,
            pointer: pointer_to(&self.pointer, key),
        })
    }

    fn need(&self, key: &str) -> Result<Self, GateError> {
        self.get(key)
            .map_or_else(|| self.fail(format!("`{key}` is missing")), Ok)
    }

    /// Fails unless this is a mapping with no keys but these.
    fn keys(&self, known: &[&str]) -> Result<&Self, GateError> {
        let expected = format!("`{}`", known.join("`, `"));
        let Some(members) = self.value.as_object() else {
            return self.fail(format!("expected a mapping with {expected}"));
        };
        let Some(key) = members.keys().find(|key| !known.contains(&key.as_str())) else {
            return Ok(self);
        };
        let hint = nearest(key, known.iter().copied())
            .map_or(format!("expected {expected}"), |key| {
                format!("did you mean `{key}`?")
            });
        self.need(key)?
            .fail(format!("unknown key {}; {hint}", quoted(key)))
    }

    /// A name. YAML reads `2026` as a number, which names a folder or a step just as well.
    fn text(&self) -> Result<String, GateError> {
        match self.value {
            Value::String(text) if !text.is_empty() && !text.contains(char::is_control) => {
                Ok(text.clone())
            }
            Value::Number(number) if !number.is_f64() => Ok(number.to_string()),
            _ => self.fail("expected a name on one line; put it in quotes"),
        }
    }

    fn is(&self, word: &str) -> bool {
        self.value
            .as_str()
            .is_some_and(|text| text.trim().eq_ignore_ascii_case(word))
    }
}

pub(super) fn steps(document: &Value, gate: MakeGate<'_>) -> Result<Vec<GateStep>, GateError> {
    let root = Place {
        value: document,
        pointer: String::new(),
    };
    let places = match document {
        Value::Array(list) => list
            .iter()
            .enumerate()
            .map(|(at, value)| Place {
                value,
                pointer: format!("/{at}"),
            })
            .collect(),
        Value::Object(_) => vec![root],
        _ => return root.fail("expected a list of steps, or one step"),
    };
    let mut ids = Vec::new();
    for id in places.iter().filter_map(|step| step.get("id")) {
        if ids.contains(&id.text()?) {
            return id.fail(format!("two steps have the id {}", quoted(&id.text()?)));
        }
        ids.push(id.text()?);
    }
    // A bare step may jump to any step of the workflow that it was taken from.
    let parser = Parser {
        gate,
        ids: document.is_array().then_some(ids),
    };
    let steps: Result<Vec<_>, _> = places.iter().map(|step| parser.step(step)).collect();
    Ok(steps?
        .into_iter()
        .filter(|step| !step.branches.is_empty())
        .collect())
}

struct Parser<'a> {
    gate: MakeGate<'a>,
    ids: Option<Vec<String>>,
}

impl Parser<'_> {
    fn step(&self, step: &Place<'_>) -> Result<GateStep, GateError> {
        let Some(keys) = step.value.as_object().map(Map::keys) else {
            return step.fail("expected a step, as a mapping");
        };
        for key in keys {
            // Other keys belong to the host, but these can only be slips that would switch a gate off.
            let meant = nearest(key, ["slateWrite"].into_iter())
                .or(key.eq_ignore_ascii_case("if").then_some("if"));
            match meant {
                Some(meant) if meant != key => {
                    return step.need(key)?.fail(format!(
                        "unknown key {}; did you mean `{meant}`?",
                        quoted(key)
                    ));
                }
                None if matches!(&**key, "jsonMatches" | "then" | "else") => {
                    return step
                        .need(key)?
                        .fail(format!("`{key}` belongs under `if`; indent it"));
                }
                _ => {}
            }
        }
        // An `if` that is no mapping is the host's own kind of condition.
        let condition = step
            .get("if")
            .filter(|place| !place.value.is_string() && !place.value.is_boolean());
        let branches = condition.map(|place| self.condition(&place)).into_iter();
        let branches = branches
            .chain(step.get("slateWrite").map(|place| self.slate_write(&place)))
            .collect::<Result<_, _>>()?;
        Ok(GateStep {
            id: step.get("id").map(|id| id.text()).transpose()?,
            branches,
        })
    }

    fn branch(&self, schema: Place<'_>) -> Result<Branch, GateError> {
        let gate = (self.gate)(schema.value.clone()).map_err(|error| GateError {
            pointer: format!("{}{}", schema.pointer, error.path().trim_start_matches('#')),
            message: format!("{}; {}", error.message(), error.fix()),
        })?;
        Ok(Branch {
            gate,
            pointer: schema.pointer,
            then: Next::Continue,
            otherwise: Next::Continue,
            write: None,
        })
    }

    fn condition(&self, place: &Place<'_>) -> Result<Branch, GateError> {
        let mut branch = self.branch(
            place
                .keys(&["jsonMatches", "then", "else"])?
                .need("jsonMatches")?,
        )?;
        if let Some(then) = place.get("then") {
            branch.then = self.next(&then)?;
            branch.write = then
                .get("write")
                .map(|write| destination(write.keys(&["to", "from", "field", "on"])?))
                .transpose()?;
        }
        if let Some(otherwise) = place.get("else") {
            if let Some(write) = otherwise.get("write") {
                return write
                    .fail("nothing is written without a match, so `write` belongs under `then`");
            }
            branch.otherwise = self.next(&otherwise)?;
        }
        Ok(branch)
    }

    fn slate_write(&self, place: &Place<'_>) -> Result<Branch, GateError> {
        let write = Some(destination(
            place.keys(&["to", "from", "field", "on", "match"])?,
        )?);
        Ok(Branch {
            write,
            ..self.branch(place.need("match")?)?
        })
    }

    fn next(&self, place: &Place<'_>) -> Result<Next, GateError> {
        if place.is("continue") {
            return Ok(Next::Continue);
        } else if !place.value.is_object() {
            return place.fail("expected `continue`, or a mapping with `jump` or `write`");
        }
        let Some(jump) = place.keys(&["jump", "write"])?.get("jump") else {
            return Ok(Next::Continue);
        };
        let target = jump.keys(&["stepId"])?.need("stepId")?;
        let id = target.text()?;
        match &self.ids {
            Some(ids) if !ids.contains(&id) => target.fail(format!(
                "no step has the id {}; the steps are {}",
                quoted(&id),
                crate::model::verdict::list(ids.iter().cloned())
            )),
            _ => Ok(Next::Jump(id)),
        }
    }
}

fn destination(place: &Place<'_>) -> Result<Destination, GateError> {
    let mode = match place.get("on") {
        Some(on) if on.is("replace") => WriteMode::Replace,
        Some(on) if !on.is("append") => return on.fail("expected `append` or `replace`"),
        _ => WriteMode::Append,
    };
    if let Some(from) = place.get("from").filter(|from| !from.is("output")) {
        return from.fail("expected `output`");
    }
    let (to, mut path) = (place.need("to")?, PathBuf::new());
    to.keys(&["slate", "folder", "file"])?;
    for name in [
        Some(to.need("slate")?),
        to.get("folder"),
        Some(to.need("file")?),
    ]
    .into_iter()
    .flatten()
    {
        let text = name.text()?;
        // The rules of every system at once, so that a workflow means the same everywhere.
        let leaves =
            |part: &str| part.trim_matches(['.', ' ']).is_empty() || part.contains(['\\', ':']);
        if text.split('/').any(leaves) {
            return name.fail(format!(
                "the name {} could leave the slates' folder; use a plain relative name",
                quoted(&text)
            ));
        }
        path.extend(text.split('/'));
    }
    Ok(Destination {
        path,
        mode,
        field: place.get("field").map(|field| field.text()).transpose()?,
    })
}
