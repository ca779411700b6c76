//! The arguments of one call, while they grow.

use std::sync::OnceLock;

use crate::json::{DEEPEST, Doc, ScanError, scan};
use crate::reply::nesting::Nesting;

/// How far the arguments of a call have come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Progress {
    /// Nothing but white space has come.
    Blank,
    /// `{}` or `null`: either the call has no arguments, or this holds their place.
    Placeholder,
    /// Some text has come, and no closing bracket has ended it.
    Open,
    /// Every bracket is closed.
    Whole,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Arguments {
    pub(super) text: String,
    nesting: Nesting,
    /// The first few bytes that are not white space, which are enough to tell a placeholder.
    head: Vec<u8>,
    /// Where the last piece starts that may have been all the arguments so far, and not more of
    /// them.
    restated_at: usize,
    /// The fingerprint is kept, so that many repeats of one large call do not each parse it.
    fingerprint: OnceLock<String>,
}

impl Arguments {
    pub(super) fn of(text: &str) -> Self {
        let mut arguments = Self::default();
        arguments.append(text);
        arguments
    }

    pub(super) fn progress(&self) -> Progress {
        match self.head.as_slice() {
            b"" => Progress::Blank,
            b"{}" | b"null" => Progress::Placeholder,
            _ => {
                if self.nesting.is_whole() {
                    Progress::Whole
                } else {
                    Progress::Open
                }
            }
        }
    }

    /// Whether there is nothing, or only a placeholder.
    pub(super) fn are_absent(&self) -> bool {
        matches!(self.progress(), Progress::Blank | Progress::Placeholder)
    }

    /// Whether the text is a well-formed start of JSON that stops short.
    pub(super) fn are_cut(&self) -> bool {
        self.progress() == Progress::Open && measure(self.text.trim_start()) == Err(ScanError::Cut)
    }

    /// Whether the text is neither JSON nor a start of it.
    pub(super) fn are_broken(&self) -> bool {
        is_broken(&self.text)
    }

    /// A text that two calls share exactly when their arguments are equal as JSON values.
    pub(super) fn fingerprint(&self) -> &str {
        if self.are_absent() {
            return "";
        }
        self.fingerprint
            .get_or_init(|| match Doc::trusted(&self.text) {
                Some(doc) => doc.root().fingerprint(),
                None => format!("not JSON: {}", self.text),
            })
    }

    pub(super) fn append(&mut self, piece: &str) {
        // One byte more than the longest placeholder shows that the text is not that placeholder.
        let room = "null".len() + 1 - self.head.len();
        self.head.extend(
            piece
                .bytes()
                .filter(|byte| !byte.is_ascii_whitespace())
                .take(room),
        );
        self.nesting.feed(piece);
        self.text += piece;
        self.fingerprint.take();
    }

    /// Adds a piece of a stream. Some hosts send all the arguments so far in each piece.
    pub(super) fn add(&mut self, piece: &str) {
        if self.progress() == Progress::Placeholder && opens(piece) {
            *self = Self::default();
        }
        if self.may_be_restated_by(piece) {
            // A nested object can start as its parent does, so appending wins wherever the grammar
            // allows it.
            if is_broken(&[&self.text, piece].concat()) {
                *self = Self::default();
            }
            self.restated_at = self.text.len();
        }
        self.append(piece);
    }

    fn may_be_restated_by(&self, piece: &str) -> bool {
        // The bound keeps the cost of reading the text again in proportion to the piece.
        self.progress() == Progress::Open
            && opens(piece)
            && self.text.len() <= 4 * piece.len() + 64
            && piece.starts_with(&self.text[self.restated_at..])
    }

    /// Takes the arguments as a closing event states them. Says whether they agree with the pieces.
    pub(super) fn confirm(&mut self, stated: Self) -> bool {
        if stated.progress() == Progress::Blank || (stated.are_absent() && !self.are_absent()) {
            return true;
        }
        let contradicts = self.progress() == Progress::Whole
            && self.text != stated.text
            && self.fingerprint() != stated.fingerprint()
            && !self.are_broken();
        *self = stated;
        !contradicts
    }
}

/// Whether a piece could be the start of a call's arguments.
pub(super) fn opens(piece: &str) -> bool {
    piece.trim_start().starts_with('{')
}

fn measure(text: &str) -> Result<usize, ScanError> {
    scan::measure(text, 2 * DEEPEST)
}

fn is_broken(text: &str) -> bool {
    let text = text.trim_start();
    match measure(text) {
        Ok(end) => !text[end..].trim().is_empty(),
        Err(stop) => stop != ScanError::Cut,
    }
}

#[cfg(test)]
mod tests {
    use super::{Arguments, Progress};

    #[test]
    fn pieces_are_appended_unless_they_restate_the_arguments() {
        let cases: [(&[&str], _, _); 5] = [
            (&[" "], " ", Progress::Blank),
            (&["{", "}"], "{}", Progress::Placeholder),
            (&["{}", r#"{"a":"#], r#"{"a":"#, Progress::Open),
            (&[r#"{"a":1"#, r#"{"a":1}"#], r#"{"a":1}"#, Progress::Whole),
            (
                &[r#"{"a":"#, r#"{"a":1}"#],
                r#"{"a":{"a":1}"#,
                Progress::Open,
            ),
        ];
        for (pieces, text, progress) in cases {
            let mut arguments = Arguments::default();
            for piece in pieces {
                arguments.add(piece);
            }
            assert_eq!((&*arguments.text, arguments.progress()), (text, progress));
        }
    }
}
