//! A list that waits for its bad items, and the way that a reply's items are put into it.
//!
//! The model may send just those items, the whole list, or anything between. So the items of its
//! reply are told by what they hold, and by their order only where that says nothing.

use super::pairing::{Likeness, Pairing, unpaired};
use crate::json::{self, Doc, Item};
use crate::shape::keyword::Keyword;
use crate::shape::{Kind, Node, Shape};

pub(super) struct List {
    /// The list as the model wrote it.
    text: String,
    is_bad: Vec<bool>,
    /// The items are numbers or labels, so a mended one may well equal a good one.
    has_plain_items: bool,
    /// The fewest items that the schema lets a reply have.
    fewest: usize,
}

/// A part of the earlier answer with a reply put into it.
pub(super) struct Merged {
    pub(super) text: String,
    /// Whether the model wrote the good items again too.
    pub(super) came_whole: bool,
}

impl List {
    /// Gives `None` unless `node` is a list, and each of `paths` leads from it into an item.
    pub(super) fn new<'p>(
        shape: &Shape,
        node: &Node,
        list: Item<'_>,
        paths: impl Iterator<Item = &'p str>,
    ) -> Option<Self> {
        let array = sole_leaf(shape, node)?;
        let Kind::Array { item, length } = &array.kind else {
            return None;
        };
        let mut is_bad = vec![false; list.items().count()];
        for path in paths {
            let (index, _) = path.strip_prefix('[')?.split_once(']')?;
            *is_bad.get_mut(index.parse::<usize>().ok()?)? = true;
        }
        let keywords = [node, array].map(|node| node.hints.iter().chain(&node.keywords));
        let fewest = keywords
            .into_iter()
            .flatten()
            .filter(|(keyword, _)| *keyword == Keyword::MinItems)
            .filter_map(|(_, bound)| usize::try_from(bound.as_u64()?).ok())
            .chain(*length)
            .max();
        let is_plain = |leaf: &Node| match leaf.kind {
            Kind::Null | Kind::Boolean | Kind::Enum(_) => true,
            Kind::Any => false,
            _ => leaf.list.is_some() || shape.takes(leaf, json::Kind::Number),
        };
        Some(Self {
            text: list.raw().to_owned(),
            is_bad,
            has_plain_items: shape.leaves(item).into_iter().all(is_plain),
            fewest: fewest.unwrap_or(0),
        })
    }

    fn bad_count(&self) -> usize {
        self.is_bad.iter().filter(|is_bad| **is_bad).count()
    }

    pub(super) fn good_count(&self) -> usize {
        self.is_bad.len() - self.bad_count()
    }

    /// Whether the schema takes a reply of just the bad items, and that reply could not be mistaken
    /// for the list without them.
    pub(super) fn may_come_in_part(&self) -> bool {
        let may_be_mistaken =
            self.has_plain_items && (1..=self.bad_count()).contains(&self.good_count());
        self.fewest <= self.bad_count() && !may_be_mistaken
    }

    /// Calls `visit` with the index and the text of each bad item.
    pub(super) fn each_bad(&self, mut visit: impl FnMut(usize, &str)) {
        let Some(doc) = Doc::trusted(&self.text) else {
            return;
        };
        for (index, item) in doc.root().items().enumerate() {
            if self.is_bad[index] {
                visit(index, item.raw());
            }
        }
    }

    /// Puts the items of `reply` among the good ones. A bad item that did not come back is left out.
    pub(super) fn merged_with(&self, reply: Item<'_>) -> Option<Merged> {
        let doc = Doc::trusted(&self.text)?;
        let old: Vec<_> = doc.root().items().collect();
        let new: Vec<_> = reply.items().collect();
        let Some(pairing) = self.pair(&old, &new) else {
            return Some(Merged {
                text: reply.raw().to_owned(),
                came_whole: self.good_count() > 0,
            });
        };
        let repeated = self.repeated_in(&pairing);

        let mut placed = Vec::new();
        for (index, partner) in pairing.new_of.iter().enumerate() {
            match (self.is_bad[index], partner) {
                (false, _) => placed.push((index + 1, old[index].raw())),
                (true, Some(partner)) => placed.push((index + 1, new[*partner].raw())),
                (true, None) => {}
            }
        }
        // An item that is new follows its neighbour, if the reply shows where that is.
        let mut after = if repeated > 0 { 0 } else { old.len() };
        for (item, partner) in new.iter().zip(&pairing.old_of) {
            match partner {
                Some(index) if repeated > 0 => after = index + 1,
                Some(_) => {}
                None => placed.push((after, item.raw())),
            }
        }
        placed.sort_by_key(|(place, _)| *place);
        let items: Vec<_> = placed.into_iter().map(|(_, text)| text).collect();
        Some(Merged {
            text: format!("[{}]", items.join(",")),
            came_whole: repeated > 0 && repeated == self.good_count(),
        })
    }

    /// Gives `None` for a list that was written afresh, which takes the place of the earlier one.
    fn pair<'a>(&self, old: &'a [Item<'a>], new: &'a [Item<'a>]) -> Option<Pairing<'a>> {
        let is_bad = |index: usize| self.is_bad[index];
        let mut pairing = Pairing::of_equals(old, new);
        let repeated = self.repeated_in(&pairing);
        // A mended item may equal a good one, as in a table with equal rows.
        let bad = old.iter().enumerate().filter(|(index, _)| is_bad(*index));
        let mut mends = bad.zip(new);
        if new.len() == self.bad_count()
            && repeated < self.good_count()
            && (self.has_plain_items
                || mends.all(|((_, old), new)| Likeness::between(*old, *new) == Likeness::Most))
        {
            pairing.new_of.fill(None);
            pairing.old_of.fill(None);
            pairing.add_in_order(is_bad);
            return Some(pairing);
        }

        let may_repeat = repeated > 0 || new.len() > self.bad_count();
        pairing.add_similar(
            |index| is_bad(index) || may_repeat,
            |index, likeness| is_bad(index) || likeness == Likeness::Most,
        );
        let left = unpaired(&pairing.old_of);
        if new.len() >= old.len() && left.len() == new.len() {
            return None;
        }
        let mut partners = pairing.old_of.iter().enumerate();
        let is_in_step = partners.all(|(index, partner)| partner.is_none_or(|old| old == index));
        if new.len() == old.len() && is_in_step {
            for index in left {
                if is_bad(index) || Likeness::between(old[index], new[index]) != Likeness::Nothing {
                    pairing.join(index, index);
                } else if !new[index].is_container() {
                    return None;
                }
            }
        }
        pairing.add_in_order(is_bad);
        Some(pairing)
    }

    /// How many of the good items the reply has.
    fn repeated_in(&self, pairing: &Pairing<'_>) -> usize {
        let items = self.is_bad.iter().zip(&pairing.new_of);
        items
            .filter(|(is_bad, partner)| !**is_bad && partner.is_some())
            .count()
    }
}

/// The one thing that `node` can be, apart from `null`.
pub(super) fn sole_leaf<'s>(shape: &'s Shape, node: &'s Node) -> Option<&'s Node> {
    let mut leaves = shape.leaves(node);
    leaves.retain(|leaf| !matches!(leaf.kind, Kind::Null));
    leaves.pop().filter(|_| leaves.is_empty())
}
