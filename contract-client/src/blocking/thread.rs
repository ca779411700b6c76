//! Tells a thread that may block from one that runs async tasks, where Tokio would panic.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::task::{Context, Waker};

use tokio::runtime::{Handle, Runtime};
use tokio::task::coop::consume_budget;

/// This is more than the budget that Tokio gives a task for one poll.
const ENDLESS: usize = 1024;

pub(super) fn may_block_on(runtime: &Runtime) -> bool {
    // A thread of `spawn_blocking` has a handle too, so having one settles nothing.
    if Handle::try_current().is_err() {
        return true;
    }
    // Async code has a budget, unless it has opted out. Only an attempt shows that rare case.
    !has_budget() && catch_unwind(AssertUnwindSafe(|| runtime.block_on(async {}))).is_ok()
}

fn has_budget() -> bool {
    let mut context = Context::from_waker(Waker::noop());
    (0..ENDLESS).any(|_| pin!(consume_budget()).poll(&mut context).is_pending())
}
