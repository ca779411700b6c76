//! The caller's context, behind a trait object.
//!
//! A context may be a `str` or a `dyn Trait`, which `Any` cannot hold. So a rule does not take the
//! context out. It hands in a function, and the context calls that if it is for its own type.

use std::any::Any;
use std::ops::Deref;

use crate::json::path::Path;
use crate::shape::list::{Order, Visit};
use crate::shape::source::SourceText;
use crate::shape::walk::Walk;

/// A pointer to a context of any type.
pub trait Context {
    /// Runs `rules` on `subject` if they are the `Rules` of this context's type, and says whether
    /// they were.
    fn run(&self, rules: &dyn Any, subject: Subject<'_>, walk: &mut Walk<'_>) -> bool;

    /// Visits a list, if `reader` is the `ListReader` of this context's type.
    fn read_list(&self, reader: &dyn Any, visit: Visit<'_>) -> Option<Order>;

    /// Gives the text that the `x-quote` of a run-time schema looks in.
    fn source_text(&self) -> Option<&str> {
        None
    }
}

/// A value and the function that has its invariants, with their types hidden.
pub struct Subject<'a> {
    value: &'a dyn Any,
    invariants: &'a dyn Any,
    path: &'a Path<'a>,
}

type Rules<C> = fn(&C, Subject<'_>, &mut Walk<'_>) -> bool;
type ListReader<C> = fn(&C, Visit<'_>) -> Order;
pub(super) type Invariants<V, C> = fn(&V, &C, &Path<'_>, &mut Walk<'_>);

impl<P: Deref<Target: 'static>> Context for P {
    fn run(&self, rules: &dyn Any, subject: Subject<'_>, walk: &mut Walk<'_>) -> bool {
        let rules = rules.downcast_ref::<Rules<P::Target>>();
        rules.is_some_and(|rules| rules(self, subject, walk))
    }

    fn read_list(&self, reader: &dyn Any, visit: Visit<'_>) -> Option<Order> {
        let reader = reader.downcast_ref::<ListReader<P::Target>>()?;
        Some(reader(self, visit))
    }
}

/// A run-time schema has no invariants, so its source stands as its context.
impl Context for SourceText {
    fn run(&self, _: &dyn Any, _: Subject<'_>, _: &mut Walk<'_>) -> bool {
        false
    }

    fn read_list(&self, _: &dyn Any, _: Visit<'_>) -> Option<Order> {
        None
    }

    fn source_text(&self) -> Option<&str> {
        Some(&self.0)
    }
}

/// Runs `invariants` on `value` with the walk's context, and says whether that was a `C`.
#[inline]
pub(super) fn run<V: Any, C: ?Sized + 'static>(
    value: &V,
    invariants: Invariants<V, C>,
    path: &Path<'_>,
    walk: &mut Walk<'_>,
) -> bool {
    let rules: Rules<C> = |context, subject, walk| {
        let invariants = subject.invariants.downcast_ref::<Invariants<V, C>>();
        let (Some(invariants), Some(value)) = (invariants, subject.value.downcast_ref()) else {
            return false;
        };
        invariants(value, context, subject.path, walk);
        true
    };
    let subject = Subject {
        value,
        invariants: &invariants,
        path,
    };
    let context = walk.context;
    context.run(&rules, subject, walk)
}

/// Visits the list that `reader` finds in `context`. Gives `None` if the context is no `C`.
pub fn read_list<C: ?Sized + 'static>(
    context: &dyn Context,
    visit: Visit<'_>,
    reader: ListReader<C>,
) -> Option<Order> {
    context.read_list(&reader, visit)
}

/// A `dyn Trait` behind a reference would take that reference's lifetime. Through this name it stays
/// `'static`.
pub type Itself<C> = C;
