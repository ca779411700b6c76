//! Follows the brackets of JSON that comes in pieces, so that no piece is read twice.
//!
//! This is not built on the reader of growing JSON, which stops at the first wrong token. An event
//! or a call whose JSON is wrong must still be seen to end, so that the next is not joined to it.

/// How far a JSON object or array has come. It checks no grammar.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Nesting {
    depth: usize,
    in_string: bool,
    escaped: bool,
    has_closed: bool,
}

impl Nesting {
    pub(crate) fn feed(&mut self, piece: &str) {
        for byte in piece.bytes() {
            if self.in_string {
                self.in_string = self.escaped || byte != b'"';
                self.escaped = !self.escaped && byte == b'\\';
                continue;
            }
            match byte {
                b'"' => self.in_string = true,
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => {
                    self.depth = self.depth.saturating_sub(1);
                    self.has_closed = true;
                }
                _ => {}
            }
        }
    }

    /// Whether there were brackets, and all of them are closed.
    pub(crate) fn is_whole(self) -> bool {
        self.has_closed && self.depth == 0
    }
}

#[cfg(test)]
mod tests {
    use super::Nesting;

    #[test]
    fn only_brackets_outside_strings_count_however_the_text_is_split() {
        for (text, is_whole) in [
            ("12", false),
            (r#"{"a": [1]}"#, true),
            (r#"{"a": [1]"#, false),
            (r#"{"a": "\"}"#, false),
            (r#"{"a": "\\"}"#, true),
        ] {
            for at in 0..text.len() {
                let mut nesting = Nesting::default();
                nesting.feed(&text[..at]);
                nesting.feed(&text[at..]);
                assert_eq!(nesting.is_whole(), is_whole, "{text} at {at}");
            }
        }
    }
}
