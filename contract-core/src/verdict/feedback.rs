//! Words a rejection for the model.

use std::fmt::Write;

use super::{Fault, Violation};
use crate::json::visible::excerpt;

/// The list stops before it passes this many bytes. That leaves room for the closing sentences
/// within the 4,000 bytes that `Rejection::feedback` promises.
const LONGEST_LIST: usize = 3800;
const LONGEST_VIOLATION: usize = 500;
const LONGEST_HINT: usize = 1000;
const LONGEST_ITEM: usize = 300;

/// How feedback starts. Stored histories have these words, and `before_feedback` must find them.
const OF_REPLY: &str = "Your reply was not accepted:\n";
const OF_CALL: &str = "The call was not accepted, so the tool did not run:\n";

/// Gives the part of a message with the user's role that stands before any feedback.
pub(crate) fn before_feedback(text: &str) -> &str {
    let starts = [OF_REPLY, OF_CALL].map(|opening| text.find(opening.trim_end()));
    &text[..starts.into_iter().flatten().min().unwrap_or(text.len())]
}

/// What was rejected, which decides what the model is asked to do.
#[derive(Clone, Copy)]
pub(super) enum Subject {
    Answer,
    /// An answer in plain text.
    Text,
    Call,
    /// A reply with no call, where one was due.
    MissingCall,
}

/// The parts of an answer that are asked for again.
#[derive(Default)]
pub(crate) struct Wanted {
    /// The fields of the root that had no fault are not wanted.
    pub(crate) only_fields: bool,
    /// The path and the text of each item that is wanted. With none, lists are wanted whole.
    pub(crate) items: Vec<(String, String)>,
}

pub(super) fn feedback(fault: &Fault, subject: Subject, wanted: &Wanted) -> String {
    let mut out = String::from(match subject {
        Subject::Answer | Subject::Text | Subject::MissingCall => OF_REPLY,
        Subject::Call => OF_CALL,
    });
    let mut unlisted = fault.violations.len() + fault.omitted;
    for violation in &fault.violations {
        let line = line(violation);
        if out.len() + line.len() > LONGEST_LIST {
            break;
        }
        out.extend([&line, "\n"]);
        unlisted -= 1;
    }
    if unlisted > 0 {
        let _ = writeln!(out, "- and {unlisted} more");
    }
    if wanted.items.is_empty() {
        return out + instruction(fault, subject, wanted);
    }
    // A model cannot count to an index, and the list may have changed since it wrote it.
    out += "These are the items at fault:\n";
    for (path, text) in &wanted.items {
        let _ = writeln!(out, "{path} = {}", excerpt(text, LONGEST_ITEM));
    }
    out += match subject {
        Subject::Call => "Call the tool again",
        _ if wanted.only_fields => {
            "Send only the fields at fault again, corrected, as one JSON object"
        }
        _ => "Answer again in the same form, as one JSON value",
    };
    out + ", with only these items in their list, each one corrected and complete, in this order. \
           The other items are kept, so do not repeat them."
}

fn line(violation: &Violation) -> String {
    if let Some(length) = violation.sayable_path {
        let path = excerpt(
            violation.path().get(..length).unwrap_or("$"),
            LONGEST_VIOLATION,
        );
        return match violation.code() {
            "not_allowed" => format!("- {path}: has a key that the schema does not list"),
            _ => format!("- {path}: must pass a rule of the program"),
        };
    }
    let mut said = String::new();
    let _ = violation.worded(violation.path(), &mut said);
    let said = excerpt(&said, LONGEST_VIOLATION);
    let line = match (violation.quote(), violation.code()) {
        (None, _) => format!("- {said}"),
        // For a value that its type refused, the quotation is the type's own message.
        (Some(reason), "invalid_value") => format!("- {said} (reason: {reason})"),
        (Some(quote), _) => format!("- {said} (got: {quote})"),
    };
    match violation.hint_text() {
        Some(hint) => format!("{line} (hint: {})", excerpt(hint, LONGEST_HINT)),
        None => line,
    }
}

/// Gives the last sentence of the feedback.
fn instruction(fault: &Fault, subject: Subject, wanted: &Wanted) -> &'static str {
    let first_code = fault.violations.first().map(Violation::code);
    match (subject, first_code) {
        (Subject::Answer, _) if wanted.only_fields => {
            "Send only these fields again, corrected, as one JSON object."
        }
        (Subject::Answer, _) => {
            "Send the whole answer again, corrected, as one JSON value that fits the schema."
        }
        (Subject::Text, Some("pending_call")) => {
            "Make the call as a real tool call, or answer in plain text."
        }
        (Subject::Text, _) => "Send the whole answer again, corrected, as plain text.",
        (Subject::Call, Some("unknown_tool")) => "Correct the name, and call the tool again.",
        (Subject::Call, _) => "Correct the arguments, and call the tool again with all of them.",
        (Subject::MissingCall, _) => "Call the tool, with arguments that fit its schema.",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verdict::Layer;

    #[test]
    fn a_quotation_is_labelled_by_what_it_is() {
        let wrong = || Violation::new("is wrong");
        let table = [
            (wrong(), "- $: is wrong"),
            (wrong().quoting("7"), "- $: is wrong (got: 7)"),
            (
                wrong().quoting("7").hint("try 8").hint("or 9"),
                "- $: is wrong (got: 7) (hint: try 8; or 9)",
            ),
            (
                wrong().with_code("invalid_value").quoting("odd"),
                "- $: is wrong (reason: odd)",
            ),
        ];
        for (violation, expected) in table {
            assert_eq!(line(&violation), expected);
        }
    }

    #[test]
    fn a_long_list_is_cut_and_the_rest_is_counted() {
        let violation = Violation::new("x".repeat(400));
        let fault = Fault {
            violations: vec![violation.clone(); 20],
            omitted: 5,
            ..Fault::one(Layer::Domain, violation)
        };
        let text = feedback(&fault, Subject::Answer, &Wanted::default());
        assert!(text.len() < 4000);
        assert_eq!(text.matches("- $: ").count(), 9);
        assert!(text.contains("- and 16 more\n"));
    }
}
