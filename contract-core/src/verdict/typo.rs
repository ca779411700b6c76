//! Finds the word that a misspelt one was meant to be, for a "did you mean" in a message.

/// Gives the known word whose `spelling` is the fewest edits from `word`, of those that are within
/// the edits that are `allowed` for their spelling.
pub(crate) fn nearest<'a>(
    word: &str,
    known: impl IntoIterator<Item = &'a str>,
    spelling: fn(&str) -> String,
    allowed: impl Fn(&str) -> usize,
) -> Option<&'a str> {
    let near = known.into_iter().filter_map(|known| {
        let spelt = spelling(known);
        let edits = strsim::osa_distance(word, &spelt);
        (edits <= allowed(&spelt)).then_some((edits, known))
    });
    near.min().map(|(_, known)| known)
}

/// A name in lower case and without its punctuation, so that `max_length` is `maxLength`. Of a long
/// one, the start is enough to tell that it is no known word.
pub(crate) fn letters(name: &str) -> String {
    let letters = name.chars().filter(|c| c.is_alphanumeric()).take(32);
    letters.flat_map(char::to_lowercase).collect()
}
