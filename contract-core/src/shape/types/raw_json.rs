//! [`Json`] as a contract.
//!
//! It is the one type that is not read through serde, which would round its numbers. Generic code
//! tells it from other types by its `TypeId`, and the compiler folds that test away.

use std::any::{Any, TypeId};

use super::Shaped;
use super::context::fits;
use crate::json::de::{De, DeError};
use crate::json::{Item, Json};
use crate::shape::Node;
use crate::shape::build::Builder;

#[diagnostic::do_not_recommend]
impl Shaped for Json {
    super::parts::appears_whole!();

    fn __shape(_: &mut Builder) -> Node {
        Node {
            keeps_digits: true,
            ..Node::default()
        }
    }
}

fits!([] Json);

/// Whether `T` is [`Json`].
#[inline]
pub(crate) fn is<T: Any>() -> bool {
    TypeId::of::<T>() == TypeId::of::<Json>()
}

/// Gives the text of `value`, if it is a [`Json`].
pub(crate) fn text_of(value: &dyn Any) -> Option<&str> {
    value.downcast_ref().map(Json::as_str)
}

/// Reads a [`Json`] with all its digits, and any other type through serde.
pub(crate) fn read<T: Shaped>(item: Item<'_>) -> Result<T, DeError> {
    let mut value: Option<T> = None;
    if let Some(json) = (&mut value as &mut dyn Any).downcast_mut::<Option<Json>>() {
        *json = Some(Json::of(item));
    }
    match value {
        Some(value) => Ok(value),
        None => T::deserialize(De(item)),
    }
}
