//! Chooses the one answer among a reply's blocks, or says why there is none.

use super::answer::Answer;
use super::rank::{self, Ranking};
use super::root::Root;
use super::{Extract, Extractor, cut, repair, rivals};
use crate::json::path::Path;
use crate::reply::text::blocks::{Block, Found, Place, Syntax};
use crate::verdict::{Fault, Layer, Violation};

impl Extractor {
    pub(super) fn choose<'a>(
        self,
        reply: &'a str,
        found: &Found,
        root: &Root,
    ) -> Result<Answer<'a>, Fault> {
        let ranking = rank::rank(reply, &found.blocks, root);
        let candidates = &ranking.candidates;
        if candidates.iter().any(|block| block.syntax == Syntax::Cut) {
            return Err(cut());
        }
        if self.mode == Extract::First {
            let first_fenced = candidates.iter().find(|block| block.place == Place::Fence);
            if let Some(first) = first_fenced.or(candidates.first())
                && found.can_answer(first)
            {
                return Ok(self.answer_in(reply, first));
            }
        }
        let Some(first) = candidates.first() else {
            return Err(no_json("the reply holds no JSON answer"));
        };
        let mut answer = self.answer_in(reply, first);
        if candidates.len() > 1 || !ranking.passed_over.is_empty() {
            self.refuse_second_answer(reply, &ranking, root, &mut answer)?;
        }
        if !candidates.iter().any(|block| found.can_answer(block)) {
            return Err(no_json(
                "the reply's only JSON is in a quotation, or in what may be reasoning",
            ));
        }
        Ok(answer)
    }

    /// Fails unless every other candidate, and every rival, equals `answer`, which is the first candidate.
    fn refuse_second_answer(
        self,
        reply: &str,
        ranking: &Ranking<'_>,
        root: &Root,
        answer: &mut Answer<'_>,
    ) -> Result<(), Fault> {
        let value = answer.fingerprint(self.max_depth);
        for block in ranking.candidates.iter().skip(1) {
            let other = self.answer_in(reply, block);
            let is_equal = other.text == answer.text
                || (value.is_some() && other.fingerprint(self.max_depth) == value);
            if !is_equal {
                return Err(several_answers(reply, block));
            }
            for kind in other.repairs {
                repair::note(&mut answer.repairs, kind);
            }
        }
        // An answer that is not JSON fails at `parse`, which tells the model more.
        let Some(value) = value else { return Ok(()) };
        for block in &ranking.passed_over {
            if rivals::holds_rival(&reply[block.span.clone()], block, root, &value) {
                return Err(if block.syntax == Syntax::Cut {
                    cut()
                } else {
                    several_answers(reply, block)
                });
            }
        }
        Ok(())
    }

    fn answer_in<'a>(self, reply: &'a str, block: &Block) -> Answer<'a> {
        if block.syntax == Syntax::Json {
            Answer::as_written(reply, block.span.clone())
        } else {
            self.answer_at(reply, block.span.clone())
        }
    }
}

pub(super) fn no_json(message: &'static str) -> Fault {
    Fault::new(Layer::Extract, "no_json", message)
}

fn several_answers(reply: &str, other: &Block) -> Fault {
    let message = "the reply holds two different answers; the second is";
    Fault::one(
        Layer::Extract,
        Violation::of(&Path::Root, "several_answers", message).located(reply, other.span.start),
    )
}
