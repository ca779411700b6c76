//! A reply while it is being put together, from one body or from many events.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::blocks::{Blocks, MOST_BLOCKS};
use super::failure::Failure;
use super::join::Joiner;
use super::responses::Items;
use super::{Api, ToolCall, Usage};
use crate::json::visible::quoted;
use crate::json::{Item, Kind};

/// Why a reply ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum End {
    Complete,
    Calls,
    /// The budget, or the context window, ran out.
    Cut,
    /// The provider stopped early, and can go on.
    Paused,
    Refused,
    /// The generation went wrong, and the provider's advice is to send the same request again.
    Malformed,
    Failed,
    Unknown,
}

impl End {
    /// What a finish reason of any API means, in any letter case.
    pub(super) fn of_any(reason: &str) -> Self {
        let spellings = [reason.trim().to_lowercase(), reason.trim().to_uppercase()];
        let mut endings = Api::ALL
            .iter()
            .flat_map(|api| spellings.iter().map(|reason| api.wire().ending(reason)));
        endings
            .find(|end| *end != Self::Unknown)
            .unwrap_or(Self::Unknown)
    }

    pub(super) fn is_normal(self) -> bool {
        matches!(self, Self::Complete | Self::Calls)
    }
}

/// Names a text that only grows. A reader that has a place in one text must start again in another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TextId(usize);

impl TextId {
    pub(crate) fn fresh() -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Draft {
    /// The answer's text, with any inline reasoning.
    pub(crate) text: String,
    /// Set when the text changes other than by growing.
    pub(crate) rewritten: Option<TextId>,
    /// Something has come after the text, so more text is no part of the same word or number.
    text_is_parted: bool,
    /// The text starts with JSON that a model left open when it declined, for the next model to finish.
    pub(super) has_declined_text: bool,
    /// The calls, once the reply is over.
    pub(super) calls: Vec<ToolCall>,
    /// The calls while they come.
    pub(super) joiner: Joiner,
    /// The calls as the last event of a stream lists them again.
    pub(super) restated: Joiner,
    /// The finish reason was a normal one, but the arguments of a call stop short.
    pub(super) has_cut_call: bool,
    /// The finish reason counts only if the stream is also closed.
    pub(super) end_is_tentative: bool,
    /// The finish reason, and what it means.
    pub(crate) end: Option<(End, String)>,
    /// The stream has not reached its last event.
    pub(crate) unfinished: bool,
    /// The event that closes the stream has come, so no more of the reply or of its usage will.
    pub(crate) closed: bool,
    /// Some reasoning came in a field, block or part of its own.
    pub(super) reasoning_apart: bool,
    pub(super) refusal: Option<String>,
    pub(super) failure: Option<Failure>,
    pub(super) usage: Usage,
    pub(super) blocks: Blocks,
    /// What the output items of Responses have shown.
    pub(super) items: Items,
    /// The `custom_id` of a batch line.
    pub(super) id: Option<String>,
}

impl Draft {
    /// Notes why the reply ended. Nothing undoes an earlier fault.
    pub(super) fn end_with(&mut self, end: End, reason: &str) {
        if self.end.as_ref().is_none_or(|(end, _)| end.is_normal()) {
            self.end = Some((end, reason.to_owned()));
        }
    }

    /// Gives a normal finish reason another meaning, which the content has shown.
    pub(super) fn correct_end(&mut self, meaning: End) {
        if let Some((end, _)) = &mut self.end
            && end.is_normal()
        {
            *end = meaning;
        }
    }

    /// Notes content. After a normal finish reason, it shows that the reply had not finished.
    pub(super) fn go_on(&mut self) {
        self.end.take_if(|(end, _)| end.is_normal());
    }

    /// Adds to the answer.
    pub(super) fn say(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        if std::mem::take(&mut self.text_is_parted) && !self.text.is_empty() {
            self.text.push('\n');
        }
        self.text += text;
    }

    /// Starts any further text on a new line, so that `1`, a tool and `2` do not read as `12`.
    pub(super) fn part_text(&mut self) {
        self.text_is_parted = true;
    }

    pub(super) fn replace_text(&mut self, text: String) {
        if !text.starts_with(&self.text) {
            self.rewritten = Some(TextId::fresh());
        }
        self.text = text;
    }

    /// Rejects the reply for a piece that may have held some of the answer. `what` is a phrase.
    pub(crate) fn not_understood(&mut self, what: &str) {
        self.fail(
            "not_an_envelope",
            format!("the reply holds {what}, which is not understood"),
        );
    }

    /// Rejects the reply for a piece of a `type` that is not known.
    pub(super) fn unknown_type(&mut self, piece: Item<'_>) {
        self.not_understood(&format!(
            "a piece of the type {}",
            quoted(&piece.get("type").text())
        ));
    }

    /// Adds a field to the answer. It must be a string, if it is there.
    pub(super) fn say_field(&mut self, text: Item<'_>) {
        match text.kind() {
            Kind::Null | Kind::String => self.say(&text.text()),
            kind => self.not_understood(&format!("a JSON {} in the place of text", kind.name())),
        }
    }

    /// Something that changes whenever the text or the calls do.
    pub(super) fn extent(&self) -> impl PartialEq + use<> {
        (
            self.text.len(),
            self.rewritten,
            self.joiner.size(),
            self.restated.size(),
        )
    }

    pub(super) fn has_content(&self) -> bool {
        !self.text.is_empty() || self.joiner.size() > 0 || self.restated.size() > 0
    }

    /// Notes the start of a reply. After content, that is a second one, and the two must not be joined.
    pub(super) fn begin(&mut self) {
        if self.has_content() {
            self.fail(
                "not_an_envelope",
                "expected one reply, found the start of a second".to_owned(),
            );
        }
    }

    /// Notes the finish reason, if `reason` is one. Gateways pass on those of other APIs.
    pub(super) fn finish(&mut self, reason: Item<'_>) {
        if !reason.is_null() {
            let reason = reason.str().unwrap_or(reason.raw().into());
            self.end_with(End::of_any(&reason), &reason);
        }
    }

    pub(super) fn count(&mut self, input: Item<'_>, output: Item<'_>) {
        self.usage.input_tokens = input.u64().or(self.usage.input_tokens);
        self.usage.output_tokens = output.u64().or(self.usage.output_tokens);
    }

    /// Notes a field that holds reasoning, as a string or as a list of parts.
    pub(super) fn note_reasoning(&mut self, reasoning: Item<'_>) {
        self.reasoning_apart |= reasoning.at(0).exists() || !reasoning.text().trim().is_empty();
    }

    pub(super) fn refuse(&mut self, text: &str) {
        if !text.is_empty() {
            self.refusal.get_or_insert_default().push_str(text);
        }
    }

    /// Makes the list of calls, now that the reply is over.
    pub(super) fn settle(&mut self) {
        if self.blocks.too_many {
            self.fail(
                "not_an_envelope",
                format!("the reply passes the limit of {MOST_BLOCKS} blocks"),
            );
        }
        self.unfinished |= self.end_is_tentative && !self.closed;
        let ends_normally = self.end.as_ref().is_some_and(|(end, _)| end.is_normal());
        match std::mem::take(&mut self.joiner).settle(std::mem::take(&mut self.restated)) {
            Ok(settled) => {
                self.calls = settled.calls;
                self.unfinished |= settled.is_unfinished;
                // Hosts have reported a spent budget as a normal end.
                if settled.is_cut && ends_normally {
                    self.has_cut_call = true;
                    self.correct_end(End::Cut);
                }
            }
            Err(conflict) if ends_normally => self.fail("ambiguous_call", conflict.message()),
            // The reply is cut or refused, which explains the conflict and rejects it already.
            Err(_) => self.unfinished = true,
        }
    }
}
