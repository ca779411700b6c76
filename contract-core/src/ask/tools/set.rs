//! What the derive says about a tool set and about each of its tools.

use super::Toolbox;
use crate::check::compiled::Compiled;
use crate::check::defaults::Defaults;
use crate::check::{Check, registry};
use crate::contract::Contract;
use crate::json::Json;
use crate::llm_contract::LlmContract;
use crate::shape::types::context::{Depth, Fits};
use crate::shape::types::parts::{Growth, Segment};
use crate::verdict::{Accepted, Rejection};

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
    type __Partial: 'static;

    #[doc(hidden)]
    fn __tools() -> Vec<Tool<Self>>;

    /// Grows the twin of a call. The first segment is the index of its tool.
    #[doc(hidden)]
    fn __grow(_: &mut Option<Self::__Partial>, _: &[Segment], _: Growth<'_>) {}
}

/// Stands for the twin of a tool set that has none. Unlike `Infallible`, it implements `Serialize`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub enum NoPartialCall {}

/// The set with no tools, for a [`Toolbox`] whose tools are all added at run time.
impl LlmTools for () {
    type __Partial = NoPartialCall;

    fn __tools() -> Vec<Tool<Self>> {
        Vec::new()
    }
}

/// A call that has passed its check, to a tool of the set `S` or to one that was added at run time.
#[derive(Clone, Debug, PartialEq)]
pub enum Call<S> {
    /// A call to a variant of `S`.
    Typed(Accepted<S>),
    /// A call to a tool from [`Toolbox::with_tool`].
    Dynamic {
        /// The name that the tool was added under, even if the model knows it by another.
        name: String,
        /// The arguments, which fit the tool's own schema.
        arguments: Accepted<Json>,
    },
}

impl<S> Call<S> {
    /// Whether a person must approve the call before it runs. See [`Accepted::needs_approval`].
    pub fn needs_approval(&self) -> bool {
        match self {
            Self::Typed(call) => call.needs_approval(),
            Self::Dynamic { arguments, .. } => arguments.needs_approval(),
        }
    }
}

/// A tool set whose arguments can be checked with a context of type `C`. Use it as a bound in
/// generic code, as you use [`Checkable`](crate::Checkable) for a contract.
pub trait Callable<C: ?Sized = ()>: LlmTools {}

impl<C: ?Sized, S: LlmTools + Fits<C, Depth>> Callable<C> for S {}

/// Takes the arguments, the defaults to keep, and whether the tool needs approval.
type CheckArguments<S> = dyn Fn(Check<'_>, &str, Option<&mut Defaults>, bool) -> Result<Accepted<S>, Rejection>
    + Send
    + Sync;

/// One tool of a toolbox for the set `S`.
pub struct Tool<S> {
    pub(crate) name: String,
    /// Other names that a call may use.
    pub(super) aliases: Vec<String>,
    /// A name that every provider takes, for a run-time tool whose own is not such a one.
    pub(super) long_name: Option<String>,
    pub(super) description: Option<String>,
    /// The contract of the arguments.
    pub(super) contract: Contract,
    pub(crate) needs_approval: bool,
    /// The rules of `with_origin`, each with the path of its argument.
    pub(super) origins: Vec<(String, super::Origin)>,
    /// This is `None` for a tool that was added at run time.
    pub(super) typed: Option<Typed<S>>,
}

pub(super) struct Typed<S> {
    pub(super) contract: &'static Compiled,
    /// Checks the arguments and makes an `S` of them. Each tool's arguments have another type,
    /// which this closure hides so that the tools fit in one list.
    pub(super) check_arguments: Box<CheckArguments<S>>,
}

impl<S: 'static> Tool<S> {
    /// Makes a tool whose arguments are an `A`. `variant` puts them into the enum.
    pub fn new<A: LlmContract>(
        name: &str,
        aliases: &[&str],
        description: Option<&str>,
        variant: fn(Accepted<A>) -> S,
    ) -> Self {
        let check_arguments = move |check: Check<'_>,
                                    arguments: &str,
                                    defaults: Option<&mut Defaults>,
                                    needs_approval: bool| {
            let mut accepted = check.arguments_keeping::<A>(arguments, defaults)?;
            // A variant may hold the `Accepted` of its arguments.
            if needs_approval {
                accepted.details_mut().needs_approval = true;
            }
            Ok(accepted.wrap(variant))
        };
        Self {
            name: name.to_owned(),
            aliases: aliases.iter().map(|alias| (*alias).to_owned()).collect(),
            long_name: None,
            description: description.map(str::to_owned),
            contract: Contract::of::<A>(),
            needs_approval: false,
            origins: Vec::new(),
            typed: Some(Typed {
                contract: registry::compiled::<A>(),
                check_arguments: Box::new(check_arguments),
            }),
        }
    }

    /// Marks a tool that has `#[tool(approval)]`.
    pub fn with_approval(self) -> Self {
        Self {
            needs_approval: true,
            ..self
        }
    }
}

impl<S> Tool<S> {
    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        [&self.name].into_iter().chain(&self.aliases)
    }
}
