//! Runs the layers in order.
//!
//! A text is first offered to the one-pass reading, which accepts the common case and explains
//! nothing. Whatever that hands back gets the full reading: extract, parse, schema, and domain.
//!
//! Generic code is compiled again for each of the user's types. The full reading therefore knows
//! the type only as a [`Receiver`].

use crate::check::compiled::Compiled;
use crate::check::defaults::{Defaults, has_defaults};
use crate::check::extract::{Answer, Extract, Root};
use crate::check::schema::full::{self, FullReader, Origin};
use crate::check::schema::one_pass;
use crate::check::{Options, registry};
use crate::json::de::DeError;
use crate::json::path::Path;
use crate::json::{DEEPEST, Doc, Integers, Item, brake, stack};
use crate::reply::Completion;
use crate::request::dialect::Purpose;
use crate::shape::context::Context;
use crate::shape::source::{GivenSchema, Quoting, SchemaJudge, Source};
use crate::shape::spelling;
use crate::shape::types::{Shaped, raw_json};
use crate::shape::walk::Walk;
use crate::verdict::{Accepted, Details, Fault, Layer, Rejection, Repair, SchemaHash, Violations};

/// All that one check needs.
#[derive(Clone, Copy)]
pub(crate) struct Check<'a> {
    pub(crate) contract: &'a Compiled,
    pub(crate) options: Options,
    pub(crate) context: &'a dyn Context,
    pub(crate) quoting: Quoting<'a>,
}

/// Makes the rejection for a fault.
type Fail<'f> = &'f dyn Fn(Fault) -> Rejection;

/// The steps of the full reading that need the Rust type. One that passes keeps the value.
trait Receiver {
    /// Runs the one pass, and gives `None` if that is not sure.
    fn one_pass(
        &mut self,
        check: Check<'_>,
        text: &str,
        fail: Fail<'_>,
    ) -> Option<Result<(), Rejection>>;
    /// Builds the value from its own JSON, and runs the `domain` layer.
    fn build(&mut self, check: Check<'_>, json: Item<'_>, walk: Walk<'_>) -> Result<(), Fault>;
}

impl<T: Shaped> Receiver for Option<Accepted<T>> {
    fn one_pass(
        &mut self,
        check: Check<'_>,
        text: &str,
        fail: Fail<'_>,
    ) -> Option<Result<(), Rejection>> {
        match check.one_pass(text, fail) {
            Some(Ok(accepted)) => *self = Some(accepted),
            Some(Err(rejection)) => return Some(Err(rejection)),
            None => return None,
        }
        Some(Ok(()))
    }

    fn build(&mut self, check: Check<'_>, json: Item<'_>, walk: Walk<'_>) -> Result<(), Fault> {
        let value = match raw_json::read(json) {
            Ok(value) => value,
            Err(error) => return Err(refused(json, &error)),
        };
        match check.domain(value, walk) {
            Ok(accepted) => *self = Some(accepted),
            Err(fault) => return Err(fault),
        }
        Ok(())
    }
}

/// Puts the defaults into the value's own JSON before the value is built.
struct Keeping<'r>(&'r mut dyn Receiver, &'r mut Defaults);

impl Receiver for Keeping<'_> {
    fn one_pass(&mut self, _: Check<'_>, _: &str, _: Fail<'_>) -> Option<Result<(), Rejection>> {
        None
    }

    fn build(&mut self, check: Check<'_>, json: Item<'_>, walk: Walk<'_>) -> Result<(), Fault> {
        let filled = self.1.fill(check.contract.shape(), json);
        let doc = Doc::trusted(&filled).ok_or_else(full::too_complex)?;
        self.0.build(check, doc.root(), walk)
    }
}

impl<'a> Check<'a> {
    /// Ties a fault to the contract and to the reply that it was found in.
    #[cold]
    pub(crate) fn reject(self, mut fault: Fault, raw: &str) -> Rejection {
        self.contract.screen(&mut fault.violations);
        Rejection::new(fault, self.contract.schema_hash(), raw)
    }

    /// Does the same, but leaves the hash of `T`'s own contract until someone asks for it.
    #[cold]
    fn reject_as<T: Shaped>(self, fault: Fault, raw: &str) -> Rejection {
        let hash = || registry::compiled::<T>().schema_hash();
        self.reject_lazily(fault, raw, registry::compiled::<T>, hash)
    }

    fn reject_lazily(
        self,
        mut fault: Fault,
        raw: &str,
        own: fn() -> &'static Compiled,
        hash: fn() -> &'static str,
    ) -> Rejection {
        let is_derived = matches!(self.contract.source(), Source::Derived(_));
        if is_derived && std::ptr::eq(self.contract, own()) {
            self.contract.screen(&mut fault.violations);
            return Rejection::new(fault, SchemaHash::OnDemand(hash), raw);
        }
        self.reject(fault, raw)
    }

    /// Runs the layers up to `truncation`, as far as the provider's envelope shows them.
    pub(crate) fn envelope(self, completion: &Completion) -> Result<(), Rejection> {
        let Some(fault) = completion.fault() else {
            return Ok(());
        };
        let rejection = self.reject(fault, completion.raw());
        Err(rejection.with_refusal(completion.refusal()))
    }

    /// Runs the same layers, and rejects a reply that calls a tool.
    pub(crate) fn final_reply(self, completion: &Completion) -> Result<(), Rejection> {
        self.envelope(completion)?;
        if completion.wants_tools() {
            let message = "the model called a tool, so its text is no final answer";
            let fault = Fault::new(Layer::Extract, "pending_call", message);
            return Err(self.reject(fault, completion.raw()));
        }
        Ok(())
    }

    /// Checks what a provider sent: first its envelope, and then its text.
    pub(crate) fn completion<T: Shaped>(
        mut self,
        completion: &Completion,
    ) -> Result<Accepted<T>, Rejection> {
        self.final_reply(completion)?;
        self.options.extractor.reasoning = completion.reasoning();
        self.options.came_by = completion.api();
        let mut accepted = self.text::<T>(completion.raw())?;
        if let Some(probabilities) = super::probability::probabilities(self, completion) {
            accepted.details_mut().probabilities = Some(probabilities);
        }
        Ok(accepted)
    }

    /// Finds the JSON that a check of `completion` would take as the answer.
    pub(crate) fn answer_in(self, completion: &Completion) -> Option<Answer<'_>> {
        self.answer_for(self.contract.root(), completion).ok()
    }

    /// Finds the answer in a reply that was asked for a value like `root`.
    pub(crate) fn answer_for<'c>(
        mut self,
        root: &Root,
        completion: &'c Completion,
    ) -> Result<Answer<'c>, Fault> {
        self.options.extractor.reasoning = completion.reasoning();
        let extractor = self.options.extractor;
        self.require_size(completion.raw())?;
        let whole = Answer::whole(completion.raw());
        if Doc::parse(&whole.text, extractor.max_depth).is_ok() {
            return Ok(whole);
        }
        extractor.find(completion.raw(), root)
    }

    pub(crate) fn require_size(self, reply: &str) -> Result<(), Fault> {
        let max_bytes = self.options.max_bytes;
        if reply.len() > max_bytes {
            let message = format!("the reply passes the limit of {max_bytes} bytes");
            return Err(Fault::new(Layer::Parse, "max_bytes", message));
        }
        Ok(())
    }

    /// Checks the arguments of a tool call, which must be JSON with nothing around it.
    pub(crate) fn arguments<T: Shaped>(self, arguments: &str) -> Result<Accepted<T>, Rejection> {
        self.arguments_keeping(arguments, None)
    }

    /// Does the same, and holds the value to the `defaults` of an earlier check.
    pub(crate) fn arguments_keeping<T: Shaped>(
        mut self,
        arguments: &str,
        defaults: Option<&mut Defaults>,
    ) -> Result<Accepted<T>, Rejection> {
        self.options.extractor.mode = Extract::Off;
        self.options.purpose = Purpose::Tool;
        let text = crate::reply::or_no_arguments(arguments);
        match defaults {
            Some(defaults) if has_defaults(self.contract.shape()) => {
                let fail = |fault| self.reject_as::<T>(fault, text);
                self.in_full(text, Some(defaults), &fail)
            }
            _ => self.text(text),
        }
    }

    /// Checks a value that was built in code.
    pub(crate) fn value<T: Shaped>(mut self, value: T) -> Result<Accepted<T>, Rejection> {
        self.options.sent_as = None;
        self.options.origin = Origin::Program;
        if let Some(text) = raw_json::text_of(&value) {
            return self.text(text);
        }
        let validate = move || {
            let mut walk = self.walk();
            walk.built = true;
            walk.deepest = self.contract.plan().load.deepest_value();
            self.domain(value, walk)
                .map_err(|fault| self.reject_as::<T>(fault, ""))
        };
        let plan = self.contract.plan();
        if !plan.is_recursive() {
            return validate();
        }
        // The depth of a value cannot be measured, so there is room for the deepest that a check
        // of a reply would give.
        stack::with_room(plan.load.stack(self.options.extractor.max_depth), validate)
    }

    /// Checks the text of a reply.
    #[inline]
    pub(crate) fn text<T: Shaped>(self, reply: &str) -> Result<Accepted<T>, Rejection> {
        let fail = |fault| self.reject_as::<T>(fault, reply);
        if reply.len() <= self.options.max_bytes
            && let Some(text) = self.options.extractor.guess(reply)
            && let Some(verdict) = self.one_pass(text, &fail)
        {
            return verdict;
        }
        self.in_full(reply, None, &fail)
    }

    /// Gives the verdict if `text` is sure to pass the layers before `domain`, and else `None`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn one_pass<T: Shaped>(
        self,
        text: &str,
        fail: Fail<'_>,
    ) -> Option<Result<Accepted<T>, Rejection>> {
        // The one pass gives numbers to serde, which would round the numbers of raw JSON. Every
        // run-time schema gives raw JSON, so the one pass never accepts in the place of a judge.
        if raw_json::is::<T>() || !self.suits_one_pass(text) {
            return None;
        }
        one_pass::read(self.contract.plan(), text, |value, text| {
            let mut walk = self.walk();
            walk.text = Some(text);
            self.domain(value, walk).map_err(fail)
        })
    }

    #[inline]
    fn suits_one_pass(self, text: &str) -> bool {
        // The one pass knows only its own limit on depth.
        if !self.options.one_pass || self.options.extractor.max_depth < one_pass::DEPTH {
            return false;
        }
        let plan = self.contract.plan();
        let may_spell_null =
            plan.spells_nulls && self.options.may_leave_out_by_null() && text.contains("null");
        !may_spell_null && !plan.may_find_keyed_spelling(text)
    }

    /// The full reading, from the `empty` layer on.
    #[inline(never)]
    fn in_full<T: Shaped>(
        self,
        reply: &str,
        defaults: Option<&mut Defaults>,
        fail: Fail<'_>,
    ) -> Result<Accepted<T>, Rejection> {
        let mut received: Option<Accepted<T>> = None;
        let read = match defaults {
            Some(defaults) => self.read_into(&mut Keeping(&mut received, defaults), reply, fail),
            None => self.read_into(&mut received, reply, fail),
        };
        match (read, received) {
            (Ok(repairs), Some(accepted)) => Ok(accepted.with_repairs(repairs)),
            (Err(rejection), _) => Err(rejection),
            // A reading that passes has kept its value, so this does not happen.
            (Ok(_), None) => Err(fail(full::too_complex())),
        }
    }

    /// Finds the answer, hands its value to `receiver`, and gives the repairs that it needed.
    fn read_into(
        self,
        receiver: &mut dyn Receiver,
        reply: &str,
        fail: Fail<'_>,
    ) -> Result<Vec<Repair>, Rejection> {
        let extractor = self.options.extractor;
        self.require_size(reply).map_err(fail)?;
        // A reply that is JSON as a whole is the answer, so there is nothing to extract.
        let whole = Answer::whole(reply);
        if let Ok(doc) = Doc::parse(&whole.text, extractor.max_depth) {
            self.parsed(receiver, &whole, doc).map_err(fail)?;
            return Ok(Vec::new());
        }
        let answer = extractor.find(reply, self.contract.root()).map_err(fail)?;
        let fail = |fault| {
            fail(Fault {
                repairs: answer.repairs.clone(),
                ..fault
            })
        };
        match receiver.one_pass(self, &answer.text, &fail) {
            Some(verdict) => verdict?,
            None => parse(&answer, &answer.text, extractor.max_depth)
                .and_then(|doc| self.parsed(receiver, &answer, doc))
                .map_err(fail)?,
        }
        Ok(answer.repairs)
    }

    /// Runs the rest of the layers on an answer whose syntax is right.
    fn parsed(
        self,
        receiver: &mut dyn Receiver,
        answer: &Answer<'_>,
        doc: Doc<'_>,
    ) -> Result<(), Fault> {
        match self.contract.source() {
            Source::Given(schema) => self.by_schema(receiver, &**schema, answer, doc),
            Source::Derived(_) => {
                // serde runs the type's own code, which needs stack for each level of the value,
                // and can take exponential time on a recursive untagged enum.
                let plan = self.contract.plan();
                let mut depth = doc.depth();
                if plan.may_find_keyed_spelling(&answer.text) {
                    depth += spelling::TEXT_DEPTH;
                }
                let room = plan.load.stack(depth);
                let verdict = stack::with_room(room, || {
                    brake::within_limit(answer.text.len(), || self.by_shape(receiver, answer, doc))
                });
                verdict.unwrap_or_else(|| Err(full::too_complex()))
            }
        }
    }

    /// Fails if the stack cannot be grown, and reading `doc` might overflow it.
    pub(crate) fn require_stack(self, doc: &Doc<'_>) -> Result<(), Fault> {
        if self.contract.plan().load.allows(doc.depth()) {
            return Ok(());
        }
        Err(Fault::new(Layer::Schema, "too_complex", stack::TOO_DEEP))
    }

    /// Reads an answer as a Rust type. The type's shape decides the `schema` layer.
    fn by_shape(
        self,
        receiver: &mut dyn Receiver,
        answer: &Answer<'_>,
        doc: Doc<'_>,
    ) -> Result<(), Fault> {
        answer.strict(&doc, Integers::AnyWidth)?;
        self.require_stack(&doc)?;
        let mut walk = self.walk();
        walk.answer = Some(&answer.text);
        let own_json = self.respell_derived(doc.root(), &mut walk)?;
        drop(doc);
        let doc = self.parse_respelled(answer, &own_json)?;
        self.require_stack(&doc)?;
        self.judge_opaque_fields(doc.root())?;
        walk.text = Some(&own_json);
        receiver.build(self, doc.root(), walk)
    }

    /// Rewrites the answer as the type's own JSON, and fails for all that its shape does not take.
    ///
    /// The invariants of the types that values are read through run here, and report to `walk`.
    pub(super) fn respell_derived(
        self,
        answer: Item<'_>,
        walk: &mut Walk<'_>,
    ) -> Result<String, Fault> {
        let mut reader =
            FullReader::new(self.contract.shape(), self.options.sent_spellings(), walk);
        reader.origin = self.options.origin;
        reader.bare_nulls = self.options.bare_nulls();
        reader.answer(answer, self.contract.plan().growth)?;
        if reader.findings.count == 0 && self.options.origin.is_model() {
            reader.findings = reader.find_debris();
        }
        Fault::unless_clean(Layer::Schema, reader.findings)?;
        Ok(reader.out)
    }

    /// An `opaque` field brings JSON Schema keywords, which the reading of a shape does not test.
    pub(crate) fn judge_opaque_fields(self, value: Item<'_>) -> Result<(), Fault> {
        match self.contract.opaque_judge() {
            None => Ok(()),
            Some(Ok(judge)) => self.judge(&**judge, value),
            Some(Err(error)) => Err(Fault::new(Layer::Schema, "bad_schema", error.to_string())),
        }
    }

    /// Reads an answer to a run-time schema. The schema's judge decides the `schema` layer.
    fn by_schema(
        self,
        receiver: &mut dyn Receiver,
        schema: &dyn GivenSchema,
        answer: &Answer<'_>,
        doc: Doc<'_>,
    ) -> Result<(), Fault> {
        answer.strict(&doc, Integers::Within64Bits)?;
        let respelled = self.respell_given(schema, doc.root())?;
        let doc = match &respelled {
            Some(own_json) => {
                drop(doc);
                self.parse_respelled(answer, own_json)?
            }
            None => doc,
        };
        self.judge(schema, doc.root())?;
        if self.options.origin.is_model() && !schema.is_plain() {
            self.refuse_debris(answer, doc.root())?;
        }
        let mut walk = self.walk();
        walk.text = Some(doc.root().raw());
        schema.run_rules(doc.root(), &mut walk);
        receiver.build(self, doc.root(), walk)
    }

    /// Parses what a reading wrote. JSON that came as text can make it deeper than the answer was.
    fn parse_respelled<'t>(self, answer: &Answer<'_>, own_json: &'t str) -> Result<Doc<'t>, Fault> {
        let doc = parse(answer, own_json, RESPELLED_DEPTH)?;
        let max_depth = self.options.extractor.max_depth;
        if doc.depth() > max_depth {
            let message = format!("the answer nests deeper than the limit of {max_depth} levels");
            return Err(Fault::new(Layer::Parse, "max_depth", message));
        }
        Ok(doc)
    }

    /// Fails with all that `judge` finds wrong in `value`.
    pub(super) fn judge(self, judge: &dyn SchemaJudge, value: Item<'_>) -> Result<(), Fault> {
        let mut violations = Violations::new(self.options.max_violations);
        judge.judge(value, &mut violations);
        Fault::unless_clean(Layer::Schema, violations)
    }

    /// The last layer: it accepts the value if its invariants hold.
    #[inline]
    fn domain<T: Shaped>(self, value: T, mut walk: Walk<'_>) -> Result<Accepted<T>, Fault> {
        if let Some(problem) = self.contract.refusal() {
            walk.findings.rewind(0);
            walk.bad_rule(&Path::Root, problem);
        }
        // `walk` may hold violations of the types that the value was read through. Those stand before
        // the value as its fields do, so its own invariants run only if there are none.
        if walk.count() == 0 {
            value.__walk(&Path::Root, &mut walk);
        }
        if let Some(list) = &self.contract.part_of {
            list.end_part(&mut walk);
        }
        match self.conclude(walk) {
            Ok(details) => Ok(Accepted::new(value, details)),
            Err(fault) => Err(fault),
        }
    }

    /// Ends a run of the invariants, and gives what an accepted value keeps of it.
    #[inline]
    fn conclude(self, mut walk: Walk<'_>) -> Result<Option<Box<Details>>, Fault> {
        if let Some(place_quotes) = walk.place_quotes
            && walk.count() == 0
        {
            place_quotes(&mut walk);
        }
        Fault::unless_clean(Layer::Domain, walk.findings)?;
        if let Some(details) = &mut walk.details {
            details.drop_repeats();
            self.contract.screen(&mut details.warnings);
        }
        Ok(walk.details)
    }

    /// Starts a run of the invariants.
    #[inline]
    pub(crate) fn walk(self) -> Walk<'a> {
        let mut walk = Walk::new(self.options.max_violations, self.context);
        walk.locale = self.options.locale;
        walk.quoting = self.quoting;
        walk
    }
}

/// The limit on depth for text that the check wrote itself. It only has to be out of reach.
const RESPELLED_DEPTH: usize = 2 * DEEPEST;

fn parse<'t>(answer: &Answer<'_>, text: &'t str, max_depth: usize) -> Result<Doc<'t>, Fault> {
    Doc::parse(text, max_depth).map_err(|stop| answer.unparsed(stop, max_depth))
}

/// The fault where a type's own `Deserialize` refuses JSON that has the right shape.
fn refused(json: Item<'_>, error: &DeError) -> Fault {
    let path = json.path_to(error.offset.unwrap_or(0), &Path::Root);
    let violation = full::refused(&Path::Root, &error.message).under(&path);
    Fault::one(Layer::Schema, violation)
}
