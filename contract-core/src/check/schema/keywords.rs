//! Tests a value against the keywords of one node, to tell which branch of a union it was meant for.
//!
//! This only guides a choice. The judge has the last word on the value that comes of it.

use serde_json::{Map, Value, json};

use crate::json::Item;
use crate::model::keyword::Keyword;
use crate::model::shape::Node;
use crate::model::verdict::Findings;
use crate::runtime::schema::{Defaults, Judge};

impl Node {
    pub(super) fn keywords_hold(&self, item: Item<'_>) -> bool {
        if self.keywords.is_empty() {
            return true;
        }
        let Some(judge) = self
            .keyword_judge
            .get_or_init(|| compile(&self.keywords).map(Into::into))
        else {
            return true;
        };
        let mut findings = Findings::new(0);
        judge.judge(item, &mut findings);
        findings.count == 0
    }
}

fn compile(keywords: &[(Keyword, Value)]) -> Option<Judge> {
    if let Some(judge) = judge_of(keywords) {
        return Some(judge);
    }
    // A keyword that holds a `$ref`, or that is spelled as in an old draft, has no meaning apart from its document.
    let mut alone = keywords.to_vec();
    alone.retain(|keyword| {
        keyword.0.is_assertion() && judge_of(std::slice::from_ref(keyword)).is_some()
    });
    judge_of(&alone)
}

fn judge_of(keywords: &[(Keyword, Value)]) -> Option<Judge> {
    // A node that was merged from several parts can have one keyword twice.
    let mut parts = Vec::new();
    let mut part = Map::new();
    for (keyword, value) in keywords {
        let name = keyword.name();
        if part.contains_key(name) {
            parts.push(std::mem::take(&mut part));
        }
        part.insert(name.to_owned(), value.clone());
    }
    parts.push(part);
    Judge::new(
        json!({ "allOf": parts }),
        Defaults {
            closed: false,
            formats: true,
        },
    )
    .ok()
}
