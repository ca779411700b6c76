//! Offers a compiled document to the check, which knows it only by these traits.

use std::sync::Arc;

use serde_json::Value;

use super::import;
use crate::json::Item;
use crate::json_schema::{Judge, export, lint};
use crate::shape::Node;
use crate::shape::build::Builder;
use crate::shape::source::{GivenSchema, RootForm, SchemaJudge};
use crate::shape::walk::Walk;
use crate::verdict::{SchemaError, Violations};

impl SchemaJudge for Judge {
    fn judge(&self, value: Item<'_>, violations: &mut Violations) {
        Judge::judge(self, value, violations);
    }
}

impl GivenSchema for Judge {
    fn import(&self, builder: &mut Builder) -> Node {
        let root = import::import(builder, &self.document, &self.graph, self.defaults);
        if !self.is_plain() {
            import::imply_types(builder);
        }
        root
    }

    fn is_plain(&self) -> bool {
        !self.defaults.closed
    }

    fn has_quotes(&self) -> bool {
        self.graph.has_quotes
    }

    fn run_rules(&self, value: Item<'_>, walk: &mut Walk<'_>) {
        if self.graph.has_quotes {
            self.test_quotes(value, walk);
        }
    }

    fn title(&self) -> Option<&str> {
        let title = self.document["title"].as_str();
        title.filter(|title| !title.is_empty())
    }

    fn closed(&self) -> Value {
        export::closed(self)
    }

    fn whole(&self, root: RootForm) -> Value {
        export::with_root(self, root)
    }

    fn as_list(&self) -> Result<Arc<dyn GivenSchema>, SchemaError> {
        Ok(Arc::new(Judge::new(export::list(self), self.defaults)?))
    }

    fn for_part(&self) -> Option<Arc<dyn GivenSchema>> {
        let part = Judge::new(export::without_list_rules(self)?, self.defaults);
        Some(Arc::new(part.ok()?))
    }

    fn warnings(&self) -> Vec<SchemaError> {
        lint::warnings(self)
    }
}
