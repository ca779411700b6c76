//! String formats on a derived type, which are tested as those of a run-time schema are.

use super::keywords::Keywords;
use super::schema::assertions::format::StringFormat;
use crate::check::domain::Tested;
use crate::model::keyword::Keyword;
use crate::model::shape::Node;
use crate::model::shape::build::Builder;

/// The format of an `#[invariant(format = "..")]`, in a `static`.
pub struct Format(StringFormat);

impl Format {
    /// Stores a name that the derive has found to be a standard one.
    pub const fn new(name: &'static str) -> Self {
        Self(StringFormat::new(name))
    }

    /// Tests that `text` has the format.
    pub fn test(&self, text: &str) -> Tested {
        if self.0.holds(text) {
            Tested::Holds
        } else {
            Tested::Fails
        }
    }
}

/// Has the `schema` layer hold the string of `node`, or each string in it, to a standard format.
pub fn require_format(builder: &mut Builder, node: &mut Node, name: &str) {
    builder.keyword_compiler = Some(&Keywords);
    node.unsure = true;
    node.each(|each| each.subject().keywords.push((Keyword::Format, name.into())));
}
