//! A gateway with random bad habits, which streams known calls in pieces.

use std::collections::HashSet;

use contract_core::{Api, Completion, Extract, Layer, LlmContract, State};
use fastrand::Rng;
use serde_json::{Value, json};

/// The APIs that stream the arguments of a call in pieces.
pub const APIS: [Api; 4] = [Api::Chat, Api::Responses, Api::Anthropic, Api::Bedrock];

/// Each call's name and arguments, as `read --json` lists them.
pub fn listed(completion: &Completion) -> Value {
    let each = completion.calls().iter().map(|call| {
        let arguments = match call.arguments().trim() {
            "" | "null" => json!({}),
            text => serde_json::from_str(text).unwrap_or(Value::Null),
        };
        json!({ "name": call.name(), "arguments": arguments })
    });
    each.collect()
}

/// In a complete reply, each call has a name, no call is listed twice under one id, and no arguments stop short.
pub fn assert_calls_are_sound(completion: &Completion) {
    if completion.state() != State::Complete {
        return;
    }
    // The input of a custom tool is free text.
    let is_json = !json!(completion.turn()).to_string().contains("custom");
    let mut seen = HashSet::new();
    for call in completion.calls() {
        assert!(!call.name().is_empty());
        assert!(
            call.id().is_none() || seen.insert((call.id(), call.name(), call.arguments())),
            "{call:?}"
        );
        let any = Value::checker()
            .extract(Extract::Off)
            .check(call.arguments());
        let is_cut = any.is_err_and(|rejection| rejection.layer() == Layer::Truncation);
        assert!(
            !(is_json && is_cut && call.arguments().starts_with("{\"")),
            "{}",
            call.arguments()
        );
    }
}

/// The events as server-sent events.
pub fn sse(events: &[Value]) -> String {
    events
        .iter()
        .map(|event| format!("data: {event}\n\n"))
        .collect()
}

/// How the pieces of a call get their id, or their index.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Label {
    Always,
    OnTheFirst,
    Never,
    /// All calls have the same one.
    Shared,
    /// Each piece has a new one.
    Drifting,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Name {
    OnTheFirst,
    Always,
    Split,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Repeat {
    Never,
    InPlace,
    AtAnotherIndex,
}

#[derive(Clone, Copy, Debug)]
struct Habits {
    id: Label,
    index: Label,
    name: Name,
    repeat: Repeat,
    /// What the first piece has for arguments.
    head: &'static str,
    /// Each piece has all the arguments so far.
    cumulative: bool,
    interleaved: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Head,
    More,
    Again,
}

#[derive(Debug)]
struct Piece {
    call: usize,
    stage: Stage,
    name: &'static str,
    arguments: String,
}

/// What came of reading one stream.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// Complete, with the calls that were made.
    Right,
    /// Not complete.
    Rejected,
}

/// Streams random calls, and reads them.
///
/// # Panics
/// If the reading is complete, and has other calls than were made.
pub fn read_random_stream(api: Api, rng: &mut Rng) -> Reading {
    let calls = random_calls(rng);
    let habits = Habits::random(api, rng).within_reason(&calls);
    let mut queues: Vec<_> = calls
        .iter()
        .enumerate()
        .map(|(at, call)| habits.cut(at, call, rng))
        .collect();
    let mut events = Vec::new();
    while !queues.is_empty() {
        // A call starts after the calls before it have, so that their order is known.
        let started = queues
            .iter()
            .take_while(|queue| queue[0].stage != Stage::Head)
            .count();
        let next = if habits.interleaved {
            rng.usize(..queues.len().min(started + 1))
        } else {
            0
        };
        let piece = queues[next].remove(0);
        events.push(habits.event(api, &piece, events.len()));
        queues.retain(|queue| !queue.is_empty());
    }
    events.extend(ending(api, calls.len()));
    let completion = Completion::read(sse(&events));
    assert_calls_are_sound(&completion);
    if completion.state() != State::Complete {
        return Reading::Rejected;
    }
    let made: Value = calls
        .iter()
        .map(|(name, arguments)| json!({ "name": name, "arguments": arguments }))
        .collect();
    assert!(
        listed(&completion) == made,
        "{habits:?}\nmade {made}\nread {}\n{}",
        listed(&completion),
        sse(&events)
    );
    Reading::Right
}

fn random_calls(rng: &mut Rng) -> Vec<(&'static str, Value)> {
    let mut calls = Vec::new();
    let mut bare = vec!["cancel_all", "ping_all"];
    for nights in 0..rng.u8(1..=3) {
        let arguments = match rng.u8(..4) {
            0 => json!({ "city": "Tartu", "nights": nights }),
            1 => json!({ "city": { "city": format!("{{\"{nights}}} \\") } }),
            2 => json!({ "stays": [{ "nights": nights }, {}] }),
            _ => json!({}),
        };
        if arguments != json!({}) {
            calls.push((pick(rng, &["book_room", "quote_room"]), arguments));
        } else if let Some(name) = bare.pop() {
            calls.push((name, arguments));
        }
    }
    calls
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

impl Habits {
    fn random(api: Api, rng: &mut Rng) -> Self {
        use Label::{Always, Drifting, Never, OnTheFirst, Shared};
        let mut habits = Self {
            id: pick(
                rng,
                &[
                    OnTheFirst, OnTheFirst, Always, Always, Never, Shared, Drifting,
                ],
            ),
            index: pick(
                rng,
                &[Always, Always, Always, OnTheFirst, Never, Shared, Drifting],
            ),
            name: pick(
                rng,
                &[
                    Name::OnTheFirst,
                    Name::OnTheFirst,
                    Name::Always,
                    Name::Split,
                ],
            ),
            repeat: pick(
                rng,
                &[
                    Repeat::Never,
                    Repeat::Never,
                    Repeat::InPlace,
                    Repeat::AtAnotherIndex,
                ],
            ),
            head: pick(rng, &["", "", "{}"]),
            cumulative: rng.u8(..6) == 0,
            interleaved: rng.u8(..3) == 0,
        };
        if api != Api::Chat {
            habits.name = Name::OnTheFirst;
        }
        habits
    }

    /// Leaves out the habits whose stream is, byte for byte, a well-formed stream of other calls.
    fn within_reason(self, calls: &[(&str, Value)]) -> Self {
        use Label::{Drifting, Never, Shared};
        let mut habits = self;
        // Two calls of one tool that are open at once, with the same labels, are one call that names itself twice.
        let tools: HashSet<_> = calls.iter().map(|(name, _)| name).collect();
        let shares_labels = matches!(self.id, Never | Shared) && self.index != Label::Always;
        // The end of a name goes to the call that has just started.
        if (shares_labels && tools.len() < calls.len())
            || (self.name == Name::Split && self.index != Label::Always)
        {
            habits.interleaved = false;
        }
        // Without a lasting id, a repeat under a new label is a second call.
        let is_new_index = habits.repeat == Repeat::AtAnotherIndex || habits.index == Drifting;
        if habits.id == Drifting || (habits.id == Never && is_new_index) {
            habits.repeat = Repeat::Never;
        }
        habits
    }

    fn cut(
        self,
        call: usize,
        (name, arguments): &(&'static str, Value),
        rng: &mut Rng,
    ) -> Vec<Piece> {
        let piece = |stage, name, arguments: &str| Piece {
            call,
            stage,
            name,
            arguments: arguments.to_owned(),
        };
        let mut pieces = vec![piece(Stage::Head, name, self.head)];
        if self.name == Name::Split {
            let (start, rest) = name.split_at(name.find('_').unwrap_or(1));
            pieces = vec![piece(Stage::Head, start, ""), piece(Stage::More, rest, "")];
        }
        let text = arguments.to_string();
        let later_name = if self.name == Name::Always { name } else { "" };
        let mut sent = if text == "{}" { text.len() } else { 0 };
        while sent < text.len() {
            // At least two pieces, since one whole piece under new labels is a well-formed second call.
            let end = rng.usize(sent + 1..=text.len() - usize::from(sent == 0));
            pieces.push(piece(
                Stage::More,
                later_name,
                &text[if self.cumulative { 0 } else { sent }..end],
            ));
            sent = end;
        }
        if self.repeat != Repeat::Never {
            pieces.push(piece(Stage::Again, name, &text));
        }
        pieces
    }

    fn event(self, api: Api, piece: &Piece, position: usize) -> Value {
        let number = |label| match label {
            Label::OnTheFirst if piece.stage == Stage::More => None,
            Label::Always | Label::OnTheFirst => Some(piece.call),
            Label::Never => None,
            Label::Shared => Some(0),
            Label::Drifting => Some(position),
        };
        let id = number(self.id).map(|number| format!("c{number}"));
        let mut index = number(self.index);
        if piece.stage == Stage::Again && self.repeat == Repeat::AtAnotherIndex {
            index = Some(100 + piece.call);
        }
        let Piece {
            name, arguments, ..
        } = piece;
        let input = || serde_json::from_str(arguments).unwrap_or(json!({}));
        let item = json!({ "type": "function_call", "id": id, "call_id": id, "name": name, "arguments": arguments });
        match (api, piece.stage) {
            (Api::Responses, Stage::Head) => {
                json!({ "type": "response.output_item.added", "output_index": index, "item": item })
            }
            (Api::Responses, Stage::More) => {
                json!({ "type": "response.function_call_arguments.delta", "output_index": index, "item_id": id, "delta": arguments })
            }
            (Api::Responses, Stage::Again) => {
                json!({ "type": "response.output_item.done", "output_index": index, "item": item })
            }
            (Api::Anthropic, Stage::More) => {
                json!({ "type": "content_block_delta", "index": index, "delta": { "type": "input_json_delta", "partial_json": arguments } })
            }
            (Api::Anthropic, _) => {
                json!({ "type": "content_block_start", "index": index, "content_block": { "type": "tool_use", "id": id, "name": name, "input": input() } })
            }
            (Api::Bedrock, Stage::More) => {
                json!({ "contentBlockDelta": { "contentBlockIndex": index, "delta": { "toolUse": { "input": arguments } } } })
            }
            (Api::Bedrock, _) => {
                json!({ "contentBlockStart": { "contentBlockIndex": index, "start": { "toolUse": { "toolUseId": id, "name": name, "input": input() } } } })
            }
            _ => {
                json!({ "choices": [{ "delta": { "tool_calls": [{ "index": index, "id": id, "function": { "name": name, "arguments": arguments } }] } }] })
            }
        }
    }
}

/// The events that end a reply with this many calls.
pub fn ending(api: Api, calls: usize) -> Vec<Value> {
    let stops = |stop: fn(usize) -> Value, last| (0..calls).map(stop).chain([last]).collect();
    match api {
        Api::Responses => {
            vec![
                json!({ "type": "response.completed", "response": { "status": "completed", "output": [] } }),
            ]
        }
        Api::Anthropic => stops(
            |index| json!({ "type": "content_block_stop", "index": index }),
            json!({ "type": "message_delta", "delta": { "stop_reason": "tool_use" } }),
        ),
        Api::Bedrock => stops(
            |index| json!({ "contentBlockStop": { "contentBlockIndex": index } }),
            json!({ "messageStop": { "stopReason": "tool_use" } }),
        ),
        _ => vec![json!({ "choices": [{ "delta": {}, "finish_reason": "tool_calls" }] })],
    }
}
