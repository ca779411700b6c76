//! The budget of work for one reading, which keeps its time in proportion to the reply's size.

use super::forecast::{self, Taken};
use crate::json::Doc;
use crate::shape::{Node, Shape};

/// The steps that any reply may take. A step is about one value that is read or copied.
const BASE_STEPS: usize = 4_000_000;
/// The further steps for each byte of the reply.
const STEPS_PER_BYTE: usize = 64;
/// How many bytes of text make one step, where they are only scanned or copied.
pub(super) const BYTES_PER_STEP: usize = 16;

/// How serde's work on a value grows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Growth {
    /// The work is in proportion to the value's size.
    WithSize,
    /// The type has a [`Fork`](crate::shape::Fork), so each level can double the work.
    Backtracking,
}

pub(super) struct Effort {
    /// The steps that are left; `None` once the reading has asked for more.
    left: Option<usize>,
    growth: Growth,
    /// The most branches of one union that were tried on a value so far.
    widest_trial: usize,
    reply_bytes: usize,
    /// A conversion has refused an array or an object of the right shape, so it may refuse others.
    pub(super) conversion_refused: bool,
}

impl Effort {
    pub(super) fn new(growth: Growth, reply_bytes: usize) -> Self {
        let left = Some(
            reply_bytes
                .saturating_mul(STEPS_PER_BYTE)
                .saturating_add(BASE_STEPS),
        );
        Self {
            left,
            growth,
            widest_trial: 0,
            reply_bytes,
            conversion_refused: false,
        }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.left.is_none()
    }

    /// Takes `steps` from the budget, and says whether it had them.
    pub(super) fn spend(&mut self, steps: usize) -> bool {
        self.left = self.left.and_then(|left| left.checked_sub(steps));
        self.left.is_some()
    }

    /// Allows for reading the reply once by each branch of a union, since the union's width is not
    /// the reply's doing.
    pub(super) fn allow_trials(&mut self, branches: usize) {
        let more = branches.saturating_sub(self.widest_trial);
        self.widest_trial += more;
        self.left = self
            .left
            .map(|left| left.saturating_add(more.saturating_mul(self.reply_bytes)));
    }

    /// Pays for serde to read `text` as the type that `node` describes, and says whether it may.
    pub(super) fn pay_for_serde(&mut self, shape: &Shape, node: &Node, text: &str) -> bool {
        if !self.spend(1 + text.len() / BYTES_PER_STEP) {
            return false;
        }
        if self.growth == Growth::WithSize {
            return true;
        }
        let Some(doc) = Doc::trusted(text) else {
            return true;
        };
        let conversions = if self.conversion_refused {
            Taken::Perhaps
        } else {
            Taken::Yes
        };
        self.spend(forecast::steps(shape, node, doc.root(), conversions))
    }
}
