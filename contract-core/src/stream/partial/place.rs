//! Where in a type's shape a streaming value stands, as far as the text before it can tell.

use crate::json::{self, Doc};
use crate::request::dialect::Spellings;
use crate::shape::spelling::{self, JSON_TEXT};
use crate::shape::types::parts::Segment;
use crate::shape::{Kind, Maps, Node, Object, Prop, Rest, Shape};

/// What has just come of a value.
#[derive(Clone, Copy)]
pub(crate) enum News<'a> {
    Opened(json::Kind),
    Text(&'a str),
    /// The value is finished, and this is its JSON.
    Closed(&'a str),
    /// The value is an object, and has a key that names none of its fields.
    UnknownKey(&'a str),
}

#[derive(Clone, Copy)]
pub(crate) struct Place {
    shape: &'static Shape,
    pub(crate) node: &'static Node,
    /// The check of the whole reply will read the value by this node, whatever comes after it.
    pub(crate) is_sure: bool,
    /// This is the root, and an object here is the `{"value": ..}` around it.
    is_wrapper: bool,
    /// The dialect has the model leave a field out with `null`.
    requires_every_key: bool,
    /// This is a field in which a bare `null` is no value, and a spelling is.
    spells_null: bool,
}

impl Place {
    pub(crate) fn root(shape: &'static Shape, sent: Option<Spellings>) -> Self {
        let takes_objects = shape.takes(&shape.root, json::Kind::Object);
        let was_sent_wrapped = sent.is_some_and(|sent| sent.wrapper && shape.is_bare(sent.maps()));
        Self {
            shape,
            node: &shape.root,
            // Only the whole object tells whether it is such a root, or the wrapper around it.
            is_sure: !(takes_objects && shape.is_bare(Maps::AsEntries)),
            is_wrapper: was_sent_wrapped || !takes_objects,
            requires_every_key: sent.is_some_and(|sent| sent.nulls),
            spells_null: false,
        }
    }

    /// Gives what `news` says of the value at this place, if that is of use.
    pub(super) fn read(self, news: News<'_>) -> Option<News<'_>> {
        let is_of_use = match news {
            News::Closed("null") | News::UnknownKey(JSON_TEXT) if self.spells_null => false,
            // The bracket may be that of the spelling, so the value appears with its first field.
            News::Opened(json::Kind::Object) if self.spells_null => false,
            News::Closed(json) if self.spells_null && is_spelled_null(json) => {
                return Some(News::Closed("null"));
            }
            News::Opened(json::Kind::Object) if self.is_wrapper => false,
            News::Opened(kind) => self.shape.takes(self.node, kind),
            News::Text(_) => self.shape.takes(self.node, json::Kind::String),
            News::Closed(json) => !(self.is_wrapper && json.starts_with('{')),
            News::UnknownKey(_) => !self.is_wrapper && self.closed_object().is_some(),
        };
        is_of_use.then_some(news)
    }

    /// The place of an item, if this is a list.
    pub(super) fn item(self) -> Option<Self> {
        match &self.present().kind {
            Kind::Array { item, .. } => Some(self.inner(item)),
            _ => None,
        }
    }

    /// The step to a field and its place, if this is an object. The wrapper takes no step.
    pub(super) fn field(self, key: &str) -> Option<(Option<Segment>, Self)> {
        if self.is_wrapper {
            return (key == "value").then(|| (None, self.inner(self.node)));
        }
        let node = self.present();
        let mut place = self;
        let prop = if node.shares_fields {
            // Each branch of a flattened enum has a copy of the fields beside it.
            place.is_sure = false;
            let leaves = self.shape.leaves(node).into_iter();
            let copies: Option<Vec<_>> = leaves.map(|leaf| prop_of(leaf, key)).collect();
            *copies?.first()?
        } else {
            prop_of(node, key)?
        };
        place = place.inner(&prop.node);
        place.spells_null = self.requires_every_key && self.shape.spells_null(prop);
        Some((Some(Segment::Key(&prop.name)), place))
    }

    /// The fields of an object that takes no other key.
    pub(crate) fn closed_object(self) -> Option<&'static Object> {
        match &self.present().kind {
            Kind::Object(object) if matches!(object.rest, Rest::Closed) => Some(object),
            _ => None,
        }
    }

    fn inner(self, node: &'static Node) -> Self {
        Self {
            node,
            is_wrapper: false,
            spells_null: false,
            ..self
        }
    }

    /// The node of a value that is not `null`.
    fn present(self) -> &'static Node {
        let mut node = self.shape.resolve(self.node);
        while let Some(inner) = node.present() {
            node = self.shape.resolve(inner);
        }
        node
    }
}

fn is_spelled_null(json: &str) -> bool {
    // Each level of a deep value is closed in turn, so a long one must not be read each time.
    const LONGEST: usize = 256;
    json.len() <= LONGEST
        && Doc::trusted(json).is_some_and(|doc| spelling::is_spelled_null(doc.root()))
}

fn prop_of(node: &'static Node, key: &str) -> Option<&'static Prop> {
    match &node.kind {
        Kind::Object(object) => object.props.iter().find(|prop| prop.is_named(key)),
        _ => None,
    }
}
