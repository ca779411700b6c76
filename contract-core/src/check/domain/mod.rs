//! The `domain` layer: the rules that `#[invariant]` offers.
//!
//! The derive writes calls, and the logic that they call is here, in one module for each rule:
//! [`range`], [`length`], [`pattern`], [`each`], [`one_of`], [`origin`] and [`quote`]. Such a module holds the
//! trait that says which types the rule applies to, and the compiler's message for any other type.
//! An expression or a `with` function is the user's own code, so it needs none.
//! [`arithmetic`] keeps its integers from wrapping, and [`with`] passes it the context.
//!
//! The other files serve all the rules. [`peel`] lets a rule skip `None`. [`audit`] finds what
//! `lint` says about a type's rules, with the help of [`wanted_kinds`], and [`reach`] refuses a
//! contract whose rules would not all run. The violations are collected by [`Walk`](crate::shape::walk::Walk).
//!
//! # Adding a rule
//!
//! 1. Add a file here with the rule's test. Put `#[diagnostic::on_unimplemented]` on its trait, and
//!    `#[diagnostic::do_not_recommend]` on each impl, so that misuse gets our own message.
//! 2. Export what the generated code calls from `__private` in `lib.rs`.
//! 3. If a schema keyword can say the rule, add a `tell_` method to `Node` in `shape/`.
//!    Otherwise `Node::tell` puts the rule into the description.
//! 4. Teach the derive the rule. The guide in `contract-derive/src/lib.rs` lists those edits.
//! 5. Add a case to `tests/compile-errors` for a type that the rule does not fit, and describe the
//!    rule in `docs/guide.md` and in the derive's rustdoc.

pub mod arithmetic;
pub(crate) mod audit;
pub(crate) mod each;
pub(crate) mod length;
pub(crate) mod one_of;
pub(crate) mod origin;
pub(crate) mod pattern;
pub(crate) mod peel;
pub(crate) mod quote;
pub(crate) mod range;
pub(crate) mod reach;
mod wanted_kinds;
pub mod with;

/// The result of a rule that can itself be wrong, such as a `range` or a `pattern`.
///
/// The variants are ordered from best to worst, so the greater of two results stands for both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tested {
    /// The value passes.
    Holds,
    /// The value does not pass.
    Fails,
    /// The rule itself is wrong, so no value can pass.
    BadRule,
}
