//! Checks one finished part of an answer that is still streaming.

use crate::check::Check;
use crate::check::schema::debris;
use crate::check::schema::full::FullReader;
use crate::json::path::Path;
use crate::json::{Doc, Integers, brake, stack};
use crate::shape::Node;
use crate::shape::types::Shaped;
use crate::shape::types::parts::Segment;
use crate::shape::walk::Walk;
use crate::verdict::{Fault, Layer};

impl Check<'_> {
    /// Runs serde's work on `json` with room on the stack, and within the budget of work.
    pub(crate) fn guarded<R>(self, json: &str, work: impl FnOnce() -> R) -> Option<R> {
        let room = self
            .contract
            .plan()
            .load
            .stack(self.options.extractor.max_depth);
        stack::with_room(room, || brake::within_limit(json.len(), work))
    }

    /// Gives the own JSON of a part that has the shape of `node`.
    pub(crate) fn own_json_of_part(self, node: &Node, json: &str) -> Option<String> {
        self.read_part(node, json, &Path::Root, &mut self.walk())?
            .ok()
    }

    /// Gives what is wrong with the part of a `T` at `segments`. It gives `None` unless it is sure
    /// that the check of the whole would fail too.
    pub(crate) fn fault_of_part<T: Shaped>(
        self,
        node: &Node,
        json: &str,
        segments: &[Segment],
    ) -> Option<Fault> {
        // Whether a string is debris depends on the fields around it, so only the whole can tell.
        if debris::may_be_in(json) && debris::is_suspected_in(Doc::trusted(json)?.root()) {
            return None;
        }
        let check = |path: &Path<'_>| {
            let mut walk = self.walk();
            match self.read_part(node, json, path, &mut walk)? {
                Ok(own_json) => T::__walk_part(segments, &own_json, path, &mut walk),
                Err(fault) => return Some(fault),
            }
            Fault::unless_clean(Layer::Domain, walk.findings).err()
        };
        self.guarded(json, || at_path(segments, &Path::Root, &check))?
    }

    /// Gives `None` for a part that is not strict JSON, or that takes too much work.
    fn read_part(
        self,
        node: &Node,
        json: &str,
        path: &Path<'_>,
        walk: &mut Walk<'_>,
    ) -> Option<Result<String, Fault>> {
        let doc = Doc::parse(json, self.options.extractor.max_depth).ok()?;
        if doc.flaw(Integers::AnyWidth).is_some() || self.require_stack(&doc).is_err() {
            return None;
        }
        let mut reader =
            FullReader::new(self.contract.shape(), self.options.sent_spellings(), walk);
        reader.part(node, doc.root(), path, self.contract.plan().growth)?;
        Some(Fault::unless_clean(Layer::Schema, reader.findings).map(|()| reader.out))
    }
}

/// Calls `work` with the path that `segments` lead to from `path`.
pub(crate) fn at_path<R>(
    segments: &[Segment],
    path: &Path<'_>,
    work: &dyn Fn(&Path<'_>) -> R,
) -> R {
    match segments {
        [] => work(path),
        [Segment::Key(key), rest @ ..] => at_path(rest, &path.key(key), work),
        [Segment::Index(index), rest @ ..] => at_path(rest, &path.index(*index), work),
    }
}
