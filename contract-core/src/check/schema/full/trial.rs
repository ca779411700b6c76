//! Picks among the branches of a union that all look right, by reading the value with each.

use std::cmp::Reverse;

use super::FullReader;
use crate::json::path::Path;
use crate::json::{Doc, Item};
use crate::request::dialect::Spellings;
use crate::shape::{Kind, Node};

#[derive(Clone, Copy)]
pub(super) enum Pick {
    Branch(usize),
    /// Two branches take the value, and a strict spelling makes them read it differently.
    Ambiguous,
    /// Two branches take the value, and each keeps a `null` that the other reads as left out.
    NullsInDoubt,
    /// All branches fail, and none is nearer than the others.
    None,
}

/// Counts of what has been read so far that tells one valid reading from another.
#[derive(Clone, Copy, Default)]
pub(super) struct Signs {
    /// Values in a strict spelling.
    pub(super) spelled: usize,
    /// Values in a form that the dialect sent does not use.
    foreign: usize,
    /// Values that break their node's keywords. They are counted only in a trial.
    unmet: usize,
    /// Each `null` that was read as an absent field, in a field that does not take `null`.
    pub(super) dropped: usize,
    /// The same in a field that does.
    pub(super) left_out: usize,
    /// Values in a spelling that could pass for a value.
    pub(super) keyed: usize,
}

/// What came of reading a value by one branch.
pub(super) struct Trial {
    pub(super) faults: usize,
    /// The signs that this value added.
    signs: Signs,
    /// For a branch that fails, how many of the value's keys it does not know.
    unknown_keys: usize,
    /// For a branch that passes, the value as it read it.
    text: String,
}

/// Orders trials, by variant and then by field. The least is the branch that was meant.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum TrialRank {
    Passed {
        breaks_keywords: bool,
        is_foreign: bool,
        /// The model has a spelling for a `null` that it means in such a field, and did not use it.
        left_out: Reverse<usize>,
        dropped_nulls: usize,
    },
    Failed {
        unknown_keys: usize,
        faults: usize,
        is_foreign: bool,
    },
}

impl Trial {
    fn rank(&self) -> TrialRank {
        let is_foreign = self.signs.foreign > 0;
        if self.faults > 0 {
            return TrialRank::Failed {
                unknown_keys: self.unknown_keys,
                faults: self.faults,
                is_foreign,
            };
        }
        TrialRank::Passed {
            breaks_keywords: self.signs.unmet > 0,
            is_foreign,
            left_out: Reverse(self.signs.left_out),
            dropped_nulls: self.signs.dropped,
        }
    }

    /// Whether this passes as well as `best` does, and a strict spelling gives it another value.
    fn contradicts(&self, best: &Self) -> bool {
        let value = |trial: &Self| Doc::trusted(&trial.text).map(|doc| doc.root().fingerprint());
        self.faults == 0
            && (self.signs.unmet > 0) == (best.signs.unmet > 0)
            && (self.signs.spelled > 0 || best.signs.spelled > 0)
            && value(self) != value(best)
    }
}

impl<'a> FullReader<'a, '_> {
    /// Picks one of the `candidates`, which are indexes of `branches`. A tie goes to the first.
    pub(super) fn pick(
        &mut self,
        branches: &'a [Node],
        candidates: impl Iterator<Item = usize>,
        item: Item<'_>,
    ) -> Pick {
        self.effort.allow_trials(branches.len());
        let mut trials = Vec::new();
        for index in candidates {
            let mut trial = self.trial(&branches[index], item);
            if trial.faults > 0 {
                trial.unknown_keys = self.count_unknown_keys(&branches[index], item);
            }
            trials.push((index, trial));
        }
        trials.sort_by_key(|(_, trial)| trial.rank());
        let Some(((index, best), others)) = trials.split_first() else {
            return Pick::None;
        };
        if best.faults > 0 {
            if others
                .first()
                .is_some_and(|(_, next)| next.rank() == best.rank())
            {
                return Pick::None;
            }
        } else if self.sent.is_none() && others.iter().any(|(_, other)| other.contradicts(best)) {
            // Where the dialect is known, the ranking has already preferred its spellings.
            return Pick::Ambiguous;
        } else if best.signs.left_out > 0 {
            let mut ties = others.iter().filter(|(_, it)| it.rank() == best.rank());
            if ties.any(|(_, other)| other.contradicts(best)) {
                return Pick::NullsInDoubt;
            }
        }
        Pick::Branch(*index)
    }

    /// Reads a value by one node, and then undoes all that the reading wrote and found.
    pub(super) fn trial(&mut self, node: &'a Node, item: Item<'_>) -> Trial {
        let start = self.out.len();
        let earlier_findings = self.findings.count;
        let earlier_domain = self.domain.count();
        let earlier_details = self.domain.details.take();
        let earlier = self.signs;
        self.open_trials += 1;
        self.read(node, item, &Path::Root);
        self.open_trials -= 1;

        let mut trial = Trial {
            faults: self.findings.count - earlier_findings,
            signs: Signs {
                spelled: self.signs.spelled - earlier.spelled,
                foreign: self.signs.foreign - earlier.foreign,
                unmet: self.signs.unmet - earlier.unmet,
                dropped: self.signs.dropped - earlier.dropped,
                left_out: self.signs.left_out - earlier.left_out,
                keyed: self.signs.keyed - earlier.keyed,
            },
            unknown_keys: 0,
            text: String::new(),
        };
        if self.shape.is_derived() {
            // Only a run-time schema chooses a branch by what it makes of a `null`.
            trial.signs.dropped = 0;
            trial.signs.left_out = 0;
        }
        if trial.faults == 0 {
            trial.text.push_str(&self.out[start..]);
        }
        self.out.truncate(start);
        self.findings.rewind(earlier_findings);
        self.domain.findings.rewind(earlier_domain);
        self.domain.details = earlier_details;
        self.signs = earlier;
        trial
    }

    fn count_unknown_keys(&mut self, branch: &'a Node, item: Item<'_>) -> usize {
        let Kind::Object(object) = &self.shape.resolve(branch).kind else {
            return 0;
        };
        item.members()
            .filter(|(key, _)| self.lookup.field(object, key).is_none())
            .count()
    }

    /// Notes a value that came in the strict spelling that `is_used` asks a dialect about.
    pub(super) fn note_strict_spelling(&mut self, is_used: fn(Spellings) -> bool) {
        self.signs.spelled += 1;
        if self.sent.is_some_and(|sent| !is_used(sent)) {
            self.signs.foreign += 1;
        }
    }

    /// Notes a value that has such a strict spelling, and came in its own form.
    pub(super) fn note_own_form(&mut self, is_used: fn(Spellings) -> bool) {
        if self.sent.is_some_and(is_used) {
            self.signs.foreign += 1;
        }
    }

    /// Notes whether the value just written, which starts at `start`, breaks a keyword of its node.
    pub(super) fn count_keywords(&mut self, node: &Node, start: usize) {
        if let Some(doc) = Doc::trusted(&self.out[start..])
            && self.effort.spend(doc.root().weight())
            && !self.shape.keywords_hold(node, doc.root())
        {
            self.signs.unmet += 1;
        }
    }
}
