//! Tests a value against the keywords of one node, to tell which branch of a union it was meant
//! for.
//!
//! This only guides a choice. A judge has the last word on the value that comes of it.

use crate::json::Item;
use crate::shape::{Node, Shape};
use crate::verdict::Violations;

impl Shape {
    pub(super) fn keywords_hold(&self, node: &Node, item: Item<'_>) -> bool {
        if node.keywords.is_empty() {
            return true;
        }
        let compile = || self.keyword_compiler?.for_node(node);
        let Some(judge) = node.keyword_judge.get_or_init(compile) else {
            return true;
        };
        let mut violations = Violations::new(0);
        judge.judge(item, &mut violations);
        violations.count == 0
    }
}
