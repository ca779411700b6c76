//! What one layer gathers, and what it fails with.

use std::borrow::Cow;

use serde::Serialize;

use super::{Layer, Repair, Violation};
use crate::json::path::Path;

/// The violations of one layer. All are counted, and the first `limit` are kept.
pub(crate) struct Violations {
    pub(crate) kept: Vec<Violation>,
    pub(crate) count: usize,
    pub(crate) limit: usize,
    /// The first violation past the limit that forbids a retry, and how many came before it.
    pub(crate) late_final: Option<Box<(usize, Violation)>>,
}

impl Violations {
    #[inline]
    pub(crate) fn new(limit: usize) -> Self {
        Self {
            kept: Vec::new(),
            count: 0,
            limit,
            late_final: None,
        }
    }

    /// Counts a violation. Past the limit it is built only until one forbids a retry, so a reply with
    /// very many costs little.
    pub(crate) fn add(&mut self, violation: impl FnOnce() -> Violation) {
        if self.kept.len() < self.limit {
            self.kept.push(violation());
        } else if self.limit > 0 && self.late_final.is_none() {
            let violation = Some(violation()).filter(|violation| !violation.may_retry());
            self.late_final = violation.map(|violation| Box::new((self.count, violation)));
        }
        self.count += 1;
    }

    /// Counts a violation that is known to allow a retry. It is built only if it is kept.
    pub(crate) fn add_retryable(&mut self, violation: impl FnOnce() -> Violation) {
        if self.kept.len() < self.limit {
            self.kept.push(violation());
        }
        self.count += 1;
    }

    /// Forgets all but the first `count`.
    pub(crate) fn rewind(&mut self, count: usize) {
        self.count = count;
        self.kept.truncate(count);
        self.late_final.take_if(|late| late.0 >= count);
    }
}

/// The failure of a layer, before it is tied to a contract and a reply.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Fault {
    #[serde(rename = "reject_layer")]
    pub(crate) layer: Layer,
    pub(crate) violations: Vec<Violation>,
    /// How many more violations were found than are listed.
    #[serde(skip_serializing_if = "is_zero")]
    pub(crate) omitted: usize,
    pub(crate) repairs: Vec<Repair>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Fault {
    /// Makes a fault of the reply as a whole.
    pub(crate) fn new(
        layer: Layer,
        code: &'static str,
        message: impl Into<Cow<'static, str>>,
    ) -> Self {
        Self::one(layer, Violation::of(&Path::Root, code, message))
    }

    /// Makes a fault of a single violation.
    pub(crate) fn one(layer: Layer, violation: Violation) -> Self {
        Self {
            layer,
            violations: vec![violation],
            omitted: 0,
            repairs: Vec::new(),
        }
    }

    /// Fails if anything was found, whether or not it was kept.
    #[inline]
    pub(crate) fn unless_clean(layer: Layer, found: Violations) -> Result<(), Self> {
        if found.count == 0 {
            return Ok(());
        }
        Err(Self::of(layer, found))
    }

    #[cold]
    fn of(layer: Layer, mut found: Violations) -> Self {
        // The limit must not hide the violation that ends the loop.
        if let Some(late) = found.late_final
            && layer == Layer::Domain
            && found.kept.iter().all(Violation::may_retry)
        {
            found.kept.pop();
            found.kept.push(late.1);
        }
        Self {
            layer,
            omitted: found.count - found.kept.len(),
            violations: found.kept,
            repairs: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layer_fails_for_any_violation_and_lists_up_to_its_limit() {
        // The limit, how many are found, and then how many are listed and omitted.
        let table = [
            (2, 0, None),
            (2, 1, Some((1, 0))),
            (2, 5, Some((2, 3))),
            (0, 1, Some((0, 1))),
        ];
        for (limit, count, expected) in table {
            let mut found = Violations::new(limit);
            for _ in 0..count {
                found.add(|| Violation::new("is wrong"));
            }
            let fault = Fault::unless_clean(Layer::Domain, found).err();
            let counts = fault.map(|fault| (fault.violations.len(), fault.omitted));
            assert_eq!(counts, expected, "{count} found, limit {limit}");
        }
    }
}
