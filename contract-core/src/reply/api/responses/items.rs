//! The output items of a response: messages, calls, reasoning, and the work of the server's own
//! tools.

use std::collections::HashSet;

use crate::json::Item;
use crate::reply::blocks::{Blocks, Holds};
use crate::reply::join::{Joiner, Piece, Stage, index_in};
use crate::reply::tokens::Tokens;
use crate::reply::{Draft, End};

/// Items other than function calls that wait for the client, until an item gives their output.
const CLIENT_CALLS: [&str; 6] = [
    "custom_tool_call",
    "computer_call",
    "local_shell_call",
    "shell_call",
    "apply_patch_call",
    "mcp_approval_request",
];

/// What the items have shown, beside their text and calls.
#[derive(Clone, Debug, Default)]
pub(in crate::reply) struct Items {
    /// Where the text of the message that is streaming starts.
    message_start: usize,
    /// The deltas of a message differ from the text that it ended with.
    has_unclear_text: bool,
    /// A message or a call was left incomplete, whatever the status of the response says.
    is_half_made: bool,
    /// The `call_id` of each item that is not a function call and waits for an output.
    awaited: HashSet<String>,
    /// The `call_id` of each output.
    answered: HashSet<String>,
    /// The items that the response ended with, as they were written.
    output: Option<Box<str>>,
}

impl Items {
    /// Whether the response holds the output of this call, so that the server has run it.
    pub(super) fn is_answered(&self, call_id: &str) -> bool {
        !call_id.is_empty() && self.answered.contains(call_id)
    }
}

/// Reads an item that a stream has begun.
pub(super) fn announce(index: Item<'_>, item: Item<'_>, draft: &mut Draft) {
    let holds = holds(item);
    draft
        .blocks
        .push(Some(index_in(index).unwrap_or(0)), holds, item);
    note_waiting(item, &mut draft.items);
    if holds == Holds::Call {
        let is_finished =
            item.get("status").text() == "completed" && !item.get("arguments").text().is_empty();
        draft.joiner.add(&piece_of(Stage::Start, item).at(index));
        if is_finished {
            draft
                .joiner
                .add(&piece_of(Stage::Arguments, item).at(index));
        }
    } else if holds != Holds::Reasoning {
        end_message(draft);
    }
}

/// Reads an item that a stream has finished, and holds it against its deltas.
pub(super) fn finish(index: Item<'_>, item: Item<'_>, draft: &mut Draft) {
    let holds = holds(item);
    draft
        .blocks
        .replace(index_in(index).unwrap_or(0), holds, item);
    note_finished(item, draft);
    match holds {
        Holds::Call => draft.joiner.add(&piece_of(Stage::End, item).at(index)),
        Holds::Text => {
            confirm_text(&text_of(item), draft);
            end_message(draft);
        }
        // Text that was streamed as the answer has turned out to be commentary.
        Holds::Commentary => {
            let streamed = draft
                .text
                .get(draft.items.message_start..)
                .unwrap_or_default();
            draft.items.has_unclear_text |= !streamed.is_empty();
        }
        Holds::Reasoning | Holds::Other => {}
    }
}

/// Takes the list of items that a response ends with in place of those that were streamed.
pub(super) fn replace_all(output: Item<'_>, draft: &mut Draft) {
    match draft.items.output.as_deref() {
        Some(earlier) if earlier == output.raw() => return,
        Some(_) => {
            return draft.fail("not_an_envelope", "expected one response, found a second");
        }
        None => {}
    }
    let is_half_made = draft.items.is_half_made;
    draft.items = Items {
        is_half_made,
        output: Some(output.raw().into()),
        ..Items::default()
    };
    draft.blocks = Blocks::default();
    draft.restated = Joiner::default();
    let mut messages: Vec<String> = Vec::new();
    let mut tokens = Tokens::default();
    for item in output.items() {
        let holds = holds(item);
        note_finished(item, draft);
        if holds == Holds::Call {
            draft.restated.add(&piece_of(Stage::Listed, item));
        }
        if holds == Holds::Text {
            let text = text_of(item);
            // OpenAI has sent one message twice.
            if messages.last() == Some(&text) {
                continue;
            }
            messages.push(text);
            for part in item.get("content").items() {
                tokens.add(part.get("logprobs"), "logprob");
            }
        }
        draft.blocks.push(None, holds, item);
    }
    messages.retain(|text| !text.is_empty());
    // Each message is a text of its own: `1` and `2` are not `12`.
    draft.replace_text(messages.join("\n"));
    // The tokens of the deltas stand if the last event does not list them again.
    if tokens.run_of(&draft.text).is_some() {
        draft.tokens = tokens;
    }
}

/// Holds the deltas of a message against the whole text that a closing event gives.
pub(super) fn confirm_text(whole: &str, draft: &mut Draft) {
    let streamed = draft
        .text
        .get(draft.items.message_start..)
        .unwrap_or_default();
    let is_repeat = draft
        .text
        .strip_suffix(whole)
        .is_some_and(|before| before.is_empty() || before.ends_with('\n'));
    if is_repeat || streamed.ends_with(whole) {
        return;
    }
    let streamed = streamed.strip_prefix('\n').unwrap_or(streamed);
    match whole.strip_prefix(streamed) {
        Some(rest) => draft.say(rest),
        None => draft.items.has_unclear_text |= whole.trim() != streamed.trim(),
    }
}

/// Notes a refusal that is given whole, unless its deltas have come.
pub(super) fn note_refusal(part: Item<'_>, draft: &mut Draft) {
    draft
        .refusal
        .get_or_insert_with(|| part.get("refusal").text().into());
}

/// Corrects the ending from the items. They may show a cut, or a call that waits, where the status
/// of the response says only `completed`.
pub(super) fn conclude(draft: &mut Draft) {
    let items = &draft.items;
    draft
        .calls
        .retain(|call| !items.is_answered(call.id().unwrap_or_default()));
    let waits = items
        .awaited
        .iter()
        .any(|call_id| !items.answered.contains(call_id));
    if items.is_half_made {
        draft.end_with(End::Cut, "incomplete");
    } else if waits {
        draft.correct_end(End::Calls);
    }
    if draft.items.has_unclear_text && draft.ends_normally() {
        draft.not_understood("a message whose deltas and whole text differ");
    }
}

fn end_message(draft: &mut Draft) {
    draft.part_text();
    draft.items.message_start = draft.text.len();
}

fn holds(item: Item<'_>) -> Holds {
    match &*item.get("type").text() {
        "message" if item.get("phase").text() == "commentary" => Holds::Commentary,
        "message" => Holds::Text,
        "reasoning" => Holds::Reasoning,
        "function_call" => Holds::Call,
        _ => Holds::Other,
    }
}

fn text_of(message: Item<'_>) -> String {
    let parts = message.get("content").items();
    parts
        .filter(|part| part.get("type").text() == "output_text")
        .map(|part| part.get("text").text())
        .collect()
}

fn piece_of(stage: Stage, call: Item<'_>) -> Piece<'_> {
    let mut piece = Piece::new(
        stage,
        call.get("call_id"),
        call.get("name"),
        call.get("arguments"),
    );
    piece.item_id = call.get("id").text();
    // The `delete` of a namespace is not the tool named `delete`. `functions` is where tools are by
    // default.
    let namespace = call.get("namespace").text();
    if !piece.name.is_empty() && !["", "functions", &piece.name].contains(&&*namespace) {
        piece.name = format!("{namespace}.{}", piece.name).into();
    }
    piece
}

fn note_finished(item: Item<'_>, draft: &mut Draft) {
    let holds = holds(item);
    let status = item.get("status").text();
    note_waiting(item, &mut draft.items);
    match holds {
        Holds::Call => {
            let is_blank = item.get("arguments").is_null() || item.get("arguments").raw() == "\"\"";
            draft.items.is_half_made |=
                status == "incomplete" || (status == "in_progress" && is_blank);
        }
        Holds::Text | Holds::Commentary => {
            draft.items.is_half_made |= status == "incomplete";
            for part in item.get("content").items() {
                match &*part.get("type").text() {
                    "refusal" => note_refusal(part, draft),
                    "output_text" | "reasoning_text" | "output_audio" | "output_image" => {}
                    _ => draft.unknown_type(part),
                }
            }
        }
        Holds::Reasoning => {
            for key in ["summary", "content", "encrypted_content"] {
                draft.note_reasoning(item.get(key));
            }
        }
        Holds::Other => {}
    }
}

/// An item of a kind that is not known waits for the client if it has a `call_id` to answer.
fn note_waiting(item: Item<'_>, items: &mut Items) {
    let kind = item.get("type").text();
    let call_id = item.get("call_id").text();
    if kind.ends_with("_output") {
        items.answered.insert(call_id.into());
        return;
    }
    let waits = match &*item.get("execution").text() {
        "client" => true,
        "server" => false,
        _ => CLIENT_CALLS.contains(&&*kind) || (holds(item) == Holds::Other && !call_id.is_empty()),
    };
    if waits {
        // An approval is not answered by an output, so it is kept under a name that no output has.
        items.awaited.insert(if kind.ends_with("_request") {
            kind.into()
        } else {
            call_id.into()
        });
    }
}
