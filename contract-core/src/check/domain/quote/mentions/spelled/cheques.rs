//! Reads amounts as cheques and contracts write them, partly or twice in words and in digits.

use super::super::vocabulary::{is_currency_sign, is_currency_word, is_digit, unspaced};
use super::{
    LINKS, Languages, MOST_WORDS, Number, Reader, Word, english, is_among, is_factor, is_letter,
    rough_sum, split_last_word, split_start,
};

/// Reads the ` and 50/100` that may follow number words, and gives the text after it.
pub(super) fn cents(text: &str) -> Option<(Number, &str)> {
    let (word, rest) = split_start(text.trim_start(), is_letter);
    let next = if is_currency_word(word) { rest } else { text }.trim_start();
    let (word, rest) = split_start(next, |c| is_letter(c) || c == '&');
    let (digits, rest) = split_start(rest.trim_start(), is_digit);
    let rest = unspaced(rest)
        .strip_prefix("/100")
        .filter(|it| !it.starts_with(is_digit))?;
    let has_form = (word.is_empty() || is_among("and & con", word)) && digits.len() == 2;
    has_form.then_some((Number::of_digits("", digits)?, rest))
}

impl Reader<'_> {
    /// Whether the amount in brackets at `start` only repeats the words before it, as in `thirty (30)`.
    pub(in super::super) fn repeats_words(&self, start: usize, value: Number) -> bool {
        let is_in_currency = |c| is_letter(c) || is_currency_sign(c) || c == ' ';
        let Some(mut text) = self.text[..start]
            .trim_end_matches(is_in_currency)
            .strip_suffix('(')
        else {
            return false;
        };
        let languages = Languages::new(self.locale);
        let (mut words, mut has_unit) = (Vec::new(), false);
        for _ in 0..MOST_WORDS {
            let near = text.trim_end_matches([' ', '\n', '-', ',']);
            let (before, word) = split_last_word(near);
            let lower = word.to_lowercase();
            if words.is_empty() && has_unit && near.ends_with("/100") {
                return true;
            } else if words.is_empty()
                && (is_currency_word(word) || is_among("percent cents only US", word))
            {
                has_unit = true;
            } else if english(&lower).is_some()
                || is_factor(&lower)
                || is_among(LINKS, word)
                || !word.is_empty() && languages.knows(&lower)
            {
                words.insert(
                    0,
                    Word {
                        range: before.len()..near.len(),
                        lower,
                    },
                );
            } else if is_currency_word(word) && words.first().is_some_and(|it| it.lower == "and") {
                // These were the cents of `Ten Dollars and Fifty Cents`.
                return has_unit;
            } else {
                break;
            }
            text = before;
        }
        let links = words
            .iter()
            .take_while(|it| is_among("and a", &it.lower))
            .count();
        rough_sum(&words) == Some(value) || languages.beginnings(&words[links..]).contains(&value)
    }
}
