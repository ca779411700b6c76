//! Stops serde's backtracking where no shape foretells it, as behind `#[contract(as = Value)]`.
//!
//! serde makes one of our errors for each variant that it tries in vain, and that is the only sign
//! of its work. It then throws the error away, so the only way to stop it is to unwind. The
//! unwinding prints nothing, and ends here. A program built with `panic = "abort"` has no brake.
//!
//! A flag would not do. serde tries the variants on a buffered copy of the value, so it never calls
//! our deserializer again, and the error's constructor has no way to fail.

use std::cell::Cell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// The errors that any reply may cause.
const BASE_ERRORS: usize = 1_000_000;
/// The further errors for each byte of the reply.
const ERRORS_PER_BYTE: usize = 64;

thread_local! {
    /// How many more errors the check on this thread may make; `None` outside a check.
    static LEFT: Cell<Option<usize>> = const { Cell::new(None) };
    /// The errors so far, while they are being tallied.
    static TALLY: Cell<Option<Tally>> = const { Cell::new(None) };
}

/// The payload of the unwinding, which tells it from a real panic.
struct Stopped;

/// Runs `work` on a reply of `bytes` bytes. Gives `None` if it had to be stopped.
pub(crate) fn within_limit<R>(bytes: usize, work: impl FnOnce() -> R) -> Option<R> {
    let allowed = bytes
        .saturating_mul(ERRORS_PER_BYTE)
        .saturating_add(BASE_ERRORS);
    // A user's `Deserialize` may run a check of its own, so the outer count is put back after.
    let outer = LEFT.replace(Some(allowed));
    let result = catch_unwind(AssertUnwindSafe(work));
    let left = LEFT.replace(outer);
    match result {
        // Code in between may have caught the unwinding, and gone on with half a value.
        Ok(_) if left == Some(0) && cfg!(panic = "unwind") => None,
        Ok(value) => Some(value),
        Err(payload) if payload.is::<Stopped>() => None,
        Err(payload) => resume_unwind(payload),
    }
}

/// The errors that one reading made, whether it gave them or threw them away.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub(crate) count: usize,
    /// A hash of their messages.
    pub(crate) digest: u64,
    /// One was for a 128-bit integer, which serde's buffer cannot carry.
    pub(crate) met_wide_integer: bool,
}

/// Runs `read`, and tallies its errors.
pub(crate) fn tallied<R>(read: impl FnOnce() -> R) -> (R, Tally) {
    let outer = TALLY.replace(Some(Tally::default()));
    let result = read();
    (result, TALLY.replace(outer).unwrap_or_default())
}

/// Counts one error, and unwinds if it was the last that the check may make.
pub(super) fn count_error(message: &str) {
    TALLY.set(TALLY.get().map(|tally| Tally {
        count: tally.count + 1,
        digest: BuildHasherDefault::<DefaultHasher>::new().hash_one((tally.digest, message)),
        met_wide_integer: tally.met_wide_integer || message.ends_with("128 is not supported"),
    }));
    let Some(left) = LEFT.get() else { return };
    LEFT.set(Some(left.saturating_sub(1)));
    if left <= 1 && cfg!(panic = "unwind") && !std::thread::panicking() {
        resume_unwind(Box::new(Stopped));
    }
}
