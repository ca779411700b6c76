//! Runs the layers in order.

use std::any::Any;

use crate::check::extract::{Answer, Extract, Extractor};
use crate::check::schema::effort::Growth;
use crate::check::schema::fast;
use crate::check::schema::respell::{self, Reader};
use crate::contract::Contract;
use crate::json::de::De;
use crate::json::path::Path;
use crate::json::stack;
use crate::json::{DEEPEST, Doc, Integers, Item, brake};
use crate::model::types::LlmContract;
use crate::model::verdict::{Accepted, Fault, Findings, Layer, Rejection, Violation};
use crate::model::walk::Walk;
use crate::reply::Completion;
use crate::reply::text::Reasoning;
use crate::request::dialect::{Dialect, Spellings};

#[derive(Clone, Copy)]
pub(crate) struct Options {
    pub(crate) extractor: Extractor,
    pub(crate) sent_as: Option<Dialect>,
    pub(crate) max_bytes: usize,
    pub(crate) max_violations: usize,
    /// The schema was sent as a tool, whose root is an object in every dialect.
    pub(crate) as_tool: bool,
    /// Off only where a test compares the two readings.
    pub(crate) one_pass: bool,
}

impl Default for Options {
    #[inline]
    fn default() -> Self {
        let extractor = Extractor {
            mode: Extract::Auto,
            repair: false,
            max_depth: 128,
            reasoning: Reasoning::MayBeInline,
        };
        Self {
            extractor,
            sent_as: None,
            max_bytes: 16 << 20,
            max_violations: 100,
            as_tool: false,
            one_pass: true,
        }
    }
}

/// All that one check needs.
#[derive(Clone, Copy)]
pub(crate) struct Check<'a> {
    pub(crate) contract: &'a Contract,
    pub(crate) options: Options,
    pub(crate) context: &'a dyn Any,
}

impl Check<'_> {
    #[cold]
    pub(crate) fn reject(self, fault: Fault, raw: &str) -> Rejection {
        Rejection::new(fault, self.contract.schema_hash(), raw)
    }

    /// Fails for what the envelope shows: the layers up to `truncation`.
    pub(crate) fn envelope(self, completion: &Completion) -> Result<(), Rejection> {
        let reject = |fault| {
            self.reject(fault, completion.raw())
                .with_refusal(completion.refusal())
        };
        completion.fault().map(reject).map_or(Ok(()), Err)
    }

    pub(crate) fn completion<T: LlmContract>(
        mut self,
        completion: &Completion,
    ) -> Result<Accepted<T>, Rejection> {
        self.envelope(completion)?;
        if completion.wants_tools() {
            let message = "the model called a tool, so its text is no final answer";
            return Err(self.reject(
                Fault::new(Layer::Extract, "pending_call", message),
                completion.raw(),
            ));
        }
        self.options.extractor.reasoning = completion.reasoning();
        self.text(completion.raw())
    }

    pub(crate) fn arguments<T: LlmContract>(
        mut self,
        arguments: &str,
    ) -> Result<Accepted<T>, Rejection> {
        (self.options.extractor.mode, self.options.as_tool) = (Extract::Off, true);
        self.text(crate::reply::or_no_arguments(arguments))
    }

    pub(crate) fn value<T: LlmContract>(mut self, value: T) -> Result<Accepted<T>, Rejection> {
        self.options.sent_as = None;
        if let Some(text) = value.__text() {
            return self.text(text);
        }
        let validate = move || {
            let mut walk = self.walk();
            walk.built = true;
            self.domain(&value, None, walk)
                .map_err(|fault| self.reject(fault, ""))?;
            Ok(Accepted::new(value, Vec::new()))
        };
        // A value's depth cannot be measured, so there is room for the deepest that a check would give.
        let plan = self.contract.plan();
        if plan.is_recursive() {
            return stack::with_room(plan.load.stack(self.options.extractor.max_depth), validate);
        }
        validate()
    }

    #[inline]
    pub(crate) fn text<T: LlmContract>(self, reply: &str) -> Result<Accepted<T>, Rejection> {
        if reply.len() <= self.options.max_bytes
            && let Some(text) = self.options.extractor.guess(reply)
            && let Some(verdict) = self.one_pass(text, |fault| self.reject(fault, reply))
        {
            return verdict;
        }
        self.in_full(reply)
            .map_err(|fault| self.reject(fault, reply))
    }

    /// The verdict, if `text` is sure to pass the layers before `domain`.
    #[inline]
    fn one_pass<T: LlmContract, E>(
        self,
        text: &str,
        fail: impl FnOnce(Fault) -> E,
    ) -> Option<Result<Accepted<T>, E>> {
        if T::__IS_TEXT || !self.options.one_pass || self.options.extractor.max_depth < fast::DEPTH
        {
            return None;
        }
        fast::read(self.contract.plan(), text, |value, text| {
            match self.domain(&value, Some(text), self.walk()) {
                Ok(()) => Ok(Accepted::new(value, Vec::new())),
                Err(fault) => Err(fail(fault)),
            }
        })
    }

    #[inline(never)]
    fn in_full<T: LlmContract>(self, reply: &str) -> Result<Accepted<T>, Fault> {
        let (max_bytes, max_depth) = (self.options.max_bytes, self.options.extractor.max_depth);
        if reply.len() > max_bytes {
            return Err(Fault::new(
                Layer::Parse,
                "max_bytes",
                format!("the reply passes the limit of {max_bytes} bytes"),
            ));
        }
        let whole = Answer::whole(reply);
        if let Ok(doc) = Doc::parse(&whole.text, max_depth) {
            return self.parsed(&whole, doc);
        }
        let answer = self.options.extractor.find(reply, self.contract.root())?;
        let checked = self
            .one_pass(&answer.text, |fault| fault)
            .unwrap_or_else(|| {
                let doc = Doc::parse(&answer.text, max_depth)
                    .map_err(|stop| answer.unparsed(stop, max_depth))?;
                self.parsed::<T>(&answer, doc)
            });
        match checked {
            Ok(accepted) => Ok(Accepted::new(accepted.into_inner(), answer.repairs)),
            Err(fault) => Err(Fault {
                repairs: answer.repairs,
                ..fault
            }),
        }
    }

    /// The layers from `parse` on, with the stack that the type needs for a value of this depth.
    fn parsed<T: LlmContract>(
        self,
        answer: &Answer<'_>,
        doc: Doc<'_>,
    ) -> Result<Accepted<T>, Fault> {
        if !self.contract.is_derived() {
            return self.read(answer, doc);
        }
        let room = self.contract.plan().load.stack(doc.depth());
        let verdict = stack::with_room(room, || {
            brake::within_limit(answer.text.len(), || self.read(answer, doc))
        });
        verdict.unwrap_or_else(|| Err(respell::too_complex()))
    }

    fn read<T: LlmContract>(self, answer: &Answer<'_>, doc: Doc<'_>) -> Result<Accepted<T>, Fault> {
        let integers = if self.contract.is_derived() {
            Integers::AnyWidth
        } else {
            Integers::Within64Bits
        };
        answer.strict(&doc, integers)?;
        let mut walk = self.walk();
        let respelled = self.respell(doc.root(), &mut walk)?;
        let doc = match &respelled {
            Some(text) => {
                drop(doc);
                Doc::parse(text, 2 * DEEPEST).map_err(|stop| answer.unparsed(stop, 2 * DEEPEST))?
            }
            None => doc,
        };
        self.judge(doc.root())?;
        let value = T::__read(De(doc.root())).map_err(|error| {
            let path = doc.root().path_to(error.offset.unwrap_or(0), &Path::Root);
            Fault::one(
                Layer::Schema,
                respell::refused(&Path::Root, &error.message).under(&path),
            )
        })?;
        self.domain(&value, respelled.as_deref(), walk)?;
        Ok(Accepted::new(value, Vec::new()))
    }

    /// The answer as the contract's own JSON; `None` if it can only be that already.
    fn respell(self, answer: Item<'_>, walk: &mut Walk<'_>) -> Result<Option<String>, Fault> {
        let Options {
            sent_as, as_tool, ..
        } = self.options;
        let derived = self.contract.is_derived();
        let sent = sent_as
            .or((as_tool && !derived).then_some(Dialect::Plain))
            .map(|dialect| dialect.profile().spellings);
        if sent.is_none() && !derived {
            return Ok(None);
        }
        let sent = sent.map(|sent| Spellings {
            wrapper: sent.wrapper || as_tool,
            ..sent
        });
        let mut reader = Reader::new(self.contract.shape(), sent, walk);
        let growth = if derived {
            self.contract.plan().growth
        } else {
            Growth::WithSize
        };
        reader.answer(answer, growth)?;
        if !derived
            && reader.doubts_a_null()
            && let Some(kept) = self.keeping_nulls(answer, sent)
        {
            return Ok(Some(kept));
        }
        if derived {
            Fault::unless_clean(Layer::Schema, reader.findings)?;
        } else if let Some(doc) = Doc::trusted(&reader.out)
            && let Some(flaw) = doc.flaw(Integers::AnyWidth)
        {
            // A shape only approximates a run-time schema, so all else is left to the judge.
            return Err(Fault::one(Layer::Schema, Violation::flaw(&flaw, &doc)));
        }
        Ok(Some(reader.out))
    }

    /// The answer with each `null` left as a value, if the schema takes it so.
    fn keeping_nulls(self, answer: Item<'_>, sent: Option<Spellings>) -> Option<String> {
        let mut walk = self.walk();
        let sent = sent.map(|sent| Spellings {
            nulls: false,
            ..sent
        });
        let mut reader = Reader::new(self.contract.shape(), sent, &mut walk);
        reader.answer(answer, Growth::WithSize).ok()?;
        let doc = Doc::trusted(&reader.out)?;
        if doc.flaw(Integers::AnyWidth).is_some() || self.judge(doc.root()).is_err() {
            return None;
        }
        Some(reader.out)
    }

    fn judge(self, value: Item<'_>) -> Result<(), Fault> {
        let judge = self.contract.judge().as_ref();
        let judge =
            judge.map_err(|error| Fault::new(Layer::Schema, "bad_schema", error.to_string()))?;
        let mut findings = Findings::new(self.options.max_violations);
        judge.judge(value, &mut findings);
        Fault::unless_clean(Layer::Schema, findings)
    }

    #[inline]
    fn domain<T: LlmContract>(
        self,
        value: &T,
        text: Option<&str>,
        earlier: Walk<'_>,
    ) -> Result<(), Fault> {
        let mut walk = self.walk();
        walk.text = text;
        walk.built = earlier.built;
        walk.findings = earlier.findings;
        // The types that a value is read through stand before it, as fields do.
        if walk.count() == 0 {
            value.__walk(&Path::Root, &mut walk);
        }
        Fault::unless_clean(Layer::Domain, walk.findings)
    }
}

impl<'a> Check<'a> {
    #[inline]
    fn walk(self) -> Walk<'a> {
        Walk::new(self.options.max_violations, self.context)
    }
}
