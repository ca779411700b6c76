//! Warnings about rows. A file may have the same slip in each of a million rows, so each warning
//! is printed once.

use std::collections::HashSet;

use crate::document::MAX_WARNINGS;
use crate::output;

/// The warnings of one kind that have been printed.
#[derive(Default)]
pub(super) struct Warnings {
    printed: HashSet<String>,
    is_full: bool,
}

impl Warnings {
    /// Gives the lines to print for those of a row's warnings that no earlier row had.
    pub(super) fn unseen(&mut self, file: &str, line: usize, warnings: &[String]) -> Vec<String> {
        let mut lines = Vec::new();
        for warning in warnings {
            if self.is_full || self.printed.contains(warning) {
                continue;
            }
            if self.printed.len() == MAX_WARNINGS {
                self.is_full = true;
                lines.push(format!(
                    "{file}:{line}: more warnings of this kind are left out"
                ));
            } else {
                self.printed.insert(warning.clone());
                lines.push(format!("{file}:{line}: {}", output::one_line(warning)));
            }
        }
        lines
    }
}
