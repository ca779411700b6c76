//! Files and standard input, as text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The most that is read of a response body, a saved stream or one line of a case file.
pub(crate) const MAX_ENVELOPE: usize = 256 << 20;

pub(crate) const NOT_TEXT: &str =
    "not UTF-8 text; save it as UTF-8, or as UTF-16 with a byte order mark";

/// The file to read. No path, or `-`, means standard input, and gives `None`.
fn file(path: Option<&Path>) -> Option<&Path> {
    path.filter(|path| *path != Path::new("-"))
}

/// What a message calls the input.
pub(crate) fn name(path: Option<&Path>) -> String {
    match file(path) {
        Some(path) => path.display().to_string(),
        None => "standard input".to_owned(),
    }
}

pub(crate) fn open(path: Option<&Path>) -> Result<Box<dyn Read + Send>> {
    Ok(match file(path) {
        Some(path) => {
            Box::new(File::open(path).with_context(|| format!("cannot read {}", path.display()))?)
        }
        None => Box::new(io::stdin()),
    })
}

/// Turns a file that is too long to hold into UTF-8 as it is read. A byte order mark gives the
/// encoding, and is dropped.
pub(crate) fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
}

/// Reads the whole text, or else a start of it that is longer than `limit`. That is enough for the
/// checker to reject the reply for its size.
pub(crate) fn text_up_to(path: Option<&Path>, limit: usize) -> Result<String> {
    // UTF-16 takes up to twice the bytes, after its mark.
    let bytes = bytes_up_to(path, limit.saturating_mul(2).saturating_add(4))?;
    let (text, _, is_malformed) = UTF_8.decode(&bytes);
    // A text that was cut for its length may end in the middle of a character.
    ensure!(
        !is_malformed || text.len() > limit,
        "{}: {NOT_TEXT}",
        name(path)
    );
    Ok(text.into_owned())
}

/// Reads the text of a file, and refuses one of more than `limit` bytes. A byte order mark gives
/// the encoding, and is dropped.
pub(crate) fn text(path: Option<&Path>, limit: usize) -> Result<String> {
    let bytes = bytes_up_to(path, limit.saturating_add(1))?;
    ensure!(
        bytes.len() <= limit,
        "{} passes the limit of {} MiB",
        name(path),
        limit >> 20
    );
    let (text, _, is_malformed) = UTF_8.decode(&bytes);
    ensure!(!is_malformed, "{}: {NOT_TEXT}", name(path));
    Ok(text.into_owned())
}

fn bytes_up_to(path: Option<&Path>, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut reader = open(path)?.take(limit as u64);
    reader
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {}", name(path)))?;
    Ok(bytes)
}
