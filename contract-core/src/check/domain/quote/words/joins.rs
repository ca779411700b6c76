//! Tells from the text on its two sides whether a mark holds them together.

use super::letters::{
    DASH, first_word, is_currency_sign, is_dash, is_in_word, is_superscript, last_word,
};

/// Whether two characters are parts of one exponent, or of one number in Chinese or Japanese.
pub(super) fn are_one_number(first: char, second: char) -> bool {
    let is_numeral = |c| {
        matches!(
            c,
            '〇' | '零' | '一' | '二' | '三' | '四' | '五' | '六' | '七' | '八' | '九'
        )
    };
    let is_scale = |c| matches!(c, '十' | '百' | '千' | '万' | '萬' | '億' | '亿');
    (is_superscript(first) && is_superscript(second))
        || (is_scale(second) && (first.is_ascii_digit() || is_numeral(first) || is_scale(first)))
        || (is_scale(first) && is_numeral(second))
}

/// After a number or a unit, a superscript is a power. After a longer word it calls a footnote.
pub(super) fn is_power(before: &str) -> bool {
    let word = last_word(before);
    let letters = word.trim_start_matches(char::is_numeric);
    !word.is_empty() && letters.chars().nth(2).is_none()
}

/// Whether a sign ends a name such as `C++`, `A-` or `AB+`.
pub(super) fn ends_short_name(before: &str, after: &str) -> bool {
    let name = last_word(before.strip_suffix('+').unwrap_or(before));
    (1..=2).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_uppercase())
        && !after.starts_with(|c| is_in_word(c) || c == '-')
}

pub(super) fn is_sign(before: &str, after: &str) -> bool {
    let digits = after
        .strip_prefix(|c| is_currency_sign(c) || c == '.')
        .unwrap_or(after);
    digits.starts_with(char::is_numeric) && !before.ends_with(|c| is_in_word(c) || is_dash(c))
}

/// Whether a hyphen or a dash makes one word or id of what stands on its two sides.
pub(super) fn dash_joins(before: &str, mark: char, after: &str) -> bool {
    let (left, right) = (last_word(before), first_word(after));
    if left.is_empty() || right.is_empty() {
        return false;
    }
    if mark == DASH {
        let is_code = |word: &str| word.bytes().all(|byte| byte.is_ascii_uppercase());
        let is_number = |word: &str| word.starts_with(char::is_numeric);
        let is_id = (is_code(left) && is_number(right)) || (is_number(left) && is_code(right));
        return is_id || left.eq_ignore_ascii_case("non");
    }
    let is_prefix = left.chars().count() <= 2 && left.chars().all(|c| "ובכלמשה".contains(c));
    // Two dates or two times, as in `9:00-17:00`.
    let is_period = [':', '/', '.'].into_iter().any(|separator| {
        let earlier = before[..before.len() - left.len()].strip_suffix(separator);
        let later = after[right.len()..].strip_prefix(separator);
        let parts = [
            earlier.map(last_word),
            Some(left),
            Some(right),
            later.map(first_word),
        ];
        parts
            .iter()
            .all(|part| part.is_some_and(|part| part.starts_with(char::is_numeric)))
    });
    !is_prefix && !is_period
}

/// Whether a mark stands inside a number, a time or a name such as `example.com`.
pub(super) fn mark_joins(before: &str, mark: char, after: &str) -> bool {
    let is_between_digits =
        before.ends_with(char::is_numeric) && after.starts_with(char::is_numeric);
    match mark {
        '*' => before.ends_with(is_in_word) && after.starts_with(char::is_lowercase),
        // A capital after a full stop starts a sentence, but for initials such as `U.S.A`.
        '.' if !is_between_digits => {
            let are_initials = last_word(before).len() == 1 && first_word(after).len() == 1;
            before.ends_with(is_in_word) && (after.starts_with(char::is_lowercase) || are_initials)
        }
        '&' => before.ends_with(char::is_uppercase) && after.starts_with(char::is_uppercase),
        // `INV/2026/7` is an id and `N/A` a word, but `EUR/USD` has two.
        '/' if before.ends_with(char::is_uppercase) => {
            after.starts_with(char::is_numeric)
                || (last_word(before).len(), first_word(after).len()) == (1, 1)
        }
        _ => is_between_digits,
    }
}

/// Whether a slash is the first of `Repair03/07/22`, where a full column touches the next.
pub(super) fn is_date_run_into_word(before: &str, after: &str) -> bool {
    let (Some(before), Some(after)) = (
        before.as_bytes().last_chunk::<5>(),
        after.as_bytes().first_chunk::<5>(),
    ) else {
        return false;
    };
    let (letters, day) = before.split_at(3);
    letters.iter().all(u8::is_ascii_lowercase)
        && after[2] == b'/'
        && [day, &after[..2], &after[3..]]
            .iter()
            .all(|part| part.iter().all(u8::is_ascii_digit))
}

/// Whether a `T` stands as in `2026-03-02T10:00`.
pub(super) fn parts_date_and_time(before: &str, after: &str) -> bool {
    matches!(before.as_bytes(), [.., b'-', b'0'..=b'3', b'0'..=b'9'])
        && matches!(after.as_bytes(), [b'0'..=b'2', b'0'..=b'9', b':', ..])
}
