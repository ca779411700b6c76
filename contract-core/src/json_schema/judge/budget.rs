//! The work that one check may do. A unit is about one step of a regular expression.
//!
//! The count is kept for the thread, because `jsonschema` calls back into this crate with no room
//! for a context.

use std::cell::Cell;

use crate::json::Item;

/// What it costs to apply one subschema to one value.
pub(crate) const SUBSCHEMA: usize = 8;

/// What each byte of a reply adds to the budget, for patterns and other keywords that read a whole
/// text.
const PER_BYTE: usize = 500;

thread_local! {
    /// The units that are left. This is `None` outside a check, where nothing is counted.
    static LEFT: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Gives the budget for `value` under a schema with this many subschemas. It grows no faster than
/// the reply.
pub(crate) fn allowance(value: Item<'_>, subschemas: usize) -> usize {
    let visits = (value.weight() + 1000).saturating_mul(subschemas + 1000);
    visits
        .saturating_mul(SUBSCHEMA)
        .saturating_add(value.raw().len().saturating_mul(PER_BYTE))
}

/// Runs `work` with a budget. Gives `None` if that ran out, since no answer that was found after it
/// can be trusted.
pub(crate) fn within<T>(units: usize, work: impl FnOnce() -> T) -> Option<T> {
    struct Restore(Option<usize>);
    impl Drop for Restore {
        fn drop(&mut self) {
            LEFT.set(self.0);
        }
    }

    let _restore = Restore(LEFT.replace(Some(units)));
    let result = work();
    if is_spent() { None } else { Some(result) }
}

/// Takes `units` from the budget, and says whether the work may go on.
#[inline]
pub(crate) fn spend(units: usize) -> bool {
    let Some(left) = LEFT.get() else { return true };
    LEFT.set(Some(left.saturating_sub(units)));
    left > units
}

/// Pays for reading `text` once.
#[inline]
pub(crate) fn spend_on(text: &str) -> bool {
    spend(1 + text.len() / 8)
}

/// Ends the check, for a question that could not be answered. "No" would not do, since `not` turns
/// it into "yes".
pub(crate) fn give_up() {
    spend(usize::MAX);
}

pub(crate) fn is_spent() -> bool {
    LEFT.get() == Some(0)
}
