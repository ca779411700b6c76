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

/// No path, or `-`, is standard input.
fn file(path: Option<&Path>) -> Option<&Path> {
    path.filter(|path| *path != Path::new("-"))
}

pub(crate) fn name(path: Option<&Path>) -> String {
    file(path).map_or("standard input".to_owned(), |path| {
        path.display().to_string()
    })
}

pub(crate) fn open(path: Option<&Path>) -> Result<Box<dyn Read + Send>> {
    Ok(match file(path) {
        Some(path) => {
            Box::new(File::open(path).with_context(|| format!("cannot read {}", path.display()))?)
        }
        None => Box::new(io::stdin()),
    })
}

/// The bytes as UTF-8, for a file that is too long to hold. A byte order mark says what they are, and is dropped.
pub(crate) fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
}

/// The text, or a start of it that is longer than `limit`.
pub(crate) fn text_up_to(path: Option<&Path>, limit: usize) -> Result<String> {
    // UTF-16 takes up to twice the bytes, after its mark.
    let bytes = bytes_up_to(path, limit.saturating_mul(2).saturating_add(4))?;
    let (text, _, is_malformed) = UTF_8.decode(&bytes);
    // A start may end in the middle of a character.
    ensure!(
        !is_malformed || text.len() > limit,
        "{}: {NOT_TEXT}",
        name(path)
    );
    Ok(text.into_owned())
}

/// The text of a file of at most `limit` bytes. A byte order mark says what they are, and is dropped.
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
