//! The RFC 8259 grammar, read without recursion. It tells text that is cut from text that is wrong.

use super::Kind;
use super::lexeme::{self, expect, skip_space};

/// Why a text is not JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScanError {
    /// The text is well formed as far as it goes.
    Cut,
    /// The byte at `at` cannot stand there.
    Bad { at: usize, expected: &'static str },
    /// The container that opens at `at` passes the limit on depth.
    Deep { at: usize },
}

/// One value or key, as a range of the text.
#[derive(Clone, Copy)]
pub(super) struct Token {
    pub(super) kind: Kind,
    /// Whether this is a string with a backslash in it.
    pub(super) has_escapes: bool,
    pub(super) start: u32,
    pub(super) end: u32,
    /// How many tokens the value has: this one, and those inside it.
    pub(super) size: u32,
}

/// Where a scan puts its tokens.
pub(super) trait Sink {
    /// Takes a token, and gives its index.
    fn put(&mut self, token: Token) -> usize;
    /// Ends the container with this index, which stands `depth` levels deep, at the offset `end`.
    fn close(&mut self, index: usize, end: usize, depth: usize);
}

/// The tokens of one value in the order of the text.
pub(super) struct Tokens {
    pub(super) list: Vec<Token>,
    /// How many levels the value nests.
    pub(super) depth: usize,
}

impl Tokens {
    /// Makes room for a small reply at once. The room is capped, as the value may end long before
    /// the text does.
    pub(super) fn for_text(text: &str) -> Self {
        Self {
            list: Vec::with_capacity((text.len() / 4 + 1).min(64)),
            depth: 0,
        }
    }
}

impl Sink for Tokens {
    #[inline]
    fn put(&mut self, token: Token) -> usize {
        self.list.push(token);
        self.list.len() - 1
    }

    #[inline]
    fn close(&mut self, index: usize, end: usize, depth: usize) {
        self.depth = self.depth.max(depth);
        let size = self.list.len() - index;
        if let Some(token) = self.list.get_mut(index) {
            token.end = end as u32;
            token.size = size as u32;
        }
    }
}

/// The sink of a scan that only measures.
struct Discard;

impl Sink for Discard {
    #[inline]
    fn put(&mut self, _: Token) -> usize {
        0
    }

    #[inline]
    fn close(&mut self, _: usize, _: usize, _: usize) {}
}

/// Where the value that `text` starts with ends.
pub(crate) fn measure(text: &str, max_depth: usize) -> Result<usize, ScanError> {
    scan(text, max_depth, &mut Discard)
}

/// Gives `sink` the tokens of the value that `text` starts with, and says where that value ends.
pub(super) fn scan(text: &str, max_depth: usize, sink: &mut impl Sink) -> Result<usize, ScanError> {
    // Tokens hold their offsets in 32 bits.
    if u32::try_from(text.len()).is_err() {
        let expected = "less than 4 GiB of text";
        return Err(ScanError::Bad { at: 0, expected });
    }
    let mut scanner = Scanner {
        bytes: text.as_bytes(),
        at: 0,
        open: Vec::new(),
        max_depth,
        sink,
    };
    loop {
        if scanner.open.last().is_some_and(|open| open.closer == b'}') {
            scanner.key()?;
        }
        if scanner.value()? == Scanned::Opening {
            continue;
        }
        scanner.up_to_next_value()?;
        if scanner.open.is_empty() {
            return Ok(scanner.at);
        }
    }
}

struct Scanner<'a, S> {
    bytes: &'a [u8],
    at: usize,
    /// The containers that are open, with the innermost last.
    open: Vec<OpenContainer>,
    max_depth: usize,
    sink: &'a mut S,
}

#[derive(Clone, Copy)]
struct OpenContainer {
    token: usize,
    closer: u8,
}

/// How much of a value was scanned.
#[derive(PartialEq)]
enum Scanned {
    /// All of it, or all but the closing bracket of an empty container.
    Whole,
    /// The opening bracket of a container, whose first member comes next.
    Opening,
}

impl<S: Sink> Scanner<'_, S> {
    /// Scans a key and its colon.
    #[inline(always)]
    fn key(&mut self) -> Result<(), ScanError> {
        self.at = skip_space(self.bytes, self.at);
        expect(
            self.bytes,
            self.at,
            |byte| byte == b'"',
            "a key in double quotes",
        )?;
        self.string()?;
        self.at = skip_space(self.bytes, self.at);
        expect(self.bytes, self.at, |byte| byte == b':', "`:`")?;
        self.at += 1;
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self) -> Result<Scanned, ScanError> {
        let bytes = self.bytes;
        let at = skip_space(bytes, self.at);
        self.at = at;
        let (kind, end) = match *bytes.get(at).ok_or(ScanError::Cut)? {
            b'{' => return self.opening(Kind::Object, b'}'),
            b'[' => return self.opening(Kind::Array, b']'),
            b'"' => return self.string(),
            b'-' | b'0'..=b'9' => (Kind::Number, lexeme::number(bytes, at)?),
            b't' => (Kind::Boolean, lexeme::word(bytes, at, b"true")?),
            b'f' => (Kind::Boolean, lexeme::word(bytes, at, b"false")?),
            b'n' => (Kind::Null, lexeme::word(bytes, at, b"null")?),
            _ => {
                return Err(ScanError::Bad {
                    at,
                    expected: "a value",
                });
            }
        };
        let token = self.advance(kind, end);
        self.sink.put(token);
        Ok(Scanned::Whole)
    }

    #[inline(always)]
    fn string(&mut self) -> Result<Scanned, ScanError> {
        let string = lexeme::string(self.bytes, self.at)?;
        let mut token = self.advance(Kind::String, string.end);
        token.has_escapes = string.has_escapes;
        self.sink.put(token);
        Ok(Scanned::Whole)
    }

    #[inline(always)]
    fn opening(&mut self, kind: Kind, closer: u8) -> Result<Scanned, ScanError> {
        if self.open.len() >= self.max_depth {
            return Err(ScanError::Deep { at: self.at });
        }
        let bracket = self.advance(kind, self.at + 1);
        let token = self.sink.put(bracket);
        self.open.push(OpenContainer { token, closer });
        self.at = skip_space(self.bytes, self.at);
        if self.bytes.get(self.at) == Some(&closer) {
            return Ok(Scanned::Whole);
        }
        Ok(Scanned::Opening)
    }

    /// Closes containers until it has passed a comma, or until none is open.
    #[inline(always)]
    fn up_to_next_value(&mut self) -> Result<(), ScanError> {
        while let Some(&OpenContainer { token, closer }) = self.open.last() {
            let expected = if closer == b'}' {
                "`,` or `}`"
            } else {
                "`,` or `]`"
            };
            let at = skip_space(self.bytes, self.at);
            let byte = expect(
                self.bytes,
                at,
                |byte| byte == b',' || byte == closer,
                expected,
            )?;
            self.at = at + 1;
            if byte == b',' {
                break;
            }
            self.sink.close(token, self.at, self.open.len());
            self.open.pop();
        }
        Ok(())
    }

    /// Moves on to `end`, and gives a token for the text that was passed.
    #[inline(always)]
    fn advance(&mut self, kind: Kind, end: usize) -> Token {
        let start = std::mem::replace(&mut self.at, end);
        Token {
            kind,
            has_escapes: false,
            start: start as u32,
            end: end as u32,
            size: 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_prefix_of_a_value_is_cut_and_not_wrong() {
        let text = r#"{ "a\n\u00e9" : [ -1.5e+3, true, false, null, {}, [ ] ], "b": "" }"#;
        for end in 0..text.len() {
            assert_eq!(measure(&text[..end], 3), Err(ScanError::Cut), "{end}");
        }
        assert_eq!(measure(&format!("{text} and more"), 3), Ok(text.len()));
    }

    #[test]
    fn a_fault_has_its_offset_and_says_what_was_expected() {
        let table = [
            ("[1,]", 3, "a value"),
            ("[01]", 2, "`,` or `]`"),
            ("[1.]", 3, "a digit"),
            ("[1}", 2, "`,` or `]`"),
            ("{1:2}", 1, "a key in double quotes"),
            (r#"{"a":1,}"#, 7, "a key in double quotes"),
            (r#"{"a" 1}"#, 5, "`:`"),
            (r#""\u12x4""#, 5, "four hex digits after `\\u`"),
            ("nul!", 0, "a value"),
        ];
        for (text, at, expected) in table {
            assert_eq!(
                measure(text, 8),
                Err(ScanError::Bad { at, expected }),
                "{text}"
            );
        }
        assert_eq!(measure("[[[]]]", 2), Err(ScanError::Deep { at: 2 }));
    }
}
