//! Our own readings of a schema, each by itself. Through a `Contract`, `jsonschema` would hide
//! their mistakes.

use serde_json::Value;

use super::fit::{Fit, Settled};
use super::walk::{self, WalkGoal};
use super::{Defaults, Judge};
use crate::json::Doc;
use crate::verdict::Violations;

#[test]
#[ignore = "needs ../shared"]
fn the_walk_alone_agrees_with_the_json_schema_suite() {
    let file = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../shared/cases/json-schema-suite.jsonl"
    );
    let rows = std::fs::read_to_string(file).unwrap();
    let mut differing = Vec::new();
    for line in rows.lines() {
        let row: Value = serde_json::from_str(line).unwrap();
        let judge = Judge::new(
            row["schema"].clone(),
            Defaults {
                closed: false,
                formats: false,
            },
        )
        .unwrap();
        let doc = Doc::trusted(row["text"].as_str().unwrap()).unwrap();
        let fits = Fit::new(judge.checked_graph(), judge.settings, &Settled::default())
            .fits(0, doc.root());
        let mut violations = Violations::new(10);
        walk::walk(&judge, doc.root(), WalkGoal::AllFaults, &mut violations);
        let expected = row["expect"] == "accept";
        if fits != expected || (violations.count == 0) != expected {
            differing.push(format!(
                "{}: fits is {fits}, with {:?}",
                row["id"], violations.kept
            ));
        }
    }
    assert_eq!(differing, [""; 0]);
    assert_eq!(rows.lines().count(), 1250);
}
