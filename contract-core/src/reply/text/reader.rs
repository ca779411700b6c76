//! One pass over a reply, left to right. This file acts on marks, and hands brackets and fences to their own files.

use std::ops::Range;

use super::blocks::{Block, Found, Place, Syntax};
use super::brackets::Brackets;
use super::lookahead::Lookahead;
use super::marks::{self, Closer, Mark};
use super::quotations::Quotations;
use super::{Reasoning, attempt, bare_calls, trimmed};
use crate::json::path::Path;
use crate::json::scan;
use crate::verdict::{Fault, Layer, Violation};

/// Reads a reply for its blocks.
///
/// # Errors
/// If the reply holds a tool call or an unknown control token, or is too tangled to read in linear time.
pub(crate) fn read(text: &str, max_depth: usize, reasoning: Reasoning) -> Result<Found, Fault> {
    let mut reader = Reader {
        ahead: Lookahead::new(text, max_depth),
        found: Found::default(),
        brackets: Brackets::default(),
        quotations: Quotations::default(),
        piece_start: 0,
        code: 0..0,
        quoted_until: 0,
        stray_closer: match reasoning {
            Reasoning::MayBeInline => StrayCloser::EndsTemplateReasoning,
            Reasoning::CameApart => StrayCloser::MeansNothing,
        },
    };
    let mut at = trimmed(text, 0..text.len()).start;
    if let Some(mark) = marks::stripped(&text[at..]) {
        at = reader.obey(mark, at..at)?;
    }
    while let Some(opening) = reader.ahead.next_opening(at) {
        reader.refuse_bare_call(at..opening)?;
        at = reader.step(opening)?;
        if reader.ahead.is_spent() {
            let message = "the reply has too many unclosed brackets or fences";
            return Err(Fault::new(Layer::Extract, "tangled", message));
        }
    }
    reader.refuse_bare_call(at.min(text.len())..text.len())?;
    reader.end_piece(text.len());
    Ok(reader.found)
}

/// What a closing tag would mean here, where no reasoning is open.
#[derive(Clone, Copy, PartialEq)]
enum StrayCloser {
    /// It would be the first mark, so the chat template may have opened the reasoning.
    EndsTemplateReasoning,
    /// The tag that ended the last reasoning may only have been repeated there, so this one may be the real end.
    MayEndReasoning,
    MeansNothing,
}

pub(super) struct Reader<'a> {
    pub(super) ahead: Lookahead<'a>,
    pub(super) brackets: Brackets,
    /// Where the text since the last mark starts.
    pub(super) piece_start: usize,
    found: Found,
    quotations: Quotations,
    /// The last inline code that was met. Marks inside it are data.
    code: Range<usize>,
    /// The end of the last quotation or inline code that held a mark.
    quoted_until: usize,
    stray_closer: StrayCloser,
}

impl Reader<'_> {
    /// Reads what starts at `at`, and says where to go on.
    fn step(&mut self, at: usize) -> Result<usize, Fault> {
        let rest = &self.ahead.text[at..];
        if let Some((mark, length)) = marks::at_start_of(rest) {
            if self.pass_over_as_data(mark, at) {
                return Ok(at + length);
            }
            return self.obey(mark, at..at + length);
        }
        match rest.chars().next() {
            Some('{' | '[') => Ok(self.bracket(at)),
            Some('`' | '~') => self.code_or_fence(at),
            other => Ok(at + other.map_or(1, char::len_utf8)),
        }
    }

    /// Fails if the prose between two openings holds a call that is not only quoted.
    fn refuse_bare_call(&mut self, prose: Range<usize>) -> Result<(), Fault> {
        for at in bare_calls::in_prose(self.ahead.text, prose) {
            if !self.pass_over_as_data(Mark::Call, at) {
                return Err(self.leaked_call(at));
            }
        }
        Ok(())
    }

    fn code_or_fence(&mut self, at: usize) -> Result<usize, Fault> {
        let run = self.ahead.run(at);
        if self.code.contains(&at) {
            return Ok(at + run);
        }
        let is_backtick = self.ahead.text[at..].starts_with('`');
        // Tildes also strike words out, so they open a fence only where a line or a piece starts.
        let starts_piece = || {
            self.ahead.text[self.piece_start..at]
                .trim_end_matches([' ', '\t'])
                .is_empty()
        };
        if run >= 3 && (is_backtick || self.ahead.starts_line(at) || starts_piece()) {
            return self.fence(at);
        }
        if is_backtick && let Some(end) = self.ahead.end_of_inline_code(at) {
            self.code = at..end;
        }
        Ok(at + run)
    }

    /// Whether the mark at `at` is only quoted. If so, no value of the same quotation can be the answer.
    fn pass_over_as_data(&mut self, mark: Mark<'_>, at: usize) -> bool {
        if at < self.quoted_until {
            return true;
        }
        let quotation = if self.code.contains(&at) {
            Some(self.code.clone())
        } else if mark == Mark::Close && self.would_discard(at) {
            // The tag is about to discard all that came before, so it is worth a look at longer quotations.
            Quotations::around_across_lines(&mut self.ahead, at)
        } else {
            self.quotations.around(&mut self.ahead, at)
        };
        let Some(quotation) = quotation else {
            return false;
        };
        let inside = self
            .found
            .blocks
            .iter_mut()
            .rev()
            .take_while(|block| block.span.start >= quotation.start);
        for block in inside {
            block.place = Place::Aside;
        }
        self.quoted_until = quotation.end;
        true
    }

    /// Acts on the mark at `span`, and says where to go on.
    fn obey(&mut self, mark: Mark<'_>, span: Range<usize>) -> Result<usize, Fault> {
        match mark {
            Mark::Call => return Err(self.leaked_call(span.start)),
            Mark::Unknown => {
                let message = "the reply holds a control token that is not known";
                return Err(self.fault("unknown_token", message, span.start));
            }
            Mark::Open(closer) => {
                self.end_piece(span.start);
                self.piece_start = self.skip_reasoning(span.end, closer);
                return Ok(self.piece_start);
            }
            Mark::Frame => {
                self.end_piece(span.start);
                self.piece_start = span.end;
            }
            Mark::Close => self.close_without_opening(span.clone()),
        }
        if self.stray_closer == StrayCloser::EndsTemplateReasoning {
            self.stray_closer = StrayCloser::MeansNothing;
        }
        Ok(span.end)
    }

    /// Whether a closing tag at `at` would surely end reasoning that the chat template began.
    fn would_discard(&self, at: usize) -> bool {
        self.stray_closer == StrayCloser::EndsTemplateReasoning && self.ahead.starts_line(at)
    }

    /// Acts on a closing tag that has no opening one. A text that the model repeats can hold such a tag, so only the
    /// form that chat templates give it discards a value.
    fn close_without_opening(&mut self, tag: Range<usize>) {
        let text = self.ahead.text;
        if self.would_discard(tag.start) {
            self.discard_before(&tag);
            self.piece_start = tag.end;
            return;
        }
        if is_word_of_sentence(text, &tag) {
            return;
        }
        let before = trimmed(text, self.piece_start..tag.start);
        match self.stray_closer {
            StrayCloser::EndsTemplateReasoning if starts_with_lone_value(&text[before]) => {
                self.end_piece(tag.start);
                if !text[tag.end..].trim_start().is_empty() {
                    self.found.doubtful_before = tag.start;
                }
            }
            // The words before the tag are reasoning. The blocks among them stay, to stand against another answer.
            StrayCloser::EndsTemplateReasoning => self.found.doubtful_before = tag.start,
            StrayCloser::MayEndReasoning => {
                self.end_piece(tag.start);
                self.found.doubtful_before = tag.start;
            }
            StrayCloser::MeansNothing => self.end_piece(tag.start),
        }
        self.piece_start = tag.end;
    }

    /// Discards the reasoning that `tag` ends. A value with which the text begins stays, since it may be the answer, and
    /// the tag a part of some text that the model went on to repeat.
    fn discard_before(&mut self, tag: &Range<usize>) {
        let text = self.ahead.text;
        let before = trimmed(text, 0..tag.start);
        let after = text[tag.end..].trim();
        let first = std::mem::take(&mut self.found).blocks.into_iter().next();
        let leading = first.filter(|block| {
            let is_leading = block.span.start == before.start
                || (block.place != Place::Prose && text[before.clone()].starts_with(['`', '~']));
            is_leading && attempt::is_attempt(&text[block.span.clone()], block)
        });
        if let Some(block) = leading {
            if after.is_empty() && block.span == before {
                self.found.pieces.push(before);
            } else {
                // The value may as well be a draft, so it only stands against another.
                self.found.doubtful_before = tag.start;
            }
            self.found.blocks.push(block);
        } else if starts_with_lone_value(&text[before.clone()])
            && let Some(scalar) = text[before.clone()].lines().next().map(str::trim_end)
            && scalar != after
        {
            let piece = before.start..before.start + scalar.len();
            self.found.pieces.push(piece);
        }
    }

    /// Skips reasoning from `at`, and gives the end of its closer, or of the text. A closer inside JSON, code or a
    /// quotation is data.
    fn skip_reasoning(&mut self, mut at: usize, closer: Closer<'_>) -> usize {
        let text = self.ahead.text;
        let mut opened_again = false;
        self.stray_closer = StrayCloser::MeansNothing;
        while let Some(next) = self.next_in_reasoning(at, closer) {
            let rest = &text[next..];
            if let Some(length) = closer.length_at(rest)
                && self.quotations.around(&mut self.ahead, next).is_none()
            {
                if opened_again || (text[..next].ends_with(' ') && !self.ahead.starts_line(next)) {
                    self.stray_closer = StrayCloser::MayEndReasoning;
                }
                return next + length;
            }
            opened_again |= matches!(marks::at_start_of(rest), Some((Mark::Open(_), _)));
            at = self.end_of_data(next);
        }
        text.len()
    }

    /// The next place in reasoning where its closer, JSON or code may start.
    fn next_in_reasoning(&self, from: usize, closer: Closer<'_>) -> Option<usize> {
        if self.ahead.is_spent() {
            None
        } else if closer == Closer::StrippedChannel {
            Some(from + self.ahead.text[from..].find(['a', '{', '[', '`'])?)
        } else {
            self.ahead.next_opening(from)
        }
    }

    /// The end of the JSON or code that starts at `at` in reasoning, or else of the character there.
    fn end_of_data(&mut self, at: usize) -> usize {
        let text = self.ahead.text;
        match text[at..].chars().next() {
            Some('{' | '[') => match self.ahead.end_of_json(at) {
                Ok(end) => end,
                Err(scan::ScanError::Cut) => text.len(),
                // A broken draft may leave a string open across the closing tag.
                Err(_) => at + 1,
            },
            Some(mark @ ('`' | '~')) => {
                let run = self.ahead.run(at);
                if run >= 3
                    && self.ahead.starts_line(at)
                    && let Some(close) = self.ahead.closing_fence(at, at + run)
                {
                    return close + self.ahead.run(close);
                }
                let code_end = if mark == '`' {
                    self.ahead.end_of_inline_code(at)
                } else {
                    None
                };
                code_end.unwrap_or(at + run)
            }
            other => at + other.map_or(1, char::len_utf8),
        }
    }

    fn end_piece(&mut self, end: usize) {
        let piece = trimmed(self.ahead.text, self.piece_start..end);
        if !piece.is_empty() {
            self.found.pieces.push(piece);
        }
    }

    pub(super) fn add_block(&mut self, span: Range<usize>, syntax: Syntax, mut place: Place) {
        if span.start < self.quoted_until
            || (place == Place::Prose && self.is_quoted_among_words(&span))
        {
            place = Place::Aside;
        }
        self.found.blocks.push(Block {
            span,
            syntax,
            place,
        });
    }

    /// Whether a quotation holds the block and some words. Quotation marks around a value alone are only its dress.
    fn is_quoted_among_words(&mut self, block: &Range<usize>) -> bool {
        let Some(quotation) = self.quotations.around(&mut self.ahead, block.start) else {
            return false;
        };
        let text = self.ahead.text;
        let before = &text[quotation.start..block.start];
        let after = text.get(block.end..quotation.end).unwrap_or_default();
        let has_words =
            before.contains(char::is_alphanumeric) || after.contains(char::is_alphanumeric);
        if has_words {
            self.quoted_until = quotation.end;
        } else {
            self.ahead.spend(before.len() + after.len());
        }
        has_words
    }

    pub(super) fn leaked_call(&self, at: usize) -> Fault {
        self.fault(
            "pending_call",
            "the reply is no final answer, since it holds a tool call or its result",
            at,
        )
    }

    fn fault(&self, code: &'static str, message: &'static str, at: usize) -> Fault {
        Fault::one(
            Layer::Extract,
            Violation::of(&Path::Root, code, message).located(self.ahead.text, at),
        )
    }
}

/// Whether `text` starts with a JSON value that has no more words on its line, as an answer does and reasoning does not.
fn starts_with_lone_value(text: &str) -> bool {
    let Ok(end) = scan::measure(text, usize::MAX) else {
        return false;
    };
    text[end..]
        .lines()
        .next()
        .is_none_or(|rest_of_line| rest_of_line.trim().is_empty())
}

/// Whether a tag is spoken of, as in "the log had a stray </think> tag", and so ends nothing.
fn is_word_of_sentence(text: &str, tag: &Range<usize>) -> bool {
    let before = &text[..tag.start];
    let ends_word = |c: char| c.is_alphabetic() || matches!(c, ':' | ',');
    let follows_word = before.ends_with('(')
        || before
            .strip_suffix(' ')
            .is_some_and(|rest| rest.ends_with(ends_word));
    let after = text[tag.end..].trim_start_matches(' ');
    let sentence_goes_on = after.starts_with(|c: char| {
        c.is_lowercase() || c.is_ascii_digit() || ".,;:!?){[\"-".contains(c)
    });
    follows_word && (sentence_goes_on || after.trim_start().is_empty())
}
