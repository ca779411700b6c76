//! Finds a tool call whose control tokens a server has stripped, so that only words are left of it.

use std::ops::Range;

/// What stands after `to=` when gpt-oss or GPT addresses a tool.
const RECIPIENTS: [&str; 2] = ["functions.", "multi_tool_use."];

/// What stands before `to=` in the header of such a message, whatever the tool is.
const HEADERS: [&str; 3] = ["assistant ", "commentary ", "analysis "];

/// What Gemma and Kimi write before a tool's name, in a call or in its result.
const NAME_PREFIXES: [&str; 3] = ["call:", "response:", "functions."];

/// What Phi writes before its list of calls.
const LIST_PREFIX: &str = "functools";

/// The offset of each call in `prose`, in order. That is a stretch of `text` with no bracket in it.
pub(crate) fn in_prose(text: &str, prose: Range<usize>) -> impl Iterator<Item = usize> {
    let (words, next) = (&text[prose.clone()], &text[prose.end..]);
    let equals = memchr::memchr_iter(b'=', words.as_bytes());
    let recipients = equals.filter_map(|at| recipient(&words[..at], &words[at + 1..]));
    recipients
        .chain(name_before_arguments(words, next))
        .map(move |at| prose.start + at)
}

/// Where `to=` starts, if the `=` between `before` and `after` gives a message to a tool.
fn recipient(before: &str, after: &str) -> Option<usize> {
    let header = before.strip_suffix("to")?;
    let is_call = RECIPIENTS.iter().any(|start| after.starts_with(start))
        || HEADERS.iter().any(|end| header.ends_with(end));
    is_call.then_some(header.len())
}

/// Where a call starts, if `words` end with its name and `next` starts with its arguments.
fn name_before_arguments(words: &str, next: &str) -> Option<usize> {
    if next.starts_with('[') {
        return words.strip_suffix(LIST_PREFIX).map(str::len);
    }
    if !next.starts_with('{') && !is_fence(next) {
        return None;
    }
    let is_glued = words.ends_with(|c: char| !c.is_whitespace());
    let named = words.trim_end().trim_end_matches('(');
    let before = named.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_-.:".contains(c));
    let word = &named[before.len()..];
    let is_name = |text: &str| text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    // With a blank after its colon, the word is prose unless the name touches its arguments.
    if is_glued && is_name(word) && !word.ends_with([':', '.']) && before.ends_with("call: ") {
        return Some(before.len() - "call: ".len());
    }
    let starts_call = |&(at, prefix): &(usize, &str)| {
        !word[..at].ends_with(|c: char| c.is_ascii_alphanumeric())
            && is_name(&word[at + prefix.len()..])
            && (is_glued || prefix == "call:")
    };
    let mut prefixes = NAME_PREFIXES.iter().flat_map(|it| word.match_indices(it));
    prefixes.find(starts_call).map(|(at, _)| before.len() + at)
}

fn is_fence(text: &str) -> bool {
    text.starts_with("```") || text.starts_with("~~~")
}
