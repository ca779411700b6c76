//! Where each `$ref` leads. Nothing outside the document is ever opened.

use std::collections::HashMap;

use jsonschema::{Draft, uri};
use serde_json::{Map, Value};

use super::drafts;
use super::graph::Id;
use crate::json::visible::excerpt;
use crate::verdict::SchemaError;

/// The base URI of a document that has no `$id`. It is the one that `jsonschema` uses.
pub(super) const ROOT_URI: &str = "json-schema:///";

/// A reference whose target is still to be found.
pub(super) struct Link {
    pub(super) from: Id,
    pub(super) keyword: &'static str,
    base: String,
    reference: String,
}

impl Link {
    pub(super) fn fragment(&self) -> &str {
        self.reference
            .split_once('#')
            .map_or("", |(_, fragment)| fragment)
    }

    /// The reference, as it would be written outside this schema.
    pub(super) fn absolute(&self) -> String {
        match join(&self.base, &self.reference) {
            Some((resource, _)) => format!("{resource}#{}", self.fragment()),
            None => self.reference.clone(),
        }
    }

    pub(super) fn dangling(&self, place: &str) -> SchemaError {
        let problem = format!(
            "`{}` leads to nothing in this schema",
            excerpt(&self.reference, 200)
        );
        SchemaError::new(place, problem, "define it, or correct the reference")
    }
}

/// The references of a document, and the places that they can name.
pub(super) struct Links {
    /// The keywords whose references are followed.
    keywords: &'static [&'static str],
    pub(super) pending: Vec<Link>,
    /// The pointer of each resource, and of each `resource#anchor`.
    targets: HashMap<String, String>,
}

/// Gives the resource that `reference` names from `base`, and the decoded fragment.
fn join(base: &str, reference: &str) -> Option<(String, String)> {
    let (resource, fragment) = reference.split_once('#').unwrap_or((reference, ""));
    let fragment = percent_encoding::percent_decode_str(fragment)
        .decode_utf8_lossy()
        .into_owned();
    if resource.is_empty() {
        return Some((base.to_owned(), fragment));
    }
    let joined = uri::resolve_against(&uri::from_str(base).ok()?.borrow(), resource).ok()?;
    Some((joined.as_str().to_owned(), fragment))
}

impl Links {
    pub(super) fn following(keywords: &'static [&'static str]) -> Self {
        Self {
            keywords,
            pending: Vec::new(),
            targets: HashMap::new(),
        }
    }

    /// Notes a subschema's names and its reference, and gives the base URI inside it.
    pub(super) fn enter(
        &mut self,
        keywords: &Map<String, Value>,
        id: Id,
        at: &str,
        base: &str,
        draft: Draft,
    ) -> String {
        let text = |name: &str| keywords.get(name).and_then(Value::as_str);
        let id_keyword = drafts::id_keyword(draft);
        // In an old draft, an anchor is written as the fragment of an id.
        let (base, old_anchor) = match text(id_keyword).and_then(|name| join(base, name)) {
            Some(named) => named,
            None => (base.to_owned(), String::new()),
        };
        self.targets
            .entry(base.clone())
            .or_insert_with(|| at.to_owned());
        for anchor in [text("$anchor"), text("$dynamicAnchor"), Some(&*old_anchor)]
            .into_iter()
            .flatten()
        {
            self.targets
                .entry(format!("{base}#{anchor}"))
                .or_insert_with(|| at.to_owned());
        }
        for &keyword in self.keywords {
            if let Some(reference) = text(keyword) {
                self.pending.push(Link {
                    from: id,
                    keyword,
                    base: base.clone(),
                    reference: reference.to_owned(),
                });
            }
        }
        base
    }

    /// Finds the pointer and the base URI of a link's target. Gives `None` for a meta-schema, which
    /// `jsonschema` has built in.
    pub(super) fn resolve(
        &self,
        link: &Link,
        place: &str,
    ) -> Result<Option<(String, String)>, SchemaError> {
        let (resource, fragment) =
            join(&link.base, &link.reference).ok_or_else(|| link.dangling(place))?;
        let Some(root) = self.targets.get(&resource) else {
            if ["http://json-schema.org/", "https://json-schema.org/"]
                .iter()
                .any(|meta| resource.starts_with(meta))
            {
                return Ok(None);
            }
            let problem = format!(
                "`{}` is a remote reference, and a `$ref` never opens a file or a connection",
                excerpt(&link.reference, 200)
            );
            return Err(SchemaError::new(
                place,
                problem,
                "copy that schema into `$defs`",
            ));
        };
        let pointer = match fragment.chars().next() {
            None | Some('/') => format!("{root}{fragment}"),
            _ => self
                .targets
                .get(&format!("{resource}#{fragment}"))
                .ok_or_else(|| link.dangling(place))?
                .clone(),
        };
        Ok(Some((pointer, resource)))
    }
}
