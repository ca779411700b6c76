//! One step's gate, and the decision that it makes of a reply.

use std::fmt;
use std::path::PathBuf;

use super::Gate;
use crate::json::Json;
use crate::json::path::Path;
use crate::model::Finding;
use crate::model::verdict::{Accepted, Fault, Layer, Rejection, Violation};
use crate::reply::Completion;

/// A step that has `if`, `slateWrite` or both.
#[derive(Clone, Debug)]
pub struct GateStep {
    pub(super) id: Option<String>,
    /// The `if` first, if there is one.
    pub(super) branches: Vec<Branch>,
}

/// A gate, and what follows from each answer.
#[derive(Clone, Debug)]
pub(super) struct Branch {
    pub(super) gate: Gate,
    /// Where the schema stands in the workflow.
    pub(super) pointer: String,
    pub(super) then: Next,
    pub(super) otherwise: Next,
    pub(super) write: Option<Destination>,
}

#[derive(Clone, Debug)]
pub(super) struct Destination {
    pub(super) path: PathBuf,
    pub(super) mode: WriteMode,
    /// `None` for the whole answer.
    pub(super) field: Option<String>,
}

/// Where a workflow goes after a step.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Next {
    /// To the step after this one.
    Continue,
    /// To the step with this id.
    Jump(String),
}

impl fmt::Display for Next {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Continue => f.write_str("continue"),
            Self::Jump(id) => write!(f, "jump {id}"),
        }
    }
}

/// What a write does to a file that is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WriteMode {
    /// Adds to its end.
    Append,
    /// Takes its place.
    Replace,
}

/// One entry to write.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SlateWrite {
    /// `slate/folder/file`. It is relative, and has no `..`.
    pub path: PathBuf,
    /// Whether to append or to replace.
    pub mode: WriteMode,
    /// The checked JSON, or a field of it; a string field as plain text. It ends with a newline.
    pub content: String,
}

/// What a step makes of a reply.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decision {
    /// The checked answer, or why the gate did not match.
    pub verdict: Result<Accepted<Json>, Rejection>,
    /// Where to go.
    pub next: Next,
    /// What to write. Empty unless the gate matched.
    pub writes: Vec<SlateWrite>,
}

impl GateStep {
    /// The step's id. A bare step may have none.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The hash of the gate's schema.
    pub fn schema_hash(&self) -> &str {
        self.branches
            .first()
            .map_or("", |branch| branch.gate.0.schema_hash())
    }

    /// Where the gate lets through more than its author likely meant. Each path is a pointer into the workflow.
    pub fn warnings(&self) -> Vec<Finding> {
        let each = |branch: &Branch| {
            let mut warnings = branch.gate.warnings();
            warnings
                .iter_mut()
                .for_each(|warning| warning.path.insert_str(1, &branch.pointer));
            warnings
        };
        self.branches.iter().flat_map(each).collect()
    }

    /// Decides on a reply's text.
    pub fn decide(&self, reply: &str) -> Decision {
        self.decide_completion(&Completion::from_text(reply))
    }

    /// Decides on what a provider sent. A reply that was cut or refused does not match.
    ///
    /// In a step with both `if` and `slateWrite`, the `if` says where to go, and the step matches only if both do.
    pub fn decide_completion(&self, completion: &Completion) -> Decision {
        let (mut verdict, mut next, mut writes) = (None, None, Vec::new());
        for branch in &self.branches {
            let checked = branch
                .gate
                .0
                .check_completion(completion)
                .and_then(|value| {
                    let entry = branch
                        .write
                        .as_ref()
                        .map(|write| write.entry(&value))
                        .transpose();
                    writes
                        .extend(entry.map_err(|fault| {
                            branch.gate.0.run().reject(fault, completion.raw())
                        })?);
                    Ok(value)
                });
            next.get_or_insert(if checked.is_ok() {
                &branch.then
            } else {
                &branch.otherwise
            });
            if !matches!(verdict, Some(Err(_))) {
                verdict = Some(checked);
            }
        }
        let verdict = verdict.unwrap_or_else(|| {
            Err(Rejection::new(
                crate::reply::text::empty(),
                "",
                completion.raw(),
            ))
        });
        writes.retain(|_| verdict.is_ok());
        Decision {
            verdict,
            next: next.cloned().unwrap_or(Next::Continue),
            writes,
        }
    }
}

impl Destination {
    fn entry(&self, answer: &Json) -> Result<SlateWrite, Fault> {
        let mut content = match &self.field {
            None => answer.to_string(),
            Some(name) => answer.with(|answer| match answer.get(name) {
                field if !field.exists() => Err(Fault::one(
                    Layer::Schema,
                    Violation::missing(&Path::Root, name),
                )),
                field => Ok(field
                    .str()
                    .map_or_else(|| field.raw().to_owned(), Into::into)),
            })?,
        };
        if !content.ends_with('\n') {
            content.push('\n');
        }
        Ok(SlateWrite {
            path: self.path.clone(),
            mode: self.mode,
            content,
        })
    }
}
