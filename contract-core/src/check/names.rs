//! Tells the keys that a contract declares from those that only a reply has.

use crate::json::path::KeySegment;
use crate::shape::build::reads_inner_field;
use crate::shape::{Kind, Shape};
use crate::verdict::Violation;

/// What a log has in the place of a key that the reply chose.
const ANY_KEY: &str = ".*";

/// The keys of a contract, each as a segment of a path. Both lists are sorted by [`order`].
pub(crate) struct Names {
    shown: Vec<String>,
    hidden: Vec<String>,
    /// The Rust names of the hidden fields.
    hidden_in_code: Vec<&'static str>,
}

impl Names {
    pub(crate) fn of(shape: &Shape) -> Self {
        let (mut shown, mut hidden) = (Vec::new(), Vec::new());
        let segment = |key: &str| KeySegment(key).to_string();
        for node in shape.nodes() {
            match &node.kind {
                Kind::Object(object) => {
                    for prop in &object.props {
                        let list = if prop.is_hidden {
                            &mut hidden
                        } else {
                            &mut shown
                        };
                        list.push(segment(&prop.name));
                    }
                }
                // These may be the keys of a map.
                Kind::Enum(choices) => {
                    shown.extend(
                        choices
                            .iter()
                            .filter_map(|each| each.value.as_str().map(segment)),
                    );
                }
                _ => {}
            }
        }
        shown.sort_unstable_by(|a, b| order(a, b));
        hidden.sort_unstable_by(|a, b| order(a, b));
        Self {
            shown,
            hidden,
            hidden_in_code: shape.hidden.clone(),
        }
    }

    /// Keeps each key that the reply chose out of the logs of `violation`, and the name of each
    /// hidden field out of its feedback.
    pub(crate) fn screen(&self, violation: &mut Violation) {
        let has =
            |list: &[String], key: &str| list.binary_search_by(|each| order(each, key)).is_ok();
        let is_shown = |segment: &str| is_index(segment) || has(&self.shown, segment);
        let (path, message) = (violation.path(), violation.message());
        let names_hidden_field = !self.hidden_in_code.is_empty()
            && message.contains('`')
            && reads_inner_field(message, &self.hidden_in_code);
        let mut sayable = names_hidden_field.then_some(path.len());
        if !segments(path).all(is_shown) {
            let mut logged = String::with_capacity(path.len());
            logged.push('$');
            let mut length = logged.len();
            for segment in segments(path) {
                let is_shown = is_shown(segment);
                let is_hidden = !is_shown && has(&self.hidden, segment);
                if is_hidden {
                    sayable = Some(sayable.map_or(length, |earlier| earlier.min(length)));
                }
                logged += if is_hidden || is_shown {
                    segment
                } else {
                    ANY_KEY
                };
                length += segment.len();
            }
            violation.logged_path = Some(logged.into());
        }
        violation.sayable_path = sayable;
    }
}

/// Lengths mostly differ, and are quicker to compare than texts.
fn order(a: &str, b: &str) -> std::cmp::Ordering {
    a.len().cmp(&b.len()).then_with(|| a.cmp(b))
}

fn is_index(segment: &str) -> bool {
    segment.starts_with('[') && !segment.starts_with("[\"")
}

/// Splits a path into `.name`, `[3]` and `["odd key"]`.
fn segments(path: &str) -> impl Iterator<Item = &str> {
    let mut rest = path.strip_prefix('$').unwrap_or(path);
    std::iter::from_fn(move || {
        let (mut in_string, mut is_escaped) = (false, false);
        let starts_next = |&(index, byte): &(usize, u8)| {
            in_string ^= byte == b'"' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            index > 0 && !in_string && matches!(byte, b'.' | b'[')
        };
        let end = rest.bytes().enumerate().find(starts_next);
        let segment;
        (segment, rest) = rest.split_at(end.map_or(rest.len(), |(index, _)| index));
        (!segment.is_empty()).then_some(segment)
    })
}
