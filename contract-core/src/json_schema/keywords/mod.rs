//! Judges the JSON Schema keywords that an imported document leaves in the nodes of a shape.

mod document;

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::json_schema::{Defaults, Judge};
use crate::shape::keyword::Keyword;
use crate::shape::source::{KeywordCompiler, SchemaJudge};
use crate::shape::{Node, Shape};
use crate::verdict::SchemaError;

/// The compiler that the import of a document gives to the shape.
pub(super) struct Keywords;

impl KeywordCompiler for Keywords {
    fn for_node(&self, node: &Node) -> Option<Arc<dyn SchemaJudge>> {
        if let Ok(judge) = compile_alone(&node.keywords) {
            return Some(judge);
        }
        // A keyword that holds a `$ref`, or that is spelled as in an old draft, has no meaning
        // apart from its document. This judge only guides a choice, so it can do without those.
        let mut usable = node.keywords.clone();
        usable.retain(|keyword| {
            keyword.0.is_assertion() && compile_alone(std::slice::from_ref(keyword)).is_ok()
        });
        compile_alone(&usable).ok()
    }

    fn for_shape(&self, shape: &Shape) -> Result<Arc<dyn SchemaJudge>, SchemaError> {
        compile(document::of(shape))
    }
}

fn compile_alone(keywords: &[(Keyword, Value)]) -> Result<Arc<dyn SchemaJudge>, SchemaError> {
    compile(with_keywords(Map::new(), keywords))
}

fn compile(document: Value) -> Result<Arc<dyn SchemaJudge>, SchemaError> {
    // A shape closes its objects itself.
    let defaults = Defaults {
        closed: false,
        formats: true,
    };
    Ok(Arc::new(Judge::new(document, defaults)?))
}

/// Adds `keywords` to `schema`. A node that was merged from several parts can have a keyword twice,
/// so a repeated keyword starts a further schema, and all of them must hold.
fn with_keywords(mut schema: Map<String, Value>, keywords: &[(Keyword, Value)]) -> Value {
    let mut further: Vec<Map<String, Value>> = Vec::new();
    for (keyword, value) in keywords {
        if further
            .last()
            .unwrap_or(&schema)
            .contains_key(keyword.name())
        {
            further.push(Map::new());
        }
        let part = further.last_mut().unwrap_or(&mut schema);
        part.insert(keyword.name().to_owned(), value.clone());
    }
    if !further.is_empty() {
        schema.insert("allOf".to_owned(), further.into());
    }
    schema.into()
}
