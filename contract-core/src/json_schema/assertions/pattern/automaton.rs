//! Matches a pattern with look-arounds in time that is linear in the text.
//!
//! Whether a look-around holds depends on the position alone. So one pass for each notes all the
//! positions where it does: forwards for a look-behind, and backwards for a look-ahead. The
//! pattern's own pass then only looks these up.

use regex_syntax::hir::ClassUnicode;

use crate::json_schema::judge::budget;

/// An index into [`Automaton::states`].
pub(super) type StateId = usize;

#[derive(Clone, Copy)]
pub(super) enum AutomatonState {
    /// Reads a character of the class with this index.
    Read {
        class: usize,
        next: StateId,
    },
    Either(StateId, StateId),
    Require {
        condition: Condition,
        next: StateId,
    },
    Done,
}

#[derive(Clone, Copy)]
pub(super) enum Condition {
    Start,
    End,
    WordBoundary,
    NoWordBoundary,
    /// The pass with this index has a match that ends here.
    Found(usize),
    NotFound(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forwards,
    Backwards,
}

pub(super) struct Pass {
    pub(super) start: StateId,
    pub(super) direction: Direction,
}

#[derive(Default)]
pub(super) struct Automaton {
    pub(super) states: Vec<AutomatonState>,
    pub(super) classes: Vec<ClassUnicode>,
    /// Each pass comes after those that it looks up, so the last is the whole pattern's.
    pub(super) passes: Vec<Pass>,
}

impl Automaton {
    pub(super) fn is_match(&self, text: &str) -> bool {
        if !budget::spend(self.states.len() / 8) {
            return false;
        }
        let mut run = PatternSearch {
            automaton: self,
            text,
            found: Vec::new(),
            seen: vec![0; self.states.len()],
            step: 0,
        };
        for pass in &self.passes {
            let ends = run.pass(pass);
            run.found.push(ends);
        }
        run.found.last().is_some_and(|ends| !ends.is_empty())
    }
}

/// A set of byte offsets, with one bit for each.
#[derive(Default)]
struct Positions(Vec<u64>);

impl Positions {
    fn insert(&mut self, at: usize) {
        if self.0.len() <= at / 64 {
            self.0.resize(at / 64 + 1, 0);
        }
        self.0[at / 64] |= 1 << (at % 64);
    }

    fn contains(&self, at: usize) -> bool {
        self.0
            .get(at / 64)
            .is_some_and(|word| word & (1 << (at % 64)) != 0)
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

struct PatternSearch<'a> {
    automaton: &'a Automaton,
    text: &'a str,
    /// The result of each pass so far.
    found: Vec<Positions>,
    /// The step at which each state was last entered. Entering none twice in a step is what keeps a
    /// pass linear.
    seen: Vec<usize>,
    step: usize,
}

impl PatternSearch<'_> {
    /// The positions at which a match ends, wherever it began.
    fn pass(&mut self, pass: &Pass) -> Positions {
        let mut ends = Positions::default();
        let mut characters = self.text.chars();
        let mut at = if pass.direction == Direction::Forwards {
            0
        } else {
            self.text.len()
        };
        let mut current = Vec::new();
        let mut following = Vec::new();
        loop {
            let character = match pass.direction {
                Direction::Forwards => characters.next(),
                Direction::Backwards => characters.next_back(),
            };
            current.push(pass.start);
            if self.advance(at, character, &mut current, &mut following) {
                ends.insert(at);
            }
            let Some(character) = character else {
                return ends;
            };
            if budget::is_spent() {
                return ends;
            }
            match pass.direction {
                Direction::Forwards => at += character.len_utf8(),
                Direction::Backwards => at -= character.len_utf8(),
            }
            std::mem::swap(&mut current, &mut following);
        }
    }

    /// Empties `current`, and puts the states that reading `character` leads to in `following`.
    /// Says whether a match ends at this position.
    fn advance(
        &mut self,
        at: usize,
        character: Option<char>,
        current: &mut Vec<StateId>,
        following: &mut Vec<StateId>,
    ) -> bool {
        self.step += 1;
        let mut entered = 0;
        let mut is_done = false;
        while let Some(id) = current.pop() {
            if self.seen[id] == self.step {
                continue;
            }
            self.seen[id] = self.step;
            entered += 1;
            match self.automaton.states[id] {
                AutomatonState::Read { class, next } => {
                    if character
                        .is_some_and(|character| is_in(&self.automaton.classes[class], character))
                    {
                        following.push(next);
                    }
                }
                AutomatonState::Either(first, second) => {
                    current.push(first);
                    current.push(second);
                }
                AutomatonState::Require { condition, next } => {
                    if self.holds(condition, at) {
                        current.push(next);
                    }
                }
                AutomatonState::Done => is_done = true,
            }
        }
        budget::spend(entered);
        is_done
    }

    fn holds(&self, condition: Condition, at: usize) -> bool {
        match condition {
            Condition::Start => at == 0,
            Condition::End => at == self.text.len(),
            Condition::WordBoundary => self.is_word_boundary(at),
            Condition::NoWordBoundary => !self.is_word_boundary(at),
            Condition::Found(pass) => self.found[pass].contains(at),
            Condition::NotFound(pass) => !self.found[pass].contains(at),
        }
    }

    fn is_word_boundary(&self, at: usize) -> bool {
        let (before, after) = self.text.split_at(at);
        let is_of_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        before.ends_with(is_of_word) != after.starts_with(is_of_word)
    }
}

fn is_in(class: &ClassUnicode, character: char) -> bool {
    let ranges = class.ranges();
    let candidate = ranges.partition_point(|range| range.end() < character);
    ranges
        .get(candidate)
        .is_some_and(|range| range.start() <= character)
}
