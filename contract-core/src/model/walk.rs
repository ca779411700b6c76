//! The `domain` layer: what the derive's output calls to run invariants.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::json::path::Path;
use crate::model::verdict::{Findings, Violation};

/// One run of a value's invariants.
pub struct Walk<'a> {
    pub(crate) findings: Findings,
    pub(crate) context: &'a dyn Any,
    /// Whether the value was built in code, so that no `schema` layer has seen it.
    pub(crate) built: bool,
    /// The value's own JSON, if it came from a reply. It gives the items of a set their indexes.
    pub(crate) text: Option<&'a str>,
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
}

impl<'a> Walk<'a> {
    #[inline]
    pub(crate) fn new(limit: usize, context: &'a dyn Any) -> Self {
        Self {
            findings: Findings::new(limit),
            context,
            built: false,
            text: None,
        }
    }

    /// Whether the value was built in code, and did not come from a reply.
    #[inline]
    pub fn is_built(&self) -> bool {
        self.built
    }

    /// How many violations there are so far.
    #[inline]
    pub fn count(&self) -> usize {
        self.findings.count
    }

    /// The context. The compiler asks for it for all but very deep types; where it is missing, the value is rejected.
    pub fn context<C: Any>(&mut self, path: &Path<'_>) -> Option<&'a C> {
        let context = self.context.downcast_ref();
        if context.is_none() {
            let message = || {
                format!(
                    "cannot be checked without a `{}` as context",
                    std::any::type_name::<C>()
                )
            };
            self.findings
                .add(|| Violation::of(path, "context", message()));
        }
        context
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
        self.findings.add(|| {
            let message = rule
                .message
                .map_or_else(|| message.to_string(), str::to_owned);
            let violation = Violation::of(path, rule.code.unwrap_or(code), message);
            if rule.retry {
                violation.retry()
            } else {
                violation
            }
        });
    }

    /// Reports a rule that cannot be evaluated. The rule's own code, message and `retry` speak of a wrong value, so
    /// they do not apply.
    #[cold]
    pub fn bad_rule(&mut self, path: &Path<'_>, cause: &str) {
        self.findings.add(|| {
            let message = format!(
                "cannot be checked, since {cause}; the fault is in the program, not in the reply"
            );
            Violation::of(path, "bad_rule", message)
        });
    }

    /// Runs a rule that has the user's own code in it. A panic, such as an overflow, rejects the value.
    #[inline]
    pub fn guarded(&mut self, path: &Path<'_>, rule: impl FnOnce(&mut Self)) {
        if catch_unwind(AssertUnwindSafe(|| rule(self))).is_err() {
            // The panic's own message may quote the value, so it is left out.
            self.findings.add(|| {
                Violation::of(
                    path,
                    "panic",
                    "cannot be checked, since an invariant panicked",
                )
            });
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
        match outcome.violations() {
            None => {}
            Some(found) if found.is_empty() => {
                self.fail(path, rule, "invariant", format_args!("{message}"))
            }
            Some(found) => found
                .into_iter()
                .for_each(|violation| self.adopt(path, rule, violation)),
        }
    }

    fn adopt(&mut self, path: &Path<'_>, rule: Rule, mut violation: Violation) {
        if let Some(code) = rule.code.filter(|_| violation.code() == "invariant") {
            violation = violation.with_code(code);
        }
        if let Some(message) = rule.message {
            violation = violation.with_message(message);
        }
        self.findings.add(|| {
            if rule.retry {
                violation.retry()
            } else {
                violation
            }
            .under(&path.to_string())
        });
    }

    /// Orders the violations found since there were `start`, since a hash table has no order of its own.
    pub(crate) fn sort_from(&mut self, start: usize) {
        if let Some(found) = self.findings.kept.get_mut(start..) {
            found.sort_by(|a, b| a.path().cmp(b.path()));
        }
    }
}

/// What an invariant may give.
#[diagnostic::on_unimplemented(
    message = "an invariant cannot give `{Self}`",
    note = "give `bool`, `Option<bool>`, `Vec<Violation>`, or `Result<(), E>` where `E` is a string, a `Violation` or a `Vec<Violation>`"
)]
pub trait Ruling {
    /// `None` if the rule holds. An empty list fails with the rule's own message.
    fn violations(self) -> Option<Vec<Violation>>;
}

macro_rules! rulings {
    ($($type:ty => |$outcome:ident| $violations:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Ruling for $type {
            #[inline]
            fn violations(self) -> Option<Vec<Violation>> {
                let $outcome = self;
                $violations
            }
        }
    )*};
}

rulings! {
    bool => |holds| (!holds).then(Vec::new);
    Option<bool> => |holds| (holds != Some(true)).then(Vec::new);
    Vec<Violation> => |found| (!found.is_empty()).then_some(found);
    Result<(), Vec<Violation>> => |result| result.err();
    Result<(), Violation> => |result| result.err().map(|violation| vec![violation]);
    Result<(), String> => |result| result.err().map(|message| vec![Violation::new(message)]);
    Result<(), &'static str> => |result| result.err().map(|message| vec![Violation::new(message)]);
}
