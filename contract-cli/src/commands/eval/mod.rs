//! `eval` checks many replies. It reads a batch of lines, judges them on all cores, and reports
//! them in order, so memory does not grow with the file.
//!
//! A line goes from [`crate::lines`] through [`judge`] to [`report`]. The report keeps the totals in
//! [`summary`], the file of `--rejects` in [`rejects`], and what it has warned of in [`warnings`].
//! A new figure is a field of [`judge::JudgedRow`] that the summary counts.

mod judge;
mod rejects;
mod report;
mod summary;
mod warnings;

use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::Status;
use crate::args::EvalArgs;
use crate::lines::LineReader;
use crate::{input, output};
use judge::Judge;
use report::Report;

const READ_BUFFER: usize = 64 << 10;

pub(super) fn run(args: &EvalArgs) -> Result<Status> {
    let judge = Judge::new(args)?;
    let name = input::name(Some(&args.cases));
    let file = input::open(Some(&args.cases))?;
    let mut report = Report::new(args, &name)?;

    let progress = progress_bar(&args.cases)?;
    let text = input::decoded(progress.wrap_read(file));
    let mut reader = LineReader::new(BufReader::with_capacity(READ_BUFFER, text));
    loop {
        let batch = reader
            .next_batch()
            .with_context(|| format!("cannot read {name}"))?;
        if batch.is_empty() {
            break;
        }
        let rows: Vec<_> = batch
            .into_par_iter()
            .map(|line| (line.number, judge.judge(line)))
            .collect();
        for (number, row) in rows {
            match row {
                Ok(row) => report.add_row(number, row)?,
                Err(error) => report.add_broken_line(number, &error)?,
            }
        }
        progress.suspend(|| report.print_batch())?;
        progress.set_message(format!("{} rows", report.rows()));
    }
    progress.finish_and_clear();

    let summary = report.finish()?;
    if !args.options.json && summary.rows > 0 {
        output::line(&summary)?;
    }
    let lines = summary.rows + summary.broken;
    ensure!(lines > 0, "{name} has no rows");
    ensure!(
        summary.broken == 0,
        "{} of {lines} lines could not be judged",
        summary.broken
    );
    Ok(Status::passed_if(summary.mismatches == 0))
}

/// Makes a bar for a file, or a spinner for input of unknown length. It draws on standard error,
/// and only if that is a terminal.
fn progress_bar(cases: &Path) -> Result<ProgressBar> {
    let (bar, template) = match cases.metadata() {
        Ok(file) if file.is_file() => (ProgressBar::new(file.len()), "{wide_bar} {percent}% {msg}"),
        _ => (ProgressBar::no_length(), "{spinner} {msg}"),
    };
    Ok(bar.with_style(ProgressStyle::with_template(template)?))
}
