//! Writes a shape in the subset of JSON Schema that a provider takes.
//!
//! | File | Job |
//! |---|---|
//! | `names` | The table that makes [`Dialect`] |
//! | `profile`, `profiles` | The questions that every dialect must answer, and each one's answers |
//! | `write/` | Writes the structure: types, fields, unions and references |
//! | `defs` | Decides which definitions are written in place |
//! | `constraints`, `vocabulary` | Put each constraint in a keyword, or else in the description |
//! | `lists` | Reads the lists of `one_of` from a context, and makes enums of them |
//! | `limits` | Holds the written schema to the provider's size limits and name rules |
//! | `advice`, `traps`, `habits`, `lint` | Make the report that `lint` gives |
//! | `prompt` | Sketches a schema for a model that has no schema mode |
//!
//! To add a dialect, add a row to the table in `names.rs` and a `Profile` to `profiles.rs`. No
//! other code asks which dialect it has. If the provider has a new quirk, add a field to `Profile`,
//! and the compiler will ask every other dialect for its answer.

mod advice;
mod constraints;
mod defs;
mod habits;
mod limits;
mod lint;
mod lists;
mod names;
mod profile;
mod profiles;
pub(crate) mod prompt;
mod traps;
mod vocabulary;
mod write;

use serde_json::{Map, Value};

pub(crate) use defs::safe_name;
pub(crate) use limits::{check_request, check_tool, takes_tool_name};
pub use lint::{LimitUse, Lint};
pub use names::Dialect;
pub(crate) use profile::Spellings;

use crate::shape::Shape;
use crate::shape::context::Context;
use defs::Inlining;
use lists::Lists;

/// The keywords of one schema, in the order that they are written.
type Schema = Map<String, Value>;

/// What a schema is sent as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// The format of the model's answer.
    Answer,
    /// The arguments of a tool, which are an object in every dialect.
    Tool,
    /// Text for a prompt, or a schema for another crate to send.
    Description,
}

/// The schema in a dialect, and the report on it. The schema must not be sent if the report has an
/// error. The lists of `one_of` rules are read from `context`.
pub(crate) fn translate(
    shape: &Shape,
    dialect: Dialect,
    purpose: Purpose,
    context: &dyn Context,
) -> (Value, Lint) {
    let mut lists = Lists::read(shape, context, dialect.profile());
    loop {
        let (schema, mut lint) = write_within_limits(shape, dialect, purpose, &lists);
        // A list is checked whether or not it is sent, so it gives way to a limit.
        if lint.limits.iter().any(LimitUse::is_exceeded) && lists.leave_out_longest() {
            continue;
        }
        advice::advise(shape, dialect, &mut lint.findings);
        return (schema, lint);
    }
}

/// The schema that a derived type's hash is taken of. It has no list of a `one_of` rule.
pub(crate) fn for_hash(shape: &Shape) -> Value {
    write_within_limits(shape, Dialect::Plain, Purpose::Answer, &Lists::default()).0
}

fn write_within_limits(
    shape: &Shape,
    dialect: Dialect,
    purpose: Purpose,
    lists: &Lists,
) -> (Value, Lint) {
    let write_and_measure = |inlining| {
        let (schema, mut findings) = write::write(shape, dialect, purpose, inlining, lists);
        let limits = limits::measure(&schema, dialect, &mut findings);
        let lint = Lint {
            dialect,
            findings,
            limits,
        };
        (schema, lint)
    };
    let (schema, lint) = write_and_measure(Inlining::SmallOrUsedOnce);
    if lint.limits.iter().any(LimitUse::is_exceeded) {
        // Providers count depth within each definition, so a deep type may fit once its parts have
        // definitions of their own.
        let (flatter, flatter_lint) = write_and_measure(Inlining::SmallOnly);
        if flatter_lint.error().is_none() {
            return (flatter, flatter_lint);
        }
    }
    (schema, lint)
}

/// The items under a keyword of a written schema. There are none if the keyword is not there.
fn list<'a>(schema: &'a Value, keyword: &str) -> &'a [Value] {
    schema[keyword].as_array().map_or(&[], Vec::as_slice)
}

/// The named schemas under a keyword of a written schema, such as `properties` or `$defs`.
fn members<'a>(schema: &'a Value, keyword: &str) -> impl Iterator<Item = (&'a String, &'a Value)> {
    schema[keyword].as_object().into_iter().flatten()
}
