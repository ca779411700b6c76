//! Where in a type's shape a streaming value stands, as far as the text before it can tell.

use super::follower::News;
use crate::json;
use crate::model::shape::{Kind, Maps, Node, Object, Prop, Rest, Shape};
use crate::model::types::parts::Segment;
use crate::request::dialect::Spellings;

#[derive(Clone, Copy)]
pub(crate) struct Place {
    shape: &'static Shape,
    pub(crate) node: &'static Node,
    /// The check of the whole reply will read the value by this node, whatever comes after it.
    pub(crate) is_sure: bool,
    /// This is the root, and an object here is the `{"value": ..}` around it.
    is_wrapper: bool,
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
        }
    }

    /// Gives this place if `news` is about its value, and is of use.
    pub(super) fn for_news(self, news: News<'_>) -> Option<Self> {
        let is_of_use = match news {
            News::Opened(json::Kind::Object) if self.is_wrapper => false,
            News::Opened(kind) => self.shape.takes(self.node, kind),
            News::Text(_) => self.shape.takes(self.node, json::Kind::String),
            News::Closed(json) => !(self.is_wrapper && json.starts_with('{')),
            News::UnknownKey(_) => !self.is_wrapper && self.closed_object().is_some(),
        };
        is_of_use.then_some(self)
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
        Some((Some(Segment::Key(&prop.name)), place.inner(&prop.node)))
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

fn prop_of(node: &'static Node, key: &str) -> Option<&'static Prop> {
    match &node.kind {
        Kind::Object(object) => object.props.iter().find(|prop| prop.is_named(key)),
        _ => None,
    }
}
