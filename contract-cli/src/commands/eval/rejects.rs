//! The file of `--rejects`. It holds raw replies, so only its owner can read it, and it appears
//! only once it is whole.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use same_file::Handle;
use tempfile::NamedTempFile;

use crate::args::EvalArgs;

pub(super) struct Rejects<'a> {
    path: &'a Path,
    /// A file with no name, so that a run that is interrupted leaves no raw reply behind.
    rows: BufWriter<File>,
}

impl<'a> Rejects<'a> {
    pub(super) fn new(path: &'a Path, args: &EvalArgs) -> Result<Self> {
        let name = path.display();
        ensure!(
            path.is_file() || !path.exists(),
            "--rejects needs a plain file, and {name} is none"
        );
        ensure!(!is_an_input(path, args), "--rejects would overwrite {name}");
        let rows = tempfile::tempfile_in(folder(path)).with_context(|| cannot_write(path))?;
        Ok(Self {
            path,
            rows: BufWriter::new(rows),
        })
    }

    pub(super) fn add(&mut self, row: &str) -> Result<()> {
        writeln!(self.rows, "{row}").with_context(|| cannot_write(self.path))
    }

    pub(super) fn finish(self) -> Result<()> {
        let path = self.path;
        self.copy_into_place().with_context(|| cannot_write(path))
    }

    fn copy_into_place(self) -> io::Result<()> {
        let mut rows = self.rows.into_inner()?;
        rows.rewind()?;
        let mut named = NamedTempFile::new_in(folder(self.path))?;
        io::copy(&mut rows, named.as_file_mut())?;
        named.persist(self.path)?;
        Ok(())
    }
}

fn is_an_input(path: &Path, args: &EvalArgs) -> bool {
    let Ok(target) = Handle::from_path(path) else {
        return false;
    };
    let is_target = |input: &Path| handle(input).as_ref() == Some(&target);
    is_target(&args.cases) || args.schema.as_deref().is_some_and(is_target)
}

/// Identifies an input file under any of its names. Only a plain file is opened again, since a
/// pipe would wait for a second writer.
fn handle(input: &Path) -> Option<Handle> {
    if input == Path::new("-") {
        Handle::stdin().ok()
    } else if input.is_file() {
        Handle::from_path(input).ok()
    } else {
        None
    }
}

fn folder(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
