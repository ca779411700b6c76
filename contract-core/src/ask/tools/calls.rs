//! Checks the tool calls of a reply.

use std::ops::Deref;

use super::{Call, Callable, Tool, Toolbox};
use crate::check::defaults::Defaults;
use crate::json::Json;
use crate::json::path::Path;
use crate::json::visible::quoted;
use crate::reply::{Completion, ToolCall};
use crate::request::api::{Api, ToolResult};
use crate::request::dialect::Dialect;
use crate::verdict::{Accepted, Fault, Layer, Rejection, Violation, list};

/// One call of a turn, with its verdict.
#[derive(Debug)]
#[non_exhaustive]
pub struct CheckedCall<S> {
    /// The call as it came. It has the id, so use it to make the [`ToolResult`].
    pub call: ToolCall,
    /// The typed call, or the reason why it must not run.
    pub verdict: Result<Accepted<S>, Rejection>,
    /// Whether the tool has `#[tool(approval)]`. Only a [`Conversation`](crate::Conversation) holds
    /// such a call back for you.
    pub needs_approval: bool,
}

impl<S> CheckedCall<S> {
    /// The error to send back to the model, if the call was rejected.
    pub fn error(&self) -> Option<ToolResult> {
        let rejection = self.verdict.as_ref().err()?;
        Some(self.call.rejected(rejection))
    }
}

impl<S: Callable<P::Target>, P: Deref<Target: 'static>> Toolbox<S, P> {
    /// Checks all the calls of a turn, so that you see every verdict before you run any.
    ///
    /// The list is empty if the model called no tool. Its text may then be the final answer.
    ///
    /// # Errors
    /// Fails if the reply as a whole is an error, was refused or was cut. None of its calls may run
    /// then, not even one that is whole.
    pub fn check(&self, completion: &Completion) -> Result<Vec<CheckedCall<S>>, Rejection> {
        check_envelope(completion)?;
        let check = |call: &ToolCall| {
            let verdict = self.check_typed(call.name(), call.arguments(), completion.api());
            let needs_approval = verdict.as_ref().is_ok_and(Accepted::needs_approval)
                || self.tool(call.name()).is_some_and(|it| it.needs_approval);
            CheckedCall {
                call: call.clone(),
                verdict,
                needs_approval,
            }
        };
        Ok(completion.calls().iter().map(check).collect())
    }

    /// Checks one call that another client received. `arguments` is JSON text.
    ///
    /// A call alone does not show that its reply was cut, so look at the finish reason first.
    ///
    /// # Errors
    /// An unknown tool is rejected at `schema`. Otherwise the rejection is that of the first layer
    /// that the arguments fail.
    pub fn check_call(&self, name: &str, arguments: &str) -> Result<Accepted<S>, Rejection> {
        self.check_typed(name, arguments, None)
    }

    fn check_typed(
        &self,
        name: &str,
        arguments: &str,
        came_by: Option<Api>,
    ) -> Result<Accepted<S>, Rejection> {
        match self.check_from(name, arguments, came_by)? {
            Call::Typed(call) => Ok(call),
            Call::Dynamic { .. } => {
                let message = "this tool was added at run time, so its call is no variant of the \
                               set; check the reply with `check_turn`";
                let fault = Fault::new(Layer::Domain, "bad_rule", message);
                Err(Rejection::new(fault, NO_SCHEMA_HASH, arguments).of_call())
            }
        }
    }

    /// Does what [`check`](Self::check) does, for a toolbox with tools that were
    /// [added](Self::with_tool) at run time. It gives one verdict for each of
    /// [`Completion::calls`], in their order.
    ///
    /// # Errors
    /// Fails where [`check`](Self::check) does.
    pub fn check_turn(
        &self,
        completion: &Completion,
    ) -> Result<Vec<Result<Call<S>, Rejection>>, Rejection> {
        check_envelope(completion)?;
        let calls = completion.calls().iter();
        Ok(calls
            .map(|call| self.check_from(call.name(), call.arguments(), completion.api()))
            .collect())
    }

    /// Checks a call of a conversation, to the tool that its author gave this `name`. The value keeps
    /// the `defaults` of an earlier check where it can, and those are then set to the ones that it has.
    pub(crate) fn check_any(
        &self,
        name: &str,
        arguments: &str,
        defaults: &mut Defaults,
    ) -> Result<Call<S>, Rejection> {
        let tool = self.own_tool(name);
        let tool = tool.ok_or_else(|| self.reject_unknown(name, arguments))?;
        self.check_by(tool, arguments, None, Some(defaults))
    }

    fn check_from(
        &self,
        name: &str,
        arguments: &str,
        came_by: Option<Api>,
    ) -> Result<Call<S>, Rejection> {
        let tool = self.tool(name);
        let tool = tool.ok_or_else(|| self.reject_unknown(name, arguments))?;
        self.check_by(tool, arguments, came_by, None)
    }

    fn reject_unknown(&self, name: &str, arguments: &str) -> Rejection {
        let dialect = self.options.sent_as.unwrap_or(Dialect::Plain);
        let known = Vec::from_iter(self.tools.iter().map(|it| self.offered_name(it, dialect)));
        let fault = unknown_tool(name, known.iter().map(String::as_str));
        Rejection::new(fault, NO_SCHEMA_HASH, arguments).of_call()
    }

    /// Every call is checked here.
    fn check_by(
        &self,
        tool: &Tool<S>,
        arguments: &str,
        came_by: Option<Api>,
        defaults: Option<&mut Defaults>,
    ) -> Result<Call<S>, Rejection> {
        let sent_as = self.options.sent_as;
        let mut check = self.run(&tool.contract);
        check.options.came_by = came_by;
        if sent_as.is_some_and(|dialect| self.is_sent_plain(tool, dialect)) {
            check.options.sent_as = Some(Dialect::Plain);
        }
        let verdict = match &tool.typed {
            Some(typed) => (typed.check_arguments)(check, arguments, defaults, tool.needs_approval)
                .map(Call::Typed),
            None => check
                .arguments(arguments)
                .and_then(|json| tool.check_origins(check, json, arguments))
                .map(|mut arguments: Accepted<Json>| {
                    arguments.details_mut().needs_approval |= tool.needs_approval;
                    let name = tool.name.clone();
                    Call::Dynamic { name, arguments }
                }),
        };
        verdict.map_err(Rejection::of_call)
    }
}

/// Each tool has its own schema, so a rejection that concerns no one tool has no hash.
const NO_SCHEMA_HASH: &str = "";

/// Rejects a reply that failed as a whole.
fn check_envelope(completion: &Completion) -> Result<(), Rejection> {
    let Some(fault) = completion.fault() else {
        return Ok(());
    };
    let rejection =
        Rejection::new(fault, NO_SCHEMA_HASH, completion.raw()).with_refusal(completion.refusal());
    if completion.wants_tools() {
        return Err(rejection.of_call());
    }
    Err(rejection)
}

/// The fault of a call to `name`, which is none of the `known` tools.
pub(crate) fn unknown_tool<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Fault {
    let message = format!("unknown tool; expected one of {}", list(known.map(quoted)));
    let violation = Violation::of(&Path::Root, "unknown_tool", message).quoting(name);
    Fault::one(Layer::Schema, violation)
}
