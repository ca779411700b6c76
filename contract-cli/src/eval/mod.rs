//! `eval`: reads a batch of lines, judges it on all cores, and reports it in order. Memory does not grow with the file.

mod judge;
mod rejects;
mod summary;

use std::io::{BufRead, BufReader, Read};

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use crate::args::Eval;
use crate::document::Document;
use crate::{input, output};
use judge::Judge;
use rejects::Rejects;
use summary::Summary;

const BATCH_ROWS: usize = 1024;
const BATCH_BYTES: usize = 4 << 20;

/// A line and its number; `None` for one that passes the limit.
type Line = (usize, Option<Vec<u8>>);

fn batch(reader: &mut impl BufRead, number: &mut usize) -> std::io::Result<Vec<Line>> {
    let (mut lines, mut bytes) = (Vec::new(), 0);
    while lines.len() < BATCH_ROWS && bytes < BATCH_BYTES {
        let mut line = Vec::new();
        if reader.take(input::MAX_ENVELOPE as u64 + 1).read_until(b'\n', &mut line)? == 0 {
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
    let judge = Judge::new(args, args.schema.as_deref().map(Document::load).transpose()?)?;
    let (name, file) = (input::name(Some(&args.cases)), input::open(Some(&args.cases))?);
    let mut rejects = args.rejects.as_deref().map(|path| Rejects::new(path, args)).transpose()?;

    // It draws on standard error, and only if that is a terminal.
    let size = args.cases.metadata().ok().filter(std::fs::Metadata::is_file).map(|file| file.len());
    let style = ProgressStyle::with_template(if size.is_some() {
        "{wide_bar} {percent}% {msg}"
    } else {
        "{spinner} {msg}"
    })?;
    let progress = size.map_or_else(ProgressBar::no_length, ProgressBar::new).with_style(style);
    let mut reader = BufReader::with_capacity(1 << 16, input::decoded(progress.wrap_read(file)));

    let (mut summary, mut number) = (Summary::default(), 0);
    loop {
        let lines = batch(&mut reader, &mut number).with_context(|| format!("cannot read {name}"))?;
        if lines.is_empty() {
            break;
        }
        let rows: Vec<_> = lines.into_par_iter().map(|(number, line)| (number, judge.row(line))).collect();
        let (mut results, mut errors, mut mismatches) = (Vec::new(), Vec::new(), Vec::new());
        for (number, row) in rows {
            let Ok(row) = row.map_err(|error| errors.push(format!("{name}:{number}: {error:#}"))) else {
                continue;
            };
            summary.add(&row);
            let list = if args.options.json { &mut mismatches } else { &mut results };
            list.extend(row.mismatch.map(|mismatch| format!("mismatch: {name}:{number}: {mismatch}")));
            results.extend(row.json);
            if let Some((file, reject)) = rejects.as_mut().zip(row.reject) {
                file.add(&reject)?;
            }
        }
        summary.broken += errors.len();
        progress.suspend(|| {
            errors.iter().for_each(output::error);
            mismatches.iter().for_each(output::warning);
            if results.is_empty() { Ok(()) } else { output::line(results.join("\n")) }
        })?;
        progress.set_message(format!("{} rows", summary.rows));
    }
    progress.finish_and_clear();

    if let Some(rejects) = rejects {
        rejects.finish()?;
    }
    if !args.options.json && summary.rows > 0 {
        output::line(&summary)?;
    }
    match summary.broken {
        0 if summary.rows == 0 => bail!("{name} has no rows"),
        0 => Ok(summary.mismatches == 0),
        broken => bail!("{broken} of {} lines could not be judged", broken + summary.rows),
    }
}
