//! What must not reach an error, even if the server or the model sends it back.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use contract_core::Completion;

const REDACTED: &str = "[redacted]";

/// A shorter text is a placeholder such as `EMPTY`, or an ordinary word, more likely than a key.
pub(crate) const SHORTEST_KEY: usize = 8;

/// A request that is under way may carry any of the last few keys that were fetched.
const FETCHED_KEYS: usize = 32;

pub(crate) struct Secrets {
    /// The client's key, its password and the values of its headers.
    fixed: Vec<String>,
    fetched: Mutex<VecDeque<String>>,
}

impl Secrets {
    pub(crate) fn new(fixed: Vec<String>) -> Self {
        Self {
            fixed,
            fetched: Mutex::default(),
        }
    }

    /// Adds a key that was fetched for a request.
    pub(crate) fn remember(&self, key: &str) {
        let mut fetched = self.fetched();
        fetched.retain(|earlier| earlier != key);
        fetched.push_front(key.to_owned());
        fetched.truncate(FETCHED_KEYS);
    }

    fn fetched(&self) -> MutexGuard<'_, VecDeque<String>> {
        self.fetched.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes every secret out of what a server said about a failure.
    pub(crate) fn redact(&self, text: &str) -> String {
        without_all(text, self.fixed.iter().chain(self.fetched().iter()))
    }

    /// Takes the keys out of a rejection. A short placeholder is left alone, since taking it out
    /// would garble the paths that hold that word.
    pub(crate) fn redact_keys(&self, text: &str) -> String {
        let fetched = self.fetched();
        let keys = self
            .fixed
            .iter()
            .chain(fetched.iter())
            .filter(|secret| secret.len() >= SHORTEST_KEY);
        without_all(text, keys)
    }

    /// Redacts an error or a refusal. The text of a reply is never changed, since it may become a
    /// value.
    pub(crate) fn redact_completion(&self, completion: Completion) -> Completion {
        if let Some(error) = completion.error() {
            let redacted = self.redact(&error);
            if redacted != error {
                return Completion::from_error(redacted);
            }
        }
        if let Some(refusal) = completion.refusal() {
            let redacted = self.redact(refusal);
            if redacted != refusal {
                return Completion::from_text("").with_refusal(&redacted);
            }
        }
        completion
    }
}

fn without_all<'a>(text: &str, secrets: impl Iterator<Item = &'a String>) -> String {
    let mut text = text.to_owned();
    for secret in secrets {
        text = without(&text, secret);
    }
    text
}

fn without(text: &str, secret: &str) -> String {
    let text = text.replace(secret, REDACTED);
    let mut out = String::with_capacity(text.len());
    // A long message or path is shortened with `…`, perhaps in the middle of the secret.
    for piece in text.split_inclusive('…') {
        match piece
            .strip_suffix('…')
            .and_then(|piece| strip_start_of(secret, piece))
        {
            Some(before) => out.extend([before, REDACTED, "…"]),
            None => out += piece,
        }
    }
    out
}

/// `text` without the start of `secret` that it ends with, if that has four bytes or more.
fn strip_start_of<'a>(secret: &str, text: &'a str) -> Option<&'a str> {
    let longest = secret.len().min(text.len());
    (4..=longest)
        .rev()
        .find_map(|end| text.strip_suffix(secret.get(..end)?))
}

#[cfg(test)]
mod tests {
    use super::Secrets;

    #[test]
    fn a_key_is_taken_out_even_where_it_was_cut() {
        let secrets = Secrets::new(vec!["sk-0123456789".to_owned()]);
        for (text, expected) in [
            ("bad key sk-0123456789.", "bad key [redacted]."),
            ("bad key sk-012… and more", "bad key [redacted]… and more"),
            ("a task-…", "a task-…"),
        ] {
            assert_eq!(secrets.redact(text), expected);
        }
    }

    #[test]
    fn a_placeholder_stays_in_a_rejection() {
        let secrets = Secrets::new(vec!["EMPTY".to_owned()]);
        assert_eq!(secrets.redact_keys("$.EMPTY"), "$.EMPTY");
        assert_eq!(secrets.redact("$.EMPTY"), "$.[redacted]");
    }
}
