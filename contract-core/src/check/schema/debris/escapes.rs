//! Finds the control characters that an escape gives when the model meant another.

use super::Debris;

const BACKSPACE: u8 = 0x08;
const FORM_FEED: u8 = 0x0c;

/// LaTeX's commands that start with `f`, without that letter. A form feed also parts the pages of a
/// text, so it takes one of these, or an argument, to show that a command was meant.
const AFTER_F: &str = "rac orall lat rown rak box rame ramebox ootnote ootnotesize allingdotseq";

/// The same for `b`. They are needed only where a backspace follows a letter, as it does in a
/// terminal's output.
const AFTER_B: &str = "eta ar egin inom mod ot ullet oldsymbol oxed ig igg igl igr igcup igcap \
                       ackslash ecause reve";

pub(super) fn find(text: &str) -> Option<Debris> {
    let bytes = text.as_bytes();
    memchr::memchr3_iter(0, BACKSPACE, FORM_FEED, bytes).find_map(|at| {
        let (before, after) = (&text[..at], &text[at + 1..]);
        match bytes[at] {
            0 => is_split_letter(before, after).then_some(Debris::NulEscape),
            FORM_FEED => is_command(after, AFTER_F).then_some(Debris::LatexEscape),
            _ => (is_command(after, AFTER_B) || has_nothing_to_erase(before, after))
                .then_some(Debris::LatexEscape),
        }
    })
}

/// Whether a NUL stands in a word with two hex digits after it, as when `\u00f6` gains two zeros.
fn is_split_letter(before: &str, after: &str) -> bool {
    let Some((digits, rest)) = after.split_at_checked(2) else {
        return false;
    };
    digits.bytes().all(|byte| byte.is_ascii_hexdigit())
        && (before.ends_with(char::is_alphabetic) || rest.starts_with(char::is_alphabetic))
}

/// Whether `text` starts with one of the `endings` of commands, or with letters and an argument.
fn is_command(text: &str, endings: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_lowercase());
    let word = &text[..text.len() - rest.len()];
    !word.is_empty() && (rest.starts_with('{') || endings.split(' ').any(|ending| ending == word))
}

/// Whether a backspace starts a word. One that strikes over a character has that before it.
fn has_nothing_to_erase(before: &str, after: &str) -> bool {
    let may_be_struck = |c: char| c.is_alphanumeric() || matches!(c, '_' | '+') || c.is_control();
    let letters = after.bytes().take(2).filter(u8::is_ascii_alphabetic);
    letters.count() == 2 && (!before.ends_with(may_be_struck) || before.ends_with('\n'))
}
