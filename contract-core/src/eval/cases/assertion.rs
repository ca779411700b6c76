//! Runs a case file as the assertion of a user's test.

use std::collections::HashSet;
use std::io::Write;
use std::ops::Deref;

use super::compare::Comparison;
use super::{Case, ExpectedVerdict};
use crate::checker::Checker;
use crate::eval::differ::NullMembers;
use crate::json::Json;
use crate::json::visible::excerpt;
use crate::llm_contract::Checkable;

impl<T: Checkable<C>, C: ?Sized + 'static, P: Deref<Target = C>> Checker<T, P> {
    /// Runs a file of [`Case`]s against this contract, invariants included.
    ///
    /// A row with no `expect` should be accepted, and a row's own `schema` is not used. Its `input`
    /// is the source for `x-quote`. Each of the rows' [warnings](Case::warnings) is written to standard error once.
    ///
    /// ```
    /// use contract_core::LlmContract;
    ///
    /// // In a test: Order::checker().assert_cases(include_str!("orders.jsonl"));
    /// u8::checker().assert_cases(r#"{"id": "too big", "text": "300", "expect": "schema"}"#);
    /// ```
    ///
    /// # Panics
    /// Panics, as any assertion does, if a row gets another verdict or value than it expects. It
    /// also panics if a line cannot be read, or if there are no rows.
    #[track_caller]
    pub fn assert_cases(&self, cases: &str) {
        let mut rows = 0;
        let mut wrong = Vec::new();
        let mut warned = HashSet::new();
        for (number, line) in (1..).zip(cases.lines()) {
            if crate::reply::text::trim(line).is_empty() {
                continue;
            }
            rows += 1;
            let case = match Case::parse(line) {
                Ok(case) => case,
                // The file is not made of rows, so errors for its other lines would be noise.
                Err(error) if rows == 1 && error.concerns_file() => {
                    panic!("line {number}: {error}")
                }
                Err(error) => {
                    wrong.push(format!("line {number}: {error}"));
                    continue;
                }
            };
            print_new_warnings(&case, number, &mut warned);
            if let Some(mismatch) = self.case_mismatch(case) {
                wrong.push(format!("line {number}: {mismatch}"));
            }
        }
        assert!(rows > 0, "the case file has no rows");
        assert!(
            wrong.is_empty(),
            "{} of {rows} cases differ:\n{}",
            wrong.len(),
            wrong.join("\n")
        );
    }

    fn case_mismatch(&self, mut case: Case) -> Option<String> {
        case.expect.get_or_insert(ExpectedVerdict::Accept);

        // Reading the reply as a `T` runs the invariants. But a `T` need not serialize, so the
        // value to compare comes from a second reading, as JSON.
        let mut checker = self.by_reference();
        if let Some(input) = &case.input
            && self.contract.needs_source()
        {
            checker = checker.with_source(input.as_str().into());
        }
        let check = checker.run();
        let verdict = checker
            .check_completion(&case.completion)
            .and_then(|_| check.completion::<Json>(&case.completion));

        let respell = |value: &Json| {
            let accepted = check.text::<Json>(value.as_str()).ok()?;
            Some(accepted.into_inner())
        };
        let nulls = if self.contract.compiled().shape().is_derived() {
            NullMembers::SameAsMissing
        } else {
            NullMembers::Distinct
        };
        let comparison = Comparison {
            repair: self.options.extractor.repair,
            nulls,
            respell: &respell,
        };
        let mismatch = comparison.mismatch(&case, verdict.as_deref())?;
        Some(with_id_and_warnings(mismatch, &case))
    }
}

fn print_new_warnings(case: &Case, line: usize, printed: &mut HashSet<String>) {
    for warning in &case.warnings {
        if printed.insert(warning.clone()) {
            // The test harness would hide an `eprintln!` in a test that passes.
            let _ = writeln!(std::io::stderr(), "warning: line {line}: {warning}");
        }
    }
}

/// Names the case in a message, and adds its warnings, since a misspelt key may be the cause.
fn with_id_and_warnings(mut message: String, case: &Case) -> String {
    if let Some(id) = &case.id {
        message = format!("{}: {message}", excerpt(id.as_str(), 80));
    }
    for warning in &case.warnings {
        message += &format!(" ({warning})");
    }
    message
}
