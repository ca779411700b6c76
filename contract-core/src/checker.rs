//! A contract together with the options and the context of its checks.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use crate::check::extract::Extract;
use crate::check::{Check, Options};
use crate::contract::Contract;
use crate::json::DEEPEST;
use crate::llm_contract::Checkable;
use crate::model::verdict::{Accepted, Rejection};
use crate::reply::Completion;
use crate::request::dialect::Dialect;

/// Checks replies against one contract, with options.
///
/// [`LlmContract::checker`](crate::LlmContract::checker) and [`Contract::checker`] make one. It is
/// `Send + Sync`, and cheap to make and to clone. `P` points to the [context](Self::context), if
/// the type's invariants need one.
///
/// ```
/// use contract_core::{Extract, Layer, LlmContract, Repair};
///
/// let checker = Vec::<u8>::checker().repair(true).extract(Extract::Off).max_bytes(10);
/// let accepted = checker.check("[1, 2,]")?;
/// assert_eq!(*accepted, [1, 2]);
/// assert_eq!(accepted.repairs(), [Repair::TrailingComma]);
///
/// let too_long = checker.check("[1, 2, 3, 4, 5]").unwrap_err();
/// assert_eq!(too_long.layer(), Layer::Parse);
/// # Ok::<(), contract_core::Rejection>(())
/// ```
#[must_use]
pub struct Checker<T, P = &'static ()> {
    pub(crate) contract: Contract,
    pub(crate) options: Options,
    pub(crate) context: P,
    value: PhantomData<fn() -> T>,
}

impl<T> Checker<T> {
    #[inline]
    pub(crate) fn of(contract: Contract) -> Self {
        Self {
            contract,
            options: Options::default(),
            context: &(),
            value: PhantomData,
        }
    }
}

impl<T, P> Checker<T, P> {
    /// Sets whether syntax is mended: trailing commas, other quotes, unquoted keys, comments,
    /// Python's literals and raw control characters.
    ///
    /// Repair is off by default. The verdict lists each kind of syntax that was mended.
    pub fn repair(mut self, on: bool) -> Self {
        self.options.extractor.repair = on;
        self
    }

    /// Sets how hard to look for the answer.
    pub fn extract(mut self, mode: Extract) -> Self {
        self.options.extractor.mode = mode;
        self
    }

    /// Names the dialect that the schema was sent in.
    ///
    /// A run-time schema then reads that dialect's strict spellings. A derived type always reads
    /// them, and uses the dialect only to decide between two valid readings.
    pub fn sent_as(mut self, dialect: Dialect) -> Self {
        self.options.sent_as = Some(dialect);
        self
    }

    /// Sets the longest reply, in bytes. The default is 16 MiB.
    pub fn max_bytes(mut self, bytes: usize) -> Self {
        self.options.max_bytes = bytes;
        self
    }

    /// Sets the deepest nesting. The default is 128, and more than 256 counts as 256.
    pub fn max_depth(mut self, levels: usize) -> Self {
        self.options.extractor.max_depth = levels.min(DEEPEST);
        self
    }

    /// Sets how many violations a rejection lists. The default is 100, and the least is 1.
    pub fn max_violations(mut self, count: usize) -> Self {
        self.options.max_violations = count.max(1);
        self
    }

    /// Gives the invariants their `ctx`. Pass a reference, or an `Arc` for a checker that is kept.
    pub fn context<Q: Deref>(self, context: Q) -> Checker<T, Q> {
        Checker {
            contract: self.contract,
            options: self.options,
            context,
            value: PhantomData,
        }
    }

    /// Gives the hash of the schema that replies are checked against.
    pub fn schema_hash(&self) -> &str {
        self.contract.schema_hash()
    }
}

impl<T: Checkable<C>, C: Any, P: Deref<Target = C>> Checker<T, P> {
    /// Borrows all that one check needs.
    #[inline]
    pub(crate) fn run(&self) -> Check<'_> {
        Check {
            contract: self.contract.compiled(),
            options: self.options,
            context: &*self.context,
        }
    }

    /// Takes the text of a reply through every [layer](crate::Layer) from `empty` on.
    ///
    /// A text alone cannot show that it was refused, or cut just after a whole value. Where the
    /// finish reason is at hand, use [`check_completion`](Self::check_completion).
    ///
    /// # Errors
    /// The rejection names the first layer that fails, and lists all that it found.
    #[inline]
    pub fn check(&self, reply: &str) -> Result<Accepted<T>, Rejection> {
        self.run().text(reply)
    }

    /// Takes what a provider sent through every [layer](crate::Layer).
    ///
    /// # Errors
    /// The rejection names the first layer that fails, and lists all that it found.
    pub fn check_completion(&self, completion: &Completion) -> Result<Accepted<T>, Rejection> {
        self.run().completion(completion)
    }

    /// Checks the arguments of a call to the tool that [`tool`](crate::LlmContract::tool)
    /// describes.
    ///
    /// # Errors
    /// The rejection names the first layer that fails, and lists all that it found.
    pub fn check_arguments(&self, arguments: &str) -> Result<Accepted<T>, Rejection> {
        self.run().arguments(arguments).map_err(Rejection::of_call)
    }

    /// Runs the invariants on a value that was built or edited in code.
    ///
    /// # Errors
    /// Gives a `domain` rejection if a rule fails, or a `schema` one under a run-time schema.
    pub fn validate(&self, value: T) -> Result<Accepted<T>, Rejection> {
        self.run().value(value)
    }
}

impl<T, P: Clone> Clone for Checker<T, P> {
    fn clone(&self) -> Self {
        Self {
            contract: self.contract.clone(),
            options: self.options,
            context: self.context.clone(),
            value: PhantomData,
        }
    }
}

impl<T, P> fmt::Debug for Checker<T, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checker")
            .field("schema_hash", &self.schema_hash())
            .finish_non_exhaustive()
    }
}
