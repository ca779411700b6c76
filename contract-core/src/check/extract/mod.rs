//! From a reply's text to the one piece of it that is the answer: the `empty`, `truncation`, `extract` and
//! `parse` layers.
//!
//! `reader` goes through the text once for its blocks, `rank` tells the attempts to answer from the rest, and `choose`
//! takes the answer if all attempts agree.

mod answer;
mod choose;
mod copies;
mod rank;
mod repair;
mod rivals;
mod root;

use std::ops::Range;

pub(crate) use answer::Answer;
pub(crate) use root::Root;

use crate::json::{Kind, ScanError, scan};
use crate::reply::text::blocks::{Block, Found, Place, Syntax};
use crate::reply::text::{Reasoning, empty, fences, reader, strip, trim, trimmed};
use crate::verdict::{Fault, Layer};

/// How hard to look for the answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extract {
    /// Look past prose, fences and reasoning. Two different answers are rejected.
    #[default]
    Auto,
    /// Like `Auto`, but of several answers take the first one in a fence, or else the first.
    First,
    /// The whole text must be the answer. This is right where the provider enforces the schema.
    Off,
}

/// The settings of these layers.
#[derive(Clone, Copy)]
pub(crate) struct Extractor {
    pub(crate) mode: Extract,
    pub(crate) repair: bool,
    pub(crate) max_depth: usize,
    pub(crate) reasoning: Reasoning,
}

fn cut() -> Fault {
    Fault::new(
        Layer::Truncation,
        "unfinished_json",
        "the JSON runs off the end of the reply",
    )
}

impl Extractor {
    /// The piece of the reply that is the answer if it is JSON, in the two commonest cases: the whole text, and
    /// one `json` fence in plain prose. It does not read that piece.
    #[inline]
    pub(crate) fn guess(self, reply: &str) -> Option<&str> {
        let text = trim(reply);
        match text.bytes().next()? {
            b'A'..=b'Z' | b'`' if self.mode != Extract::Off => {
                fences::only_fence(text).filter(|body| !copies::may_be_schema(body))
            }
            b'<' => None,
            _ => Some(text),
        }
    }

    /// Finds the answer in a reply that is not one JSON value as it stands.
    pub(crate) fn find<'a>(self, reply: &'a str, root: &Root) -> Result<Answer<'a>, Fault> {
        let whole = trimmed(reply, 0..reply.len());
        let starts = Kind::starting(&reply[whole.clone()]);
        let is_bracketed = matches!(starts, Some(Kind::Array | Kind::Object));
        match scan::measure(&reply[whole.clone()], self.max_depth) {
            Err(ScanError::Cut) if is_bracketed || starts.is_some_and(|kind| root.takes(kind)) => {
                return Err(cut());
            }
            Err(ScanError::Deep { .. }) => return Ok(self.answer_at(reply, whole)),
            _ => {}
        }
        if self.mode != Extract::Off {
            self.search(reply, root)
        } else if strip::is_only_reasoning(reply, self.reasoning) {
            Err(empty())
        } else if starts.is_some() {
            Ok(self.answer_at(reply, whole))
        } else {
            Err(choose::no_json(
                "expected JSON and nothing else, found other text",
            ))
        }
    }

    /// Finds the answer among a reply's prose, fences and reasoning.
    fn search<'a>(self, reply: &'a str, root: &Root) -> Result<Answer<'a>, Fault> {
        let mut found = reader::read(reply, self.max_depth, self.reasoning)?;
        if found.pieces.is_empty() {
            return Err(empty());
        }
        if let Some(piece) = found.only_piece() {
            let text = &reply[piece.clone()];
            let stands_alone = found
                .blocks
                .iter()
                .all(|block| piece.contains(&block.span.start));
            match scan::measure(text, self.max_depth) {
                Ok(end) if end == text.len() && stands_alone => {
                    return Ok(Answer::as_written(reply, piece.clone()));
                }
                Err(ScanError::Cut)
                    if Kind::starting(text).is_some_and(|kind| root.takes(kind)) =>
                {
                    return Err(cut());
                }
                _ => {}
            }
        }
        add_bare_scalars(reply, &mut found);
        self.choose(reply, &found, root)
    }

    /// The text at `span` as the answer, mended if repair is on.
    fn answer_at(self, reply: &str, span: Range<usize>) -> Answer<'_> {
        let mut answer = Answer::as_written(reply, span);
        if self.repair {
            answer.mend(self.max_depth);
        }
        answer
    }
}

/// Makes a block of each piece that is one scalar, since only brackets and fences have made blocks so far.
fn add_bare_scalars(reply: &str, found: &mut Found) {
    let place = if found.pieces.len() == 1 {
        Place::Prose
    } else {
        Place::Aside
    };
    for piece in &found.pieces {
        let text = &reply[piece.clone()];
        if !text.starts_with(['{', '[']) && scan::measure(text, 0) == Ok(text.len()) {
            found.blocks.push(Block {
                span: piece.clone(),
                syntax: Syntax::Json,
                place,
            });
        }
    }
}
