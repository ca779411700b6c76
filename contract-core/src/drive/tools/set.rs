//! What the derive says about a tool set and about each of its tools.

use super::Toolbox;
use crate::check::Check;
use crate::contract::Contract;
use crate::llm_contract::LlmContract;
use crate::model::types::context::{Depth, Fits};
use crate::model::verdict::{Accepted, Rejection};

/// A set of tools, written as an enum with one variant for each tool.
///
/// Implement it with [`#[derive(LlmTools)]`](macro@crate::LlmTools), and never by hand.
///
/// ```
/// use contract_core::{Api, LlmTools};
///
/// #[derive(LlmTools)]
/// enum Support {
///     /// Looks up an order.
///     FindOrder { id: String },
///     /// Hands the customer over to a person.
///     Escalate,
/// }
///
/// let tools = Support::toolbox().list(Api::Anthropic)?;
/// assert_eq!(tools[0]["name"], "find_order");
/// assert_eq!(tools[1]["description"], "Hands the customer over to a person.");
/// # Ok::<(), contract_core::SchemaError>(())
/// ```
pub trait LlmTools: Sized + 'static {
    /// Makes the toolbox, which writes these tools into requests and checks the calls to them.
    fn toolbox() -> Toolbox<Self> {
        Toolbox::new(Self::__tools())
    }

    #[doc(hidden)]
    fn __tools() -> Vec<Tool<Self>>;
}

/// A tool set whose arguments can be checked with a context of type `C`. Use it as a bound in
/// generic code, as you use [`Checkable`](crate::Checkable) for a contract.
pub trait Callable<C = ()>: LlmTools {}

impl<C, S: LlmTools + Fits<C, Depth>> Callable<C> for S {}

type CheckArguments<S> = dyn Fn(Check<'_>, &str) -> Result<Accepted<S>, Rejection> + Send + Sync;

/// One tool of the set `S`.
pub struct Tool<S> {
    pub(super) name: &'static str,
    /// Other names that a call may use. They are not offered to the model.
    aliases: &'static [&'static str],
    pub(super) description: Option<&'static str>,
    /// The contract of the arguments.
    pub(super) contract: Contract,
    /// Checks the arguments and makes an `S` of them. Each tool's arguments have another type,
    /// which this closure hides so that the tools fit in one list.
    pub(super) check_arguments: Box<CheckArguments<S>>,
}

impl<S: 'static> Tool<S> {
    /// Makes a tool whose arguments are an `A`. `variant` puts them into the enum.
    pub fn new<A: LlmContract>(
        name: &'static str,
        aliases: &'static [&'static str],
        description: Option<&'static str>,
        variant: fn(Accepted<A>) -> S,
    ) -> Self {
        let check_arguments = move |check: Check<'_>, arguments: &str| {
            let accepted = check.arguments::<A>(arguments)?;
            Ok(accepted.wrap(variant))
        };
        Self {
            name,
            aliases,
            description,
            contract: Contract::of::<A>(),
            check_arguments: Box::new(check_arguments),
        }
    }

    pub(super) fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.aliases.contains(&name)
    }
}
