//! Takes the judged rows in order, and turns them into totals, rejects and printed lines.

use anyhow::{Result, bail};
use contract_core::CaseError;

use super::judge::JudgedRow;
use super::rejects::Rejects;
use super::summary::Summary;
use super::warnings::Warnings;
use crate::args::EvalArgs;
use crate::output;

pub(super) struct Report<'a> {
    args: &'a EvalArgs,
    file: &'a str,
    summary: Summary,
    rejects: Option<Rejects<'a>>,
    key_warnings: Warnings,
    schema_warnings: Warnings,
    // These three hold the lines that the current batch has yet to print.
    results: Vec<String>,
    warnings: Vec<String>,
    errors: Vec<String>,
}

impl<'a> Report<'a> {
    pub(super) fn new(args: &'a EvalArgs, file: &'a str) -> Result<Self> {
        let rejects = match &args.rejects {
            Some(path) => Some(Rejects::new(path, args)?),
            None => None,
        };
        Ok(Self {
            args,
            file,
            summary: Summary::default(),
            rejects,
            key_warnings: Warnings::default(),
            schema_warnings: Warnings::default(),
            results: Vec::new(),
            warnings: Vec::new(),
            errors: Vec::new(),
        })
    }

    pub(super) fn rows(&self) -> usize {
        self.summary.rows
    }

    pub(super) fn add_row(&mut self, number: usize, row: JudgedRow) -> Result<()> {
        self.summary.add(&row);
        self.warnings.extend(
            self.key_warnings
                .unseen(self.file, number, &row.key_warnings),
        );
        if let Some(warnings) = &row.schema_warnings {
            self.warnings
                .extend(self.schema_warnings.unseen(self.file, number, warnings));
        }
        if let Some(mismatch) = row.mismatch {
            // With `--json`, standard output holds only verdicts.
            let list = if self.args.options.json {
                &mut self.warnings
            } else {
                &mut self.results
            };
            list.push(format!("mismatch: {}:{number}: {mismatch}", self.file));
        }
        self.results.extend(row.json_line);
        if let Some(rejects) = &mut self.rejects
            && let Some(line) = &row.rejects_line
        {
            rejects.add(line)?;
        }
        Ok(())
    }

    /// Counts a line that could not be judged. If the first line shows that the whole file has the
    /// wrong format, the run ends with that one message.
    pub(super) fn add_broken_line(&mut self, number: usize, error: &anyhow::Error) -> Result<()> {
        let message = format!("{}:{number}: {error:#}", self.file);
        let is_first = self.summary.rows + self.summary.broken == 0;
        if is_first && error.downcast_ref().is_some_and(CaseError::concerns_file) {
            bail!(message);
        }
        self.summary.broken += 1;
        self.errors.push(message);
        Ok(())
    }

    pub(super) fn print_batch(&mut self) -> Result<()> {
        self.errors.drain(..).for_each(output::error);
        self.warnings.drain(..).for_each(output::warning);
        if !self.results.is_empty() {
            // One write for the batch is much faster than one for each row.
            output::line(self.results.join("\n"))?;
            self.results.clear();
        }
        Ok(())
    }

    /// Puts the file of rejects in its place, and gives the totals.
    pub(super) fn finish(self) -> Result<Summary> {
        if let Some(rejects) = self.rejects {
            rejects.finish()?;
        }
        Ok(self.summary)
    }
}
