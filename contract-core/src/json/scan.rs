//! The RFC 8259 grammar, read without recursion. It tells text that is cut from text that is wrong.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Null,
    Boolean,
    Number,
    String,
    Array,
    Object,
}

impl Kind {
    pub(crate) const ALL: [Self; 6] = [
        Self::Object,
        Self::Array,
        Self::String,
        Self::Number,
        Self::Boolean,
        Self::Null,
    ];

    /// The name in JSON Schema's `type`.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "boolean",
            Self::Number => "number",
            Self::String => "string",
            Self::Array => "array",
            Self::Object => "object",
        }
    }

    /// The kind of the value that `text` would start.
    pub(crate) fn starting(text: &str) -> Option<Self> {
        let word = |word: &str| text.starts_with(word) || word.starts_with(text);
        match text.bytes().next()? {
            b'{' => Some(Self::Object),
            b'[' => Some(Self::Array),
            b'"' => Some(Self::String),
            b'-' | b'0'..=b'9' => Some(Self::Number),
            _ if word("true") || word("false") => Some(Self::Boolean),
            _ => word("null").then_some(Self::Null),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub(super) kind: Kind,
    /// A string with a backslash in it.
    pub(super) escaped: bool,
    pub(super) start: u32,
    pub(super) end: u32,
    /// This token and those inside it.
    pub(super) size: u32,
}

/// What the flat list of tokens tells without recursion.
impl<'a> super::Item<'a> {
    /// This value and all that is inside it, keys included.
    pub(crate) fn descendants(self) -> impl Iterator<Item = Self> {
        self.tokens
            .iter()
            .enumerate()
            .filter_map(move |(index, token)| {
                Some(Self {
                    tokens: self.tokens.get(index..index + token.size as usize)?,
                    ..self
                })
            })
    }

    /// How many containers the innermost value stands in.
    pub(crate) fn depth(self) -> usize {
        let mut open_until = Vec::new();
        let mut deepest = 0;
        for (index, token) in self
            .tokens
            .iter()
            .enumerate()
            .filter(|(_, token)| token.size > 1)
        {
            while open_until.last().is_some_and(|&end| end <= index) {
                open_until.pop();
            }
            open_until.push(index + token.size as usize);
            deepest = deepest.max(open_until.len());
        }
        deepest
    }
}

/// Why a text is not JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScanError {
    /// Well formed as far as it goes.
    Cut,
    Bad {
        at: usize,
        expected: &'static str,
    },
    Deep {
        at: usize,
    },
}

/// Where a scan puts its tokens.
pub(super) trait Sink {
    fn put(&mut self, token: Token) -> usize;
    fn close(&mut self, index: usize, end: usize);
}

impl Sink for Vec<Token> {
    #[inline]
    fn put(&mut self, token: Token) -> usize {
        self.push(token);
        self.len() - 1
    }

    #[inline]
    fn close(&mut self, index: usize, end: usize) {
        let size = self.len() - index;
        if let Some(token) = self.get_mut(index) {
            (token.end, token.size) = (end as u32, size as u32);
        }
    }
}

impl Sink for () {
    #[inline]
    fn put(&mut self, _: Token) -> usize {
        0
    }

    #[inline]
    fn close(&mut self, _: usize, _: usize) {}
}

/// Where the value that `text` starts with ends.
pub(crate) fn measure(text: &str, max_depth: usize) -> Result<usize, ScanError> {
    scan(text, max_depth, &mut ())
}

pub(super) fn scan(text: &str, max_depth: usize, sink: &mut impl Sink) -> Result<usize, ScanError> {
    let bytes = text.as_bytes();
    if u32::try_from(bytes.len()).is_err() {
        return Err(ScanError::Bad {
            at: 0,
            expected: "less than 4 GiB of text",
        });
    }
    let token = |kind, escaped, start: usize, end: usize| Token {
        kind,
        escaped,
        start: start as u32,
        end: end as u32,
        size: 1,
    };
    // The token and the closing bracket of each container that is open.
    let mut open: Vec<(usize, u8)> = Vec::new();
    let mut at = 0;
    loop {
        at = skip_space(bytes, at);
        if let Some((_, b'}')) = open.last() {
            expect(bytes, at, |byte| byte == b'"', "a key in double quotes")?;
            let (end, escaped) = string(bytes, at)?;
            sink.put(token(Kind::String, escaped, at, end));
            at = skip_space(bytes, end);
            expect(bytes, at, |byte| byte == b':', "`:`")?;
            at = skip_space(bytes, at + 1);
        }
        let (kind, (end, escaped)) = match *bytes.get(at).ok_or(ScanError::Cut)? {
            b'{' => (Kind::Object, (at + 1, false)),
            b'[' => (Kind::Array, (at + 1, false)),
            b'"' => (Kind::String, string(bytes, at)?),
            b'-' | b'0'..=b'9' => (Kind::Number, (number(bytes, at)?, false)),
            b't' => (Kind::Boolean, (word(bytes, at, b"true")?, false)),
            b'f' => (Kind::Boolean, (word(bytes, at, b"false")?, false)),
            b'n' => (Kind::Null, (word(bytes, at, b"null")?, false)),
            _ => {
                return Err(ScanError::Bad {
                    at,
                    expected: "a value",
                });
            }
        };
        let index = sink.put(token(kind, escaped, at, end));
        if matches!(kind, Kind::Object | Kind::Array) {
            if open.len() >= max_depth {
                return Err(ScanError::Deep { at });
            }
            let closer = if kind == Kind::Object { b'}' } else { b']' };
            open.push((index, closer));
            at = skip_space(bytes, end);
            if bytes.get(at) != Some(&closer) {
                continue;
            }
        } else {
            at = end;
        }
        loop {
            let Some(&(index, closer)) = open.last() else {
                return Ok(at);
            };
            at = skip_space(bytes, at);
            let expected = if closer == b'}' {
                "`,` or `}`"
            } else {
                "`,` or `]`"
            };
            let byte = expect(bytes, at, |byte| byte == b',' || byte == closer, expected)?;
            at += 1;
            if byte == b',' {
                break;
            }
            sink.close(index, at);
            open.pop();
        }
    }
}

#[inline]
pub(crate) fn skip_space(bytes: &[u8], mut at: usize) -> usize {
    while let Some(b' ' | b'\n' | b'\r' | b'\t') = bytes.get(at) {
        at += 1;
    }
    at
}

#[inline]
fn expect(
    bytes: &[u8],
    at: usize,
    fits: impl Fn(u8) -> bool,
    expected: &'static str,
) -> Result<u8, ScanError> {
    match bytes.get(at) {
        Some(&byte) if fits(byte) => Ok(byte),
        Some(_) => Err(ScanError::Bad { at, expected }),
        None => Err(ScanError::Cut),
    }
}

/// The first quote, backslash or control character from `at` on. It looks at eight bytes at a time.
#[inline(always)]
fn special(bytes: &[u8], mut at: usize) -> Option<usize> {
    const EACH: u64 = u64::MAX / 255;
    // Sets the top bit of the first byte that is less than `bound`. A borrow may spoil only later bytes.
    let below = |word: u64, bound: u64| word.wrapping_sub(EACH * bound) & !word & (EACH << 7);
    while let Some(chunk) = bytes.get(at..)?.first_chunk() {
        let word = u64::from_le_bytes(*chunk);
        let equal = |byte: u8| below(word ^ (EACH * u64::from(byte)), 1);
        match equal(b'"') | equal(b'\\') | below(word, 0x20) {
            0 => at += 8,
            found => return Some(at + found.trailing_zeros() as usize / 8),
        }
    }
    bytes[at..]
        .iter()
        .position(|byte| matches!(byte, b'"' | b'\\' | ..0x20))
        .map(|found| at + found)
}

/// The end of the string that opens at `start`, and whether it has escapes.
#[inline(always)]
fn string(bytes: &[u8], start: usize) -> Result<(usize, bool), ScanError> {
    match special(bytes, start + 1) {
        Some(at) if bytes[at] == b'"' => Ok((at + 1, false)),
        _ => escaped_string(bytes, start),
    }
}

fn escaped_string(bytes: &[u8], start: usize) -> Result<(usize, bool), ScanError> {
    let (mut at, mut escaped) = (start + 1, false);
    loop {
        at = special(bytes, at).ok_or(ScanError::Cut)?;
        let expected = "a closing quote, or an escape such as `\\n` for this control character";
        if expect(bytes, at, |byte| byte >= 0x20, expected)? == b'"' {
            return Ok((at + 1, escaped));
        }
        escaped = true;
        let known = |byte| b"\"\\/bfnrtu".contains(&byte);
        let letter = expect(
            bytes,
            at + 1,
            known,
            "a JSON escape (write `\\\\` for a backslash)",
        )?;
        at += 2;
        if letter == b'u' {
            for _ in 0..4 {
                expect(
                    bytes,
                    at,
                    |byte| byte.is_ascii_hexdigit(),
                    "four hex digits after `\\u`",
                )?;
                at += 1;
            }
        }
    }
}

#[inline]
fn number(bytes: &[u8], mut at: usize) -> Result<usize, ScanError> {
    let digits = |mut at: usize| {
        expect(bytes, at, |byte| byte.is_ascii_digit(), "a digit")?;
        while bytes.get(at).is_some_and(u8::is_ascii_digit) {
            at += 1;
        }
        Ok(at)
    };
    at += usize::from(bytes.get(at) == Some(&b'-'));
    at = if bytes.get(at) == Some(&b'0') {
        at + 1
    } else {
        digits(at)?
    };
    if bytes.get(at) == Some(&b'.') {
        at = digits(at + 1)?;
    }
    if let Some(b'e' | b'E') = bytes.get(at) {
        at = digits(at + 1 + usize::from(matches!(bytes.get(at + 1), Some(b'+' | b'-'))))?;
    }
    Ok(at)
}

fn word(bytes: &[u8], at: usize, word: &[u8]) -> Result<usize, ScanError> {
    match bytes.get(at..).unwrap_or_default() {
        rest if rest.starts_with(word) => Ok(at + word.len()),
        rest if word.starts_with(rest) => Err(ScanError::Cut),
        _ => Err(ScanError::Bad {
            at,
            expected: "a value",
        }),
    }
}
