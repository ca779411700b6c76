//! The retry loop, as a state machine. The caller owns all I/O and time.

mod outcome;
mod policy;
mod prompt;
mod request;
mod trace;

use std::any::Any;
use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

use serde_json::Value;

pub use outcome::{Attempt, Failure, Outcome, Stop};
pub use prompt::{Mode, Prompt};

use crate::checker::Checker;
use crate::drive::tools::unknown_tool;
use crate::json::Doc;
use crate::llm_contract::Checkable;
use crate::model::SchemaError;
use crate::model::verdict::{Accepted, Fault, Layer, Rejection, Violation, Violations};
use crate::reply::Completion;
use crate::request::api::Target;
use policy::Action;
use request::Request;

/// What to do after a reply. There will never be a fourth case, so a `match` needs no `_`.
#[derive(Debug)]
#[must_use]
pub enum Step<T> {
    /// Send [`Session::request`] again.
    Retry,
    /// The reply passed, or the [`fallback`](Session::fallback) handler gave a value. The session keeps no copy.
    Accepted(Outcome<T>),
    /// There will be no value.
    Failed(Failure),
}

type Handler<T> = Box<dyn FnOnce(&Failure) -> Option<T> + Send>;
type Redactor = Box<dyn Fn(&str) -> String + Send>;

/// One question to a model, from the first request to a checked value or a failure. It works with any client.
///
/// ```
/// use contract_core::{Api, Completion, LlmContract, Session, Step};
///
/// let mut replies = ["[1, 300]", "[1, 30]"].into_iter();
/// let mut send = |_request| Completion::from_text(replies.next().unwrap());
///
/// let mut session = Session::new(Vec::<u8>::checker(), Api::Chat, "gpt-5", "Two small numbers?")?;
/// let outcome = loop {
///     match session.receive(&send(session.request())) {
///         Step::Retry => {}
///         Step::Accepted(outcome) => break outcome,
///         Step::Failed(failure) => return Err(failure.into()),
///     }
/// };
/// assert_eq!(outcome.validation_attempts(), 2);
/// assert_eq!(*outcome.into_accepted(), [1, 30]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Session<T, P = &'static ()> {
    checker: Checker<T, P>,
    request: Request,
    attempts: Vec<Attempt>,
    /// How many retries the current model has had.
    retries: u32,
    /// The reply that the last feedback was about.
    corrected: Option<String>,
    /// The text of the paused replies that the next one continues.
    paused: String,
    /// The reply that was accepted, which the caller may still reject.
    accepted: Option<Completion>,
    ended: Option<Failure>,
    handler: Option<Handler<T>>,
    redactor: Option<Redactor>,
}

impl<T: Checkable<C>, C: Any, P: Deref<Target = C>> Session<T, P> {
    /// Prepares the first request.
    ///
    /// # Errors
    /// If the target's dialect cannot express the contract.
    pub fn new(
        checker: Checker<T, P>,
        target: impl Into<Target>,
        model: &str,
        prompt: impl Into<Prompt>,
    ) -> Result<Self, SchemaError> {
        let request = Request::new(&checker.contract, target.into(), model, prompt.into())?;
        let checker = checker.sent_as(request.dialect());
        Ok(Self {
            checker,
            request,
            attempts: Vec::new(),
            retries: 0,
            corrected: None,
            paused: String::new(),
            accepted: None,
            ended: None,
            handler: None,
            redactor: None,
        })
    }

    /// Names what to do in place of failing, such as reading the value from a form. What `handler` gives must
    /// still pass the invariants.
    #[must_use]
    pub fn fallback(
        mut self,
        handler: impl FnOnce(&Failure) -> Option<T> + Send + 'static,
    ) -> Self {
        self.handler = Some(Box::new(handler));
        self
    }

    /// The body of the next request.
    pub fn request(&self) -> Value {
        self.request.body(false)
    }

    /// The same, asking for a stream.
    pub fn streaming_request(&self) -> Value {
        self.request.body(true)
    }

    /// The model to ask next. Gemini and Bedrock have it in the URL.
    pub fn model(&self) -> &str {
        &self.request.model
    }

    /// Every reply so far.
    pub fn attempts(&self) -> &[Attempt] {
        &self.attempts
    }

    /// Why the session gave up, once it has. No later reply is checked, so send no more requests.
    ///
    /// This is `Some` also where a [`fallback`](Self::fallback) handler then gave a value.
    ///
    /// ```
    /// use contract_core::{Api, Completion, LlmContract, Session, Stop};
    ///
    /// let mut session = Session::new(u8::checker(), Api::Chat, "gpt-5", "A small number?")?;
    /// assert!(session.failure().is_none());
    /// let _ = session.receive(&Completion::from_error("HTTP 429"));
    /// assert_eq!(session.failure().map(|failure| failure.stop()), Some(Stop::Provider));
    /// # Ok::<(), contract_core::SchemaError>(())
    /// ```
    pub fn failure(&self) -> Option<&Failure> {
        self.ended.as_ref()
    }

    /// Has `redact` rewrite each rejection before it goes on record. `contract-client` takes its keys out with this,
    /// since a model may repeat one where a path shows it.
    #[doc(hidden)]
    pub fn __redact_with(&mut self, redact: impl Fn(&str) -> String + Send + 'static) {
        self.redactor = Some(Box::new(redact));
    }

    /// Checks the reply to the last request.
    pub fn receive(&mut self, completion: &Completion) -> Step<T> {
        if let Some(failure) = &self.ended {
            return Step::Failed(failure.clone());
        }
        self.accepted = None;
        self.attempts
            .push(Attempt::new(self.model(), completion.usage()));
        let mut turn = Cow::Borrowed(completion);
        if !self.paused.is_empty() {
            turn.to_mut().draft.text.insert_str(0, &self.paused);
        }
        match self.check(&turn) {
            Ok(value) => {
                self.accepted = Some(completion.clone());
                if let Some(attempt) = self.attempts.last_mut() {
                    attempt.repairs = value.repairs().into();
                }
                self.succeed(value, false)
            }
            Err(rejection) => self.act(rejection, completion),
        }
    }

    /// Rejects the value that was just accepted, for a check of your own such as a look-up in a database.
    ///
    /// This is a `domain` failure like any other: the model is asked again only if every violation has
    /// [`retry`](Violation::retry).
    ///
    /// Handle all three steps. If the session gives up and has a [`fallback`](Self::fallback) handler, the handler's
    /// value comes as [`Step::Accepted`], here and nowhere else.
    ///
    /// ```
    /// use contract_core::{Api, Completion, LlmContract, Session, Step, Violation};
    ///
    /// let mut session = Session::new(u8::checker(), Api::Chat, "gpt-5", "Pick a seat.")?.fallback(|_| Some(9));
    /// let _seven = session.receive(&Completion::from_text("7"));
    /// let Step::Accepted(outcome) = session.reject([Violation::new("is taken")]) else { unreachable!() };
    /// assert_eq!(*outcome.into_accepted(), 9);
    /// # Ok::<(), contract_core::SchemaError>(())
    /// ```
    pub fn reject(&mut self, violations: impl IntoIterator<Item = Violation>) -> Step<T> {
        let Some(completion) = self.accepted.take() else {
            return self.fail(Stop::Domain);
        };
        let mut findings = Violations::new(self.checker.options.max_violations);
        violations
            .into_iter()
            .for_each(|violation| findings.add(|| violation));
        let fault = Fault::unless_clean(Layer::Domain, findings).err();
        let fault = fault.unwrap_or_else(|| {
            Fault::new(Layer::Domain, "invariant", "was rejected by the caller")
        });
        let raw = completion
            .calls()
            .first()
            .map_or(completion.raw(), |call| call.arguments());
        let rejection = self.checker.run().reject(fault, raw);
        self.act(rejection, &completion)
    }

    fn check(&self, completion: &Completion) -> Result<Accepted<T>, Rejection> {
        let check = self.checker.run();
        let Some(tool) = self.request.tool() else {
            return check.completion(completion);
        };
        check.envelope(completion)?;
        let fault = match completion.calls() {
            [] if completion.text().trim().is_empty() => crate::reply::text::empty(),
            [] => Fault::new(
                Layer::Extract,
                "no_call",
                format!("expected a call to the tool `{tool}`"),
            ),
            [first, others @ ..] => {
                match completion.calls().iter().find(|call| call.name() != tool) {
                    Some(stranger) => unknown_tool(stranger.name(), [tool].into_iter()),
                    None if others
                        .iter()
                        .all(|other| same_json(other.arguments(), first.arguments())) =>
                    {
                        return check.arguments(first.arguments());
                    }
                    None => Fault::new(
                        Layer::Extract,
                        "several_answers",
                        "expected one call, found several that differ",
                    ),
                }
            }
        };
        Err(check.reject(fault, completion.raw()))
    }

    /// Records a rejection, and prepares the next request or gives up.
    fn act(&mut self, rejection: Rejection, completion: &Completion) -> Step<T> {
        let rejection = match (self.request.tool(), completion.calls()) {
            (None, _) => rejection,
            (Some(_), []) => rejection.of_missing_call(),
            (Some(_), _) => rejection.of_call(),
        };
        let action = self.choose(&rejection, completion);
        let stop = self.prepare(action, &rejection, completion);
        self.record(rejection);
        self.retries = self.retries.saturating_add(1);

        let Some(stop) = stop else { return Step::Retry };
        // Another model is no way round a refusal, or round a rule that forbids a second try.
        let is_final = matches!(stop, Stop::Refusal | Stop::Domain);
        if is_final || !self.request.fall_back() {
            return self.fail(stop);
        }
        self.retries = 0;
        self.corrected = None;
        self.paused.clear();
        Step::Retry
    }

    /// What the rejection calls for, within the session's limits.
    fn choose(&self, rejection: &Rejection, completion: &Completion) -> Action {
        let action = match policy::action(rejection, completion) {
            Action::Stop(stop) => return Action::Stop(stop),
            Action::Resume if self.is_too_large(completion) => Action::Feedback,
            action => action,
        };
        if matches!(action, Action::Feedback) && self.corrected == Some(content(completion)) {
            return Action::Stop(Stop::Repeated);
        }
        if self.retries >= self.request.prompt.retries {
            return Action::Stop(Stop::Retries);
        }
        action
    }

    /// Changes the next request as `action` says. Gives the reason to stop, if there is to be no such request.
    fn prepare(
        &mut self,
        action: Action,
        rejection: &Rejection,
        completion: &Completion,
    ) -> Option<Stop> {
        match action {
            Action::Stop(stop) => return Some(stop),
            Action::Resend => {}
            Action::Resume => {
                self.paused += completion.raw();
                self.request.replay(completion);
            }
            Action::RaiseBudget => {
                if !self.request.raise_budget(completion) {
                    return Some(Stop::Budget);
                }
            }
            Action::Feedback => {
                if self.is_too_large(completion) {
                    self.request.correct_without_turn(rejection);
                } else {
                    self.request.correct(completion, rejection);
                }
                self.paused.clear();
                self.corrected = Some(content(completion));
            }
        }
        None
    }

    /// Whether the turn passes the checker's `max_bytes`. Sending it back would cost much, and mend nothing.
    fn is_too_large(&self, completion: &Completion) -> bool {
        self.paused.len() + request::size(completion) > self.checker.options.max_bytes
    }

    fn record(&mut self, mut rejection: Rejection) {
        if let Some(redactor) = &self.redactor {
            rejection.redact(redactor);
        }
        trace::rejected(&rejection, self.attempts.len());
        if let Some(attempt) = self.attempts.last_mut() {
            attempt.reject(&rejection, self.request.prompt.keep_raw);
        }
    }

    fn succeed(&self, value: Accepted<T>, from_fallback: bool) -> Step<T> {
        let outcome = Outcome::new(
            value,
            self.attempts.clone(),
            self.checker.schema_hash(),
            from_fallback,
        );
        trace::accepted(&outcome);
        Step::Accepted(outcome)
    }

    fn fail(&mut self, stop: Stop) -> Step<T> {
        let failure = self.ended.take().unwrap_or_else(|| {
            Failure::new(stop, self.attempts.clone(), self.checker.schema_hash())
        });
        self.ended = Some(failure.clone());
        let value = self.handler.take().and_then(|handler| handler(&failure));
        if let Some(Ok(value)) = value.map(|value| self.checker.validate(value)) {
            return self.succeed(value, true);
        }
        trace::failed(&failure);
        Step::Failed(failure)
    }
}

/// A reply's text and calls as one string, to tell whether the model repeats itself.
fn content(completion: &Completion) -> String {
    let mut content = completion.text().trim().to_owned();
    for call in completion.calls() {
        content.extend([call.name(), call.arguments()]);
    }
    content
}

fn same_json(a: &str, b: &str) -> bool {
    let value = |text| Doc::trusted(text).map(|doc| doc.root().fingerprint());
    a == b || value(a).is_some_and(|a| Some(a) == value(b))
}

impl<T, P> fmt::Debug for Session<T, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("model", &self.request.model)
            .field("attempts", &self.attempts)
            .finish_non_exhaustive()
    }
}
