//! Tells which item of a later list is which item of an earlier one.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::json::{Item, Kind};

/// Pairs the items of two lists, from the surest sign to the weakest. Each item has at most one
/// partner, and each step takes only those that have none yet.
pub(super) struct Pairing<'a> {
    old: &'a [Item<'a>],
    new: &'a [Item<'a>],
    /// For each old item, the index of its partner.
    pub(super) new_of: Vec<Option<usize>>,
    /// For each new item, the index of its partner.
    pub(super) old_of: Vec<Option<usize>>,
}

impl<'a> Pairing<'a> {
    /// Pairs the items that are equal as JSON.
    pub(super) fn of_equals(old: &'a [Item<'a>], new: &'a [Item<'a>]) -> Self {
        let mut pairing = Self {
            old,
            new,
            new_of: vec![None; old.len()],
            old_of: vec![None; new.len()],
        };
        // In lists of one length, an item that has stayed in its place is no twin from elsewhere.
        let is_in_place = |index: usize| {
            old.len() == new.len() && old[index].fingerprint() == new[index].fingerprint()
        };
        let mut waiting: HashMap<_, VecDeque<_>> = HashMap::new();
        for (index, item) in old.iter().enumerate() {
            if is_in_place(index) {
                pairing.join(index, index);
            } else {
                let twins = waiting.entry(item.fingerprint()).or_default();
                twins.push_back(index);
            }
        }
        for index in unpaired(&pairing.old_of) {
            let twins = waiting.get_mut(&new[index].fingerprint());
            if let Some(twin) = twins.and_then(VecDeque::pop_front) {
                pairing.join(twin, index);
            }
        }
        pairing
    }

    pub(super) fn join(&mut self, old: usize, new: usize) {
        self.new_of[old] = Some(new);
        self.old_of[new] = Some(old);
    }

    /// Pairs the items that share what no other old item has, such as a name. Only old items that
    /// are `open` count, and a pair must be one that `allows` takes.
    pub(super) fn add_similar(
        &mut self,
        open: impl Fn(usize) -> bool,
        allows: impl Fn(usize, Likeness) -> bool,
    ) {
        let mut owners = HashMap::new();
        let mut old_traits = HashMap::new();
        for old in unpaired(&self.new_of).into_iter().filter(|&old| open(old)) {
            let own = traits(self.old[old]);
            for each in &own {
                let owner = owners.entry(each.clone());
                owner.and_modify(|sole| *sole = None).or_insert(Some(old));
            }
            old_traits.insert(old, own);
        }
        let mut offers = Vec::new();
        for new in unpaired(&self.old_of) {
            let own = traits(self.new[new]);
            let mut scores: HashMap<usize, usize> = HashMap::new();
            for each in &own {
                if let Some(Some(old)) = owners.get(each) {
                    *scores.entry(*old).or_default() += each.1.len();
                }
            }
            let mut best: Vec<_> = scores.into_iter().collect();
            best.sort_unstable_by_key(|&(old, score)| (Reverse(score), old));
            for (old, score) in best.into_iter().take(MOST_OFFERS) {
                if allows(old, Likeness::of(&old_traits[&old], &own)) {
                    offers.push((Reverse(score), old.abs_diff(new), old, new));
                }
            }
        }
        offers.sort_unstable();
        for (_, _, old, new) in offers {
            if self.new_of[old].is_none() && self.old_of[new].is_none() {
                self.join(old, new);
            }
        }
    }

    /// Gives each new item that is left the next `open` place after that of the item before it.
    pub(super) fn add_in_order(&mut self, open: impl Fn(usize) -> bool) {
        let places = unpaired(&self.new_of).into_iter();
        let mut free: BTreeSet<_> = places.filter(|&old| open(old)).collect();
        let mut after = 0;
        for new in 0..self.new.len() {
            if self.old_of[new].is_none()
                && let Some(&old) = free.range(after..).next().or(free.first())
            {
                free.remove(&old);
                self.join(old, new);
            }
            after = self.old_of[new].unwrap_or(after);
        }
    }
}

/// A new item is compared with only this many old ones, which keeps the work linear.
const MOST_OFFERS: usize = 4;

/// The indexes that have no partner.
pub(super) fn unpaired(partners: &[Option<usize>]) -> Vec<usize> {
    let indexes = 0..partners.len();
    indexes.filter(|&index| partners[index].is_none()).collect()
}

/// How much of a new item an old one has too.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Likeness {
    Nothing,
    Some,
    Most,
}

impl Likeness {
    pub(super) fn between(old: Item<'_>, new: Item<'_>) -> Self {
        Self::of(&traits(old), &traits(new))
    }

    fn of(old: &Traits, new: &Traits) -> Self {
        match new.iter().filter(|each| old.contains(each)).count() {
            0 => Self::Nothing,
            shared if 2 * shared > new.len() => Self::Most,
            _ => Self::Some,
        }
    }
}

/// The scalars of an item and the words of its strings, each with a number for the key that it
/// stands under.
type Traits = HashSet<(u64, String)>;

fn traits(item: Item<'_>) -> Traits {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let mut found = Traits::new();
    let mut pending = vec![(0, item)];
    while let Some((key, value)) = pending.pop() {
        match value.kind() {
            Kind::Null => {}
            Kind::Array => pending.extend(value.items().map(|inner| (key, inner))),
            Kind::Object => {
                let members = value.members();
                pending.extend(members.map(|(key, inner)| (hasher.hash_one(key), inner)));
            }
            Kind::Boolean | Kind::Number => drop(found.insert((key, value.raw().to_owned()))),
            Kind::String => {
                let text = value.text().to_lowercase();
                let words = text.split(|c: char| !c.is_alphanumeric());
                let words = words.filter(|word| !word.is_empty());
                found.extend(words.map(|word| (key, word.to_owned())));
                found.insert((key, text));
            }
        }
    }
    found
}
