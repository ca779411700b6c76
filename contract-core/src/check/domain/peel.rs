//! Lets a rule on an `Option` apply to the value inside it, and skip `None`.
//!
//! The derive sees only the name of a type, which may be an alias, so the compiler has to decide
//! what is an `Option`. The generated code calls `Peel(value).peel()`. For an `Option` that is the
//! inherent method, which Rust prefers. For any other type it is the method of [`PeelOther`].

/// Wraps the value that a rule is about to test.
pub struct Peel<'a, T: ?Sized>(pub &'a T);

impl<'a, T> Peel<'a, Option<T>> {
    /// Returns the value inside the `Option`, if there is one.
    #[inline]
    pub fn peel(self) -> Option<&'a T> {
        self.0.as_ref()
    }
}

/// Gives [`Peel`] its method for every type that is not an `Option`.
pub trait PeelOther<'a, T: ?Sized> {
    /// Returns the value as it is.
    fn peel(self) -> Option<&'a T>;
}

impl<'a, T: ?Sized> PeelOther<'a, T> for Peel<'a, T> {
    #[inline]
    fn peel(self) -> Option<&'a T> {
        Some(self.0)
    }
}
