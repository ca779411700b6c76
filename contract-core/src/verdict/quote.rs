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

    /// Gives the bytes of the source where the value first occurs.
    pub fn range(&self) -> Range<usize> {
        let row = self.table.rows[self.index];
        row.start as usize..row.end as usize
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
struct Table {
    paths: PathTree,
    rows: Vec<Row>,
    written: Cache<Box<[OnceLock<Box<str>>]>>,
}

impl Table {
    /// Says of each row whether an earlier one equals it, as when a rule has run twice on one value.
    fn repeats(&self) -> Vec<bool> {
        let compare = |a: u32, b: u32| {
            let (a, b) = (self.rows[a as usize], self.rows[b as usize]);
            let by_range = (a.start, a.end).cmp(&(b.start, b.end));
            by_range.then_with(|| self.paths.compare(a.path, b.path))
        };
        // Sorting the indexes takes a fraction of the memory that a set of the quotes would.
        let mut order: Vec<u32> = (0..self.rows.len() as u32).collect();
        order.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
        let mut is_repeat = vec![false; order.len()];
        for pair in order.windows(2) {
            is_repeat[pair[1] as usize] = compare(pair[0], pair[1]).is_eq();
        }
        is_repeat
    }
}

#[derive(Clone, Copy)]
struct Row {
    path: PathId,
    start: u32,
    end: u32,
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
    /// The range is in a source of at most [`LONGEST_SOURCE`] bytes.
    pub(crate) fn add(&mut self, path: &Path<'_>, range: Range<usize>) {
        let table = Arc::make_mut(self.table.get_or_insert_default());
        let row = Row {
            path: table.paths.add(path),
            start: range.start as u32,
            end: range.end as u32,
        };
        push_sparingly(&mut table.rows, row);
    }

    pub(crate) fn len(&self) -> usize {
        self.table.as_ref().map_or(0, |table| table.rows.len())
    }

    /// Sorts all but the first `start` by their paths.
    pub(crate) fn sort_from(&mut self, start: usize) {
        if let Some(Table { paths, rows, .. }) = self.table.as_mut().map(Arc::make_mut)
            && let Some(tail) = rows.get_mut(start..)
        {
            tail.sort_by(|a, b| paths.compare(a.path, b.path));
        }
    }

    pub(super) fn list(&self) -> &[Quote] {
        let Some(table) = &self.table else {
            return &[];
        };
        self.listed.get_or_init(|| {
            let is_repeat = table.repeats();
            let firsts = (0..table.rows.len()).filter(|&index| !is_repeat[index]);
            let mut list = Vec::with_capacity(table.rows.len());
            list.extend(firsts.map(|index| Quote {
                table: Arc::clone(table),
                index,
            }));
            list
        })
    }
}
