//! Notices that a streaming answer can no longer be accepted.

use super::follower::Follower;
use super::place::{News, Place};
use crate::check::part::at_path;
use crate::check::{Check, registry};
use crate::json::path::Path;
use crate::reply::TextId;
use crate::reply::stream::Stream;
use crate::shape::keyword::Keyword;
use crate::shape::types::Shaped;
use crate::shape::types::parts::Segment;
use crate::shape::{Kind, Node, Shape, Test};
use crate::verdict::{Fault, Layer, Violation};

/// A list or an object is checked as a whole only this near the root. Each such level reads all
/// that is inside it once more.
const DEEPEST_CONTAINER: usize = 4;

/// Watches one stream, whose whole text is the answer.
pub(crate) struct Lookout {
    text: TextId,
    follower: Follower,
    /// Whether the rest of a reply could break a rule that allows no retry.
    may_break_final_rule: bool,
    /// The first fault that the stream can be stopped for.
    pub(crate) fault: Option<Fault>,
}

impl Lookout {
    pub(crate) fn new<T: Shaped>(stream: &Stream, check: Check<'_>) -> Self {
        let shape = registry::compiled::<T>().shape();
        let root = Place::root(shape, check.options.sent_spellings());
        Self {
            text: stream.text_id(),
            follower: Follower::new(0, root, Vec::new()),
            may_break_final_rule: may_have_final_rule(shape),
            fault: None,
        }
    }

    pub(crate) fn watches(&self, stream: &Stream) -> bool {
        self.text == stream.text_id()
    }

    /// Checks each part that has been finished since the last call.
    pub(crate) fn look<T: Shaped>(&mut self, stream: &Stream, check: Check<'_>) {
        let fault = &mut self.fault;
        // A fault that asks for a retry must not hide a later one that forbids it. A fault of the
        // schema hides nothing, since no rule runs on such a reply.
        let settles = |fault: &Fault| {
            fault.layer != Layer::Domain
                || !self.may_break_final_rule
                || !fault.violations.iter().all(Violation::may_retry)
        };
        self.follower
            .read(stream.text(), &mut |segments, place, news| {
                if fault.is_none() && place.is_sure {
                    *fault = fault_of::<T>(segments, place, news, check).filter(settles);
                }
            });
    }
}

/// The rules behind `as`, `from` and `opaque` are not all in the shape, so any of them may be final.
fn may_have_final_rule(shape: &Shape) -> bool {
    let runs_other_rules = |node: &Node| {
        let mut probes = node.probes.iter();
        probes.any(|probe| matches!(probe.test, Test::Rules(_)))
    };
    // A number or a date that the source gives in two ways is final, even under `retry`.
    let may_be_ambiguous = |node: &Node| {
        let has_format = node.hints.iter().any(|(key, _)| *key == Keyword::Format);
        node.is_quote && (has_format || !matches!(node.kind, Kind::String(None)))
    };
    let mut nodes = shape.nodes();
    shape.keyword_compiler.is_some()
        || nodes.any(|node| node.has_final_rule || runs_other_rules(node) || may_be_ambiguous(node))
}

fn fault_of<T: Shaped>(
    segments: &[Segment],
    place: Place,
    news: News<'_>,
    check: Check<'_>,
) -> Option<Fault> {
    match news {
        News::Opened(_) | News::Text(_) => None,
        // A `null` can stand for a field that is left out, which only its object can judge.
        News::Closed("null") => None,
        // Nothing is saved by stopping after the last bracket, and the usage would be lost.
        News::Closed(_) if segments.is_empty() => None,
        News::Closed(json)
            if segments.len() > DEEPEST_CONTAINER && json.starts_with(['[', '{']) =>
        {
            None
        }
        News::Closed(json) => check.fault_of_part::<T>(place.node, json, segments),
        News::UnknownKey(key) => {
            let props = &place.closed_object()?.props;
            let violation = at_path(segments, &Path::Root, &|path| {
                let shown = props.iter().filter(|prop| !prop.is_hidden);
                Violation::unknown_key(path, key, shown.map(|prop| &*prop.name))
            });
            Some(Fault::one(Layer::Schema, violation))
        }
    }
}
