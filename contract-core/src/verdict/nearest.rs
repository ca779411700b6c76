//! Finds the allowed values that are most like a wrong one, as a hint for the model.

use std::fmt::Display;

use crate::json::visible::excerpt;

/// A list of up to this many values is short enough to show whole.
pub(crate) const SHORT_LIST: usize = 20;

/// How many of the nearest values a hint names.
const NAMED: usize = 5;

/// How many characters of a value are compared and shown.
const LONGEST: usize = 80;

/// Keeps the nearest of the values that it is offered. Its work is linear in their length, since a
/// list may have 100,000.
pub(crate) struct Nearest {
    wrong_number: Option<f64>,
    /// The pairs of neighbouring letters in the wrong value, sorted.
    wrong_pairs: Vec<(char, char)>,
    /// The nearest values so far with their distances, the nearest first.
    best: Vec<(f64, String)>,
}

impl Nearest {
    pub(crate) fn to_text(wrong: &str) -> Self {
        let mut wrong_pairs: Vec<_> = pairs(wrong).collect();
        wrong_pairs.sort_unstable();
        Self {
            wrong_number: None,
            wrong_pairs,
            best: Vec::new(),
        }
    }

    pub(crate) fn to_number(wrong: f64) -> Self {
        Self {
            wrong_number: Some(wrong),
            ..Self::to_text("")
        }
    }

    /// Offers a string. The more pairs of letters it shares with the wrong one, the nearer it is.
    pub(crate) fn offer_text(&mut self, text: &str) {
        let mut count = 0;
        let mut shared = 0;
        for pair in pairs(text) {
            count += 1;
            shared += usize::from(self.wrong_pairs.binary_search(&pair).is_ok());
        }
        let shared = shared.min(self.wrong_pairs.len());
        let likeness = shared as f64 / (count + self.wrong_pairs.len()) as f64;
        self.offer(-likeness, || {
            serde_json::Value::from(excerpt(text, LONGEST)).to_string()
        });
    }

    pub(crate) fn offer_number(&mut self, number: f64, shown: impl Display) {
        let distance = (number - self.wrong_number.unwrap_or(number)).abs();
        self.offer(distance, || shown.to_string());
    }

    fn offer(&mut self, distance: f64, show: impl FnOnce() -> String) {
        let is_full = self.best.len() == NAMED;
        if is_full && self.best[NAMED - 1].0 < distance {
            return;
        }
        // Equal distances are ordered by text, so that the order of a hash table does not show.
        self.best.push((distance, show()));
        self.best
            .sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
        self.best.dedup();
        self.best.truncate(NAMED);
    }

    pub(crate) fn hint(self) -> String {
        let names: Vec<_> = self.best.into_iter().map(|(_, name)| name).collect();
        format!("the nearest allowed values are {}", names.join(", "))
    }
}

/// Lists each letter with the one before it. Letter case and the kind of separator do not count,
/// and both ends are marked by a space.
fn pairs(text: &str) -> impl Iterator<Item = (char, char)> {
    let plain = |c: char| match c {
        '_' | '-' => ' ',
        _ => c.to_lowercase().next().unwrap_or(c),
    };
    let letters = text.chars().take(LONGEST).map(plain).chain([' ']);
    letters.scan(' ', |before, c| Some((std::mem::replace(before, c), c)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_alike_text_comes_first() {
        let allowed = ["card_arrival", "lost_card", "top_up", "tap", "US", "UK"];
        let table = [
            ("Lost Card", "lost_card"),
            ("topup", "top_up"),
            ("card_arival", "card_arrival"),
            ("uk", "UK"),
        ];
        for (wrong, first) in table {
            let mut nearest = Nearest::to_text(wrong);
            allowed.iter().for_each(|text| nearest.offer_text(text));
            let start = format!("the nearest allowed values are \"{first}\"");
            assert!(nearest.hint().starts_with(&start), "{wrong}");
        }
    }

    #[test]
    fn numbers_are_near_by_their_difference() {
        let mut nearest = Nearest::to_number(41.0);
        (0..10).for_each(|n| nearest.offer_number(f64::from(n * 10), n * 10));
        assert!(nearest.hint().ends_with("are 40, 50, 30, 60, 20"));
    }
}
