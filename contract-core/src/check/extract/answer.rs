//! The piece of a reply that is the answer, and the faults of the `parse` layer.

use std::borrow::Cow;
use std::ops::Range;

use super::repair;
use crate::json::path::Path;
use crate::json::{Doc, Integers, ScanError, scan};
use crate::reply::text::trimmed;
use crate::verdict::{Fault, Layer, Repair, Violation};

/// The answer's text, which may still fail to parse.
pub(crate) struct Answer<'a> {
    pub(crate) text: Cow<'a, str>,
    pub(crate) repairs: Vec<Repair>,
    reply: &'a str,
    /// Where the answer starts in the reply.
    pub(crate) start: usize,
}

impl<'a> Answer<'a> {
    pub(super) fn as_written(reply: &'a str, span: Range<usize>) -> Self {
        Self {
            start: span.start,
            text: Cow::Borrowed(&reply[span]),
            repairs: Vec::new(),
            reply,
        }
    }

    /// The whole of `reply`, trimmed.
    pub(crate) fn whole(reply: &'a str) -> Self {
        Self::as_written(reply, trimmed(reply, 0..reply.len()))
    }

    /// Mends the text, if it needs that and repair can make JSON of it.
    pub(super) fn mend(&mut self, max_depth: usize) {
        if let Some((text, repairs)) = repair::mend(&self.text)
            && scan::measure(&text, max_depth) == Ok(text.len())
        {
            self.text = Cow::Owned(text);
            self.repairs = repairs;
        }
    }

    /// A text that two answers share exactly when they are equal as JSON values. An answer that is not sound JSON has none.
    pub(super) fn fingerprint(&self, max_depth: usize) -> Option<String> {
        let doc = Doc::parse(&self.text, max_depth).ok()?;
        doc.flaw(Integers::AnyWidth)
            .is_none()
            .then(|| doc.root().fingerprint())
    }

    /// The fault of an answer that is not JSON.
    pub(crate) fn unparsed(&self, stop: ScanError, max_depth: usize) -> Fault {
        let (at, code, message) = match stop {
            ScanError::Cut => (
                self.text.len(),
                "syntax",
                "the JSON is left open".to_owned(),
            ),
            ScanError::Bad { at, expected } => (at, "syntax", format!("expected {expected}")),
            ScanError::Deep { at } => (
                at,
                "max_depth",
                format!("nesting passes the limit of {max_depth} levels"),
            ),
        };
        self.fault(Violation::of(&Path::Root, code, message), at)
    }

    /// Fails for a repeated key, a lone surrogate or a number out of range.
    pub(crate) fn strict(&self, doc: &Doc<'_>, integers: Integers) -> Result<(), Fault> {
        let Some(flaw) = doc.flaw(integers) else {
            return Ok(());
        };
        Err(self.fault(Violation::flaw(&flaw, doc), flaw.at))
    }

    fn fault(&self, violation: Violation, at: usize) -> Fault {
        let violation = match self.text {
            Cow::Borrowed(_) => violation.located(self.reply, self.start + at),
            // An offset in mended text is no offset in the reply.
            Cow::Owned(_) => violation,
        };
        Fault::one(Layer::Parse, violation)
    }
}
