//! Room on the stack for work that recurses as deep as a reply.
//!
//! A frame's size depends on the user's type and on the build, so no limit on depth is safe by
//! itself. Where the stack is short, the work goes on in a new one. That happens on the same
//! thread, so nothing needs to be `Send`.

/// The most that is ever asked for. A page of a new stack takes memory only once it is used.
const MOST: usize = if cfg!(target_pointer_width = "64") {
    1 << 30
} else {
    64 << 20
};

/// Whether at least `bytes` of the stack are free.
#[inline]
pub(crate) fn has_room(bytes: usize) -> bool {
    #[cfg(feature = "stacker")]
    return stacker::remaining_stack().is_some_and(|free| free >= bytes);
    #[cfg(not(feature = "stacker"))]
    return bytes == 0;
}

/// Runs `work` with at least `bytes` of free stack.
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
