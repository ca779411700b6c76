//! The probability of each value of an answer.

use crate::json::path::Path;
use crate::json::path_tree::{PathIndex, PathTree, push_sparingly};

/// The probabilities while they are being noted.
#[derive(Default)]
pub(crate) struct NotedProbabilities {
    paths: PathTree,
    /// The probability at each path of the tree. It is NaN for a path that only leads to others.
    values: Vec<f64>,
}

impl NotedProbabilities {
    pub(crate) fn note(&mut self, path: &Path<'_>, probability: f64) {
        let index = self.paths.add(path).index();
        while self.values.len() <= index {
            push_sparingly(&mut self.values, f64::NAN);
        }
        self.values[index] = probability.min(self.values[index]);
    }

    pub(crate) fn finish(self) -> Probabilities {
        Probabilities {
            paths: PathIndex::new(self.paths),
            values: self.values,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Probabilities {
    paths: PathIndex,
    values: Vec<f64>,
}

impl Probabilities {
    /// A path shows only the start of a long key, so values may share one. The lowest then counts.
    pub(crate) fn get(&self, path: &str) -> Option<f64> {
        let found = self.paths.find(path).into_iter();
        let values = found.filter_map(|id| self.values.get(id.index()).copied());
        values.filter(|value| !value.is_nan()).reduce(f64::min)
    }
}
