//! What the derive's output calls to find the rules that will not do what their author meant. `lint` shows them.

use std::any::type_name;
use std::cell::Cell;

use serde::de::{self, DeserializeOwned, Visitor};

use super::rules::{Compare, Each};
use crate::json::Kind;
use crate::model::shape::{Condition, Remark};
use crate::model::types::derived;
use crate::model::types::nested::{Goal, Route};
use crate::request::dialect::Severity;

/// Stands for an item of the value that `_` stands for. These functions take a `None` in place of a value, which
/// lets the compiler work out the type that a rule applies to.
pub fn item_of<T: Each + ?Sized>(_: Option<&T>) -> Option<&T::Item> {
    None
}

/// Refuses a bound that is no value of the type.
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

/// Refuses a pattern that is too large.
pub fn pattern(pattern: &str) -> Option<Remark> {
    if crate::model::pattern::is_usable(pattern) {
        return None;
    }
    let message = "the pattern is too large to compile, so every reply is rejected";
    Some(Remark::new(
        Severity::Refused,
        message,
        "write `+` or `*` for its large counts, and add a `length`",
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

/// Notes a `with` that has no message of its own, but stands beside a doc comment that may explain it.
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
        "write a rule as `#[invariant(..)]`, and a description as a doc comment",
    ))
}

/// Warns of a derived type among the parameters of the type at which `route` ends. `covered` names the types whose
/// invariants run on the field's JSON.
pub fn unreached<T>(route: impl Route<T>, covered: &[&str]) -> Option<Remark> {
    let Goal::DeadEnd(dead_end) = route.goal() else {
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

/// Warns if the field's type `T` is itself read through a derived type, whose invariants `as = A` leaves out.
pub fn bypassed<T, A>(route: impl Route<T>) -> Option<Remark> {
    let Goal::Contract(contract) = route.goal() else {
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

/// Notes what cannot be seen inside an `opaque` field whose type is no contract.
pub fn unseen<T>(route: impl Route<T>) -> Option<Remark> {
    let Goal::DeadEnd(dead_end) = route.goal() else {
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
    let wanted = Cell::new(None);
    // The error is the end of the question, not an answer.
    let _ = T::deserialize(Asker {
        wanted: &wanted,
        wrappers_left: 8,
    });
    let kinds: &[Kind] = wanted.get()?;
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

/// Notes which kinds of JSON a type asks for. It gives no value, so none of the type's parsing runs.
struct Asker<'a> {
    wanted: &'a Cell<Option<&'static [Kind]>>,
    /// How many more options and newtypes are opened. A recursive type has no last one.
    wrappers_left: usize,
}

impl Asker<'_> {
    fn inner(self) -> Result<Self, de::value::Error> {
        let wrappers_left = self.wrappers_left.checked_sub(1).ok_or_else(no_value)?;
        Ok(Self {
            wrappers_left,
            ..self
        })
    }
}

fn no_value() -> de::value::Error {
    de::Error::custom("no value")
}

macro_rules! wants {
    ($($kinds:expr => $($method:ident($($argument:ty),*))+;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, $(_: $argument,)* _: V) -> Result<V::Value, Self::Error> {
            self.wanted.set(Some($kinds));
            Err(no_value())
        }
    )+)*};
}

impl<'de> de::Deserializer<'de> for Asker<'_> {
    type Error = de::value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(no_value())
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        visitor.visit_some(self.inner()?)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        visitor.visit_newtype_struct(self.inner()?)
    }

    wants! {
        &[Kind::Boolean] => deserialize_bool();
        &[Kind::Number] => deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
            deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
            deserialize_f32() deserialize_f64();
        &[Kind::Array] => deserialize_seq() deserialize_tuple(usize) deserialize_tuple_struct(&str, usize);
        &[Kind::Object] => deserialize_map();
        &[Kind::Object, Kind::Array] => deserialize_struct(&str, &[&str]);
    }

    // A type that asks for a string often takes a number too, so that says nothing.
    serde::forward_to_deserialize_any! { char str string bytes byte_buf unit unit_struct enum identifier ignored_any }
}
