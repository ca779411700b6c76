//! Asks text2num what words are worth.

use std::sync::LazyLock;

use text2num::digit_string::DigitString;
use text2num::error::Error;
use text2num::{LangInterpreter, Language};

use super::{Locale, Number, Word, is_among};

static ALL: LazyLock<[(&str, Language); 8]> = LazyLock::new(|| {
    [
        ("en", Language::english()),
        ("da", Language::danish()),
        ("de", Language::german()),
        ("es", Language::spanish()),
        ("fr", Language::french()),
        ("it", Language::italian()),
        ("nl", Language::dutch()),
        ("pt", Language::Portuguese(Default::default())),
    ]
});

/// These are numbers in some other language, and plain words or names in an English text.
const FALSE_FRIENDS: &str = "to due once fire elf cent cents en et un null sept otto dos mil tie";

/// text2num splits the compounds of some languages, and none is longer than this.
const LONGEST_WORD: usize = 120;

pub(super) fn has(locale: Locale) -> bool {
    ALL.iter().any(|(name, _)| locale.speaks(name))
}

pub(super) struct Languages {
    /// The language of the locale, or else English. Only this confirms a number.
    own: &'static Language,
    is_english: bool,
    /// The languages that the source may also be in.
    others: &'static [(&'static str, Language)],
}

impl Languages {
    pub(super) fn new(locale: Option<Locale>) -> Self {
        let own = locale.and_then(|locale| ALL.iter().position(|(name, _)| locale.speaks(name)));
        Self {
            own: &ALL[own.unwrap_or(0)].1,
            is_english: own.unwrap_or(0) == 0,
            others: if locale.is_none() { &ALL[1..] } else { &[] },
        }
    }

    /// Whether a word is a number on its own.
    pub(super) fn knows(&self, word: &str) -> bool {
        // English takes `o` for zero, and `hundreds` for a hundred.
        let is_vague =
            self.is_english && (word == "o" || word.ends_with('s') && !self.is_ordinal(word));
        let is_foreign = |(_, language): &(_, Language)| {
            alone(language, word).is_some_and(|it| !it.is_ordinal())
        };
        alone(self.own, word).is_some() && !is_vague
            || !is_among(FALSE_FRIENDS, word) && self.others.iter().any(is_foreign)
    }

    pub(super) fn is_ordinal(&self, word: &str) -> bool {
        alone(self.own, word).is_some_and(|it| !it.marker.is_none())
    }

    /// Gives the number that all of `words` make.
    pub(super) fn confirm(&self, words: &[Word]) -> Option<Number> {
        let is_plural = |word: &Word| self.is_english && word.lower.ends_with('s');
        let (count, value, is_cardinal) = read(self.own, words).pop()?;
        (count == words.len() && is_cardinal && !words.iter().any(is_plural)).then_some(value)
    }

    /// Lists the numbers that the first few of `words` make, in any of the languages.
    pub(super) fn beginnings(&self, words: &[Word]) -> Vec<Number> {
        let languages = self.others.iter().map(|(_, language)| language);
        let numbers = languages
            .chain([self.own])
            .flat_map(|language| read(language, words));
        numbers.map(|(_, value, _)| value).collect()
    }
}

fn alone(language: &Language, word: &str) -> Option<DigitString> {
    let mut digits = DigitString::new();
    (word.len() <= LONGEST_WORD && language.apply(word, &mut digits).is_ok()).then_some(digits)
}

/// Lists each count of words that makes a number, with that number and whether it is a cardinal.
fn read(language: &Language, words: &[Word]) -> Vec<(usize, Number, bool)> {
    let (mut whole, mut fraction) = (DigitString::new(), DigitString::new());
    let (mut numbers, mut is_in_fraction) = (Vec::new(), false);
    for (index, Word { lower: word, .. }) in words.iter().enumerate() {
        if !is_in_fraction && index > 0 && language.check_decimal_separator(word).is_some() {
            is_in_fraction = true;
            continue;
        }
        let step = if is_in_fraction {
            language.apply_decimal(word, &mut fraction)
        } else {
            language.apply(word, &mut whole)
        };
        match step {
            Ok(()) => {
                let value = Number::of_digits(&whole.to_string(), &fraction.to_string());
                numbers.extend(value.map(|value| (index + 1, value, whole.marker.is_none())));
            }
            Err(Error::Incomplete) => {}
            Err(_) => break,
        }
    }
    numbers
}
