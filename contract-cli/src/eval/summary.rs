//! The report of an eval.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use contract_core::Layer;

use super::judge::Row;

const SHOWN: usize = 10;
const BAR: usize = 40;

/// Counts of up to 10,000 names. When it is full, the names that came once make room.
#[derive(Default)]
struct Tally(HashMap<String, usize>);

impl Tally {
    fn add(&mut self, name: &str) {
        const MOST: usize = 10_000;
        if let Some(count) = self.0.get_mut(name) {
            return *count += 1;
        }
        let mut floor = 1;
        while self.0.len() >= MOST || (floor > 1 && self.0.len() > MOST / 2) {
            self.0.retain(|_, count| *count > floor);
            floor *= 2;
        }
        self.0.insert(name.to_owned(), 1);
    }

    fn write(&self, title: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut counts: Vec<_> = self.0.iter().collect();
        counts.sort_by_key(|(name, count)| (std::cmp::Reverse(*count), *name));
        if !counts.is_empty() {
            write!(f, "\n\n{title}")?;
        }
        counts
            .iter()
            .take(SHOWN)
            .try_for_each(|(name, count)| write!(f, "\n  {count:>7}  {name}"))?;
        counts.len().checked_sub(SHOWN + 1).map_or(Ok(()), |more| {
            write!(f, "\n  {:>7}  and {} more", "", more + 1)
        })
    }
}

#[derive(Default)]
pub(super) struct Summary {
    pub(super) rows: usize,
    pub(super) broken: usize,
    pub(super) mismatches: usize,
    expectations: usize,
    layers: BTreeMap<Layer, usize>,
    violations: Tally,
    repairs: Tally,
    hashes: Tally,
}

impl Summary {
    pub(super) fn add(&mut self, row: &Row) {
        self.rows += 1;
        self.expectations += usize::from(row.has_expectation);
        self.mismatches += usize::from(row.mismatch.is_some());
        row.layer
            .into_iter()
            .for_each(|layer| *self.layers.entry(layer).or_default() += 1);
        row.violations
            .iter()
            .for_each(|(path, code)| self.violations.add(&format!("{}  {code}", any_index(path))));
        row.repairs
            .iter()
            .for_each(|repair| self.repairs.add(repair.as_str()));
        self.hashes.add(&row.schema_hash);
    }
}

/// `$.lines[*].qty` for `$.lines[2].qty`, so that one fault counts as one.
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
        // Rounded down, so that 100% means all.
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
                    "█".repeat((count * BAR).div_ceil(*most))
                )?;
            }
        }
        self.violations.write("paths and codes that fail most", f)?;
        self.repairs.write("repairs", f)?;
        self.hashes.write("schema_hash", f)
    }
}
