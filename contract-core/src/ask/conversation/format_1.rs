//! Rewrites the state of a conversation that was parked in format 1 as today's.

use serde_json::{Value, json};

use super::call::State;
use super::chat::Chat;
use crate::verdict::CallId;

/// Whatever is damaged stays so, and fails when it is read. Each worker gets the same ids from one
/// text, since its `checksum` is the seed.
pub(super) fn migrate(state: &mut Value, checksum: &str) {
    let Some(Value::Array(attempts)) = state.pointer_mut("/session/attempts") else {
        return;
    };
    attempts.iter_mut().for_each(flatten_attempt);
    let steps = attempts.len();
    if let Some(Value::Array(calls)) = state.get_mut("calls") {
        let has_started = |call: &Value| call["may_have_run"] == true || !call["result"].is_null();
        let last_started = calls.iter().rposition(has_started);
        for (index, call) in calls
            .iter_mut()
            .enumerate()
            .filter(|(_, it)| it.is_object())
        {
            // The first call that could run was handed out at once, so any before that one waited.
            let was_passed_over = last_started.is_none_or(|last| index < last);
            let state = state_of(call, was_passed_over);
            call["has_waited"] = json!(state == State::Waiting || call["is_approved"] == true);
            call["call_id"] = json!(CallId::unsealed(steps, index));
            call["state"] = json!(state);
        }
    }
    state["chat"] = json!(Chat {
        seed: checksum.to_owned(),
        steps,
        ..Chat::default()
    });
}

fn state_of(call: &Value, was_passed_over: bool) -> State {
    match serde_json::from_value(call["result"].clone()) {
        Ok(result) => State::Done(result),
        Err(_) if call["may_have_run"] == true => State::HandedOut,
        Err(_) if call["is_approved"] == true => State::Approved,
        Err(_) if was_passed_over => State::Waiting,
        Err(_) => State::Ready,
    }
}

/// An attempt had the same keys, with some of them in objects of their own.
fn flatten_attempt(attempt: &mut Value) {
    let Value::Object(keys) = attempt else { return };
    keys.insert("violations".to_owned(), json!([]));
    for holder in ["receipt", "rejection", "fault"] {
        if let Some(Value::Object(inner)) = keys.shift_remove(holder) {
            keys.extend(inner);
        }
    }
}
