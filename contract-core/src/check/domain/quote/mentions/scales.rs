//! Reads the exponent or the scale that follows a number.

use super::after::currency;
use super::value::Number;
use super::vocabulary::{
    self, THAI_SCALES, is_among, is_currency_sign, is_dash, is_digit, is_letter, is_unspaced,
    split_start, unspaced,
};
use crate::shape::locale::Locale;

const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";

/// Reads `e-3`, `×10^6`, or the `^6` after a ten. The power is `None` if it has too many digits.
pub(super) fn exponent(text: &str, bare: Number) -> Option<(Option<i32>, &str)> {
    let times_ten = unspaced(text).strip_prefix(['×', 'x', '*', '·', '⋅']);
    let times_ten = times_ten.and_then(|rest| unspaced(rest).strip_prefix("10"));
    let of_ten = (bare == Number::whole(10) && times_ten.is_none()).then_some(text);
    let (raised, less) = (times_ten.or(of_ten), i32::from(of_ten.is_some()));
    let (power, less) = match (text.strip_prefix(['e', 'E']), raised) {
        (Some(power), _) => (power, 0),
        (_, Some(raised)) if raised.starts_with('^') => (&raised[1..], less),
        (_, Some(raised)) => {
            let (marks, rest) = split_start(raised, |c| c == '⁻' || SUPERSCRIPTS.contains(c));
            let digit =
                |c| char::from_digit(SUPERSCRIPTS.chars().position(|it| it == c)? as u32, 10);
            let power: String = marks.chars().map(|c| digit(c).unwrap_or('-')).collect();
            return Some((power.parse::<i32>().ok()?.checked_sub(less), rest));
        }
        _ => return None,
    };
    let unsigned = power
        .strip_prefix(|c| is_dash(c) || c == '+')
        .unwrap_or(power);
    let (digits, rest) = split_start(unsigned, is_digit);
    let sign = if power.starts_with(is_dash) { -1 } else { 1 };
    let power = digits
        .parse::<i32>()
        .ok()
        .and_then(|power| (sign * power).checked_sub(less));
    (!digits.is_empty()).then_some((power, rest))
}

pub(super) struct Scale<'a> {
    pub(super) power: i32,
    pub(super) rest: &'a str,
    pub(super) is_sure: bool,
    /// Whether it is a letter that may also be a unit, as in `300K`.
    pub(super) may_be_unit: bool,
}

/// Gives the power of ten that a letter or two stand for beside a currency.
pub(super) fn letter_scale(word: &str) -> Option<i32> {
    match word {
        "k" | "K" => Some(3),
        "m" | "M" | "mm" | "MM" | "mi" => Some(6),
        "cr" | "Cr" => Some(7),
        "b" | "B" | "bi" => Some(9),
        "T" => Some(12),
        _ => None,
    }
}

pub(super) fn scale(text: &str, has_currency: bool, locale: Option<Locale>) -> Option<Scale<'_>> {
    // A scale may follow `5+` or `*5*`, or wrap to the next line. After a wide gap, it may be a column.
    let (gap, next) = split_start(text, |c| " \n-+*_".contains(c));
    let is_far = gap.contains('\n') || gap.len() > 1 && gap != "+ " && gap != "* " && gap != "_ ";
    let is_tight = next.len() == text.len();
    let (word, rest) = match next.chars().next().filter(|&c| is_unspaced(c)) {
        Some(c) => {
            // The words for a bond and a breed only start as that for a thousand does.
            let thai = THAI_SCALES
                .iter()
                .find(|it| next.starts_with(**it) && !next.starts_with("พันธ"));
            next.split_at(thai.map_or(c.len_utf8(), |it| it.len()))
        }
        None => split_start(next, is_letter),
    };
    // A line's end may part the word, as in `mil-` and `lion`.
    let wrapped = rest.strip_prefix("-\n").map(|line| {
        let (ending, rest) = split_start(line.trim_start_matches(['\n', ' ']), is_letter);
        ([word, ending].concat(), rest)
    });
    let (word, rest) = match &wrapped {
        Some((whole, rest)) if vocabulary::scale(whole).is_some() => (whole.as_str(), *rest),
        _ => (word, rest),
    };
    let speaks = |languages| locale.is_some_and(|locale| locale.speaks(languages));
    let is_money = has_currency || currency(unspaced(rest)).is_some();
    let is_metric = ["克", "米", "瓦", "卡", "帕", "赫", "字节", "分"]
        .iter()
        .any(|unit| rest.starts_with(unit));
    let is_apart = !is_tight && gap != " ";
    let (power, is_sure, may_be_unit) = match (vocabulary::scale(word), letter_scale(word)) {
        _ if gap.contains("\n\n\n") || gap.contains('-') && gap != "-" => return None,
        _ if word.is_empty() || is_metric && word != "万" => return None,
        _ if word.starts_with(is_letter) && rest.starts_with(is_digit) => return None,
        _ if is_among("mil", word) => (
            3,
            speaks("es pt ca gl"),
            locale.is_some_and(|it| it.speaks("en sv no nb")),
        ),
        (Some(9), _) if is_among("billion billions", word) && speaks("de fr da") => {
            (12, true, false)
        }
        // These are also names of states, people and elements, and the article of a Korean law.
        (Some(power), _) if is_among("mn md mds mia tn tis lac mill mila 조", word) => {
            let is_name = word.starts_with(char::is_uppercase) && !is_tight;
            if is_name && !is_money || is_apart {
                return None;
            }
            (power, is_money || is_among("mn tn mila", word), true)
        }
        (Some(power), _) => (
            power,
            !is_far || word.starts_with(char::is_lowercase),
            is_far,
        ),
        _ if is_apart => return None,
        (_, Some(12)) if rest.starts_with('€') => (3, true, false),
        (_, Some(power)) if is_money => {
            let is_sure = is_tight && power != 7
                || is_among("k m mm", word)
                || rest.starts_with(is_currency_sign);
            (power, is_sure, !is_sure)
        }
        (_, Some(power)) if is_tight && !is_among("mi cr", word) && word != "mm" => {
            (power, matches!(word, "k" | "K" | "M"), true)
        }
        _ => return None,
    };
    // The point of `5 Mio. EUR` ends no sentence.
    let after_point = rest
        .strip_prefix('.')
        .filter(|it| word.len() <= 6 && (it.starts_with(')') || currency(unspaced(it)).is_some()));
    Some(Scale {
        power,
        rest: after_point.unwrap_or(rest),
        is_sure,
        may_be_unit,
    })
}
