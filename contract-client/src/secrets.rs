//! What must not reach an error, even if the server or the model sends it back.

use contract_core::Completion;

const REDACTED: &str = "[redacted]";

/// A shorter text is a placeholder such as `EMPTY`, or an ordinary word, more likely than a key.
pub(crate) const SHORTEST_KEY: usize = 8;

/// The client's key, its password and the values of its headers.
pub(crate) struct Secrets(pub(crate) Vec<String>);

impl Secrets {
    /// For what the server says of a failure.
    pub(crate) fn redact(&self, text: &str) -> String {
        self.0
            .iter()
            .fold(text.to_owned(), |text, secret| without(&text, secret))
    }

    /// For a rejection. A placeholder is left alone, since taking it out would garble the paths that hold that word.
    pub(crate) fn redact_keys(&self, text: &str) -> String {
        let keys = self.0.iter().filter(|secret| secret.len() >= SHORTEST_KEY);
        keys.fold(text.to_owned(), |text, key| without(&text, key))
    }

    /// Redacts an error or a refusal. The text of a reply is never changed, since it may become a value.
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
