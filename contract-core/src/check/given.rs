//! The `schema` layer's reading of a reply to a run-time schema.
//!
//! A shape only approximates such a schema. So the shape serves only to read strict spellings
//! back, and the faults that it finds are left for the schema's judge to find again.

use crate::check::Check;
use crate::check::extract::Answer;
use crate::check::schema::debris;
use crate::check::schema::effort::Growth;
use crate::check::schema::full::{BareNulls, FullReader, too_complex};
use crate::json::{Doc, Integers, Item};
use crate::request::dialect::{Dialect, Purpose, Spellings};
use crate::shape::source::SchemaJudge;
use crate::shape::spelling;
use crate::verdict::{Fault, Layer, Violation};

impl Check<'_> {
    /// Rewrites the answer in the schema's own spelling. Gives `None` if no other spelling can have
    /// been asked for.
    pub(super) fn respell_given(
        self,
        judge: &dyn SchemaJudge,
        answer: Item<'_>,
    ) -> Result<Option<String>, Fault> {
        let mut options = self.options;
        if options.sent_as.is_none() && spelling::may_have_key(answer.raw()) {
            self.refuse_keyed_spellings(answer)?;
        }
        if options.purpose == Purpose::Tool {
            // Every dialect may wrap the arguments of a tool, so even an unknown one has a
            // spelling.
            options.sent_as.get_or_insert(Dialect::Plain);
        }
        let Some(sent) = options.sent_spellings() else {
            return Ok(None);
        };
        let mut walk = self.walk();
        let mut reader = FullReader::new(self.contract.shape(), Some(sent), &mut walk);
        reader.bare_nulls = self.options.bare_nulls();
        reader.answer(answer, Growth::WithSize)?;
        if let Some(violation) = reader.misspelling {
            return Err(Fault::one(Layer::Schema, violation));
        }
        if reader.doubts_a_null()
            && !self.is_taken(judge, &reader.out)
            && let Some(kept) = self.keeping_nulls(judge, answer, sent)
        {
            return Ok(Some(kept));
        }
        // A list of entries can repeat a key, which shows only when it is written as an object.
        if let Some(doc) = Doc::trusted(&reader.out)
            && let Some(flaw) = doc.flaw(Integers::AnyWidth)
        {
            return Err(Fault::one(Layer::Schema, Violation::flaw(&flaw, &doc)));
        }
        Ok(Some(reader.out))
    }

    /// Fails for debris in an answer whose own JSON, which is `value`, has passed the judge.
    pub(super) fn refuse_debris(self, answer: &Answer<'_>, value: Item<'_>) -> Result<(), Fault> {
        if !debris::is_suspected_in(value) {
            return Ok(());
        }
        // Only a reading by the shape knows which strings the schema lists, and where it takes null.
        let mut options = self.options;
        options.sent_as.get_or_insert(Dialect::Plain);
        let written = Doc::trusted(&answer.text).ok_or_else(too_complex)?;
        let mut walk = self.walk();
        let mut reader =
            FullReader::new(self.contract.shape(), options.sent_spellings(), &mut walk);
        reader.answer(written.root(), Growth::WithSize)?;
        Fault::unless_clean(Layer::Schema, reader.find_debris())
    }

    /// With no dialect, no spelling is read back. The judge finds fault with most, but these would
    /// pass for values.
    fn refuse_keyed_spellings(self, answer: Item<'_>) -> Result<(), Fault> {
        let strict = Dialect::OpenAi.profile().spellings;
        let mut walk = self.walk();
        let mut reader = FullReader::new(self.contract.shape(), Some(strict), &mut walk);
        reader.answer(answer, Growth::WithSize)?;
        let mut values = answer.descendants().chain([answer]);
        let has_unread_spelling = reader.misspelling.is_some() && values.any(spelling::is_spelled);
        if reader.has_read_keyed_spelling() || has_unread_spelling {
            let message =
                "has `_json` or `_other_keys`, which may be a strict spelling; `sent_as` decides";
            return Err(Fault::new(Layer::Schema, "ambiguous", message));
        }
        Ok(())
    }

    /// Gives the answer with each `null` that only a condition allows left as a value, if the
    /// schema takes it so.
    fn keeping_nulls(
        self,
        judge: &dyn SchemaJudge,
        answer: Item<'_>,
        sent: Spellings,
    ) -> Option<String> {
        let mut walk = self.walk();
        let mut reader = FullReader::new(self.contract.shape(), Some(sent), &mut walk);
        reader.bare_nulls = BareNulls::KeptUnderConditions;
        reader.answer(answer, Growth::WithSize).ok()?;
        let is_taken = reader.misspelling.is_none() && self.is_taken(judge, &reader.out);
        is_taken.then_some(reader.out)
    }

    fn is_taken(self, judge: &dyn SchemaJudge, own_json: &str) -> bool {
        Doc::trusted(own_json).is_some_and(|doc| {
            doc.flaw(Integers::AnyWidth).is_none() && self.judge(judge, doc.root()).is_ok()
        })
    }
}
