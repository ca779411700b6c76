//! Where a contract comes from, and the traits through which the check reaches `json_schema/`.
//!
//! The check never names the code that understands JSON Schema documents. `Contract::new`,
//! `Contract::plain` and `#[contract(opaque)]` hand it over as trait objects, so a program that
//! uses none of the three links none of that code.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;

use crate::json::Item;
use crate::shape::build::Builder;
use crate::shape::walk::Walk;
use crate::shape::{Node, Shape};
use crate::verdict::{SchemaError, Violations};

/// Where a contract comes from.
#[derive(Clone)]
pub(crate) enum Source {
    /// A Rust type, with the function that describes it. Its shape says all that a reply must be.
    Derived(fn(&mut Builder) -> Node),
    /// A JSON Schema given at run time. Its shape only approximates it, so it judges replies
    /// itself.
    Given(Arc<dyn GivenSchema>),
}

/// Holds values to compiled JSON Schema.
pub(crate) trait SchemaJudge: Send + Sync {
    /// Adds all that is wrong with `value` to `violations`.
    fn judge(&self, value: Item<'_>, violations: &mut Violations);
}

/// A JSON Schema document that was given at run time.
pub(crate) trait GivenSchema: SchemaJudge {
    /// Describes the document as a shape.
    fn import(&self, builder: &mut Builder) -> Node;

    /// Whether the document is read as plain JSON Schema, without this crate's defaults.
    fn is_plain(&self) -> bool;

    /// Whether the document has `x-quote`.
    fn has_quotes(&self) -> bool;

    /// Runs the `domain` layer on a value that fits the document.
    fn run_rules(&self, value: Item<'_>, walk: &mut Walk<'_>);

    /// Gives the document's `title`, unless it is missing or empty.
    fn title(&self) -> Option<&str>;

    /// Gives the document with this crate's defaults written out. The hash is taken of this.
    fn closed(&self) -> Value;

    /// Gives the document for a dialect that takes all of JSON Schema.
    fn whole(&self, root: RootForm) -> Value;

    /// Gives the schema of a list of such values.
    fn as_list(&self) -> Result<Arc<dyn GivenSchema>, SchemaError>;

    /// Gives the schema without its rules on the list itself, if it is that of a list.
    fn for_part(&self) -> Option<Arc<dyn GivenSchema>>;

    /// Lists the places where the document lets through more than its author likely meant.
    fn warnings(&self) -> Vec<SchemaError>;
}

/// The context of a run-time schema: the text that `x-quote` looks in.
#[derive(Clone)]
pub(crate) struct SourceText(pub(crate) Arc<str>);

/// The parts of a long text that a model was shown. In a source that equals the text, only places
/// inside them count. The text is still read as a whole.
pub(crate) struct Window {
    pub(crate) text: Arc<str>,
    /// In ascending order. No two touch.
    pub(crate) ranges: Vec<Range<usize>>,
    /// The address of a source that has been found to equal the text. The windows of one session
    /// share it, and the session holds that source for as long as they live.
    pub(crate) equal_source: Arc<AtomicUsize>,
}

impl Window {
    /// Gives its own text for a source that equals it, so that the two are compared only once.
    pub(crate) fn in_place_of<'a>(&'a self, source: &'a str) -> &'a str {
        let address = source.as_ptr().addr();
        let is_known = self.equal_source.load(Ordering::Relaxed) == address;
        if source.len() != self.text.len() || !(is_known || source == &*self.text) {
            return source;
        }
        self.equal_source.store(address, Ordering::Relaxed);
        &self.text
    }
}

/// What the quotes and the origins of a check need besides its context.
#[derive(Clone, Copy, Default)]
pub(crate) struct Quoting<'a> {
    pub(crate) window: Option<&'a Window>,
    /// The source of a run-time schema, which a reading can keep without a copy.
    pub(crate) source: Option<&'a Arc<str>>,
    /// The checker's `Readings`, a type that only the rule knows.
    pub(crate) readings: Option<&'a dyn Any>,
    /// The conversation's `Seen`, a type that only the rule `origin` knows.
    pub(crate) seen: Option<&'a dyn Any>,
}

/// How the root of a document is sent.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RootForm {
    /// The receiver takes any root.
    AsGiven,
    /// The receiver needs an object, and the root is one.
    Object,
    /// The receiver needs an object, so the root is put inside `{"value"}`.
    Wrapped,
}

/// Compiles the JSON Schema keywords that an imported document leaves in the nodes of a shape.
pub(crate) trait KeywordCompiler: Sync {
    /// Compiles the keywords of one node, to guide the choice of a union's branch. Keywords that
    /// mean nothing apart from their document are left out.
    fn for_node(&self, node: &Node) -> Option<Arc<dyn SchemaJudge>>;

    /// Compiles the keywords of all nodes, each at its place in the value, with none left out.
    fn for_shape(&self, shape: &Shape) -> Result<Arc<dyn SchemaJudge>, SchemaError>;
}
