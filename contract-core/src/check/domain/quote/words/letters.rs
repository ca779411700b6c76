//! The kinds of character that matter to a quote.

use unicode_normalization::char::is_combining_mark;

/// Whether `c` is a letter or a digit of which a quote must take the whole run.
pub(super) fn is_word_letter(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    let is_circled = matches!(c, '①'..='⓿' | '❶'..='➓');
    c.is_alphanumeric()
        && !is_superscript(c)
        && !is_circled
        && (c.is_numeric() || !has_no_spaces(c))
}

/// Whether `c` is a word letter, or an accent on one.
pub(super) fn is_in_word(c: char) -> bool {
    is_word_letter(c) || (is_attached(c) && !has_no_spaces(c))
}

/// The word that `text` starts with, which may be empty.
pub(super) fn first_word(text: &str) -> &str {
    &text[..text.len() - text.trim_start_matches(is_in_word).len()]
}

/// The word that `text` ends with, which may be empty.
pub(super) fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_in_word).len()..]
}

pub(super) fn is_superscript(c: char) -> bool {
    matches!(c, '¹' | '²' | '³' | '⁰'..='ⁿ')
}

/// Whether `c` belongs to the character before it: an accent, the rest of a Korean syllable or of a
/// half-width kana, or a skin tone or tag of an emoji.
pub(super) fn is_attached(c: char) -> bool {
    c >= '\u{300}'
        && (is_combining_mark(c)
            || matches!(c,
                '\u{1160}'..='\u{11ff}'
                | '\u{ff9e}'..='\u{ff9f}'
                | '\u{1f3fb}'..='\u{1f3ff}'
                | '\u{e0020}'..='\u{e007f}'))
}

/// Whether `c` leaves no ink. The two marks that reverse the order of letters are not among these,
/// since they change what a reader sees.
pub(super) fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{feff}'
        | '\u{200b}'..='\u{200f}'
        | '\u{202a}'..='\u{202c}'
        | '\u{2060}'
        | '\u{2066}'..='\u{2069}'
        | '\u{fe00}'..='\u{fe0f}'
        | '\u{e0100}'..='\u{e01ef}')
}

pub(super) fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Whether `c` is of a script in which a quote may start and end at any character.
fn has_no_spaces(c: char) -> bool {
    // Thai, Lao, Tibetan, Burmese and Khmer.
    matches!(c, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
        // Korean has spaces, but writes a particle onto the word before it.
        || matches!(c, '\u{1100}'..='\u{11ff}' | '\u{ac00}'..='\u{d7ff}')
        || is_chinese_or_japanese(c)
}

/// Their punctuation counts too.
pub(super) fn is_chinese_or_japanese(c: char) -> bool {
    matches!(c,
        '\u{2e80}'..='\u{9fff}'
        | '\u{f900}'..='\u{faff}'
        | '\u{ff01}'..='\u{ff0f}'
        | '\u{ff1a}'..='\u{ff1f}'
        | '\u{ff61}'..='\u{ff9f}'
        | '\u{20000}'..='\u{3ffff}')
}

/// Whether `c` says something when it stands alone, as a letter, a currency or an emoji does.
pub(super) fn has_meaning(c: char) -> bool {
    c.is_alphanumeric() || is_currency_sign(c) || is_emoji(c)
}

pub(super) fn is_currency_sign(c: char) -> bool {
    matches!(c, '$' | '¢'..='¥' | '฿' | '₠'..='\u{20cf}')
}

pub(super) fn is_emoji(c: char) -> bool {
    matches!(c, '☀'..='➿' | '\u{1f000}'..='\u{1faff}')
}

/// Whether `c` is only a printer's form of other characters: a ligature, a wide, narrow or joined
/// form, a radical that a PDF has for its character, the micro sign or the ellipsis.
pub(super) fn is_print_form(c: char) -> bool {
    matches!(c,
        'µ' | 'Ĳ' | 'ĳ' | '…'
        | '\u{2f00}'..='\u{2fd5}'
        | '\u{fb00}'..='\u{fbff}'
        | '\u{fe80}'..='\u{fefc}'
        | '\u{ff01}'..='\u{ffee}')
}

/// Gives the plain form of a quotation mark or a dash.
///
/// Single and double marks stay apart, since 5' is not 5". A hyphen joins words and a dash parts
/// them, so those stay apart too, until two texts are compared.
pub(super) fn plain_mark(c: char) -> char {
    match c {
        '‘' | '’' | '‚' | '‛' | '‹' | '›' | '′' | 'ʼ' | '׳' => '\'',
        '“' | '”' | '„' | '‟' | '«' | '»' | '″' | '״' => '"',
        '「' | '」' | '『' | '』' => '"',
        '\u{2010}'..='\u{2012}' | '−' | '﹣' | '־' => '-',
        '–' | '—' | '―' | '﹘' => DASH,
        _ => c,
    }
}

/// Stands for each dash that is longer than a hyphen.
pub(super) const DASH: char = '–';

pub(super) fn is_dash(c: char) -> bool {
    c == '-' || c == DASH
}
