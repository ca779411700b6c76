//! `eval`: reads a batch of lines, judges it on all cores, and reports it in order. Memory does not grow with the file.

mod judge;
mod rejects;
mod summary;
mod warnings;

use std::io::{BufRead, BufReader, Read};

use anyhow::{Context, Result, bail};
use contract_core::CaseError;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use crate::args::Eval;
use crate::document::Document;
use crate::{input, output};
use judge::{Judge, Row};
use rejects::Rejects;
use summary::Summary;
use warnings::Warnings;

const BATCH_ROWS: usize = 1024;
const BATCH_BYTES: usize = 4 << 20;

/// A line and its number; `None` for one that passes the limit.
type Line = (usize, Option<Vec<u8>>);

fn batch(reader: &mut impl BufRead, number: &mut usize) -> std::io::Result<Vec<Line>> {
    let (mut lines, mut bytes) = (Vec::new(), 0);
    while lines.len() < BATCH_ROWS && bytes < BATCH_BYTES {
        let mut line = Vec::new();
        if reader
            .take(input::MAX_ENVELOPE as u64 + 1)
            .read_until(b'\n', &mut line)?
            == 0
        {
            break;
        }
        *number += 1;
        bytes += line.len();
        if line.len() > input::MAX_ENVELOPE && !line.ends_with(b"\n") {
            reader.skip_until(b'\n')?;
            lines.push((*number, None));
        } else if !line.trim_ascii().is_empty() {
            lines.push((*number, Some(line)));
        }
    }
    Ok(lines)
}

pub(crate) fn run(args: &Eval) -> Result<bool> {
    let judge = Judge::new(
        args,
        args.schema.as_deref().map(Document::load).transpose()?,
    )?;
    let (name, file) = (
        input::name(Some(&args.cases)),
        input::open(Some(&args.cases))?,
    );
    let rejects = args
        .rejects
        .as_deref()
        .map(|path| Rejects::new(path, args))
        .transpose()?;

    // It draws on standard error, and only if that is a terminal.
    let size = args
        .cases
        .metadata()
        .ok()
        .filter(std::fs::Metadata::is_file)
        .map(|file| file.len());
    let style = ProgressStyle::with_template(if size.is_some() {
        "{wide_bar} {percent}% {msg}"
    } else {
        "{spinner} {msg}"
    })?;
    let progress = size
        .map_or_else(ProgressBar::no_length, ProgressBar::new)
        .with_style(style);
    let mut reader = BufReader::with_capacity(1 << 16, input::decoded(progress.wrap_read(file)));

    let mut report = Report::new(args, &name, rejects);
    let mut number = 0;
    loop {
        let lines =
            batch(&mut reader, &mut number).with_context(|| format!("cannot read {name}"))?;
        if lines.is_empty() {
            break;
        }
        let rows: Vec<_> = lines
            .into_par_iter()
            .map(|(number, line)| (number, judge.row(line)))
            .collect();
        for (number, row) in rows {
            match row {
                Ok(row) => report.add_row(number, row)?,
                Err(error) => report.add_broken_line(number, &error)?,
            }
        }
        progress.suspend(|| report.print_batch())?;
        progress.set_message(format!("{} rows", report.summary.rows));
    }
    progress.finish_and_clear();

    let Report {
        summary, rejects, ..
    } = report;
    if let Some(rejects) = rejects {
        rejects.finish()?;
    }
    if !args.options.json && summary.rows > 0 {
        output::line(&summary)?;
    }
    match summary.broken {
        0 if summary.rows == 0 => bail!("{name} has no rows"),
        0 => Ok(summary.mismatches == 0),
        broken => bail!(
            "{broken} of {} lines could not be judged",
            broken + summary.rows
        ),
    }
}

/// What is made of the rows: totals, the file of rejects, and the lines that the current batch has to print.
struct Report<'a> {
    args: &'a Eval,
    file: &'a str,
    summary: Summary,
    rejects: Option<Rejects<'a>>,
    key_warnings: Warnings,
    schema_warnings: Warnings,
    results: Vec<String>,
    warnings: Vec<String>,
    errors: Vec<String>,
}

impl<'a> Report<'a> {
    fn new(args: &'a Eval, file: &'a str, rejects: Option<Rejects<'a>>) -> Self {
        Self {
            args,
            file,
            summary: Summary::default(),
            rejects,
            key_warnings: Warnings::default(),
            schema_warnings: Warnings::default(),
            results: Vec::new(),
            warnings: Vec::new(),
            errors: Vec::new(),
        }
    }

    fn add_row(&mut self, number: usize, row: Row) -> Result<()> {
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
        self.results.extend(row.json);
        if let Some((file, reject)) = self.rejects.as_mut().zip(row.reject) {
            file.add(&reject)?;
        }
        Ok(())
    }

    /// Fails if this is the first line, and it shows that the file is not one of rows.
    fn add_broken_line(&mut self, number: usize, error: &anyhow::Error) -> Result<()> {
        let message = format!("{}:{number}: {error:#}", self.file);
        let is_first = self.summary.rows + self.summary.broken == 0;
        if is_first && error.downcast_ref().is_some_and(CaseError::concerns_file) {
            bail!(message);
        }
        self.summary.broken += 1;
        self.errors.push(message);
        Ok(())
    }

    fn print_batch(&mut self) -> Result<()> {
        self.errors.drain(..).for_each(output::error);
        self.warnings.drain(..).for_each(output::warning);
        let results = std::mem::take(&mut self.results);
        if results.is_empty() {
            Ok(())
        } else {
            output::line(results.join("\n"))
        }
    }
}
