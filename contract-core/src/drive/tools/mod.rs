//! Tool sets: an enum whose variants are the tools.

use std::any::Any;
use std::fmt;
use std::ops::Deref;

use serde_json::Value;

use crate::check::{Check, Options};
use crate::checker::Checker;
use crate::contract::Contract;
use crate::json::path::Path;
use crate::json::visible::quoted;
use crate::llm_contract::LlmContract;
use crate::model::SchemaError;
use crate::model::types::context::{Depth, Fits};
use crate::model::verdict::{Accepted, Fault, Layer, Rejection, Repair, Violation, list};
use crate::reply::{Completion, ToolCall};
use crate::request::api::{Target, ToolChoice, ToolResult, merge};
use crate::request::dialect::{self, Dialect};

/// A set of tools. Implement it with [`#[derive(LlmTools)]`](macro@crate::LlmTools), never by hand.
pub trait LlmTools: Sized + 'static {
    /// The tool lists for requests, and the checker of calls.
    fn toolbox() -> Toolbox<Self> {
        Toolbox {
            tools: Self::__tools(),
            options: Options::default(),
            context: &(),
        }
    }

    #[doc(hidden)]
    fn __tools() -> Vec<Tool<Self>>;
}

/// A tool set whose arguments can be checked with a context of type `C`. It is to tools what
/// [`Checkable`](crate::Checkable) is to contracts.
pub trait Callable<C = ()>: LlmTools {}

impl<C, S: LlmTools + Fits<C, Depth>> Callable<C> for S {}

type CheckArguments<S> = dyn Fn(Check<'_>, &str) -> Result<Accepted<S>, Rejection> + Send + Sync;

/// One tool of the set `S`.
pub struct Tool<S> {
    name: &'static str,
    aliases: &'static [&'static str],
    description: Option<&'static str>,
    contract: Contract,
    check: Box<CheckArguments<S>>,
}

impl<S: 'static> Tool<S> {
    /// A tool with the arguments `A`. `variant` puts them into the enum.
    pub fn new<A: LlmContract>(
        name: &'static str,
        aliases: &'static [&'static str],
        description: Option<&'static str>,
        variant: fn(Accepted<A>) -> S,
    ) -> Self {
        let check = move |check: Check<'_>, arguments: &str| {
            let accepted = check.arguments::<A>(arguments)?;
            let repairs: Vec<Repair> = accepted.repairs().into();
            Ok(Accepted::new(variant(accepted), repairs))
        };
        Self {
            name,
            aliases,
            description,
            contract: Contract::of::<A>(),
            check: Box::new(check),
        }
    }
}

/// Writes a tool set for any API, and turns a reply's calls into checked, typed ones. It is `Send + Sync`.
#[must_use]
pub struct Toolbox<S, P = &'static ()> {
    tools: Vec<Tool<S>>,
    options: Options,
    context: P,
}

/// One call of a turn, with its verdict.
#[derive(Debug)]
#[non_exhaustive]
pub struct CheckedCall<S> {
    /// The call as it came. It has the id, and makes the [`ToolResult`].
    pub call: ToolCall,
    /// The typed call, or why it must not run.
    pub verdict: Result<Accepted<S>, Rejection>,
}

impl<S> CheckedCall<S> {
    /// For a rejected call, the error to send back.
    pub fn error(&self) -> Option<ToolResult> {
        self.verdict
            .as_ref()
            .err()
            .map(|rejection| self.call.rejected(rejection))
    }
}

impl<S, P> Toolbox<S, P> {
    /// As [`Checker::repair`].
    pub fn repair(mut self, on: bool) -> Self {
        self.options.extractor.repair = on;
        self
    }

    /// As [`Checker::sent_as`].
    pub fn sent_as(mut self, dialect: Dialect) -> Self {
        self.options.sent_as = Some(dialect);
        self
    }

    /// As [`Checker::context`].
    pub fn context<Q: Deref>(self, context: Q) -> Toolbox<S, Q> {
        Toolbox {
            tools: self.tools,
            options: self.options,
            context,
        }
    }

    /// Takes a checker's limits, repair and dialect.
    pub fn options_of<T, Q>(mut self, checker: &Checker<T, Q>) -> Self {
        self.options = checker.options;
        self
    }

    /// One entry of the API's tool list for each tool.
    ///
    /// # Errors
    /// If the dialect cannot express a tool, a name breaks its rules, or the tools together pass a limit.
    pub fn list(&self, target: impl Into<Target>) -> Result<Vec<Value>, SchemaError> {
        self.entries(target.into(), None)
    }

    /// The fields that offer the tools, to merge into a request.
    ///
    /// # Errors
    /// As for [`list`](Self::list).
    pub fn request_fields(&self, target: impl Into<Target>) -> Result<Value, SchemaError> {
        let target = target.into();
        Ok(target
            .api
            .writer()
            .tools(self.list(target)?, ToolChoice::Auto))
    }

    /// The fields that offer the tools and ask for a final answer of type `T`.
    ///
    /// # Errors
    /// As for [`list`](Self::list), with the answer's schema counted too.
    pub fn request_fields_with<T: LlmContract>(
        &self,
        target: impl Into<Target>,
    ) -> Result<Value, SchemaError> {
        let target = target.into();
        let mut fields = target.api.writer().tools(
            self.entries(target, Some(&T::schema(target.dialect)?))?,
            ToolChoice::Auto,
        );
        merge(&mut fields, T::request_fields(target)?);
        Ok(fields)
    }

    fn entries(&self, target: Target, answer: Option<&Value>) -> Result<Vec<Value>, SchemaError> {
        let (mut entries, mut schemas) = (Vec::new(), Vec::new());
        for tool in &self.tools {
            let named = |error: SchemaError| {
                SchemaError::new(
                    error.path(),
                    format!("in the tool `{}`: {}", tool.name, error.message()),
                    error.fix(),
                )
            };
            entries.push(
                tool.contract
                    .named_tool(target, tool.name, tool.description)
                    .map_err(named)?,
            );
            schemas.extend(tool.contract.tool_schema(target.dialect));
        }
        dialect::check_request(&schemas, answer, target.dialect)?;
        Ok(entries)
    }
}

impl<S: Callable<C>, C: Any, P: Deref<Target = C>> Toolbox<S, P> {
    /// Checks all the calls of a turn, so that you see every verdict before you run any.
    ///
    /// The list is empty if the model called no tool; its text may then be the final answer.
    ///
    /// # Errors
    /// If the reply as a whole failed, was refused or was cut. Then none of its calls may run, even a whole one.
    pub fn check(&self, completion: &Completion) -> Result<Vec<CheckedCall<S>>, Rejection> {
        if let Some(fault) = completion.fault() {
            let rejection =
                Rejection::new(fault, "", completion.raw()).with_refusal(completion.refusal());
            return Err(if completion.wants_tools() {
                rejection.of_call()
            } else {
                rejection
            });
        }
        let check = |call: &ToolCall| CheckedCall {
            verdict: self.check_call(call.name(), call.arguments()),
            call: call.clone(),
        };
        Ok(completion.calls().iter().map(check).collect())
    }

    /// Checks one call that another client received. `arguments` is JSON text.
    ///
    /// A call alone cannot show that its reply was cut, so look at the finish reason first.
    ///
    /// # Errors
    /// A `schema` rejection for an unknown tool, or else the first layer that the arguments fail.
    pub fn check_call(&self, name: &str, arguments: &str) -> Result<Accepted<S>, Rejection> {
        let Some(tool) = self
            .tools
            .iter()
            .find(|tool| tool.name == name || tool.aliases.contains(&name))
        else {
            let fault = unknown_tool(name, self.tools.iter().map(|tool| tool.name));
            return Err(Rejection::new(fault, "", arguments).of_call());
        };
        let check = Check {
            contract: tool.contract.compiled(),
            options: self.options,
            context: &*self.context,
        };
        (tool.check)(check, arguments).map_err(Rejection::of_call)
    }
}

pub(crate) fn unknown_tool<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Fault {
    let message = format!("unknown tool; expected one of {}", list(known.map(quoted)));
    Fault::one(
        Layer::Schema,
        Violation::of(&Path::Root, "unknown_tool", message).quoting(name),
    )
}

impl<S, P> fmt::Debug for Toolbox<S, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set()
            .entries(self.tools.iter().map(|tool| tool.name))
            .finish()
    }
}
