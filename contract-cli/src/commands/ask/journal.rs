//! Keeps the verdicts of a run on disk until it is over, so that no row is paid for twice.
//!
//! The file is named after the run's settings. Each line is the digest of a row, a space, and the
//! row's verdict.

use std::collections::HashMap;
use std::fs::{File, OpenOptions, TryLockError};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail};

use crate::args::AskArgs;
use crate::rows::Row;

pub(super) struct Journal {
    path: PathBuf,
    file: Mutex<File>,
    /// The verdicts of an earlier run, by their rows' digests, and whether each is an acceptance.
    earlier: HashMap<String, (String, bool)>,
}

pub(super) fn digest(text: &str) -> String {
    let bytes = hmac_sha256::Hash::hash(text.as_bytes());
    bytes[..16]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

impl Journal {
    pub(super) fn open(args: &AskArgs, settings: &str) -> Result<Self> {
        let state = || {
            Some(
                dirs::state_dir()
                    .or_else(dirs::data_local_dir)?
                    .join("llm-contract"),
            )
        };
        let folder = args.journal.clone().or_else(state);
        let folder = folder.context("there is no home folder; name another with --journal DIR")?;
        let path = folder.join(format!("{}.journal", digest(settings)));
        let cannot_keep = || {
            format!(
                "cannot keep a journal in {}; name another folder with --journal DIR",
                folder.display()
            )
        };
        std::fs::create_dir_all(&folder).with_context(cannot_keep)?;
        let mut file = open_private(&path).with_context(cannot_keep)?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            bail!("another run is asking these rows with the same settings");
        }

        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).with_context(cannot_keep)?;
        // A run that was killed may have left half a line, which must not spoil the next one.
        if !bytes.is_empty() && !bytes.ends_with(b"\n") {
            file.write_all(b"\n").with_context(cannot_keep)?;
        }
        Ok(Self {
            path,
            file: Mutex::new(file),
            earlier: bytes
                .split(|&byte| byte == b'\n')
                .filter_map(entry)
                .collect(),
        })
    }

    pub(super) fn earlier_rows(&self) -> usize {
        self.earlier.len()
    }

    pub(super) fn earlier(&self, key: &str) -> Option<(&str, bool)> {
        let (line, is_accepted) = self.earlier.get(key)?;
        Some((line, *is_accepted))
    }

    pub(super) fn add(&self, key: &str, verdict: &str) -> Result<()> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.write_all(format!("{key} {verdict}\n").as_bytes())
            .with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Ends the run. The same command then asks every row afresh.
    pub(super) fn remove(self) -> Result<()> {
        std::fs::remove_file(&self.path)
            .with_context(|| format!("cannot remove {}", self.path.display()))
    }
}

/// Reads one line. Half a line is no JSON, and so is no entry.
fn entry(line: &[u8]) -> Option<(String, (String, bool))> {
    let (key, verdict) = str::from_utf8(line).ok()?.split_once(' ')?;
    let is_accepted = serde_json::from_str::<Row>(verdict).ok()?.ok?;
    Some((key.to_owned(), (verdict.to_owned(), is_accepted)))
}

/// The verdicts hold the model's answers, so only their owner may read them.
fn open_private(path: &Path) -> std::io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true).open(path)
}
