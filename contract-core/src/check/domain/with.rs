//! Lets the function of a `with` leave out the context of its type.
//!
//! The derive calls `Function(function).with_context()`, and passes the value and the context to
//! what that gives. Method lookup tries [`OfValue`] first.

/// The function of a `with`, on a type that has a context.
pub struct Function<F>(pub F);

/// A function of the value alone.
pub trait OfValue<V, R> {
    /// Gives a function that also takes a context, and does not read it.
    fn with_context<C>(self) -> impl Fn(V, C) -> R;
}

impl<F: Fn(V) -> R, V, R> OfValue<V, R> for Function<F> {
    #[inline]
    fn with_context<C>(self) -> impl Fn(V, C) -> R {
        move |value, _| self.0(value)
    }
}

/// Any other function.
pub trait OfBoth<'a, F> {
    /// Gives the function itself.
    fn with_context(self) -> &'a F;
}

impl<'a, F> OfBoth<'a, F> for &'a Function<F> {
    #[inline]
    fn with_context(self) -> &'a F {
        &self.0
    }
}
