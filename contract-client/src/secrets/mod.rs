//! What a request carries that must reach no record, even if the server sends it back.
//!
//! A key is taken out of a response as its bytes come in, so nothing that reads them can copy it.
//! A placeholder such as `not-needed` may be an ordinary part of a reply, so it is taken out of only
//! the words of an error. `sent` says which settings hold a secret, and `spelling` finds one.

mod sent;
mod spelling;

use std::borrow::Cow;
use std::ops::Range;

use contract_core::Completion;
use reqwest::header::{HeaderMap, HeaderValue};

use spelling::{as_written, places, unescaped};

/// What takes the place of a secret. It needs no escape in a JSON string.
const STAND_IN: &str = "[redacted]";

/// A shorter text occurs by chance too often to be looked for in replies.
const SHORTEST_KEY: usize = 8;

/// A text of this length does not occur by chance, whatever it is made of.
const LONG_KEY: usize = 16;

/// The most bytes that one byte of a key takes in a model's text, where it may be `\u002f`.
const LONGEST_ESCAPE: usize = 6;

#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<Secret>);

#[derive(Clone)]
struct Secret {
    text: String,
    unescaped: Vec<u8>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// It is taken out of all that the server sends.
    Key,
    /// It looks like a key, but may be an id. It counts as a key unless the prompt has it too.
    Setting,
    /// A reply may well hold it, so it is taken out of only the words of an error.
    Word,
}

impl Secrets {
    pub(crate) fn add_key(&mut self, text: &str) {
        self.add(text, Kind::Key);
    }

    fn add(&mut self, text: &str, kind: Kind) {
        if text.is_empty() {
            return;
        }
        let is_word = is_ordinary(text) || (kind == Kind::Setting && is_readable(text));
        self.0.push(Secret {
            text: text.to_owned(),
            unescaped: unescaped(text.as_bytes()),
            kind: if is_word { Kind::Word } else { kind },
        });
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The secrets of a request with this body. The model may repeat a setting that it is told.
    pub(crate) fn for_body(&self, body: &str) -> Self {
        let mut secrets = self.clone();
        for secret in &mut secrets.0 {
            if secret.kind == Kind::Setting && body.contains(&secret.text) {
                secret.kind = Kind::Word;
            }
        }
        secrets
    }

    fn keys(&self) -> impl Iterator<Item = &Secret> + Clone {
        self.0.iter().filter(|secret| secret.kind != Kind::Word)
    }

    /// Gives `bytes` without the keys, or `None` if they hold none.
    pub(crate) fn without_keys(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        without(bytes, self.keys())
    }

    /// Gives the headers of a response without the keys.
    pub(crate) fn clean_headers(&self, headers: &HeaderMap) -> HeaderMap {
        let mut headers = headers.clone();
        for value in headers.values_mut() {
            if let Some(clean) = self.without_keys(value.as_bytes()) {
                *value = HeaderValue::try_from(clean).unwrap_or(HeaderValue::from_static(STAND_IN));
            }
        }
        headers
    }

    /// Gives the words of an error without any secret, placeholders included.
    pub(crate) fn clean_message(&self, message: &str) -> String {
        without(message.as_bytes(), self.0.iter()).map_or_else(|| message.to_owned(), as_text)
    }

    /// Whether a key ends in the last `grown` bytes of any of these texts, which are streaming.
    pub(crate) fn has_new_key<'t>(
        &self,
        mut texts: impl Iterator<Item = &'t str>,
        grown: usize,
    ) -> bool {
        let longest = self.keys().map(|key| key.text.len()).max().unwrap_or(0);
        texts.any(|text| {
            let start = text.len().saturating_sub(grown + longest * LONGEST_ESCAPE);
            self.without_keys(&text.as_bytes()[start..]).is_some()
        })
    }

    /// Rejects a reply in which the model wrote a key. If `was_cleaned`, a key was taken out
    /// of its bytes, and a stand-in must not become part of a value. Otherwise a key may still have
    /// come in pieces, each in an event of its own.
    pub(crate) fn screen(&self, completion: Completion, was_cleaned: bool) -> Completion {
        if self.keys().next().is_none() {
            return completion;
        }
        completion.without_secrets(|text| match self.without_keys(text.as_bytes()) {
            Some(clean) => Some(as_text(clean)),
            None => (was_cleaned && text.contains(STAND_IN)).then(|| text.to_owned()),
        })
    }

    /// Takes the placeholders out of an error that came in the place of a reply.
    pub(crate) fn clean_error(&self, completion: Completion) -> Completion {
        let words = completion
            .provider_error()
            .and_then(|error| error.message());
        if words.is_none_or(|words| self.clean_message(words) == words) {
            return completion;
        }
        Completion::from_error(self.clean_message(&completion.error().unwrap_or_default()))
    }
}

/// Whether `text` could stand in a reply by chance, as a short word, phrase or number can.
fn is_ordinary(text: &str) -> bool {
    let is_phrase = !text.starts_with("sk-") && text.split(['-', '_', ' ', '.', '/']).all(is_word);
    let is_number = !text.contains(char::is_alphabetic);
    text.len() < SHORTEST_KEY || (text.len() < LONG_KEY && (is_phrase || is_number))
}

/// Whether `text` is made of words and numbers, as `application/json` and most addresses are.
fn is_readable(text: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric())
        .all(|run| run.len() < LONG_KEY && (is_word(run) || run.chars().all(char::is_numeric)))
}

fn is_word(word: &str) -> bool {
    let after_capital = word.strip_prefix(char::is_uppercase).unwrap_or(word);
    after_capital.chars().all(char::is_lowercase) || word.chars().all(char::is_uppercase)
}

/// Gives `bytes` with a stand-in for each of `secrets`, or `None` if they hold none.
fn without<'a>(bytes: &[u8], secrets: impl Iterator<Item = &'a Secret> + Clone) -> Option<Vec<u8>> {
    secrets.clone().next()?;
    let mut clean = Cow::Borrowed(bytes);
    let needles = secrets.clone().map(|secret| &secret.unescaped[..]);
    let escaped = places(&unescaped(bytes), needles);
    replace(&mut clean, &as_written(bytes, &escaped));
    // After a `%` or a backslash, the start of a secret may have been read as an escape.
    let literal = places(&clean, secrets.map(|secret| secret.text.as_bytes()));
    replace(&mut clean, &literal);
    match clean {
        Cow::Borrowed(_) => None,
        Cow::Owned(clean) => Some(clean),
    }
}

fn replace(bytes: &mut Cow<'_, [u8]>, places: &[Range<usize>]) {
    if places.is_empty() {
        return;
    }
    let mut clean = Vec::with_capacity(bytes.len());
    let mut at = 0;
    for place in places {
        clean.extend_from_slice(&bytes[at..place.start]);
        clean.extend_from_slice(STAND_IN.as_bytes());
        at = place.end;
    }
    clean.extend_from_slice(&bytes[at..]);
    *bytes = Cow::Owned(clean);
}

fn as_text(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::{Secrets, is_ordinary};

    #[test]
    fn a_key_is_taken_out_in_each_spelling() {
        let mut secrets = Secrets::default();
        secrets.add_key("41b/cd+é0123");
        for spelled in [
            "41b/cd+é0123",
            r"41b\/cd+\u00e90123",
            r"\\u00341b\\\/cd\\u002Bé0123",
            r"41b\u005cu002fcd+é0123",
            "41b%2Fcd%2b%C3%A90123",
            "41b%252Fcd%252B%25C3%25A90123",
            "41b&#x2F;cd&#43;é0123",
            "41b/cd é0123",
        ] {
            let clean = secrets.clean_message(&format!(r"é\n%20 {spelled}{spelled}\"));
            assert_eq!(clean, r"é\n%20 [redacted][redacted]\", "{spelled}");
        }
        assert_eq!(secrets.clean_message("9%41b/cd+é0123"), "9%[redacted]");
        assert_eq!(
            secrets.without_keys(br"41b/cd \u12 %4 &#; &#99999999; \"),
            None
        );
    }

    #[test]
    fn keys_that_overlap_leave_nothing_of_either() {
        let mut secrets = Secrets::default();
        secrets.add_key("abc123def456");
        secrets.add_key("def456ghi789");
        assert_eq!(
            secrets.clean_message("<abc123def456ghi789>"),
            "<[redacted]>"
        );
    }

    #[test]
    fn a_placeholder_is_told_from_a_key() {
        for word in [
            "x",
            "EMPTY",
            "ollama",
            "not-needed",
            "lm-studio",
            "Placeholder",
            "12345678",
        ] {
            assert!(is_ordinary(word), "{word}");
        }
        for key in [
            "sk-secret",
            "token-0001",
            "dTpwdw==",
            "qZxWvbTe",
            "correcthorsebattery",
        ] {
            assert!(!is_ordinary(key), "{key}");
        }
    }
}
