//! String formats on a derived type, which are tested as those of a run-time schema are.

use super::keywords::Keywords;
use crate::check::domain::Tested;
use crate::check::recheck::cannot_recheck;
use crate::json::path::Path;
use crate::json::{Doc, Item};
use crate::json_schema::assertions::format::StringFormat;
use crate::shape::Node;
use crate::shape::build::Builder;
use crate::shape::keyword::Keyword;
use crate::shape::walk::Walk;
use crate::verdict::Violation;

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

/// Holds each string of a value that was built in code to a standard format. If the value has no
/// `json`, the format cannot be tested, which rejects it unless that `is_excused`.
pub fn recheck_format(
    name: &'static str,
    json: Option<String>,
    is_excused: bool,
    path: &Path<'_>,
    walk: &mut Walk<'_>,
) {
    let Some(doc) = json.as_deref().and_then(Doc::trusted) else {
        return cannot_recheck(is_excused, path, walk);
    };
    let value = doc.root();
    let inner = value
        .items()
        .chain(value.members().map(|(_, member)| member));
    let mut strings = inner.chain([value]).filter_map(Item::str);
    if !strings.all(|text| StringFormat::new(name).holds(&text)) {
        let message = format!("must have the format {name}");
        walk.findings.add(|| Violation::of(path, "format", message));
    }
}
