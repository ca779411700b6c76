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
use crate::shape::{Condition, Remark};
use crate::verdict::Severity;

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
    if crate::shape::pattern::is_usable(pattern) {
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
