//! The hidden file beside a slate that keeps writers apart, and records an append that is under
//! way.
//!
//! A lock on the slate alone would not do, since a write may put another file in the slate's place.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::output;

/// Gives the path `.NAME.suffix` in the folder of the slate `NAME`.
pub(super) fn beside(slate: &Path, suffix: &str) -> PathBuf {
    let mut name = OsString::from(".");
    name.push(slate.file_name().unwrap_or_default());
    name.push(".");
    name.push(suffix);
    slate.with_file_name(name)
}

/// The right to change one slate. Dropping it removes the file, unless that holds a record for the
/// next writer.
pub(super) struct Lock {
    path: PathBuf,
    handle: Handle,
}

impl Lock {
    /// Waits for the lock, and then cuts off what a killed writer left of its entry.
    pub(super) fn take(slate: &Path, held: &[&Self]) -> io::Result<Self> {
        let path = beside(slate, "llm-lock");
        if path.is_symlink() {
            return Err(io::Error::other(format!("{} is a link", path.display())));
        }
        let lock = loop {
            let file = File::options()
                .read(true)
                .append(true)
                .create(true)
                .open(&path)?;
            let handle = Handle::from_file(file)?;
            // Where letter case does not count, two names have one lock, and waiting for it would
            // never end.
            if held.iter().any(|lock| lock.handle == handle) {
                return Err(io::Error::other(
                    "the step writes to this file under two names",
                ));
            }
            handle.as_file().lock()?;
            // The writer that was waited for has removed its file, and a lock on that keeps nobody
            // out.
            match Handle::from_path(&path) {
                Ok(current) if current == handle => break Self { path, handle },
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        };
        lock.recover(slate)?;
        Ok(lock)
    }

    /// Notes that `text` is about to be added at `offset`. The record is the offset, a newline and
    /// the text.
    pub(super) fn record(&self, slate: &File, offset: u64, text: &str) -> io::Result<()> {
        // The record is as private as the slate. Only the file's owner can set that, and another
        // user's stays as it is.
        let mut file = self.handle.as_file();
        let _ = file.set_permissions(slate.metadata()?.permissions());
        let recorded = file.write_all(format!("{offset}\n{text}").as_bytes());
        if recorded.is_err() {
            self.forget()?;
        }
        recorded
    }

    /// Drops the record, once the slate has all of the text or none.
    pub(super) fn forget(&self) -> io::Result<()> {
        // On Windows, a file that was opened for appending cannot be cut.
        File::options().write(true).open(&self.path)?.set_len(0)
    }

    /// Removes the unfinished entry that the record describes, if the slate still ends with it.
    fn recover(&self, slate: &Path) -> io::Result<()> {
        let mut record = Vec::new();
        self.handle.as_file().read_to_end(&mut record)?;
        if record.is_empty() {
            return Ok(());
        }
        if let Some((offset, text)) = parse_record(&record)
            && ends_with_part_of(slate, offset, text)?
        {
            cut(slate, offset)?;
            output::note(format_args!(
                "removed an unfinished entry from the end of {}",
                slate.display()
            ));
        }
        self.forget()
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if self
            .handle
            .as_file()
            .metadata()
            .is_ok_and(|file| file.len() == 0)
        {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Cuts the slate back to `length` bytes.
pub(super) fn cut(slate: &Path, length: u64) -> io::Result<()> {
    let file = File::options().write(true).open(slate)?;
    file.set_len(length)?;
    file.sync_data()
}

/// Splits a record into its offset and its text.
fn parse_record(record: &[u8]) -> Option<(u64, &[u8])> {
    let newline = record.iter().position(|byte| *byte == b'\n')?;
    let offset = str::from_utf8(&record[..newline]).ok()?.parse().ok()?;
    Some((offset, &record[newline + 1..]))
}

/// Whether all that the slate has from `offset` on is a start of `text`, and not the whole of it.
/// If someone has edited the slate since, it is not, and their work is left alone.
fn ends_with_part_of(slate: &Path, offset: u64, text: &[u8]) -> io::Result<bool> {
    if !slate.is_file() {
        return Ok(false);
    }
    let mut file = File::open(slate)?;
    file.seek(SeekFrom::Start(offset))?;
    let mut tail = Vec::new();
    file.take(text.len() as u64).read_to_end(&mut tail)?;
    Ok(!tail.is_empty() && tail.len() < text.len() && text.starts_with(&tail))
}
