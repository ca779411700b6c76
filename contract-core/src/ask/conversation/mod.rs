//! A whole agent turn, as a state machine: the model calls tools until it gives a checked answer.
//!
//! A conversation is a `Session` and a `Toolbox`. The session judges each reply that calls none of
//! the tools. `pending` takes the calls of the others from their check to their results, `turn` has
//! what the caller is told, and `parked` stores it all.

mod parked;
mod pending;
mod turn;

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use turn::{CallId, ConversationError, Turn};

use crate::ask::retry::{Attempt, Prompt, Session, Step, Stop};
use crate::ask::tools::{Callable, PartialCall, Toolbox};
use crate::checker::Checker;
use crate::llm_contract::Checkable;
use crate::reply::{Completion, ToolCall, Usage};
use crate::request::api::Target;
use crate::stream::partial::{Partial, Partials};
use crate::verdict::SchemaError;
use pending::Pending;

/// A model's calls to the tools `S`, from the first request to a checked answer of type `T`.
///
/// It does no I/O. [`advance`](Self::advance) says what it needs next, and you do that.
/// `contract-client` does it all in one call.
///
/// ```
/// use contract_core::{Api, Call, Completion, Conversation, LlmContract, LlmTools, ToolCall, Turn};
///
/// #[derive(LlmTools)]
/// enum Shop {
///     /// Says how many of an item are in stock.
///     Stock { sku: String },
/// }
///
/// let call = Completion::from_text("").with_call(ToolCall::new("a", "stock", r#"{"sku": "MUG"}"#));
/// let mut replies = [call, Completion::from_text("true")].into_iter();
///
/// let mut talk = Conversation::new(Shop::toolbox(), bool::checker(), Api::Chat, "gpt-5", "Any mugs?")?;
/// let mut turn = talk.advance();
/// let answer = loop {
///     turn = match turn {
///         Turn::Ask => talk.receive(&replies.next().unwrap()), // Send `talk.request()` here.
///         Turn::Run(id, call) => {
///             assert!(matches!(call, Call::Typed(_)));
///             talk.finish(id, Ok::<_, String>(12))?;
///             talk.advance()
///         }
///         Turn::Waiting => unreachable!("no tool needs approval"),
///         Turn::Answer(outcome) => break outcome.into_accepted(),
///         Turn::Failed(failure) => return Err(failure.into()),
///     };
/// };
/// assert!(*answer);
/// assert_eq!(talk.history()[2]["content"], "12");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// All calls of a turn are checked before any is handed out, and none of a reply that was cut or
/// refused ever is. A rejected call goes back to the model as that call's error, and the turn counts
/// as one of the prompt's [`retries`](Prompt::retries). If an invariant without `retry` fails, or no
/// retry is left, no call of that turn runs.
#[must_use]
pub struct Conversation<S, T, P = &'static (), Q = &'static ()> {
    toolbox: Toolbox<S, P>,
    session: Session<T, Q>,
    limits: Limits,
    calls_made: usize,
    /// The calls of the last turn, until each has its result.
    pending: Vec<Pending<S>>,
    /// The conversation has just resumed, so it gives its answer again if it has one.
    has_resumed: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Limits {
    turns: usize,
    calls: usize,
    tokens: u64,
}

impl<S, T, P, Q> Conversation<S, T, P, Q>
where
    S: Callable<P::Target>,
    T: Checkable<Q::Target>,
    P: Deref<Target: 'static>,
    Q: Deref<Target: 'static>,
{
    /// Starts a conversation, and prepares its first request.
    ///
    /// The answer is asked for as structured output where the API allows that beside tools, and else
    /// as one more tool.
    ///
    /// # Errors
    /// Fails if the dialect cannot express the tools and the answer, or as [`Session::new`] does.
    pub fn new(
        toolbox: Toolbox<S, P>,
        checker: Checker<T, Q>,
        target: impl Into<Target>,
        model: &str,
        prompt: impl Into<Prompt>,
    ) -> Result<Self, SchemaError> {
        let target = target.into();
        let toolbox = toolbox.sent_as(target.dialect());
        Ok(Self {
            session: Session::with_tools(&toolbox, checker, target, model, prompt.into())?,
            toolbox,
            limits: Limits {
                turns: 20,
                calls: 100,
                tokens: 1_000_000,
            },
            calls_made: 0,
            pending: Vec::new(),
            has_resumed: false,
        })
    }

    /// Sets how many replies the model may give, retries included. The default is 20.
    pub fn max_turns(mut self, turns: usize) -> Self {
        self.limits.turns = turns;
        self
    }

    /// Sets how many calls the model may make. The default is 100. No call runs of a turn that
    /// would pass the limit.
    pub fn max_calls(mut self, calls: usize) -> Self {
        self.limits.calls = calls;
        self
    }

    /// Sets after how many tokens, in and out together, no more requests are made. The default is
    /// 1,000,000. Only the tokens that the provider reports count.
    pub fn max_tokens(mut self, tokens: u64) -> Self {
        self.limits.tokens = tokens;
        self
    }

    /// Says what is needed next. It hands out each call once, so you can call it again without
    /// waiting for a result, and run a turn's calls side by side.
    pub fn advance(&mut self) -> Turn<S, T> {
        if std::mem::take(&mut self.has_resumed)
            && let Some(outcome) = self.session.check_answer_again()
        {
            return Turn::Answer(outcome);
        }
        if let Some((id, call)) = self.hand_out() {
            return Turn::Run(id, call);
        }
        if !self.pending.is_empty() {
            return Turn::Waiting;
        }
        if self.session.failure().is_none()
            && let Some(stop) = self.limit_reached()
        {
            self.session.stop(stop);
        }
        match self.session.failure_with_history() {
            Some(failure) => Turn::Failed(failure),
            None => Turn::Ask,
        }
    }

    /// Checks the reply to the last request, and says what is needed next. A reply that was not
    /// asked for is ignored.
    pub fn receive(&mut self, completion: &Completion) -> Turn<S, T> {
        if !self.pending.is_empty() || self.session.failure().is_some() {
            return self.advance();
        }
        let is_for_the_caller = |call: &ToolCall| Some(call.name()) != self.session.answer_tool();
        if completion.fault().is_none() && completion.calls().iter().any(is_for_the_caller) {
            self.receive_calls(completion);
        } else if let Step::Accepted(outcome) = self.session.receive(completion) {
            self.end_with_answer(completion);
            return Turn::Answer(outcome);
        }
        self.advance()
    }

    fn receive_calls(&mut self, completion: &Completion) {
        self.session.begin_tool_turn(completion);
        self.hold_calls(completion);
        self.calls_made = self.calls_made.saturating_add(completion.calls().len());
        if self.calls_made > self.limits.calls {
            self.drop_calls_and_stop(Stop::Calls);
        } else {
            self.check_calls();
        }
    }

    fn end_with_answer(&mut self, completion: &Completion) {
        if completion.calls().is_empty() {
            self.session
                .add_to_history(completion.turn_for(self.target().api()));
        } else {
            self.hold_calls(completion);
            self.answer_the_rest(|call| call.result("Accepted."));
        }
        self.session.end(Stop::Ended);
    }

    fn limit_reached(&self) -> Option<Stop> {
        let usage = self.usage();
        let tokens = usage
            .input_tokens
            .unwrap_or(0)
            .saturating_add(usage.output_tokens.unwrap_or(0));
        if self.attempts().len() >= self.limits.turns {
            return Some(Stop::Turns);
        }
        (tokens >= self.limits.tokens).then_some(Stop::Tokens)
    }

    /// The body of the next request.
    pub fn request(&self) -> Value {
        self.session.request()
    }

    /// The body of the next request, asking for the reply as a stream.
    pub fn streaming_request(&self) -> Value {
        self.session.streaming_request()
    }

    /// The model to ask next. Gemini and Bedrock need it in the URL.
    pub fn model(&self) -> &str {
        self.session.model()
    }

    /// The API and the dialect that requests are written for.
    pub fn target(&self) -> Target {
        self.session.target()
    }

    /// The messages so far, in the API's form. After the answer, give them to
    /// [`Prompt::messages`] to start the user's next turn.
    pub fn history(&self) -> &[Value] {
        self.session.history()
    }

    /// The record of every reply so far.
    pub fn attempts(&self) -> &[Attempt] {
        self.session.attempts()
    }

    /// The tokens of all the replies so far.
    pub fn usage(&self) -> Usage {
        self.attempts().iter().map(Attempt::usage).sum()
    }

    /// Follows the answer of a streamed reply.
    pub fn partials(&self) -> Partials<Partial<T>> {
        self.session.partials()
    }

    /// Follows the call at `index` of a streamed reply, as [`Toolbox::partials`] does.
    pub fn call_partials(&self, index: usize) -> Partials<PartialCall<S>> {
        self.toolbox.partials(index)
    }
}

impl<S, T, P, Q> fmt::Debug for Conversation<S, T, P, Q> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Conversation")
            .field("session", &self.session)
            .field("pending_calls", &self.pending.len())
            .finish_non_exhaustive()
    }
}
