//! A source as it has been read, and the readings that a checker and its clones share.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::claims::Place;
use super::kinds::Quoted;
use super::mentions::{Doubt, Mentions};
use super::places::lines::Lines;
use super::words::{Needle, Words};
use crate::shape::locale::Locale;
use crate::shape::source::Quoting;

/// The most readings that a checker keeps. A context seldom has more than a few texts.
const MOST_READINGS: usize = 16;

/// One text. Each part is read when it is first needed.
pub(super) struct Reading {
    text: Arc<str>,
    locale: Option<Locale>,
    words: OnceLock<Words>,
    mentions: OnceLock<Mentions>,
    lines: OnceLock<Lines>,
}

impl Reading {
    /// Gives the checker's reading of `source`, which is new if it has none.
    pub(super) fn of(source: &str, locale: Option<Locale>, quoting: Quoting<'_>) -> Arc<Self> {
        let new = || {
            let window = quoting.window.map(|window| &window.text);
            let mut owned = quoting.source.into_iter().chain(window);
            let text = owned.find(|text| is_same(text, source));
            Arc::new(Self {
                text: text.map_or_else(|| source.into(), Arc::clone),
                locale,
                words: OnceLock::new(),
                mentions: OnceLock::new(),
                lines: OnceLock::new(),
            })
        };
        let Some(readings) = quoting
            .readings
            .and_then(|it| it.downcast_ref::<Readings>())
        else {
            return new();
        };
        let mut kept = readings
            .shared()
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let is_wanted = |it: &&Arc<Self>| it.locale == locale && is_same(&it.text, source);
        if let Some(reading) = kept.iter().find(is_wanted) {
            return Arc::clone(reading);
        }
        let reading = new();
        kept.truncate(MOST_READINGS - 1);
        kept.insert(0, Arc::clone(&reading));
        reading
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::read(&self.text))
    }

    fn words(&self) -> &Words {
        self.words
            .get_or_init(|| Words::read(&self.text, self.mentions()))
    }

    fn mentions(&self) -> &Mentions {
        self.mentions
            .get_or_init(|| Mentions::read(&self.text, self.locale))
    }

    /// Gives the first `most` places of `value` that lie in one of `ranges`.
    pub(super) fn places(
        &self,
        value: &Quoted<'_>,
        ranges: &[Range<usize>],
        most: usize,
    ) -> Vec<Place> {
        let Quoted::Text(text) = value else {
            let all = self.mentions().places(value);
            let in_range = |range: Range<usize>| {
                let first = all.partition_point(|it| (it.start as usize) < range.start);
                all[first..]
                    .iter()
                    .take_while(move |it| it.end as usize <= range.end)
            };
            let places = ranges.iter().cloned().flat_map(in_range).take(most);
            return places
                .map(|&Range { start, end }| Place { start, end })
                .collect();
        };
        let Some(needle) = &Needle::new(text) else {
            return Vec::new();
        };
        let in_range = |range: Range<usize>| {
            let from = move |start| self.words().next(needle, start..range.end);
            std::iter::successors(from(range.start), move |last| from(last.start + 1))
        };
        let places = ranges.iter().cloned().flat_map(in_range);
        let place = |it: Range<usize>| Place {
            start: it.start as u32,
            end: it.end as u32,
        };
        places.take(most).map(place).collect()
    }

    /// Says whether `value`, which has no place in `ranges`, may be right all the same.
    pub(super) fn doubt(&self, value: &Quoted<'_>, ranges: &[Range<usize>]) -> Option<Doubt> {
        if let Quoted::Text(_) = value {
            return None;
        }
        let mut ranges = ranges.iter().cloned();
        ranges.find_map(|range| self.mentions().doubt(value, range))
    }

    /// Gives words in `ranges` that differ from `value` only in letter case.
    pub(super) fn in_other_case(&self, value: &str, ranges: &[Range<usize>]) -> Option<&str> {
        let mut ranges = ranges.iter().cloned();
        let place = ranges.find_map(|range| self.words().in_any_case(&self.text, value, range))?;
        self.text.get(place).filter(|spelling| *spelling != value)
    }
}

/// Whether two texts are equal. Both are alive, so one address and one length are proof.
fn is_same(one: &str, other: &str) -> bool {
    std::ptr::eq(one, other) || one == other
}

/// The sources that a checker and its clones have read. Each reading owns its text and is found by
/// that, so none can be taken for another's. A checker without quotes or clones allocates nothing.
#[derive(Default)]
pub(crate) struct Readings(OnceLock<Arc<Mutex<Vec<Arc<Reading>>>>>);

impl Readings {
    fn shared(&self) -> &Arc<Mutex<Vec<Arc<Reading>>>> {
        self.0.get_or_init(Arc::default)
    }
}

impl Clone for Readings {
    fn clone(&self) -> Self {
        Self(Arc::clone(self.shared()).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clones_share_the_reading_of_an_equal_text_and_of_no_other() {
        let read = |readings: &Readings, text: &str, locale: &str| {
            let quoting = Quoting {
                readings: Some(readings),
                ..Quoting::default()
            };
            Reading::of(text, locale.parse().ok(), quoting)
        };
        let readings = Readings::default();
        let clone = readings.clone();
        let mut text = String::from("pay 5");
        let first = read(&readings, &text, "en");
        assert!(Arc::ptr_eq(&first, &read(&clone, "pay 5", "en")));
        assert!(!Arc::ptr_eq(&first, &read(&clone, &text, "de")));
        text.replace_range(4.., "7");
        assert_eq!(read(&readings, &text, "en").text(), "pay 7");
    }
}
