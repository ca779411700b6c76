//! Tells attempts to answer from the other JSON and brackets of a reply.

use super::copies;
use super::root::Root;
use crate::json::{Doc, Item, Kind};
use crate::reply::text::attempt::{first_item, is_attempt};
use crate::reply::text::blocks::{Block, Place, Syntax};
use crate::reply::text::loose;

/// How well a block suits the root, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Good,
    /// The block is of the root's kind, but has none of its keys, or has other items.
    Unrelated,
    OtherKind,
}

/// Whether a block is in a fence of another language. Among blocks that fit equally well, those come last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Language {
    Json,
    Other,
}

/// The blocks that are attempts to answer, in the order of the reply.
#[derive(Default)]
pub(super) struct Ranking<'a> {
    /// The blocks that suit the root best.
    pub(super) candidates: Vec<&'a Block>,
    /// The others. They cannot be the answer, but may hold a value that stands against it.
    pub(super) passed_over: Vec<&'a Block>,
}

pub(super) fn rank<'a>(reply: &str, blocks: &'a [Block], root: &Root) -> Ranking<'a> {
    // A block with no rival needs no rank, so most replies are spared a parse here.
    if let [block] = blocks
        && block.syntax == Syntax::Json
        && !copies::may_be_schema(&reply[block.span.clone()])
    {
        return Ranking {
            candidates: vec![block],
            passed_over: Vec::new(),
        };
    }
    let mut ranking = Ranking::default();
    let mut ranked = Vec::new();
    for block in blocks {
        let Some(fit) = fit(&reply[block.span.clone()], block, root) else {
            continue;
        };
        match (block.place, block.syntax) {
            (Place::ForeignFence, Syntax::Broken | Syntax::Unclosed) => {
                ranking.passed_over.push(block)
            }
            (Place::ForeignFence, _) => ranked.push((block, (fit, Language::Other))),
            _ => ranked.push((block, (fit, Language::Json))),
        }
    }
    let best = ranked.iter().map(|(_, rank)| *rank).min();
    for (block, rank) in ranked {
        if Some(rank) == best {
            ranking.candidates.push(block);
        } else {
            ranking.passed_over.push(block);
        }
    }
    ranking
}

/// How well a block fits. It is `None` for what is plainly no attempt to answer.
fn fit(text: &str, block: &Block, root: &Root) -> Option<Fit> {
    if block.syntax == Syntax::Json {
        return fit_of_value(Doc::trusted(text)?.root(), root);
    }
    is_attempt(text, block).then(|| fit_of_broken(loose::significant(text), block.syntax, root))
}

fn fit_of_value(value: Item<'_>, root: &Root) -> Option<Fit> {
    let is_empty = value.weight() == 1;
    Some(match value.kind() {
        Kind::Object if copies::is_schema(value, root) => return None,
        kind if !root.takes(kind) => Fit::OtherKind,
        Kind::Object if is_empty && !root.takes_any_key() => Fit::OtherKind,
        Kind::Object if !is_empty && !value.members().any(|(key, _)| root.has_key(&key)) => {
            Fit::Unrelated
        }
        Kind::Array if !is_empty && !value.items().any(|item| root.takes_items_of(item.kind())) => {
            Fit::Unrelated
        }
        _ => Fit::Good,
    })
}

/// How well a block fits that is cut, or is not JSON. Only its start and its words can tell.
fn fit_of_broken(text: &str, syntax: Syntax, root: &Root) -> Fit {
    let is_cut = syntax == Syntax::Cut;
    match Kind::starting(text) {
        None if is_cut => Fit::Good,
        // The reply was cut in what may have become another answer.
        Some(Kind::Array)
            if is_cut && first_item(text) == Some(Kind::Object) && root.is_mentioned_in(text) =>
        {
            Fit::Good
        }
        Some(Kind::Array) if root.takes(Kind::Array) => match first_item(text) {
            Some(item) if !root.takes_items_of(item) => Fit::Unrelated,
            _ => Fit::Good,
        },
        Some(Kind::Object)
            if syntax == Syntax::Broken
                && root.takes(Kind::Object)
                && !root.is_mentioned_in(text) =>
        {
            Fit::Unrelated
        }
        Some(kind) if root.takes(kind) => Fit::Good,
        // These are the members of an object, without its braces.
        Some(Kind::String) | None if root.takes(Kind::Object) && root.is_mentioned_in(text) => {
            Fit::Good
        }
        _ => Fit::OtherKind,
    }
}
