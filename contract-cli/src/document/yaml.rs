//! Reads YAML 1.2 as a JSON value, and keeps the line of each part for messages.

use std::borrow::Cow;
use std::collections::HashMap;

use saphyr::Scalar;
use saphyr_parser::{Event, Parser, ScalarStyle, StrInput, Tag};
use serde_json::{Map, Number, Value};

const MAX_DEPTH: usize = 128;
/// How much aliases may copy in all, in bytes of JSON. A few lines of them can ask for gigabytes.
const MAX_COPIED: usize = 4 << 20;
/// The parser's id for the anchor of a node that has none.
const NO_ANCHOR: usize = 0;

/// A value, and the lines that it was read from.
#[derive(Clone)]
pub(super) struct Node {
    pub(super) value: Value,
    pub(super) lines: LineMap,
}

/// The line where a value or its key starts, and the same for each value inside it.
#[derive(Clone, Default)]
pub(super) struct LineMap {
    line: usize,
    /// The members by their key, or the items by their index.
    children: Vec<(String, LineMap)>,
}

impl LineMap {
    /// Finds the line of the value at a JSON Pointer, or of its nearest parent that exists.
    pub(super) fn line_of(&self, pointer: &str) -> usize {
        let mut here = self;
        for segment in pointer.split('/').skip(1) {
            let wanted = segment.replace("~1", "/").replace("~0", "~");
            match here.children.iter().find(|(key, _)| *key == wanted) {
                Some((_, child)) => here = child,
                None => break,
            }
        }
        here.line.max(1)
    }

    /// How many levels of values are nested in this one.
    fn height(&self) -> usize {
        let heights = self.children.iter().map(|(_, child)| 1 + child.height());
        heights.max().unwrap_or(0)
    }
}

/// A line of a file, and what is wrong on it.
pub(super) struct SyntaxError {
    pub(super) line: usize,
    pub(super) message: String,
}

impl SyntaxError {
    pub(super) fn new(line: usize, message: impl Into<String>) -> Self {
        Self {
            line,
            message: message.into(),
        }
    }
}

/// Parses a file that holds one document. Empty documents, as after a last `---`, do not count.
pub(super) fn parse(text: &str) -> Result<Node, SyntaxError> {
    let mut loader = Loader {
        parser: Parser::new_from_str(text),
        anchors: HashMap::new(),
        copied: 0,
    };
    let mut document = None;
    loop {
        let (event, line) = loader.next_event()?;
        match event {
            Event::StreamEnd => break,
            Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd => continue,
            _ => {}
        }
        let node = loader.node(event, line, 0)?;
        if node.value.is_null() {
            continue;
        }
        if document.is_some() {
            return Err(SyntaxError::new(
                line,
                "a second YAML document starts here; keep one",
            ));
        }
        document = Some(node);
    }
    document.ok_or_else(|| SyntaxError::new(1, "the file is empty"))
}

struct Loader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    /// The finished nodes that have an anchor, by the anchor's id.
    anchors: HashMap<usize, Node>,
    /// How many bytes anchors and aliases have copied so far.
    copied: usize,
}

impl<'a> Loader<'a> {
    /// Reads the next event, and gives it with its line.
    fn next_event(&mut self) -> Result<(Event<'a>, usize), SyntaxError> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, span.start.line())),
            Some(Err(error)) => {
                let message = format!("not valid YAML: {}", error.info());
                Err(SyntaxError::new(error.marker().line(), message))
            }
            None => Ok((Event::StreamEnd, 0)),
        }
    }

    /// Reads the whole node that starts with `event`.
    fn node(&mut self, event: Event<'a>, line: usize, depth: usize) -> Result<Node, SyntaxError> {
        check_depth(depth, line)?;
        let mut lines = LineMap {
            line,
            children: Vec::new(),
        };
        let (value, anchor) = match event {
            Event::Alias(anchor) => return self.alias(anchor, line, depth),
            Event::Scalar(text, style, anchor, tag) => {
                let unsigned = text.parse::<u64>().ok();
                let (style, tag) = with_tag_applied(style, tag);
                let scalar = Scalar::parse_from_cow_and_metadata(text, style, tag.as_ref());
                let Some(value) = scalar.and_then(|scalar| to_json(scalar, unsigned)) else {
                    return Err(SyntaxError::new(
                        line,
                        "JSON has no such value; put it in quotes",
                    ));
                };
                (value, anchor)
            }
            Event::SequenceStart(anchor, _) => (self.sequence(&mut lines, depth)?, anchor),
            Event::MappingStart(anchor, _) => (self.mapping(&mut lines, depth)?, anchor),
            _ => return Err(SyntaxError::new(line, "not valid YAML")),
        };
        let node = Node { value, lines };
        if anchor != NO_ANCHOR {
            let copy = copy_within_limit(&node, &mut self.copied, line)?;
            self.anchors.insert(anchor, copy);
        }
        Ok(node)
    }

    fn key(&mut self, event: Event<'a>, line: usize) -> Result<String, SyntaxError> {
        match event {
            Event::Alias(anchor) => match self.alias(anchor, line, 0)?.value {
                Value::String(key) => Ok(key),
                _ => Err(SyntaxError::new(line, "a key must be plain text")),
            },
            Event::Scalar(_, _, anchor, _) if anchor != NO_ANCHOR => {
                self.node(event.clone(), line, 0)?;
                key(event, line)
            }
            _ => key(event, line),
        }
    }

    fn alias(&mut self, anchor: usize, line: usize, depth: usize) -> Result<Node, SyntaxError> {
        // The parser refuses an unknown anchor, so one that is missing here is not finished yet.
        let Some(target) = self.anchors.get(&anchor) else {
            return Err(SyntaxError::new(
                line,
                "this alias is inside its own anchor",
            ));
        };
        check_depth(depth + target.lines.height(), line)?;
        copy_within_limit(target, &mut self.copied, line)
    }

    fn sequence(&mut self, lines: &mut LineMap, depth: usize) -> Result<Value, SyntaxError> {
        let mut items = Vec::new();
        loop {
            let (event, line) = self.next_event()?;
            if event == Event::SequenceEnd {
                return Ok(Value::Array(items));
            }
            let item = self.node(event, line, depth + 1)?;
            lines.children.push((items.len().to_string(), item.lines));
            items.push(item.value);
        }
    }

    fn mapping(&mut self, lines: &mut LineMap, depth: usize) -> Result<Value, SyntaxError> {
        let mut members = Map::new();
        loop {
            let (event, line) = self.next_event()?;
            if event == Event::MappingEnd {
                return Ok(Value::Object(members));
            }
            let key = self.key(event, line)?;
            let (event, value_line) = self.next_event()?;
            let member = self.node(event, value_line, depth + 1)?;
            if members.insert(key.clone(), member.value).is_some() {
                let message = format!("the key {} is repeated", Value::from(key));
                return Err(SyntaxError::new(line, message));
            }
            lines.children.push((
                key,
                LineMap {
                    line,
                    ..member.lines
                },
            ));
        }
    }
}

/// The parser goes by a scalar's style first. In YAML 1.2 its tag decides: `! 4` is a string, and
/// `!!int "2"` is a number.
fn with_tag_applied(
    style: ScalarStyle,
    tag: Option<Cow<'_, Tag>>,
) -> (ScalarStyle, Option<Cow<'_, Tag>>) {
    match tag {
        Some(tag) if tag.is_yaml_core_schema() => (ScalarStyle::Plain, Some(tag)),
        Some(tag) if format!("{}{}", tag.handle, tag.suffix) == "!" => {
            (ScalarStyle::DoubleQuoted, None)
        }
        tag => (style, tag),
    }
}

fn key(event: Event<'_>, line: usize) -> Result<String, SyntaxError> {
    let Event::Scalar(key, style, ..) = event else {
        return Err(SyntaxError::new(line, "a key must be plain text"));
    };
    // Read as an ordinary key, `<<` would quietly drop the rules that it was meant to bring in.
    if key == "<<" && style == ScalarStyle::Plain {
        let message = "YAML 1.2 has no merge key `<<`; write the keys out, or use `allOf`";
        return Err(SyntaxError::new(line, message));
    }
    Ok(key.into_owned())
}

/// Converts a scalar, unless it is infinite or not a number. The parser reads an integer above
/// `i64::MAX` as a float, so `unsigned` gives its exact value where there is one.
fn to_json(scalar: Scalar<'_>, unsigned: Option<u64>) -> Option<Value> {
    match scalar {
        Scalar::Null => Some(Value::Null),
        Scalar::Boolean(flag) => Some(flag.into()),
        Scalar::Integer(number) => Some(number.into()),
        Scalar::FloatingPoint(number) => match unsigned {
            Some(exact) => Some(exact.into()),
            None => Number::from_f64(*number).map(Value::from),
        },
        Scalar::String(text) => Some(text.into()),
    }
}

fn check_depth(depth: usize, line: usize) -> Result<(), SyntaxError> {
    if depth > MAX_DEPTH {
        return Err(SyntaxError::new(
            line,
            format!("nesting passes the limit of {MAX_DEPTH} levels"),
        ));
    }
    Ok(())
}

fn copy_within_limit(node: &Node, copied: &mut usize, line: usize) -> Result<Node, SyntaxError> {
    *copied += node.value.to_string().len();
    if *copied > MAX_COPIED {
        let message = format!(
            "anchors and aliases copy more than {} MiB",
            MAX_COPIED >> 20
        );
        return Err(SyntaxError::new(line, message));
    }
    Ok(node.clone())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn values_are_read_as_json() {
        for (text, expected) in [
            ("a: 18446744073709551615", json!({ "a": u64::MAX })),
            (
                "a: &x [1.5, no]\nb: *x\n---\n",
                json!({ "a": [1.5, "no"], "b": [1.5, "no"] }),
            ),
            ("'<<': ~", json!({ "<<": null })),
        ] {
            assert_eq!(
                parse(text).ok().map(|node| node.value),
                Some(expected),
                "{text}"
            );
        }
    }

    #[test]
    fn errors_have_their_line() {
        for (text, line, words) in [
            ("", 1, "empty"),
            ("a: 1\na: 2", 2, "repeated"),
            ("a: 1\nb: .inf", 2, "no such value"),
            ("a: &x\n  - *x", 2, "its own anchor"),
            ("a: 1\n---\nb: 2", 3, "second YAML document"),
        ] {
            let error = parse(text).err().unwrap();
            assert_eq!(error.line, line, "{text}");
            assert!(error.message.contains(words), "{text}: {}", error.message);
        }
    }

    #[test]
    fn a_tag_decides_the_type_and_a_key_may_have_an_anchor() {
        let text = "{a: ! 4, b: !!int \"2\", c: !!str 5, &k d: 1, e: *k, f: {*k : 2}}";
        let value = parse(text).ok().unwrap().value;
        assert_eq!(
            value,
            json!({ "a": "4", "b": 2, "c": "5", "d": 1, "e": "d", "f": { "d": 2 } })
        );
    }
}
