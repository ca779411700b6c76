//! Finds the rules that will not do what their author meant. `lint` shows the remarks.
//!
//! The derive cannot see types, so it writes calls to these functions, which run when the type's
//! shape is built. There is no value at that time. A function that needs the type of a value takes
//! a `None` as its stand-in, from which the compiler infers the type.

use std::any::type_name;

use serde::de::DeserializeOwned;

use super::each::Each;
use super::range::Compare;
use super::wanted_kinds::wanted_by;
use crate::model::Severity;
use crate::model::shape::{Condition, Remark};
use crate::model::types::derived;
use crate::model::types::nested::{Destination, Route};

/// Turns the stand-in for a collection into a stand-in for one of its items.
pub fn item_of<T: Each + ?Sized>(_: Option<&T>) -> Option<&T::Item> {
    None
}

/// Refuses a bound of a `range` that is not a value of the field's type.
pub fn bound<T: Compare<B> + ?Sized, B>(_: Option<&T>, bound: B, written: &str) -> Option<Remark> {
    if T::is_bound(&bound) {
        return None;
    }
    let message =
        format!("the bound {written} is no value of this type, so every reply is rejected");
    Some(Remark::new(
        Severity::Refused,
        message,
        "write it as the value would be written in JSON",
    ))
}

/// Refuses a pattern that does not compile.
pub fn pattern(pattern: &str) -> Option<Remark> {
    if crate::model::pattern::is_usable(pattern) {
        return None;
    }
    let message = "the pattern is invalid or too large to compile, so every reply is rejected";
    Some(Remark::new(
        Severity::Refused,
        message,
        "correct it, or write `+` or `*` for its large counts and add a `length`",
    ))
}

/// Warns of an integer bound that the field's type cannot reach, and that so rules nothing out.
pub fn beyond_type(bound: &str, type_name: &str) -> Option<Remark> {
    let message = format!("the bound {bound} lies outside the range of `{type_name}`");
    Some(Remark::new(
        Severity::Warning,
        message,
        "use a wider type, or correct the bound",
    ))
}

/// Warns of a `message` that looks like a format string.
pub fn braces() -> Option<Remark> {
    let message = "a `message` is plain text, so its braces are printed as they are";
    let fix =
        "the model is shown its own value anyway; to say more, use `with` and `Violation::hint`";
    Some(Remark::new(Severity::Warning, message, fix))
}

/// Warns of a format that JSON Schema does not define.
pub fn unknown_format(name: &str) -> Option<Remark> {
    let message = format!("the format `{name}` is told to the model, and is not checked");
    Some(Remark::new(
        Severity::Warning,
        message,
        "add an `#[invariant(..)]` that checks it",
    ))
}

/// Warns of a `with` that the model knows only by the function's name.
pub fn unexplained(function: &str) -> Option<Remark> {
    let message = format!("the model is told only that the value must pass `{function}`");
    Some(Remark::new(
        Severity::Warning,
        message,
        "add a `message`, or give the rule in a doc comment",
    ))
}

/// Notes a `with` that has no message, but stands beside a doc comment that may explain it.
pub fn perhaps_explained(function: &str) -> Option<Remark> {
    let message = format!("the model knows `{function}` only by its name and the doc comment");
    Some(Remark::new(
        Severity::Note,
        message,
        "add a `message` if the comment does not give the rule",
    ))
}

/// Warns of an attribute of another crate that looks like a rule or a description.
pub fn ignored(attribute: &str) -> Option<Remark> {
    let message = format!("`#[{attribute}(..)]` is neither checked nor told to the model");
    Some(Remark::new(
        Severity::Warning,
        message,
        "write a rule as `#[invariant(..)]` and a description as a doc comment, or run garde's rules with `#[contract(garde)]`",
    ))
}

/// Warns of invariants that never run, because their type is a parameter of a type that `route`
/// cannot open, as in `Wrapper<Line>`.
///
/// `covered` names the types whose invariants run on the field's JSON, which need no warning.
pub fn unreached<T>(route: impl Route<T>, covered: &[&str]) -> Option<Remark> {
    let Destination::DeadEnd(dead_end) = route.destination() else {
        return None;
    };
    let is_covered = |path: &str| {
        covered
            .iter()
            .any(|name| derived::paths(name).any(|other| other == path))
    };
    let message = if derived::is_missing() {
        format!("on this target, no invariant inside `{dead_end}` is run")
    } else {
        let path =
            derived::paths(dead_end).find(|path| derived::has_path(path) && !is_covered(path))?;
        format!("the invariants of `{path}` are not run inside `{dead_end}`")
    };
    let fix = "make the field's type a contract, with a derive or a `T: LlmContract` bound";
    Some(Remark::new(Severity::Warning, message, fix))
}

/// Warns if the field's type `T` is itself read through a derived type. `as = A` takes the place of
/// that type, so its invariants do not run.
pub fn bypassed<T, A>(route: impl Route<T>) -> Option<Remark> {
    let Destination::Contract(contract) = route.destination() else {
        return None;
    };
    // Where `A` has invariants, they are the ones that were meant.
    if derived::paths(type_name::<A>()).any(derived::has_path) {
        return None;
    }
    let message =
        "`as` leaves out the invariants of the types that this field's own type is read through";
    let remark = Remark::new(
        Severity::Warning,
        message,
        "remove `as`, or name the field's own type in it",
    );
    Some(Remark {
        condition: Condition::IsReadThroughRules(contract),
        ..remark
    })
}

/// Notes that some invariants may be hidden inside an `opaque` field whose type is not a contract.
pub fn unseen<T>(route: impl Route<T>) -> Option<Remark> {
    let Destination::DeadEnd(dead_end) = route.destination() else {
        return None;
    };
    let message =
        format!("invariants inside `{dead_end}` run only for types that its schema names");
    Some(Remark::new(
        Severity::Note,
        message,
        "derive `LlmContract` on it if it holds a flattened or transparent contract",
    ))
}

/// Warns if the JSON that `as` names is of another kind than `T` reads.
pub fn other_kind<T: DeserializeOwned>() -> Option<Remark> {
    let kinds = wanted_by::<T>()?;
    let message = format!(
        "`{}` is not read from the kind of JSON that `as` names, so it is rejected",
        type_name::<T>()
    );
    let fix = "name the whole of its JSON, such as `as = Vec<String>`, or add `deserialize_with`";
    Some(Remark {
        condition: Condition::TakesNoneOf(kinds),
        ..Remark::new(Severity::Warning, message, fix)
    })
}
