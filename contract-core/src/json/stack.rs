//! Room on the stack for work that recurses as deep as a reply.
//!
//! A frame's size depends on the user's type and on the build, so no limit on depth is safe by
//! itself. Where the stack is short, the work goes on in a new one. That happens on the same
//! thread, so nothing needs to be `Send`.
//!
//! Without the feature `stacker`, the stack can be neither measured nor grown. A reply whose reading
//! might need more than [`ASSUMED`] is then rejected before the work starts.

/// The most that is ever asked for. A page of a new stack takes memory only once it is used.
const MOST: usize = if cfg!(target_pointer_width = "64") {
    1 << 30
} else {
    64 << 20
};

/// What is taken to be free of a stack that cannot be measured. A thread has 2 MiB by default.
pub(crate) const ASSUMED: usize = 3 << 19;

/// The message for a value that would need more than that.
pub(crate) const TOO_DEEP: &str = "nests too deeply for this program's stack; nest it less deeply";

/// Whether at least `bytes` of the stack are free.
#[inline]
pub(crate) fn has_room(bytes: usize) -> bool {
    #[cfg(feature = "stacker")]
    return stacker::remaining_stack().is_some_and(|free| free >= bytes);
    #[cfg(not(feature = "stacker"))]
    return bytes <= ASSUMED;
}

/// Runs `work` with at least `bytes` of free stack, if the stack can be grown.
///
/// This is for recursion in another crate, such as serde, which cannot ask for more on its way.
#[inline]
pub(crate) fn with_room<R>(bytes: usize, work: impl FnOnce() -> R) -> R {
    let bytes = bytes.min(MOST);
    maybe_grow(bytes, bytes, work)
}

/// Runs one level of a recursion of our own. Each level must call it, and use well under 128 KiB.
#[inline]
pub(crate) fn deeper<R>(level: impl FnOnce() -> R) -> R {
    maybe_grow(128 << 10, 2 << 20, level)
}

#[cfg(feature = "stacker")]
use stacker::maybe_grow;

#[cfg(not(feature = "stacker"))]
#[inline]
fn maybe_grow<R>(_needed: usize, _new_stack: usize, work: impl FnOnce() -> R) -> R {
    work()
}
