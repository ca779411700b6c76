//! The marks that models write into their text: reasoning tags, leaked tool calls and control tokens.
//!
//! To teach the check another model's marks, add them to the tables in this file. A control token that no table lists
//! rejects the reply, since nothing says what it encloses.

/// The names of tags that enclose reasoning, in any letter case and with any `prefix:`.
const REASONING_TAGS: &[&str] = &[
    "think",
    "thinking",
    "thought",
    "thoughts",
    "reasoning",
    "analysis",
    "scratchpad",
    "chain_of_thought",
    "inner_monologue",
    "thought_process",
    "longcat_think",
    "think_fast",
    "think_faster",
];

/// The tokens that open and close reasoning, for models that do not use a tag.
const REASONING_TOKENS: &[(&str, &str)] = &[
    ("[THINK]", "[/THINK]"),                    // Mistral
    ("◁think▷", "◁/think▷"),                    // Kimi
    ("<|channel>thought", "<channel|>"),        // Gemma
    ("<unused94>", "<unused95>"),               // MedGemma
    ("<|START_THINKING|>", "<|END_THINKING|>"), // Cohere
];

/// Tokens that only end a turn or frame the answer.
const FRAME_TOKENS: &[&str] = &[
    "<|im_end|>",
    "<|endoftext|>",
    "<|end_of_text|>",
    "<|end_of_turn|>",
    "<|endofturn|>",
    "<|eot_id|>",
    "<|eot|>",
    "<|end|>",
    "<|return|>",
    "<|message|>",
    "<|START_RESPONSE|>",
    "<|END_RESPONSE|>",
    "<|START_TEXT|>",
    "<|END_TEXT|>",
    "<|END_OF_TURN_TOKEN|>",
    "<|begin_of_box|>",
    "<|end_of_box|>",
    "<｜end▁of▁sentence｜>",
    "<end_of_turn>",
    "<turn|>",
    "<eos>",
    "</s>",
];

/// A tag, a control token or a fence whose name holds one of these belongs to a tool call, or to its result.
const CALL_WORDS: &[&str] = &[
    "tool_call",
    "toolcall",
    "tool_use",
    "tool_code",
    "tool_request",
    "tool_response",
    "tool_result",
    "tool_output",
    "function_call",
    "function_response",
    "function_result",
    "mcp_tool",
    "arg_value",
];

/// Tags that belong to a tool call only when they name it, as `<function=book>` and `<invoke name="book">` do.
const NAMING_CALL_TAGS: &[&str] = &["function", "invoke", "parameter", "tool"];

/// The starts of other tokens of a tool call, or of its result.
const CALL_TOKENS: &[&str] = &[
    "[TOOL_CALLS]",
    "[TOOL_REQUEST]",
    "[TOOL_RESULT]",
    "[TOOL_RESULTS]",
    "[TOOL_CONTENT]",
    "[ARGS]",
    "<|call|>",
    "<|python_tag|>",
    "<|eom_id|>",
    "<|action_start|>",
    "<|START_ACTION|>",
    "<|observation|>",
    "<|tools_prefix|>",
    "<|start|>functions",
    "<|start|>assistant to=",
    "<｜DSML｜",
];

/// The starts of control tokens that look like plain tags.
const PLAIN_CONTROL_TOKENS: &[&str] = &["<start_of_turn>", "<unused", "<ctrl"];

/// No mark is longer than this many bytes. The bound keeps a search for marks linear.
const LONGEST: usize = 200;

/// What a mark says of the text around it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mark<'a> {
    /// Reasoning starts here.
    Open(Closer<'a>),
    /// Reasoning ends here.
    Close,
    /// The mark ends a turn or frames the answer, and can be passed over.
    Frame,
    /// The mark belongs to a tool call that was written as text, or to a result for one.
    Call,
    /// The mark is a control token that no table lists.
    Unknown,
}

/// What ends a stretch of reasoning.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Closer<'a> {
    /// The closing tag of this name.
    Tag(&'a str),
    Token(&'static str),
    /// The end of a gpt-oss message, or the start of the next one.
    Channel,
    /// `assistantfinal`, which is what is left of gpt-oss's markers when a server strips them.
    StrippedChannel,
}

impl Closer<'_> {
    /// The most bytes that this closer takes in practice.
    pub(crate) fn longest(self) -> usize {
        match self {
            Self::Tag(name) => name.len() + "</ >".len(),
            Self::Token(token) => token.len(),
            Self::Channel | Self::StrippedChannel => "assistantfinal".len(),
        }
    }

    /// The length of this closer at the start of `text`. A token that has a meaning of its own has the length zero, so
    /// that it is read next.
    pub(crate) fn length_at(self, text: &str) -> Option<usize> {
        match self {
            Self::Tag(name) => {
                let tag = Tag::at_start_of(text)?;
                (tag.closes && tag.name.eq_ignore_ascii_case(name)).then_some(tag.length)
            }
            Self::Token(token) => starts_with_token(text, token).then_some(token.len()),
            Self::Channel => {
                let ends = [
                    "<|end|>",
                    "<|return|>",
                    "<|call|>",
                    "<|start|>",
                    "<|channel|>",
                ];
                ends.iter().any(|end| text.starts_with(end)).then_some(0)
            }
            Self::StrippedChannel => text
                .starts_with("assistantfinal")
                .then_some("assistantfinal".len()),
        }
    }
}

/// The mark that `text` starts with, and its length.
#[inline]
pub(crate) fn at_start_of(text: &str) -> Option<(Mark<'_>, usize)> {
    // Most brackets start JSON, so they are ruled out before any table is read.
    match text.as_bytes() {
        [b'[', b'A' | b'T' | b't' | b'/', ..] => listed_token(text),
        [b'<', ..] => listed_token(text)
            .or_else(|| channel(text))
            .or_else(|| control_token(text))
            .or_else(|| tag(text)),
        // These bytes are `◁`.
        [0xe2, 0x97, 0x81, ..] => listed_token(text).or_else(|| control_token(text)),
        _ => None,
    }
}

/// The mark at the very start of a gpt-oss reply whose markers were stripped.
pub(crate) fn stripped(text: &str) -> Option<Mark<'static>> {
    let thought = text
        .strip_prefix("assistant")
        .unwrap_or(text)
        .strip_prefix("analysis")?;
    // With the marker gone, the thought follows the channel's name with no space, unlike a word in a sentence.
    let glued = thought.starts_with(|c: char| c.is_uppercase() || matches!(c, '{' | '[' | '"'));
    if thought.starts_with(" to=") {
        Some(Mark::Call)
    } else if glued || thought.contains("assistantfinal") {
        Some(Mark::Open(Closer::StrippedChannel))
    } else {
        None
    }
}

/// Whether more text could still make `text` start with a [`stripped`] mark.
pub(crate) fn may_become_stripped(text: &str) -> bool {
    let starts = ["analysis to=", "assistantanalysis to="];
    starts.iter().any(|start| start.starts_with(text))
}

/// Whether more text could still change which mark, if any, `text` starts with.
pub(crate) fn may_be_unfinished(text: &str) -> bool {
    if text.len() >= LONGEST || text.contains(['\n', '{']) {
        return false;
    }
    if text.starts_with("<|channel|>") || text.starts_with("<|start|>") {
        return !text.contains("<|message|>");
    }
    let openers = REASONING_TOKENS.iter().map(|(open, _)| open);
    let starts_a_token = |token: &&str| token.len() > text.len() && starts_with_token(token, text);
    let is_open_tag = text.starts_with(['<', '◁']) && !text.contains(['>', '▷']);
    is_open_tag || openers.chain(CALL_TOKENS).any(starts_a_token)
}

/// Whether the name of a tag, a control token or a fence says that it holds a tool call or a result.
pub(super) fn names_a_call(name: &str) -> bool {
    let holds = |word: &str| {
        name.as_bytes()
            .windows(word.len())
            .any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
    };
    if name.contains(['▁', '-']) {
        return names_a_call(&name.replace(['▁', '-'], "_"));
    }
    CALL_WORDS.iter().any(|word| holds(word))
}

fn starts_with_token(text: &str, token: &str) -> bool {
    let start = text.as_bytes().get(..token.len());
    start.is_some_and(|start| start.eq_ignore_ascii_case(token.as_bytes()))
}

fn listed_token(text: &str) -> Option<(Mark<'static>, usize)> {
    for (open, close) in REASONING_TOKENS {
        if starts_with_token(text, open) {
            return Some((Mark::Open(Closer::Token(close)), open.len()));
        }
        if starts_with_token(text, close) {
            return Some((Mark::Close, close.len()));
        }
    }
    let tables = [
        (FRAME_TOKENS, Mark::Frame),
        (CALL_TOKENS, Mark::Call),
        (PLAIN_CONTROL_TOKENS, Mark::Unknown),
    ];
    for (tokens, mark) in tables {
        if let Some(token) = tokens.iter().find(|token| text.starts_with(*token)) {
            return Some((mark, token.len()));
        }
    }
    None
}

/// The header of a gpt-oss message. Only the `final` channel holds the answer, and a message with a recipient is a call.
fn channel(text: &str) -> Option<(Mark<'static>, usize)> {
    const START: &str = "<|start|>assistant";
    const CHANNEL: &str = "<|channel|>";
    if text.starts_with(START) {
        return Some((Mark::Frame, START.len()));
    }
    let rest = text.strip_prefix(CHANNEL)?;
    let near = &rest.as_bytes()[..rest.len().min(LONGEST)];
    let header = memchr::memmem::find(near, b"<|message|>").map(|end| &rest[..end]);
    if header.is_some_and(|header| header.contains("to=")) {
        return Some((Mark::Call, CHANNEL.len()));
    }
    if !rest.starts_with("final") {
        return Some((Mark::Open(Closer::Channel), CHANNEL.len()));
    }
    // Options such as `<|constrain|>json` belong to the header. Anything longer is text whose marker was lost.
    let options = header.filter(|header| !header.contains(['{', '[', '\n']));
    Some((
        Mark::Frame,
        CHANNEL.len() + options.unwrap_or("final").len(),
    ))
}

/// A token in the brackets that tokenizers reserve: `<|..|>`, `<｜..｜>`, `◁..▷`, and Gemma's `<|..>` and `<..|>`.
fn control_token(text: &str) -> Option<(Mark<'static>, usize)> {
    const BARS: [char; 2] = ['|', '｜'];
    let (open, close) = if text.starts_with('◁') {
        ('◁', '▷')
    } else {
        ('<', '>')
    };
    let Some(inside) = enclosed(text, open, close) else {
        // A token that is cut or overlong still shows by its start.
        let name = text.strip_prefix('<')?.strip_prefix(BARS)?;
        return name
            .starts_with(char::is_alphabetic)
            .then_some((Mark::Unknown, 1));
    };
    let name = inside.trim_start_matches('/').trim();
    let reserved = open == '◁' || name.starts_with(BARS) || name.ends_with(BARS);
    if !reserved || name.trim_matches(BARS).is_empty() {
        return None;
    }
    let mark = if names_a_call(name) {
        Mark::Call
    } else {
        Mark::Unknown
    };
    Some((mark, open.len_utf8() + inside.len() + close.len_utf8()))
}

fn tag(text: &str) -> Option<(Mark<'_>, usize)> {
    let tag = Tag::at_start_of(text)?;
    let has_part_in = |names: &[&str]| {
        tag.name
            .split([':', '|'])
            .any(|part| names.iter().any(|name| name.eq_ignore_ascii_case(part)))
    };
    let names_a_tool = tag.attributes.contains('=') && has_part_in(NAMING_CALL_TAGS);
    if names_a_tool || names_a_call(tag.name) {
        return Some((Mark::Call, tag.length));
    }
    // `<think/>` encloses nothing.
    if !has_part_in(REASONING_TAGS) || tag.attributes.ends_with('/') {
        return None;
    }
    let mark = if tag.closes {
        Mark::Close
    } else {
        Mark::Open(Closer::Tag(tag.name))
    };
    Some((mark, tag.length))
}

/// What stands between `open`, which `text` starts with, and the next `close` on the same line.
fn enclosed(text: &str, open: char, close: char) -> Option<&str> {
    let rest = text.strip_prefix(open)?;
    let mut near = rest.char_indices().take_while(|(at, _)| *at < LONGEST);
    let (end, found) = near.find(|&(_, c)| c == open || c == close || c == '\n')?;
    (found == close).then_some(&rest[..end])
}

/// A tag as in XML.
struct Tag<'a> {
    name: &'a str,
    attributes: &'a str,
    closes: bool,
    length: usize,
}

impl<'a> Tag<'a> {
    fn at_start_of(text: &'a str) -> Option<Self> {
        let inside = enclosed(text, '<', '>')?;
        let named = inside.strip_prefix('/').unwrap_or(inside);
        let in_name =
            |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | ':' | '|' | '.');
        let (name, attributes) = named.split_at(named.find(|c| !in_name(c)).unwrap_or(named.len()));
        let attributes = attributes.trim();
        // Words that set nothing, as in `<think about it>`, are prose.
        if !attributes.is_empty() && !attributes.contains('=') {
            return None;
        }
        Some(Self {
            name,
            attributes,
            closes: inside.starts_with('/'),
            length: inside.len() + "<>".len(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_mark_is_read_with_its_length() {
        let cases = [
            (
                "<Seed:THINK mode=\"deep\">",
                Mark::Open(Closer::Tag("Seed:THINK")),
            ),
            (
                "<ifm|think_fast>",
                Mark::Open(Closer::Tag("ifm|think_fast")),
            ),
            ("◁think▷", Mark::Open(Closer::Token("◁/think▷"))),
            ("</scratchpad >", Mark::Close),
            ("<channel|>", Mark::Close),
            ("<|im_end|>", Mark::Frame),
            ("<minimax:tool_call>", Mark::Call),
            ("<function=book>", Mark::Call),
            ("<invoke name=\"book\">", Mark::Call),
            ("<｜tool▁calls▁begin｜>", Mark::Call),
            ("<|tool_call>", Mark::Call),
            ("<|im_start|>", Mark::Unknown),
            ("< | User | >", Mark::Unknown),
            ("◁plan▷", Mark::Unknown),
        ];
        for (text, mark) in cases {
            assert_eq!(
                at_start_of(&format!("{text} and more")),
                Some((mark, text.len())),
                "{text}"
            );
        }
    }

    #[test]
    fn what_only_looks_like_a_mark_is_none() {
        let cases = [
            "<answer>",
            "<function>",
            "<pass|fail>",
            "<think about it>",
            "<think/>",
            "<|>",
            "[true]",
            "◁ left",
            "<",
        ];
        for text in cases {
            assert_eq!(at_start_of(text), None, "{text}");
        }
    }
}
