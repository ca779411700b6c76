//! Reads a file in batches of lines, so that memory does not grow with the file.

use std::io::{self, BufRead, Read};

use anyhow::{Result, anyhow};

use crate::input::{MAX_ENVELOPE, NOT_TEXT};

const BATCH_ROWS: usize = 1024;
const BATCH_BYTES: usize = 4 << 20;

/// A line that is not blank.
pub(crate) struct Line {
    /// The line's number in the file, from 1.
    pub(crate) number: usize,
    /// This is `None` for a line that is longer than [`MAX_ENVELOPE`].
    bytes: Option<Vec<u8>>,
}

impl Line {
    pub(crate) fn text(&self) -> Result<&str> {
        let too_long = || anyhow!("the line passes the limit of {} MiB", MAX_ENVELOPE >> 20);
        str::from_utf8(self.bytes.as_ref().ok_or_else(too_long)?).map_err(|_| anyhow!(NOT_TEXT))
    }
}

pub(crate) struct LineReader<R> {
    reader: R,
    lines_read: usize,
}

impl<R: BufRead> LineReader<R> {
    pub(crate) fn new(reader: R) -> Self {
        Self {
            reader,
            lines_read: 0,
        }
    }

    /// Reads the next batch. An empty one ends the run.
    pub(crate) fn next_batch(&mut self) -> io::Result<Vec<Line>> {
        let mut batch = Vec::new();
        let mut batch_bytes = 0;
        while batch.len() < BATCH_ROWS && batch_bytes < BATCH_BYTES {
            let mut bytes = Vec::new();
            let mut limited = self.reader.by_ref().take(MAX_ENVELOPE as u64 + 1);
            if limited.read_until(b'\n', &mut bytes)? == 0 {
                break;
            }
            self.lines_read += 1;
            let number = self.lines_read;
            if bytes.len() > MAX_ENVELOPE && !bytes.ends_with(b"\n") {
                self.reader.skip_until(b'\n')?;
                batch_bytes += bytes.len();
                batch.push(Line {
                    number,
                    bytes: None,
                });
            } else if !bytes.trim_ascii().is_empty() {
                // Blank lines are not counted, or enough of them would make an empty batch.
                batch_bytes += bytes.len();
                batch.push(Line {
                    number,
                    bytes: Some(bytes),
                });
            }
        }
        Ok(batch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blank_lines_are_skipped_but_numbered() {
        let long_gap = format!("{}\na\n", " ".repeat(BATCH_BYTES));
        let cases: [(&str, &[usize]); 4] = [
            ("", &[]),
            ("a\nb", &[1, 2]),
            ("\r\na\r\n \r\nb\r\n", &[2, 4]),
            (&long_gap, &[2]),
        ];
        for (text, expected) in cases {
            let batch = LineReader::new(text.as_bytes()).next_batch().unwrap();
            let numbers: Vec<_> = batch.iter().map(|line| line.number).collect();
            assert_eq!(numbers, expected);
        }
    }
}
