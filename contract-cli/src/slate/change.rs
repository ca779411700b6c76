//! The change to one slate. It is prepared first, and then made in one system call.
//!
//! A short line is appended in place, which takes the same time however long the slate is. If that
//! write is cut, the part that is left has no newline, and the lock's record tells the next writer
//! to remove it. A part of any other entry could pass for a whole one, or be on show for long. Such
//! an entry therefore goes into a copy of the slate, which is then renamed into place.

use std::cmp::Reverse;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use contract_core::WriteMode;
use tempfile::TempPath;

use super::Entry;
use super::lock::{self, Lock};

const LONGEST_IN_PLACE: usize = 64 << 10;

pub(super) struct Change {
    path: PathBuf,
    // Fields are dropped in order, and an unused copy must go before the lock that guards its name.
    method: Method,
    lock: Lock,
}

enum Method {
    InPlace {
        old: OldSlate,
        text: String,
    },
    /// `copy` is finished, and starts with the old slate if the entry is appended to one.
    Rename {
        old: Option<OldSlate>,
        copy: TempPath,
    },
}

impl Change {
    /// Does all that can be done without changing the slate. `earlier` are the step's other
    /// changes.
    pub(super) fn prepare(path: &Path, entry: Entry, earlier: &[Self]) -> io::Result<Self> {
        check_target(path, earlier)?;
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let held: Vec<_> = earlier.iter().map(|change| &change.lock).collect();
        let lock = Lock::take(path, &held)?;

        // A writer that was killed may have left its copy.
        let copy = lock::beside(path, "llm-new");
        let _ = fs::remove_file(&copy);

        let mut old = if entry.mode == WriteMode::Append {
            OldSlate::open(path)?
        } else {
            None
        };
        let is_short_line =
            entry.text.len() <= LONGEST_IN_PLACE && entry.text.matches('\n').count() == 1;
        let mut text = entry.text;
        // A file that someone edited may lack its last newline.
        if let Some(old) = &mut old
            && old.lacks_last_newline()?
        {
            text.insert(0, '\n');
        }
        let method = match old {
            Some(old) if is_short_line => Method::InPlace { old, text },
            mut old => Method::Rename {
                copy: write_copy(path, copy, old.as_mut(), &text)?,
                old,
            },
        };
        Ok(Self {
            path: path.to_owned(),
            method,
            lock,
        })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Gives the key that a step's changes are sorted by. Appends in place come first, since they
    /// can still run out of room, and can be undone. Among them the longest slate leads, since a
    /// limit on file size ends the process with no chance to undo.
    pub(super) fn commit_order(&self) -> Reverse<u64> {
        match &self.method {
            Method::InPlace { old, text } => Reverse(old.length + text.len() as u64),
            Method::Rename { .. } => Reverse(0),
        }
    }

    /// Changes the slate. After an error, the entry is not in it.
    pub(super) fn commit(&self) -> io::Result<()> {
        match &self.method {
            Method::InPlace { old, text } => {
                old.ensure_length(old.length)?;
                self.lock.record(&old.file, old.length, text)?;
                let appended = old.append(text);
                if appended.is_err() {
                    lock::cut(&self.path, old.length)?;
                }
                // A record that stays does no harm: the next writer finds the entry whole, or gone.
                let _ = self.lock.forget();
                appended
            }
            Method::Rename { old, copy } => {
                if let Some(old) = old {
                    old.ensure_length(old.length)?;
                }
                fs::rename(copy, &self.path)
            }
        }
    }

    /// Takes back a change that was committed.
    pub(super) fn undo(&self) -> io::Result<()> {
        match &self.method {
            Method::InPlace { old, text } => {
                old.ensure_length(old.length + text.len() as u64)?;
                lock::cut(&self.path, old.length)
            }
            Method::Rename { .. } => Err(io::Error::other("the old file is gone")),
        }
    }
}

/// Fails unless `path` is a plain file, or none yet, that no earlier change of the step writes to.
fn check_target(path: &Path, earlier: &[Change]) -> io::Result<()> {
    if path.exists() && !path.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    for other in earlier {
        if same_file::is_same_file(&other.path, path).unwrap_or(false) {
            return Err(io::Error::other(
                "the step writes to this file under two names",
            ));
        }
    }
    Ok(())
}

/// The slate that an entry is appended to. It is locked too, for other programs that take that
/// lock.
struct OldSlate {
    file: File,
    length: u64,
}

impl OldSlate {
    fn open(path: &Path) -> io::Result<Option<Self>> {
        if !path.exists() {
            return Ok(None);
        }
        let file = File::options().read(true).append(true).open(path)?;
        file.lock()?;
        let length = file.metadata()?.len();
        Ok(Some(Self { file, length }))
    }

    fn lacks_last_newline(&mut self) -> io::Result<bool> {
        if self.length == 0 {
            return Ok(false);
        }
        let mut last = [0];
        self.file.seek(SeekFrom::End(-1))?;
        self.file.read_exact(&mut last)?;
        Ok(last != [b'\n'])
    }

    /// Fails if a program that takes no lock has written meanwhile, since going on could lose what
    /// it wrote.
    fn ensure_length(&self, expected: u64) -> io::Result<()> {
        if self.file.metadata()?.len() != expected {
            return Err(io::Error::other(
                "another program is writing to it without taking its lock",
            ));
        }
        Ok(())
    }

    fn append(&self, text: &str) -> io::Result<()> {
        // Not `write_all`: past a limit on file size, its second call would end the process with
        // half the text written.
        if (&self.file).write(text.as_bytes())? < text.len() {
            return Err(io::Error::other(
                "the disk is full, or the file is at its size limit",
            ));
        }
        self.file.sync_data()
    }
}

/// Writes the old slate, if it is kept, and then `text` to the new file `copy`.
fn write_copy(
    slate: &Path,
    copy: PathBuf,
    old: Option<&mut OldSlate>,
    text: &str,
) -> io::Result<TempPath> {
    let mut file = File::create_new(&copy)?;
    let copy = TempPath::try_from_path(copy)?;
    if let Ok(metadata) = fs::metadata(slate) {
        keep_access(&file, &metadata)?;
    }
    if let Some(old) = old {
        old.file.rewind()?;
        io::copy(&mut old.file, &mut file)?;
    }
    file.write_all(text.as_bytes())?;
    file.sync_all()?;
    Ok(copy)
}

/// Gives the copy the slate's permissions and, as far as the system allows, its group and owner.
fn keep_access(copy: &File, slate: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(copy, None, Some(slate.gid()));
        let _ = fchown(copy, Some(slate.uid()), None);
    }
    copy.set_permissions(slate.permissions())
}
