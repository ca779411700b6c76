//! Finds what the model put between quotation marks in its prose. Such text is somebody else's.

use std::ops::Range;

use super::lookahead::Lookahead;

/// Each opening quotation mark, with the marks that close it.
const PAIRS: &[(char, &str)] = &[
    ('"', "\""),
    ('\'', "'"),
    ('“', "”"),
    ('‘', "’"),
    ('„', "“”"),
    ('«', "»"),
    ('‹', "›"),
    ('「', "」"),
    ('『', "』"),
];

/// How many quotations can be open at once. Past that, the oldest is taken for a stray mark.
const DEEPEST: usize = 16;

/// How far the partner of a quotation mark may be.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Line,
    Text,
}

/// The quotations of a reply, read only as far as they are asked for.
#[derive(Default)]
pub(super) struct Quotations {
    read_to: usize,
    /// The outermost quotations of the last stretch that was read, in order and with their marks.
    found: Vec<Range<usize>>,
}

impl Quotations {
    /// The quotation on one line that holds `at`. A JSON value counts as one word, however many lines it has.
    ///
    /// Each call must ask for a place that is no earlier than the last.
    pub(super) fn around(&mut self, ahead: &mut Lookahead<'_>, at: usize) -> Option<Range<usize>> {
        if at >= self.read_to {
            let unread = &ahead.text.as_bytes()[self.read_to..at];
            if let Some(line_feed) = memchr::memrchr(b'\n', unread) {
                self.read_to += line_feed + 1;
            }
            self.read_past(ahead, at, Within::Line);
        }
        self.holding(at)
    }

    /// The quotation of any number of lines that holds `at`. This reads the reply from its start.
    pub(super) fn around_across_lines(
        ahead: &mut Lookahead<'_>,
        at: usize,
    ) -> Option<Range<usize>> {
        let mut quotations = Self::default();
        quotations.read_past(ahead, at, Within::Text);
        quotations.holding(at)
    }

    fn holding(&self, at: usize) -> Option<Range<usize>> {
        let next = self
            .found
            .get(self.found.partition_point(|quotation| quotation.end <= at))?;
        next.contains(&at).then(|| next.clone())
    }

    /// Reads up to `target`, and then on until every quotation that is open there has closed or cannot.
    fn read_past(&mut self, ahead: &mut Lookahead<'_>, target: usize, within: Within) {
        let text = ahead.text;
        let mut open = Vec::new();
        let mut at = self.read_to;
        self.found.clear();
        while let Some(c) = text[at..].chars().next() {
            let is_past =
                at >= target && (open.is_empty() || (c == '\n' && within == Within::Line));
            if is_past || ahead.is_spent() {
                break;
            }
            at = match c {
                '{' | '[' => ahead.end_of_json(at).unwrap_or(at + 1),
                '\\' if text[at + 1..].starts_with(['"', '\'', '\\']) => at + 2,
                '"' | '\'' | '\u{80}'.. => {
                    self.pair_up(text, at, c, &mut open);
                    at + c.len_utf8()
                }
                _ => at + 1,
            };
        }
        self.read_to = at;
    }

    /// Has the character `c` at `at` close one of the `open` quotations, or open another, if it is a quotation mark.
    fn pair_up(&mut self, text: &str, at: usize, c: char, open: &mut Vec<(usize, &'static str)>) {
        let end = at + c.len_utf8();
        let sides = Sides::of(
            c,
            text[..at].chars().next_back(),
            text[end..].chars().next(),
        );
        if sides.can_close
            && let Some(depth) = open.iter().rposition(|(_, closers)| closers.contains(c))
        {
            let (start, _) = open[depth];
            open.truncate(depth);
            self.found
                .truncate(self.found.partition_point(|inner| inner.start < start));
            self.found.push(start..end);
        } else if sides.can_open
            && let Some((_, closers)) = PAIRS.iter().find(|(opener, _)| *opener == c)
        {
            if open.len() == DEEPEST {
                open.remove(0);
            }
            open.push((at, closers));
        }
    }
}

/// What a quotation mark can do where it stands. This keeps `it's` and `12"` from pairing with a real quotation.
struct Sides {
    can_open: bool,
    can_close: bool,
}

impl Sides {
    fn of(mark: char, before: Option<char>, after: Option<char>) -> Self {
        if !matches!(mark, '"' | '\'' | '’') {
            return Self {
                can_open: true,
                can_close: true,
            };
        }
        // Scripts without spaces put quotation marks between letters, so for `"` only ASCII counts as a word.
        let is_word = |c: char| {
            if mark == '"' {
                c.is_ascii_alphanumeric()
            } else {
                c.is_alphanumeric()
            }
        };
        let starts_phrase = before.is_none_or(char::is_whitespace)
            && after.is_some_and(|c| !c.is_whitespace() && !matches!(c, '.' | ',' | ';' | ')'));
        Self {
            can_open: !before.is_some_and(is_word),
            can_close: !after.is_some_and(is_word) && !starts_phrase,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quotation_around_a_place_is_found() {
        let cases = [
            (r#"It says "a @ b"."#, Some(r#""a @ b""#)),
            (r#"It says "@ {"k": "v"}", so"#, Some(r#""@ {"k": "v"}""#)),
            (r#""a "b" @ \" c""#, Some(r#""a "b" @ \" c""#)),
            ("It says “it’s @”", Some("“it’s @”")),
            ("It says 'it's @'.", Some("'it's @'")),
            ("他说\"你好@\"了", Some("\"你好@\"")),
            (r#""a" @ "b""#, None),
            (r#"A 12" pipe @ and a 6" one"#, None),
            ("It's @ the users' own", None),
            (r#"He said "stop @ {"k": 1}"#, None),
            ("\"a\n@\"", None),
        ];
        for (text, expected) in cases {
            let found =
                Quotations::default().around(&mut Lookahead::new(text, 8), text.find('@').unwrap());
            assert_eq!(found.map(|range| &text[range]), expected, "{text}");
        }
    }
}
