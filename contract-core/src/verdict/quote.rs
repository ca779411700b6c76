//! Where a value stands in its source.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Serialize, Serializer};

use super::cache::Cache;
use crate::json::path::Path;
use crate::json::path_tree::{PathId, PathTree, push_sparingly};

/// The place in the source text where a value with `quote_of` was found.
///
/// It shows that the words occur there, and not that they support what the reply claims.
///
/// ```
/// use contract_core::LlmContract;
///
/// #[derive(serde::Deserialize, LlmContract)]
/// #[contract(context = String)]
/// struct Claim {
///     #[invariant(quote_of = ctx)]
///     euros: f64,
/// }
///
/// let letter = String::from("Die Reparatur kostete 1.250,50 €.");
/// let claim = Claim::check_with(r#"{"euros": 1250.5}"#, &letter)?;
/// let quote = &claim.quotes()[0];
/// assert_eq!((quote.path(), &letter[quote.range()]), ("$.euros", "1.250,50"));
///
/// assert!(Claim::check_with(r#"{"euros": 250.5}"#, &letter).is_err());
/// # Ok::<(), contract_core::Rejection>(())
/// ```
#[derive(Clone)]
pub struct Quote {
    table: Arc<Table>,
    index: usize,
}

impl Quote {
    /// Gives the place of the value in the reply, such as `$.evidence[0]`.
    pub fn path(&self) -> &str {
        let table = &*self.table;
        let unwritten = || table.rows.iter().map(|_| OnceLock::new()).collect();
        let path = &table.written.get_or_init(unwritten)[self.index];
        path.get_or_init(|| self.spelled().path.into())
    }

    /// Gives the bytes of the whole source where the value stands.
    ///
    /// Of several places, equal quotes in a list take successive ones, and the fields of a record
    /// take those that lie nearest together. The quote of a sibling lies within that sibling's place.
    pub fn range(&self) -> Range<usize> {
        let row = self.table.rows[self.index];
        row.start as usize..row.end as usize
    }

    /// Whether the range is of the text of the check's window, and not of another source.
    pub(crate) fn is_in_window(&self) -> bool {
        self.table.in_window.get(self.index) == Some(&true)
    }

    /// Writes the quote out, and keeps nothing of that.
    fn spelled(&self) -> Spelled {
        let Range { start, end } = self.range();
        let path = self.table.paths.written(self.table.rows[self.index].path);
        Spelled { path, start, end }
    }
}

#[derive(PartialEq, Hash, Serialize)]
#[serde(rename = "Quote")]
struct Spelled {
    path: String,
    start: usize,
    end: usize,
}

impl fmt::Debug for Quote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Spelled { path, start, end } = self.spelled();
        f.debug_struct("Quote")
            .field("path", &path)
            .field("start", &start)
            .field("end", &end)
            .finish()
    }
}

impl PartialEq for Quote {
    fn eq(&self, other: &Self) -> bool {
        self.spelled() == other.spelled()
    }
}

impl Eq for Quote {}

impl Hash for Quote {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.spelled().hash(state);
    }
}

impl Serialize for Quote {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.spelled().serialize(serializer)
    }
}

/// All the quotes of one value. They share their paths, and none is written until it is asked for.
#[derive(Clone, Default)]
pub(crate) struct Table {
    pub(crate) paths: PathTree,
    pub(crate) rows: Vec<Row>,
    /// Whether each row is of the text of the check's window. This is empty if none is.
    pub(crate) in_window: Vec<bool>,
    written: Cache<Box<[OnceLock<Box<str>>]>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub(crate) path: PathId,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

/// The most bytes that a source may have, so that a place in it takes little memory.
pub(crate) const LONGEST_SOURCE: usize = u32::MAX as usize;

/// The quotes that a check has found.
#[derive(Clone, Default)]
pub(crate) struct Quotes {
    table: Option<Arc<Table>>,
    /// The list that the caller sees. It is made after the check has ended.
    listed: Cache<Vec<Quote>>,
}

impl Quotes {
    /// Adds a quote whose place is still to be chosen. Until then, its `start` is its `claim`.
    pub(crate) fn add(&mut self, path: &Path<'_>, claim: u32) {
        let table = Arc::make_mut(self.table.get_or_insert_default());
        let row = Row {
            path: table.paths.add(path),
            start: claim,
            end: 0,
        };
        push_sparingly(&mut table.rows, row);
    }

    pub(crate) fn table_mut(&mut self) -> Option<&mut Table> {
        self.table.as_mut().map(Arc::make_mut)
    }

    pub(crate) fn len(&self) -> usize {
        self.table.as_ref().map_or(0, |table| table.rows.len())
    }

    /// Sorts all but the first `start` by their paths.
    pub(crate) fn sort_from(&mut self, start: usize) {
        if let Some(Table { paths, rows, .. }) = self.table_mut()
            && let Some(tail) = rows.get_mut(start..)
        {
            tail.sort_by(|a, b| paths.compare(a.path, b.path));
        }
    }

    /// Gives each quote the place that `place_of` has for its path, and drops one that has none.
    pub(crate) fn relocate(&mut self, mut place_of: impl FnMut(&str) -> Option<Range<usize>>) {
        let Some(Table { paths, rows, .. }) = self.table_mut() else {
            return;
        };
        rows.retain_mut(|row| {
            let Some(range) = place_of(&paths.written(row.path)) else {
                return false;
            };
            (row.start, row.end) = (range.start as u32, range.end as u32);
            true
        });
    }

    pub(crate) fn list(&self) -> &[Quote] {
        let Some(table) = &self.table else {
            return &[];
        };
        self.listed.get_or_init(|| {
            let quote = |index| Quote {
                table: Arc::clone(table),
                index,
            };
            (0..table.rows.len()).map(quote).collect()
        })
    }
}
