//! How near a word of a schema or a workflow must be to a known one, to count as a slip for it.

use crate::verdict::typo::nearest;

/// Only this many characters of a word are compared, so that a huge key costs no more.
const MAX_COMPARED: usize = 64;

/// Gives the known word that `word` is most likely a slip for. Letter case does not count, and a
/// word may differ by one edit, and by one more for each five bytes of its length.
pub(crate) fn likely_meant<'a>(
    word: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let word = word
        .chars()
        .take(MAX_COMPARED)
        .collect::<String>()
        .to_lowercase();
    nearest(&word, known, str::to_lowercase, |_| 1 + word.len() / 5)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_near_word_is_suggested() {
        for (word, expected) in [
            ("tehn", Some("then")),
            ("ELSE", Some("else")),
            ("json_match", Some("jsonMatches")),
            ("than_", Some("then")),
            ("tan", None),
            ("", None),
        ] {
            assert_eq!(
                likely_meant(word, ["jsonMatches", "then", "else"]),
                expected,
                "{word}"
            );
        }
    }
}
