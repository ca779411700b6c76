//! The check of a reply in [`Mode::Tool`](super::Mode::Tool), where the answer is the arguments of
//! a call.

use crate::ask::tools::unknown_tool;
use crate::check::Check;
use crate::json::Doc;
use crate::llm_contract::LlmContract;
use crate::reply::Completion;
use crate::verdict::{Accepted, Fault, Layer, Rejection};

/// Checks a reply that should call `tool`, and nothing else.
pub(super) fn check_answer<T: LlmContract>(
    check: Check<'_>,
    tool: &str,
    completion: &Completion,
) -> Result<Accepted<T>, Rejection> {
    // The envelope comes first, because a reply that was cut can hold a call that looks whole.
    check.envelope(completion)?;
    match sole_arguments(tool, completion) {
        Ok(arguments) => check.arguments(arguments),
        Err(fault) => Err(check.reject(fault, completion.raw())),
    }
}

/// Makes the rejection's feedback ask for a call, where it would otherwise ask for an answer.
pub(super) fn word_as_call(rejection: Rejection, completion: &Completion) -> Rejection {
    if completion.calls().is_empty() {
        rejection.of_missing_call()
    } else {
        rejection.of_call()
    }
}

/// The arguments that the model gave to `tool`. Several calls are one answer only if their
/// arguments are equal, since nothing says which of two different ones the model meant.
pub(super) fn sole_arguments<'a>(tool: &str, completion: &'a Completion) -> Result<&'a str, Fault> {
    let calls = completion.calls();
    let Some((first, others)) = calls.split_first() else {
        return Err(missing_call(tool, completion));
    };
    if let Some(stranger) = calls.iter().find(|call| call.name() != tool) {
        return Err(unknown_tool(stranger.name(), [tool].into_iter()));
    }
    for other in others {
        if !is_same_json(other.arguments(), first.arguments()) {
            let message = "expected one call, found several that differ";
            return Err(Fault::new(Layer::Extract, "several_answers", message));
        }
    }
    Ok(first.arguments())
}

fn missing_call(tool: &str, completion: &Completion) -> Fault {
    if completion.text().trim().is_empty() {
        return crate::reply::text::empty();
    }
    let message = format!("expected a call to the tool `{tool}`");
    Fault::new(Layer::Extract, "no_call", message)
}

/// Whether two texts are equal, or spell the same JSON value.
fn is_same_json(a: &str, b: &str) -> bool {
    if a == b {
        return true;
    }
    match (Doc::trusted(a), Doc::trusted(b)) {
        (Some(a), Some(b)) => a.root().fingerprint() == b.root().fingerprint(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::is_same_json;

    #[test]
    fn arguments_are_compared_as_json() {
        let rows = [
            (r#"{"a": 1, "b": 2}"#, r#"{"b":2,"a":1}"#, true),
            (r#"{"a": 1}"#, r#"{"a": 2}"#, false),
            ("broken", "broken", true),
            ("broken", "also broken", false),
        ];
        for (a, b, expected) in rows {
            assert_eq!(is_same_json(a, b), expected, "{a} and {b}");
        }
    }
}
