//! What each kind of rejection calls for.

use super::Stop;
use crate::model::verdict::{Layer, Rejection, Violation};
use crate::reply::{Completion, End};

pub(super) enum Action {
    Resend,
    /// Send a paused turn back, so that the model goes on.
    Resume,
    RaiseBudget,
    Feedback,
    Stop(Stop),
}

pub(super) fn action(rejection: &Rejection, completion: &Completion) -> Action {
    // A violation that was not listed may be one that forbids a retry.
    let may_retry =
        || rejection.omitted() == 0 && rejection.violations().iter().all(Violation::may_retry);
    match rejection.layer() {
        Layer::Provider if completion.should_resend() => Action::Resend,
        Layer::Provider => Action::Stop(Stop::Provider),
        Layer::Refusal => Action::Stop(Stop::Refusal),
        Layer::Empty | Layer::Truncation => match completion.end() {
            Some(End::Cut) => Action::RaiseBudget,
            Some(End::Paused) if completion.finish_reason() == Some("pause_turn") => Action::Resume,
            _ if completion.fault().is_some() => Action::Resend,
            _ => Action::Feedback,
        },
        Layer::Domain if !may_retry() => Action::Stop(Stop::Domain),
        Layer::Extract | Layer::Parse | Layer::Schema | Layer::Domain => Action::Feedback,
    }
}
