//! The totals of an eval, and how they are printed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::fmt;

use contract_core::Layer;

use super::judge::JudgedRow;

/// How many names of a tally are printed.
const NAMES_SHOWN: usize = 10;
/// How many names a tally holds, so that its memory does not grow with the file.
const NAMES_KEPT: usize = 10_000;
/// The width of the longest bar, in characters.
const BAR_WIDTH: usize = 40;

/// Counts how often each name comes.
#[derive(Default)]
struct Tally {
    counts: HashMap<String, usize>,
}

impl Tally {
    fn add(&mut self, name: &str) {
        if let Some(count) = self.counts.get_mut(name) {
            *count += 1;
            return;
        }
        if self.counts.len() >= NAMES_KEPT {
            self.forget_rare_names();
        }
        self.counts.insert(name.to_owned(), 1);
    }

    /// Frees at least half of the room, so that the next pass over the names is a long way off.
    fn forget_rare_names(&mut self) {
        let mut rare = 1;
        while self.counts.len() > NAMES_KEPT / 2 {
            self.counts.retain(|_, count| *count > rare);
            rare *= 2;
        }
    }

    /// Writes the most frequent names under a title, or nothing if there are none.
    fn write(&self, title: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.counts.is_empty() {
            return Ok(());
        }
        let mut counts: Vec<_> = self.counts.iter().collect();
        counts.sort_by_key(|(name, count)| (Reverse(*count), *name));
        write!(f, "\n\n{title}")?;
        for (name, count) in counts.iter().take(NAMES_SHOWN) {
            write!(f, "\n  {count:>7}  {name}")?;
        }
        if counts.len() > NAMES_SHOWN {
            write!(f, "\n  {:>7}  and {} more", "", counts.len() - NAMES_SHOWN)?;
        }
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Summary {
    /// How many lines were judged.
    pub(super) rows: usize,
    /// How many lines could not be judged.
    pub(super) broken: usize,
    pub(super) mismatches: usize,
    expectations: usize,
    layers: BTreeMap<Layer, usize>,
    violations: Tally,
    repairs: Tally,
    hashes: Tally,
}

impl Summary {
    pub(super) fn add(&mut self, row: &JudgedRow) {
        self.rows += 1;
        self.expectations += usize::from(row.has_expectation);
        self.mismatches += usize::from(row.mismatch.is_some());
        if let Some(layer) = row.layer {
            *self.layers.entry(layer).or_default() += 1;
        }
        for (path, code) in &row.violations {
            self.violations.add(&format!("{}  {code}", any_index(path)));
        }
        for repair in &row.repairs {
            self.repairs.add(repair.as_str());
        }
        self.hashes.add(&row.schema_hash);
    }
}

/// Turns `$.lines[2].qty` into `$.lines[*].qty`, so that the same fault in any item counts as one.
fn any_index(path: &str) -> String {
    let step = |step: &str| match step.split_once(']') {
        Some((index, rest)) if index.parse::<usize>().is_ok() => format!("*]{rest}"),
        _ => step.to_owned(),
    };
    path.split('[').map(step).collect::<Vec<_>>().join("[")
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let accepted = self.rows - self.layers.values().sum::<usize>();
        // The share is rounded down, so that 100% means all.
        let permille = accepted * 1000 / self.rows.max(1);
        write!(
            f,
            "accepted {accepted} of {} ({}.{}%)",
            self.rows,
            permille / 10,
            permille % 10
        )?;
        if self.expectations > 0 {
            write!(
                f,
                "\nas expected {} of {}",
                self.expectations.saturating_sub(self.mismatches),
                self.expectations
            )?;
        }
        if let Some(most) = self.layers.values().max() {
            write!(f, "\n\nreject_layer")?;
            for (layer, count) in &self.layers {
                write!(
                    f,
                    "\n  {count:>7}  {layer:<10}  {}",
                    "█".repeat((count * BAR_WIDTH).div_ceil(*most))
                )?;
            }
        }
        self.violations.write("paths and codes that fail most", f)?;
        self.repairs.write("repairs", f)?;
        self.hashes.write("schema_hash", f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_indexes_become_stars() {
        for (path, expected) in [
            ("$", "$"),
            ("$.a[2].b[10][0]", "$.a[*].b[*][*]"),
            ("$['7'][7]", "$['7'][*]"),
        ] {
            assert_eq!(any_index(path), expected);
        }
    }

    #[test]
    fn a_full_tally_keeps_its_frequent_names() {
        let mut tally = Tally::default();
        for number in 0..3 * NAMES_KEPT {
            tally.add("often");
            tally.add(&number.to_string());
        }
        assert!(tally.counts.len() <= NAMES_KEPT);
        assert_eq!(tally.counts["often"], 3 * NAMES_KEPT);
    }
}
