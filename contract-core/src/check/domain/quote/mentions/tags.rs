//! Says what a tag of HTML is to the numbers around it. The attributes of other tags may be data.

use super::plain::OPEN_COMMA;
use super::vocabulary::{is_among, is_digit, is_letter, split_start};

const INLINE: &str = "a b i u em strong span font mark small big ins sup";
const BLOCKS: &str =
    "table thead tbody tfoot col colgroup tr td th div p ul ol li img hr h1 h2 h3 h4 h5 h6";

/// Reads the tag that `text` starts with. Gives the character that stands for it, and its length.
pub(super) fn read(before: &str, text: &str) -> Option<(Option<char>, usize)> {
    let inside = text.strip_prefix('<')?;
    let (inside, rest) = inside.split_at(inside.find(['<', '>'])?);
    let after = rest.strip_prefix('>')?;
    let (name, attributes) = split_start(inside.trim_start_matches('/'), |c| {
        c.is_ascii_alphanumeric()
    });
    let has_attributes = attributes.starts_with(char::is_whitespace) && attributes.contains('=');
    if !has_attributes && !attributes.trim_matches([' ', '/']).is_empty() {
        return None;
    }
    let is_raised = is_among("sup", name) && !inside.starts_with('/');
    let is_word = |c| is_letter(c) || is_digit(c);
    let written = match name {
        _ if is_among(BLOCKS, name) => Some('\t'),
        _ if is_among("br", name) => Some('\n'),
        _ if !is_among(INLINE, name) => return None,
        _ if is_raised => after
            .starts_with(|c| is_digit(c) || "-−&".contains(c))
            .then_some('^'),
        _ if before.ends_with(is_digit) && after.starts_with(is_digit) => Some(OPEN_COMMA),
        _ => (before.ends_with(is_word) && after.starts_with(is_word)).then_some(' '),
    };
    Some((written, text.len() - after.len()))
}
