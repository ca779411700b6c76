//! Looks for a second answer in a block that was passed over for a better one.
//!
//! A model that corrects itself often changes the dress too: the correction comes in a `js` fence, in a list, or under
//! a key such as `result`. The draft must not win because it is dressed better.

use super::root::Root;
use super::{copies, repair};
use crate::json::{Doc, Item, Kind};
use crate::reply::text::blocks::{Block, Place, Syntax};

/// Whether a block is, or holds, a value that could be the answer and differs from it.
///
/// `answer` is the fingerprint of the answer's value.
pub(super) fn holds_rival(text: &str, block: &Block, root: &Root, answer: &str) -> bool {
    if let Some(doc) = Doc::trusted(text) {
        return value_holds_rival(doc.root(), block.place, root, answer);
    }
    // Repair only tells here what the model meant. Nothing that it mends is accepted, so it need not be on.
    if let Some((mended, _)) = repair::mend(text)
        && let Some(doc) = Doc::trusted(&mended)
    {
        return value_holds_rival(doc.root(), block.place, root, answer);
    }
    match (block.place, block.syntax) {
        (Place::ForeignFence, Syntax::Cut) => root.is_mentioned_in(text),
        // This is source code, such as a type that lists the same keys.
        (Place::ForeignFence, _) => false,
        _ => root.is_outlined_in(text),
    }
}

fn value_holds_rival(value: Item<'_>, place: Place, root: &Root, answer: &str) -> bool {
    let differs = |other: Item<'_>| other.fingerprint() != answer;
    // A scalar or a list of scalars has no keys to go by, so it counts only as all of a fence or of a wrapper.
    if place == Place::ForeignFence && suits_root_without_keys(value, root) {
        return differs(value);
    }
    if let Some(wrapped) = only_member(value)
        && wrapped.kind() == Kind::Array
        && suits_root_without_keys(wrapped, root)
    {
        return differs(wrapped);
    }
    let mut unseen = vec![value];
    while let Some(value) = unseen.pop() {
        if value.kind() == Kind::Object && copies::is_schema(value, root) {
            continue;
        }
        if !root.is_outline_of(value) {
            let inside = value
                .items()
                .chain(value.members().map(|(_, member)| member));
            unseen.extend(inside.filter(|inner| inner.is_container()));
        } else if differs(value) {
            return true;
        }
    }
    false
}

fn suits_root_without_keys(value: Item<'_>, root: &Root) -> bool {
    let is_suitable_item =
        |item: Item<'_>| item.kind() != Kind::Object && root.takes_items_of(item.kind());
    value.kind() != Kind::Object && root.takes(value.kind()) && value.items().all(is_suitable_item)
}

fn only_member(object: Item<'_>) -> Option<Item<'_>> {
    let mut members = object.members();
    let (_, value) = members.next()?;
    members.next().is_none().then_some(value)
}
