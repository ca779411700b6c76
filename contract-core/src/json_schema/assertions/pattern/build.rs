//! Builds the automaton for a parsed pattern.

use std::collections::HashMap;

use fancy_regex::{Assertion, Expr, LookAround};
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use super::automaton::{Automaton, AutomatonState, Condition, Direction, Pass, StateId};

/// How many pieces a pattern may have once its counted repeats are written out.
const MAX_PIECES: usize = 200_000;

/// Gives `None` for a pattern that is too large, or that has a piece which an automaton cannot
/// match.
pub(super) fn automaton(pattern: &Expr) -> Option<Automaton> {
    let mut builder = AutomatonBuilder::default();
    builder.pass(pattern, Direction::Forwards)?;
    Some(builder.automaton)
}

/// Each method builds the states for one piece, given the state that follows it, and gives the
/// first of them.
#[derive(Default)]
struct AutomatonBuilder {
    automaton: Automaton,
    pieces: usize,
    /// The index of each class, and of each look-around's pass, so that the copies in a repeat
    /// share them.
    classes: HashMap<String, usize>,
    passes: HashMap<*const Expr, usize>,
}

impl AutomatonBuilder {
    fn add(&mut self, state: AutomatonState) -> StateId {
        self.automaton.states.push(state);
        self.automaton.states.len() - 1
    }

    fn pass(&mut self, expr: &Expr, direction: Direction) -> Option<usize> {
        if let Some(&known) = self.passes.get(&std::ptr::from_ref(expr)) {
            return Some(known);
        }
        let done = self.add(AutomatonState::Done);
        let start = self.piece(expr, direction, done)?;
        let index = self.automaton.passes.len();
        self.automaton.passes.push(Pass { start, direction });
        self.passes.insert(expr, index);
        Some(index)
    }

    fn piece(&mut self, expr: &Expr, direction: Direction, next: StateId) -> Option<StateId> {
        self.pieces += 1;
        if self.pieces > MAX_PIECES {
            return None;
        }
        match expr {
            Expr::Empty => Some(next),
            Expr::Group(inner) => self.piece(inner, direction, next),
            Expr::Concat(parts) => self.sequence(parts, direction, next),
            Expr::Alt(options) => self.choice(options, direction, next),
            Expr::Repeat { child, lo, hi, .. } => self.repeat(child, *lo..=*hi, direction, next),
            Expr::Any { .. } | Expr::Literal { .. } | Expr::Delegate { .. } => {
                let class = self.class(expr)?;
                Some(self.add(AutomatonState::Read { class, next }))
            }
            _ => {
                let condition = self.condition(expr)?;
                Some(self.add(AutomatonState::Require { condition, next }))
            }
        }
    }

    fn sequence(
        &mut self,
        parts: &[Expr],
        direction: Direction,
        mut next: StateId,
    ) -> Option<StateId> {
        // The part that is read last is built first.
        let mut parts: Vec<_> = parts.iter().collect();
        if direction == Direction::Forwards {
            parts.reverse();
        }
        for part in parts {
            next = self.piece(part, direction, next)?;
        }
        Some(next)
    }

    fn choice(&mut self, options: &[Expr], direction: Direction, next: StateId) -> Option<StateId> {
        let (first, others) = options.split_first()?;
        let mut start = self.piece(first, direction, next)?;
        for option in others {
            let other = self.piece(option, direction, next)?;
            start = self.add(AutomatonState::Either(start, other));
        }
        Some(start)
    }

    fn repeat(
        &mut self,
        child: &Expr,
        times: std::ops::RangeInclusive<usize>,
        direction: Direction,
        next: StateId,
    ) -> Option<StateId> {
        let (least, most) = times.into_inner();
        let mut start = next;
        if most == usize::MAX {
            // The loop's state is filled in once the body that leads back to it is built.
            start = self.add(AutomatonState::Done);
            let body = self.piece(child, direction, start)?;
            self.automaton.states[start] = AutomatonState::Either(body, next);
        } else {
            for _ in 0..most.checked_sub(least)? {
                let body = self.piece(child, direction, start)?;
                start = self.add(AutomatonState::Either(body, next));
            }
        }
        for _ in 0..least {
            start = self.piece(child, direction, start)?;
        }
        Some(start)
    }

    fn condition(&mut self, expr: &Expr) -> Option<Condition> {
        Some(match expr {
            Expr::Assertion(Assertion::StartText) => Condition::Start,
            Expr::Assertion(Assertion::EndText) => Condition::End,
            Expr::Assertion(Assertion::WordBoundary) => Condition::WordBoundary,
            Expr::Assertion(Assertion::NotWordBoundary) => Condition::NoWordBoundary,
            Expr::LookAround(inner, kind) => match kind {
                LookAround::LookAhead => Condition::Found(self.pass(inner, Direction::Backwards)?),
                LookAround::LookAheadNeg => {
                    Condition::NotFound(self.pass(inner, Direction::Backwards)?)
                }
                LookAround::LookBehind => Condition::Found(self.pass(inner, Direction::Forwards)?),
                LookAround::LookBehindNeg => {
                    Condition::NotFound(self.pass(inner, Direction::Forwards)?)
                }
            },
            _ => return None,
        })
    }

    /// The index of the characters that a piece of one character stands for.
    fn class(&mut self, expr: &Expr) -> Option<usize> {
        let mut source = String::new();
        expr.to_str(&mut source, 0);
        if let Some(&known) = self.classes.get(&source) {
            return Some(known);
        }
        let index = self.automaton.classes.len();
        self.automaton.classes.push(parse_class(&source)?);
        self.classes.insert(source, index);
        Some(index)
    }
}

fn parse_class(source: &str) -> Option<ClassUnicode> {
    match regex_syntax::parse(source).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Class(Class::Bytes(class)) => class.to_unicode_class(),
        HirKind::Literal(literal) => {
            let only: char = str::from_utf8(&literal.0).ok()?.parse().ok()?;
            Some(ClassUnicode::new([ClassUnicodeRange::new(only, only)]))
        }
        _ => None,
    }
}
