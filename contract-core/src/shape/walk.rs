//! One run of a value's invariants. The derive's output reports to it each rule that fails.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::json::path::Path;
use crate::json::stack;
use crate::shape::context::{self, Context, Invariants};
use crate::shape::locale::{Locale, UnknownLocale};
use crate::shape::source::Quoting;
use crate::verdict::{Details, Violation, Violations};

/// The most warnings that an accepted value can have.
const MAX_WARNINGS: usize = 10_000;

/// One run of a value's invariants.
pub struct Walk<'a> {
    pub(crate) findings: Violations,
    /// What the `Accepted` will hold, if the value passes.
    pub(crate) details: Option<Box<Details>>,
    pub(crate) context: &'a dyn Context,
    /// How the sources of quotes write numbers and dates.
    pub(crate) locale: Result<Option<Locale>, UnknownLocale>,
    /// Whether the value was built in code, so that no `schema` layer has seen it.
    pub(crate) built: bool,
    /// The most levels that the stack has room for, if nothing has measured the value's depth.
    pub(crate) deepest: Option<usize>,
    /// Whether the value is an example of a prompt.
    pub(crate) is_example: bool,
    /// The value's own JSON, if it came from a reply. It gives the items of a set their indexes.
    pub(crate) text: Option<&'a str>,
    /// The answer as the model wrote it, while its own JSON is still being written.
    pub(crate) answer: Option<&'a str>,
    pub(crate) quoting: Quoting<'a>,
    /// Chooses the places of the quotes, once the value has passed. The rule sets this, so that a
    /// program without quotes links none of it.
    pub(crate) place_quotes: Option<fn(&mut Walk<'_>)>,
    /// What rules have worked out for the rest of this run. There is one value of each type.
    memos: Vec<Box<dyn Any>>,
}

/// How much a walk had found at one moment.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    violations: usize,
    warnings: usize,
    quotes: usize,
}

/// The options of one `#[invariant]`.
#[derive(Clone, Copy)]
pub struct Rule {
    /// The code, if one was given.
    pub code: Option<&'static str>,
    /// The message, if one was given.
    pub message: Option<&'static str>,
    /// Whether the model may try again.
    pub retry: bool,
    /// Whether a value that fails is kept, with a warning.
    pub warn: bool,
    /// Whether the rule can look at more than one field.
    pub spans_fields: bool,
}

impl Rule {
    /// Makes a violation with `code` and `message`, unless the rule has its own.
    pub(crate) fn violation(
        self,
        path: &Path<'_>,
        code: &'static str,
        message: fmt::Arguments<'_>,
    ) -> Violation {
        let message = match self.message {
            Some(own) => own.to_owned(),
            None => message.to_string(),
        };
        Violation::of(path, self.code.unwrap_or(code), message)
    }

    /// Gives `violation` what the rule says about asking again.
    fn mark(self, mut violation: Violation) -> Violation {
        violation.spans_fields = self.spans_fields;
        if self.retry {
            violation.retry()
        } else {
            violation
        }
    }
}

impl<'a> Walk<'a> {
    #[inline]
    pub(crate) fn new(limit: usize, context: &'a dyn Context) -> Self {
        Self {
            findings: Violations::new(limit),
            details: None,
            context,
            locale: Ok(None),
            built: false,
            deepest: None,
            is_example: false,
            text: None,
            answer: None,
            quoting: Quoting::default(),
            place_quotes: None,
            memos: Vec::new(),
        }
    }

    /// Whether the walk may go into the container at `path`. If not, the value is rejected.
    #[inline]
    pub(crate) fn may_enter(&mut self, path: &Path<'_>) -> bool {
        if cfg!(feature = "stacker") || self.deepest.is_none_or(|levels| path.depth() <= levels) {
            return true;
        }
        self.findings
            .add(|| Violation::of(path, "too_complex", stack::TOO_DEEP));
        false
    }

    /// Lends `work` this run's memo of type `M`, which starts empty.
    pub(crate) fn with_memo<M: Any + Default, R>(
        &mut self,
        work: impl FnOnce(&mut M, &mut Self) -> R,
    ) -> R {
        let found = self.memos.iter().position(|memo| memo.is::<M>());
        let taken = found.and_then(|index| self.memos.swap_remove(index).downcast().ok());
        let mut memo: Box<M> = taken.unwrap_or_default();
        let result = work(&mut memo, self);
        self.memos.push(memo);
        result
    }

    /// Gives JSON that holds the values that are still to come, so that a rule can look all of them
    /// up at once. A value that was built in code has none.
    pub(crate) fn json_ahead(&self) -> Option<&'a str> {
        self.text.or(self.answer)
    }

    /// Reports that `rule` failed. The violation is built only if it is kept.
    pub(crate) fn add(&mut self, rule: Rule, violation: impl FnOnce() -> Violation) {
        if !rule.warn && rule.retry {
            return self.findings.add_retryable(|| rule.mark(violation()));
        }
        if !rule.warn {
            return self.findings.add(|| rule.mark(violation()));
        }
        let warnings = &mut self.details.get_or_insert_default().warnings;
        if warnings.len() < MAX_WARNINGS {
            return warnings.push(violation());
        }
        // A warning that is dropped would pass for a rule that holds.
        if self.findings.count == 0 {
            let message = format!("has more than {MAX_WARNINGS} warnings");
            self.findings
                .add(|| Violation::of(&Path::Root, "too_many_warnings", message));
        }
    }

    /// Whether the value was built in code, and did not come from a reply.
    #[inline]
    pub fn is_built(&self) -> bool {
        self.built
    }

    /// Whether the value is an example of a prompt, which the context does not belong to.
    #[inline]
    pub fn is_example(&self) -> bool {
        self.is_example
    }

    /// Says how many violations there are so far.
    #[inline]
    pub fn count(&self) -> usize {
        self.findings.count
    }

    /// Runs the `invariants` of `value` with the context, or rejects the value if there is none of
    /// type `C`. The compiler finds that mistake for all but very deep types.
    #[inline]
    pub fn with_context<V: Any, C: ?Sized + 'static>(
        &mut self,
        value: &V,
        path: &Path<'_>,
        invariants: Invariants<V, C>,
    ) {
        if !context::run(value, invariants, path, self) {
            self.findings.add(|| {
                let name = std::any::type_name::<C>();
                let message = format!("cannot be checked without a `{name}` as context");
                Violation::of(path, "context", message)
            });
        }
    }

    /// Reports a failed rule, with `code` and `message` unless the rule has its own.
    #[cold]
    pub fn fail(
        &mut self,
        path: &Path<'_>,
        rule: Rule,
        code: &'static str,
        message: fmt::Arguments<'_>,
    ) {
        self.add(rule, || rule.violation(path, code, message));
    }

    /// Reports a rule that cannot be evaluated. The rule's own code, message and `retry`
    /// speak of a wrong value, so they do not apply.
    #[cold]
    pub fn bad_rule(&mut self, path: &Path<'_>, cause: &str) {
        self.findings.add(|| {
            let message = format!(
                "cannot be checked, since {cause}; the fault is in the program, not in the reply"
            );
            Violation::of(path, "bad_rule", message)
        });
    }

    /// Reports a rule whose arithmetic has no result. That rejects the value even under `warn`,
    /// since nothing is known of the rule.
    #[cold]
    pub(crate) fn overflow(&mut self, path: &Path<'_>, rule: Rule, source: &str) {
        self.findings.add(|| {
            let message = format!("makes {source} overflow or divide by zero");
            rule.mark(Violation::of(path, "overflow", message))
        });
    }

    /// Runs a rule that has the user's own code in it. A panic rejects the value.
    #[inline]
    pub fn guarded(&mut self, path: &Path<'_>, rule: impl FnOnce(&mut Self)) {
        if catch_unwind(AssertUnwindSafe(|| rule(self))).is_err() {
            // The panic's own message may quote the value, so it is left out.
            let message = "cannot be checked, since an invariant panicked";
            self.findings.add(|| Violation::of(path, "panic", message));
        }
    }

    /// Runs `rules`, and drops each violation of theirs that is already listed.
    #[cfg(feature = "schemars")]
    pub(crate) fn without_repeats(&mut self, rules: impl FnOnce(&mut Self)) {
        let start = self.findings.kept.len();
        rules(self);
        for violation in self.findings.kept.split_off(start) {
            if self.findings.kept.contains(&violation) {
                self.findings.count -= 1;
                if let Some(late) = &mut self.findings.late_final {
                    late.0 = late.0.saturating_sub(1);
                }
            } else {
                self.findings.kept.push(violation);
            }
        }
    }

    /// Reports what a `with` function or an expression gave.
    #[inline]
    pub fn report(
        &mut self,
        path: &Path<'_>,
        rule: Rule,
        message: &'static str,
        outcome: impl Ruling,
    ) {
        let Some(found) = outcome.violations() else {
            return;
        };
        if found.is_empty() {
            self.fail(path, rule, "invariant", format_args!("{message}"));
        }
        for mut violation in found {
            if violation.message().is_empty() {
                violation = violation.with_message(message);
            }
            self.adopt(path, rule, violation);
        }
    }

    /// Reports a violation that the user's code made, with the options of its rule.
    fn adopt(&mut self, path: &Path<'_>, rule: Rule, mut violation: Violation) {
        // A code that the user's function chose is more exact than that of the whole rule.
        if let Some(code) = rule.code
            && violation.code() == "invariant"
        {
            violation = violation.with_code(code);
        }
        if let Some(message) = rule.message {
            violation = violation.with_message(message);
        }
        self.add(rule, || violation.under(&path.to_string()));
    }

    /// Notes how much has been found so far.
    #[inline]
    pub(crate) fn mark(&self) -> Mark {
        let details = self.details.as_deref();
        Mark {
            violations: self.findings.count,
            warnings: details.map_or(0, |details| details.warnings.len()),
            quotes: details.map_or(0, |details| details.quotes.len()),
        }
    }

    /// Forgets the violations and warnings that were found after `start`.
    pub(crate) fn rewind(&mut self, start: Mark) {
        self.findings.rewind(start.violations);
        if let Some(details) = &mut self.details {
            details.warnings.truncate(start.warnings);
        }
    }

    /// Sorts all that was found after `start` by its path. A hash table has no order of its own,
    /// and a verdict must be the same in every run.
    pub(crate) fn sort_from(&mut self, start: Mark) {
        sort_tail(&mut self.findings.kept, start.violations, Violation::path);
        if let Some(details) = &mut self.details {
            sort_tail(&mut details.warnings, start.warnings, Violation::path);
            details.quotes.sort_from(start.quotes);
        }
    }
}

fn sort_tail<T>(items: &mut [T], start: usize, path: fn(&T) -> &str) {
    if let Some(tail) = items.get_mut(start..) {
        tail.sort_by(|a, b| path(a).cmp(path(b)));
    }
}

/// What an invariant may give.
#[diagnostic::on_unimplemented(
    message = "an invariant cannot give `{Self}`",
    note = "give `bool`, `Option<bool>`, `Vec<Violation>`, or `Result<(), E>` where `E` is a string, a `Violation` or a `Vec<Violation>`",
    note = "an invariant cannot be async; give such a check to the client's `run_with_check`, or call `Session::reject`"
)]
pub trait Ruling {
    /// Gives `None` if the rule holds. An empty list fails with the rule's own message.
    fn violations(self) -> Option<Vec<Violation>>;
}

#[diagnostic::do_not_recommend]
impl Ruling for bool {
    #[inline]
    fn violations(self) -> Option<Vec<Violation>> {
        if self { None } else { Some(Vec::new()) }
    }
}

/// `None` fails, since it comes of a sum that overflowed or a value that is missing.
#[diagnostic::do_not_recommend]
impl Ruling for Option<bool> {
    #[inline]
    fn violations(self) -> Option<Vec<Violation>> {
        self.unwrap_or(false).violations()
    }
}

#[diagnostic::do_not_recommend]
impl Ruling for Vec<Violation> {
    #[inline]
    fn violations(self) -> Option<Vec<Violation>> {
        if self.is_empty() { None } else { Some(self) }
    }
}

/// Implements [`Ruling`] for a `Result`, with the way from its error to a list of violations.
macro_rules! results {
    ($($error:ty => $violations:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Ruling for Result<(), $error> {
            #[inline]
            fn violations(self) -> Option<Vec<Violation>> {
                self.err().map($violations)
            }
        }
    )*};
}

results! {
    Vec<Violation> => std::convert::identity;
    Violation => |violation| vec![violation];
    // A text that was made at run time may quote the value, so only the model is told it.
    String => |text| vec![Violation::new("").hint(text)];
    &'static str => |message| vec![Violation::new(message)];
}
