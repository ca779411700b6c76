//! Runs a future that may block, start a runtime of its own, or use Tokio's timers and sockets.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use tokio::runtime::{Handle, Runtime};
use tokio::sync::Notify;

struct Alarm(Notify);

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        self.0.notify_one();
    }
}

/// Polls `work` outside `runtime`, where blocking is allowed, and drives `runtime` between the polls.
pub(super) fn run<F: Future>(runtime: &Runtime, work: F) -> F::Output {
    let mut work = pin!(work);
    let alarm = Arc::new(Alarm(Notify::new()));
    let waker = Waker::from(Arc::clone(&alarm));
    loop {
        // A thread of `spawn_blocking` keeps its own runtime, which the work may count on.
        let entered = Handle::try_current().is_err().then(|| runtime.enter());
        if let Poll::Ready(output) = work.as_mut().poll(&mut Context::from_waker(&waker)) {
            return output;
        }
        drop(entered);
        runtime.block_on(alarm.0.notified());
    }
}
