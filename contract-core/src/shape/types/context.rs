//! Makes a missing context a compile error.
//!
//! A type fits a context if all its fields do. For a recursive type that question never ends, so it
//! is asked to a fixed depth. Below that depth, a missing context rejects the reply when it is
//! checked.

use std::marker::PhantomData;

/// The type's invariants, and those down to `D` types further in, need no context but `C`.
pub trait Fits<C: ?Sized, D> {}

/// `<T::Part as Beside<T>>::Type` is `T`, but only if `T::Part` exists. The question of a context is
/// asked through this, so that the compiler says nothing of contexts where the derive is missing.
pub trait Beside<T> {
    /// `T`.
    type Type;
}

impl<Part, T> Beside<T> for Part {
    type Type = T;
}

/// This is the context `Needed`, which the type `T` names.
#[diagnostic::on_unimplemented(
    message = "`{T}` needs the context `{Needed}`, and is checked with `{Self}`",
    label = "needs another context",
    note = "pass the context with `check_with(reply, &context)`, `ask_with(prompt, &context)` or `checker().context(&context)`",
    note = "it must have exactly that type: write `text.as_str()` for a `str`, and `&value as &dyn Trait` for a trait",
    note = "all the types of one contract share one context"
)]
pub trait IsContextOf<T, Needed: ?Sized> {}

#[diagnostic::do_not_recommend]
impl<T, Needed: ?Sized> IsContextOf<T, Needed> for Needed {}

/// The depth at which the question stops, and every type fits.
pub struct Floor;
/// The depth that goes one type further than `D`.
pub struct Deeper<D>(PhantomData<D>);

type Four<D> = Deeper<Deeper<Deeper<Deeper<D>>>>;
pub(crate) type Depth = Four<Four<Floor>>;

#[diagnostic::do_not_recommend]
impl<C: ?Sized, T: ?Sized> Fits<C, Floor> for T {}

/// Implements [`Fits`] for a type that fits wherever the listed parameters do.
macro_rules! fits {
    ([$($generics:tt)*] $type:ty $(: $($inner:ty),+)?) => {
        impl<Context: ?Sized, Levels, $($generics)*> $crate::shape::types::context::Fits<Context, $crate::shape::types::context::Deeper<Levels>> for $type
        $(where $($inner: $crate::shape::types::context::Fits<Context, $crate::shape::types::context::Deeper<Levels>>),+)?
        {
        }
    };
}
pub(crate) use fits;
