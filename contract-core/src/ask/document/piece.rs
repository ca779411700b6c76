//! The records that one piece gave, and the list that is put together from such records.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::check::list::List;
use crate::verdict::{Details, Repair, Violation};

/// The version of a serialized piece.
const FORMAT: u32 = 1;

const VANISHED: &str = "item_vanished";

/// A piece of a [`Document`](crate::Document) that has been read, with its records.
///
/// Serialize it to [resume](crate::Document::resume) in another process. That text has the values
/// of the records, so keep it out of logs. They are checked again as a part of the whole.
#[derive(Clone, Serialize, Deserialize)]
pub struct Piece {
    format: u32,
    setup: String,
    pub(super) range: Range<usize>,
    /// It is a third reading, which only settles a doubt.
    pub(super) settles: bool,
    pub(super) records: Vec<Record>,
    /// How many records a rejected reply had, that the accepted one lacks.
    vanished: usize,
    repairs: Vec<Repair>,
}

/// One item of the list. All its paths start at the item.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    /// Its own JSON, in no dialect's spelling.
    pub(super) json: String,
    quotes: Vec<Place>,
    warnings: Vec<Violation>,
}

/// Where one value of a record was found.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Place {
    path: String,
    pub(super) range: Range<usize>,
    /// A record may also quote another text of its context.
    is_in_document: bool,
}

impl Piece {
    /// Takes the records of an accepted reply. One that it gives twice for one place is kept once.
    pub(super) fn new(
        setup: &str,
        range: Range<usize>,
        settles: bool,
        reply: &Details,
        list: &List,
    ) -> Result<Self, Vec<Violation>> {
        let items = list.items(reply.own_json.as_deref().unwrap_or_default());
        let mut records: Vec<_> = items.into_iter().map(Record::new).collect();
        for quote in reply.quotes.list() {
            if let Some((index, path)) = list.item_of(quote.path())
                && let Some(record) = records.get_mut(index)
            {
                record.quotes.push(Place {
                    path: format!("${path}"),
                    range: quote.range(),
                    is_in_document: quote.is_in_window(),
                });
            }
        }
        let mut vanished = 0;
        for warning in &reply.warnings {
            match list.item_of(warning.path()) {
                // Its index is that of an earlier reply.
                Some((_, "")) if warning.code() == VANISHED => vanished += 1,
                Some((index, _)) if index < records.len() => {
                    let warning = warning.clone().moved(&list.path_of(index), "$");
                    records[index].warnings.push(warning);
                }
                _ => {}
            }
        }

        let placeless = (0..).zip(&records).filter_map(|(index, record)| {
            Some(record.lack_of_place()?.under(&list.path_of(index)))
        });
        let placeless: Vec<_> = placeless.collect();
        if !placeless.is_empty() {
            return Err(placeless);
        }
        let mut seen = HashSet::new();
        records.retain(|record| seen.insert((record.json.clone(), record.quotes.clone())));
        Ok(Self {
            format: FORMAT,
            setup: setup.to_owned(),
            range,
            settles,
            records,
            vanished,
            repairs: reply.repairs.clone(),
        })
    }

    /// The bytes of the document that it has.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// Whether a stored piece can have come from this `setup` and `text`.
    pub(super) fn is_of(&self, setup: &str, text: &str) -> bool {
        let is_in_text = |range: &Range<usize>| text.get(range.clone()).is_some();
        let is_placed = |record: &Record| {
            record.lack_of_place().is_none() && record.places().all(|p| is_in_text(&p.range))
        };
        (self.format, &*self.setup) == (FORMAT, setup)
            && is_in_text(&self.range)
            && self.records.iter().all(is_placed)
    }
}

/// Shows none of the records, which may be private.
impl fmt::Debug for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Piece")
            .field("range", &self.range)
            .finish_non_exhaustive()
    }
}

impl Record {
    fn new(json: &str) -> Self {
        Self {
            json: json.to_owned(),
            quotes: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Its places in the document.
    pub(super) fn places(&self) -> impl Iterator<Item = &Place> {
        self.quotes.iter().filter(|place| place.is_in_document)
    }

    fn lack_of_place(&self) -> Option<Violation> {
        if self.places().next().is_some() {
            return None;
        }
        let violation = match self.quotes.is_empty() {
            true => Violation::new("has no value that is copied from the document").retry(),
            false => Violation::new("quotes another text of the context, and not the document"),
        };
        Some(violation.with_code("no_place"))
    }
}

impl Place {
    /// Its path without the indexes, which differ where a piece holds only the end of a record.
    pub(super) fn field(&self) -> String {
        self.field_chars().collect()
    }

    pub(super) fn is_of_field(&self, other: &Self) -> bool {
        self.field_chars().eq(other.field_chars())
    }

    fn field_chars(&self) -> impl Iterator<Item = char> {
        let parts = self.path.split('[');
        parts.flat_map(|part| {
            part.trim_start_matches(|c: char| c.is_ascii_digit())
                .chars()
        })
    }
}

/// The records of a whole document, in order.
pub(crate) struct Records<'a> {
    records: Vec<&'a Record>,
    pieces: &'a [Piece],
    list: &'a List,
}

impl<'a> Records<'a> {
    pub(super) fn new(records: Vec<&'a Record>, pieces: &'a [Piece], list: &'a List) -> Self {
        Self {
            records,
            pieces,
            list,
        }
    }

    pub(crate) fn own_json(&self) -> String {
        let items: Vec<_> = self.records.iter().map(|record| &*record.json).collect();
        self.list.holding(&items)
    }

    /// Gives the checked whole the places, the warnings and the repairs that its pieces had. A check
    /// of the whole could find an equal value at any place of the document.
    pub(crate) fn describe(&self, whole: &mut Details) {
        let mut unused: HashMap<usize, VecDeque<&Place>> = HashMap::new();
        whole.quotes.relocate(|path| {
            let (index, path) = self.list.item_of(path)?;
            let record = self.records.get(index)?;
            let places = unused
                .entry(index)
                .or_insert_with(|| record.quotes.iter().collect());
            let has_path = |place: &&Place| place.path.strip_prefix('$') == Some(path);
            let found = places.iter().position(has_path)?;
            Some(places.remove(found)?.range.clone())
        });

        for (index, record) in self.records.iter().enumerate() {
            let item = self.list.path_of(index);
            let warnings = record.warnings.iter().cloned();
            whole.warnings.extend(warnings.map(|w| w.moved("$", &item)));
        }
        for piece in self.pieces {
            if piece.vanished > 0 {
                let (count, bytes) = (piece.vanished, &piece.range);
                let message = format!("lost {count} of the items of bytes {bytes:?} on a retry");
                let warning = Violation::new(message).with_code(VANISHED);
                whole.warnings.push(warning.under(&self.list.path));
            }
            for repair in &piece.repairs {
                if !whole.repairs.contains(repair) {
                    whole.repairs.push(*repair);
                }
            }
        }
        whole.drop_repeats();
    }
}
