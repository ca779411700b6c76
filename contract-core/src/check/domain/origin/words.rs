//! Finds the whole words of a user's message, as they were typed.
//!
//! A quote may stop at a hyphen, and is compared after folding. An id may do neither, so a word here
//! is all that stands between two spaces, without the punctuation of the sentence around it.

const OPENING: [char; 13] = [
    '(', '[', '{', '<', '"', '\'', '`', '“', '‘', '„', '«', '¿', '¡',
];
const CLOSING: [char; 18] = [
    ')', ']', '}', '>', '"', '\'', '`', '”', '“', '’', '»', '.', ',', ';', ':', '!', '?', '।',
];

pub(super) fn each(text: &str, visit: &mut dyn FnMut(&str)) {
    for run in runs(text.trim_start_matches('\u{feff}')) {
        let word = bare(run);
        forms(word, visit);
        // A URL or a path can hold any character.
        if !word.contains(['/', '\\', '=']) {
            parts(word, visit);
        }
    }
}

/// Cuts at white space, but not at the kinds of space that group the digits of one number.
fn runs(text: &str) -> Vec<&str> {
    let (mut runs, mut start) = (Vec::new(), 0);
    for (at, space) in text.match_indices(char::is_whitespace) {
        let end = at + space.len();
        let groups_digits = matches!(space, "\u{a0}" | "\u{2007}" | "\u{2009}" | "\u{202f}")
            && text[..at].ends_with(char::is_numeric)
            && text[end..].starts_with(char::is_numeric);
        if !groups_digits {
            runs.push(&text[start..at]);
            start = end;
        }
    }
    runs.push(&text[start..]);
    runs.retain(|run| !run.is_empty());
    runs
}

fn bare(run: &str) -> &str {
    let word = unpunctuated(run);
    // Stars on one side only hide a part of an id, as in `****1234`.
    if word.starts_with('*') && word.ends_with('*') {
        return unpunctuated(word.trim_matches('*'));
    }
    word
}

fn unpunctuated(run: &str) -> &str {
    run.trim_start_matches(OPENING).trim_end_matches(CLOSING)
}

/// The `#` of `#1042` and the `'s` of `A7's` may or may not belong to the id.
fn forms(word: &str, visit: &mut dyn FnMut(&str)) {
    let owner = word.strip_suffix("'s").or(word.strip_suffix("’s"));
    let owner = owner.filter(|_| !word.contains('/'));
    for form in [Some(word), word.strip_prefix('#'), owner]
        .into_iter()
        .flatten()
    {
        if !form.is_empty() {
            visit(form);
        }
    }
}

/// Visits the words that stand with no space between them, as in `A7,B8` or in Chinese.
fn parts(word: &str, visit: &mut dyn FnMut(&str)) {
    let mut start = 0;
    for (at, c) in word.char_indices() {
        let (before, after) = (&word[..at], &word[at + c.len_utf8()..]);
        if separates(before, c, after) {
            forms(bare(&word[start..at]), visit);
            start = at + c.len_utf8();
        }
    }
    if start > 0 {
        forms(bare(&word[start..]), visit);
    }
}

fn separates(before: &str, c: char, after: &str) -> bool {
    const JOINERS: [char; 5] = ['.', '-', '_', '@', '+'];
    match c {
        ',' | '，' => !(before.ends_with(char::is_numeric) && after.starts_with(char::is_numeric)),
        ';' | '—' | '、' | '。' | '：' | '；' | '！' | '？' | '（' | '）' | '「' | '」' => {
            true
        }
        '"' => !after.starts_with('@'),
        // Kana, Chinese characters and Korean syllables.
        '\u{3041}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}' => {
            !before.ends_with(JOINERS) && !after.starts_with(JOINERS)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    fn has(text: &str, id: &str) -> bool {
        let mut is_found = false;
        super::each(text, &mut |word| is_found |= word == id);
        is_found
    }

    #[test]
    fn a_word_stands_between_spaces_and_punctuation() {
        for text in [
            "A-7",
            "Is it A-7?",
            "(\"A-7\").",
            "**A-7**,",
            "#A-7",
            "A-7's fee",
            "B,A-7;C",
            "\u{feff}A-7\r\n",
            "{\"id\":\"A-7\"}",
            "请取消A-7。",
            "A-7을",
            "this—A-7—one",
        ] {
            assert!(has(text, "A-7"), "{text}");
        }
        assert!(has("To <bob@x.com>.", "bob@x.com") && has("See #W1.", "#W1"));
        assert!(has("n°\u{a0}250", "250") && !has("1\u{202f}250", "250"));
    }

    #[test]
    fn no_part_of_a_word_is_one_and_nothing_is_folded() {
        for text in [
            "a-7",
            "A–7",
            "Ａ-7",
            "A-70",
            "XA-7",
            "A-7-B",
            "A-7.1",
            "A-7_2",
            "A-7@x.com",
            "A-\u{200b}7",
            "A-7\u{301}",
            "x.com/A-7",
            "https://x.com/?a=B,A-7",
            "urn:A-7",
            "***A-7",
            "A-7.中国",
            "o'A-7",
            "\"A-7\"@x.com",
        ] {
            assert!(!has(text, "A-7"), "{text}");
        }
        for text in ["1,250", "250.5", "-250", "0250", "$250"] {
            assert!(!has(text, "250"), "{text}");
        }
        assert!(!has("jim.bob@x.com", "bob@x.com") && !has("a ... b", ""));
    }
}
