//! Writes a step's entries to its slates, so that none is mixed, lost or left half done.
//!
//! Every slate of the step is locked and prepared before any is changed. So most faults, a full
//! disk among them, show while there is still nothing to undo.
//!
//! [`change`] makes the change to one slate, and [`lock`] keeps other writers out meanwhile.

mod change;
mod lock;

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, bail};
use contract_core::{SlateWrite, WriteMode};

use crate::output;
use change::Change;

/// All that a step writes to one file.
struct Entry {
    mode: WriteMode,
    text: String,
}

/// Makes all the writes or none, and gives the files that were written. An error says which, if
/// any, were.
pub(crate) fn write(root: &Path, writes: &[SlateWrite]) -> Result<Vec<PathBuf>> {
    let mut changes = prepare(root, writes).map_err(|error| saying_what_was_written(error, &[]))?;
    changes.sort_by_key(Change::commit_order);
    for (index, change) in changes.iter().enumerate() {
        if let Err(error) = change.commit() {
            let error = Error::from(error).context(cannot_write(change.path()));
            return Err(saying_what_was_written(error, &undo(&changes[..index])));
        }
    }
    Ok(changes
        .iter()
        .map(|change| change.path().to_owned())
        .collect())
}

/// Adds to an error whether the step can be run again without doubling an entry.
pub(crate) fn saying_what_was_written(error: Error, written: &[PathBuf]) -> Error {
    if written.is_empty() {
        return anyhow::anyhow!("{error:#}; no entry was written");
    }
    let names: Vec<_> = written
        .iter()
        .map(|path| path.display().to_string())
        .collect();
    anyhow::anyhow!(
        "{error:#}; an entry was already written to {}",
        names.join(" and ")
    )
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

fn prepare(root: &Path, writes: &[SlateWrite]) -> Result<Vec<Change>> {
    fs::create_dir_all(root).with_context(|| format!("cannot make {}", root.display()))?;
    let mut changes = Vec::new();
    // The map gives the paths in one order to every process, so that two steps never wait for each
    // other's locks.
    for (path, entry) in by_file(&root.canonicalize()?, writes)? {
        changes.push(Change::prepare(&path, entry, &changes).with_context(|| cannot_write(&path))?);
    }
    Ok(changes)
}

/// Takes back the changes that can be taken back, and gives the files of the others.
fn undo(committed: &[Change]) -> Vec<PathBuf> {
    let mut still_written = Vec::new();
    for change in committed {
        if change.undo().is_err() {
            still_written.push(change.path().to_owned());
        }
    }
    still_written
}

/// Joins the writes that go to one file, in their order.
fn by_file(root: &Path, writes: &[SlateWrite]) -> Result<BTreeMap<PathBuf, Entry>> {
    let mut entries = BTreeMap::<PathBuf, Entry>::new();
    for write in writes {
        let path = resolve_inside(root, &write.path)?;
        let text = without_controls(&write.content);
        if text != write.content {
            let file = write.path.display();
            output::warning(format_args!(
                "the entry for {file} has control characters; they are escaped"
            ));
        }
        if write.mode == WriteMode::Append
            && let Some(earlier) = entries.get_mut(&path)
        {
            earlier.text += &text;
        } else {
            entries.insert(
                path,
                Entry {
                    mode: write.mode,
                    text,
                },
            );
        }
    }
    Ok(entries)
}

/// People read slates in a terminal, so each control character but a tab or a line's end becomes
/// its JSON escape. An entry that is JSON keeps its value.
fn without_controls(entry: &str) -> String {
    let mut out = String::with_capacity(entry.len());
    for (at, c) in entry.char_indices() {
        if c.is_control() && c != '\t' && c != '\n' && !entry[at..].starts_with("\r\n") {
            let _ = write!(out, "\\u{:04x}", u32::from(c));
        } else {
            out.push(c);
        }
    }
    out
}

/// Finds where `relative` really is. Its names are plain, but a link on the way may still lead out
/// of `root`.
fn resolve_inside(root: &Path, relative: &Path) -> Result<PathBuf> {
    let mut path = root.to_owned();
    for name in relative {
        path.push(name);
        if path.is_symlink() {
            match path.canonicalize() {
                Ok(target) if target.starts_with(root) => path = target,
                _ => bail!(
                    "{} is a link that leads out of the slates' folder",
                    path.display()
                ),
            }
        }
    }
    Ok(path)
}
