//! YAML 1.2 as a JSON value, with the line of each part.

use std::collections::HashMap;

use saphyr::Scalar;
use saphyr_parser::{Event, Parser, StrInput};
use serde_json::{Map, Number, Value};

const MAX_DEPTH: usize = 128;
/// How much aliases may copy in all, in bytes of JSON. A few lines of them can ask for gigabytes.
const MAX_COPIED: usize = 4 << 20;

/// The line where a value or its key starts, and the same for all inside it.
#[derive(Clone, Default)]
pub(crate) struct Lines {
    line: usize,
    inside: Vec<(String, Lines)>,
}

impl Lines {
    /// The line of the nearest thing to a JSON Pointer.
    pub(crate) fn of(&self, pointer: &str) -> usize {
        let mut here = self;
        for step in pointer
            .split('/')
            .skip(1)
            .map(|step| step.replace("~1", "/").replace("~0", "~"))
        {
            let Some((_, inner)) = here.inside.iter().find(|(key, _)| *key == step) else {
                break;
            };
            here = inner;
        }
        here.line.max(1)
    }
}

/// A line, and what is wrong on it.
pub(crate) type Fault = (usize, String);

pub(crate) fn parse(text: &str) -> Result<(Value, Lines), Fault> {
    let mut loader = Loader {
        parser: Parser::new_from_str(text),
        anchors: HashMap::new(),
        copied: 0,
    };
    let mut document = None;
    loop {
        match loader.next()? {
            (Event::StreamEnd, _) => return document.ok_or((1, "the file is empty".to_owned())),
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (event, line) => match loader.node(event, line, 0)? {
                (Value::Null, _) => {}
                _ if document.is_some() => {
                    return Err((
                        line,
                        "a second YAML document starts here; keep one".to_owned(),
                    ));
                }
                node => document = Some(node),
            },
        }
    }
}

struct Loader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, (Value, Lines)>,
    copied: usize,
}

impl<'a> Loader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, usize), Fault> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, span.start.line())),
            Some(Err(error)) => Err((
                error.marker().line(),
                format!("not valid YAML: {}", error.info()),
            )),
            None => Ok((Event::StreamEnd, 0)),
        }
    }

    fn copy(&mut self, node: &(Value, Lines), line: usize) -> Result<(Value, Lines), Fault> {
        self.copied += node.0.to_string().len();
        if self.copied > MAX_COPIED {
            return Err((
                line,
                format!(
                    "anchors and aliases copy more than {} MiB",
                    MAX_COPIED >> 20
                ),
            ));
        }
        Ok(node.clone())
    }

    fn node(
        &mut self,
        event: Event<'a>,
        line: usize,
        depth: usize,
    ) -> Result<(Value, Lines), Fault> {
        let fail = |message: &str| (line, message.to_owned());
        if depth > MAX_DEPTH {
            return Err(fail("nesting passes the limit of 128 levels"));
        }
        let mut lines = Lines {
            line,
            inside: Vec::new(),
        };
        let (value, anchor) = match event {
            Event::Alias(anchor) => {
                let target = self
                    .anchors
                    .remove(&anchor)
                    .ok_or_else(|| fail("this alias is inside its own anchor"))?;
                if depth + height(&target.1) > MAX_DEPTH {
                    return Err(fail("nesting passes the limit of 128 levels"));
                }
                let copy = self.copy(&target, line);
                self.anchors.insert(anchor, target);
                return copy;
            }
            Event::Scalar(text, style, anchor, tag) => {
                let unsigned = text.parse::<u64>().ok();
                let value = match Scalar::parse_from_cow_and_metadata(text, style, tag.as_ref()) {
                    Some(Scalar::Null) => Some(Value::Null),
                    Some(Scalar::Boolean(flag)) => Some(flag.into()),
                    Some(Scalar::Integer(number)) => Some(number.into()),
                    Some(Scalar::FloatingPoint(number)) => unsigned
                        .map(Number::from)
                        .or(Number::from_f64(*number))
                        .map(Value::from),
                    Some(Scalar::String(text)) => Some(text.into()),
                    None => None,
                };
                (
                    value.ok_or_else(|| fail("JSON has no such value; put it in quotes"))?,
                    anchor,
                )
            }
            Event::SequenceStart(anchor, _) => {
                let mut items = Vec::new();
                while let Some((event, line)) =
                    Some(self.next()?).filter(|(event, _)| *event != Event::SequenceEnd)
                {
                    let (item, inner) = self.node(event, line, depth + 1)?;
                    lines.inside.push((items.len().to_string(), inner));
                    items.push(item);
                }
                (items.into(), anchor)
            }
            Event::MappingStart(anchor, _) => (self.mapping(&mut lines, depth)?.into(), anchor),
            _ => return Err(fail("not valid YAML")),
        };
        let node = (value, lines);
        if anchor > 0 {
            let copy = self.copy(&node, line)?;
            self.anchors.insert(anchor, copy);
        }
        Ok(node)
    }

    fn mapping(&mut self, lines: &mut Lines, depth: usize) -> Result<Map<String, Value>, Fault> {
        let mut members = Map::new();
        loop {
            let (key, line) = match self.next()? {
                (Event::MappingEnd, _) => return Ok(members),
                // Left as a key, it would quietly drop the rules that it was meant to bring in.
                (Event::Scalar(key, saphyr_parser::ScalarStyle::Plain, ..), line)
                    if key == "<<" =>
                {
                    return Err((
                        line,
                        "YAML 1.2 has no merge key `<<`; write the keys out, or use `allOf`"
                            .to_owned(),
                    ));
                }
                (Event::Scalar(key, ..), line) => (key.into_owned(), line),
                (_, line) => return Err((line, "a key must be plain text".to_owned())),
            };
            let (event, value_line) = self.next()?;
            let (value, inner) = self.node(event, value_line, depth + 1)?;
            if members.insert(key.clone(), value).is_some() {
                return Err((line, format!("the key {} is repeated", Value::from(key))));
            }
            lines.inside.push((key, Lines { line, ..inner }));
        }
    }
}

fn height(lines: &Lines) -> usize {
    lines
        .inside
        .iter()
        .map(|(_, inner)| 1 + height(inner))
        .max()
        .unwrap_or(0)
}
