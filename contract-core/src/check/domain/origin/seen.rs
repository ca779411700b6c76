//! The values that have an origin in one conversation. Users store this when they park.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::selector::Selector;
use super::{Sources, words};
use crate::json::{Doc, Integers};

type Ids = BTreeSet<String>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Seen {
    /// The words of the user's own messages.
    words: Ids,
    /// The values of each field that a rule names, by tool and then by path.
    fields: BTreeMap<String, BTreeMap<String, Ids>>,
}

impl Seen {
    /// Starts to keep the values at `path` of the results of `tool`.
    pub(crate) fn watch(&mut self, tool: &str, path: &str) {
        let paths = self.fields.entry(tool.to_owned()).or_default();
        paths.entry(path.to_owned()).or_default();
    }

    pub(super) fn has(&self, sources: Sources<'_>, id: &str) -> bool {
        let is_in = |&(tool, path): &(&str, &str)| {
            self.field(tool, path).is_some_and(|ids| ids.contains(id))
        };
        (sources.user && self.words.contains(id)) || sources.results.iter().any(is_in)
    }

    fn field(&self, tool: &str, path: &str) -> Option<&Ids> {
        self.fields.get(tool)?.get(path)
    }

    pub(crate) fn note_user(&mut self, text: &str) {
        words::each(text, &mut |word| {
            self.words.insert(word.to_owned());
        });
    }

    /// Notes the output of a call that succeeded. One that is no JSON is one string, at `$`.
    pub(crate) fn note_result(&mut self, tool: &str, output: &str) {
        let Some(paths) = self.fields.get_mut(tool) else {
            return;
        };
        let json = json_in(output).map_or_else(
            || serde_json::Value::from(output).to_string(),
            str::to_owned,
        );
        let Some(doc) = Doc::trusted(&json) else {
            return;
        };
        // A repeated key may have been spliced in by free text, and `isError` is how MCP fails.
        if doc.flaw(Integers::AnyWidth).is_some() || doc.root().get("isError").is_true() {
            return;
        }
        for (path, ids) in paths {
            let Some(selector) = Selector::parse(path) else {
                continue;
            };
            selector.select(doc.root(), &mut |_, id| {
                ids.extend(id.filter(|id| !id.is_empty()).map(str::to_owned));
            });
        }
    }

    /// Takes all that `parked` kept in place of its own, but for the fields that were not watched then.
    pub(crate) fn restore(&mut self, mut parked: Self) {
        self.words = parked.words;
        for (tool, paths) in &mut self.fields {
            let mut kept = parked.fields.remove(tool).unwrap_or_default();
            for (path, ids) in paths {
                if let Some(kept) = kept.remove(path) {
                    *ids = kept;
                }
            }
        }
    }
}

/// Gives the JSON that a tool's output is, if it is any.
pub(crate) fn json_in(output: &str) -> Option<&str> {
    let text = output.trim_start_matches('\u{feff}').trim();
    Doc::trusted(text).map(|_| text)
}
