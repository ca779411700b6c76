//! Runs garde's rules at the `domain` layer.

use garde::Validate;

use crate::check::registry;
use crate::json::path::Path;
use crate::shape::types::Shaped;
use crate::shape::walk::{Rule, Walk};
use crate::shape::{Kind, Node, Rest, Shape};
use crate::verdict::Violation;

/// Reports what garde finds in `value`, whose JSON is that of `S`.
pub fn run_garde<S: Shaped, T: Validate<Context: Default>>(
    walk: &mut Walk<'_>,
    path: &Path<'_>,
    rule: Rule,
    value: &T,
) {
    let Err(report) = value.validate() else {
        return;
    };
    let shape = registry::compiled::<S>().shape();
    let violations = report.iter().map(|(place, error)| {
        located(
            Violation::new(error.message().to_owned()).with_code("garde"),
            &place.to_string(),
            shape,
        )
    });
    let outcome: Result<(), Vec<_>> = Err(violations.collect());
    walk.report(path, rule, "must pass its garde rules", outcome);
}

/// Moves a violation to a place such as `lines[0].unit_price`. garde knows the Rust names, so each
/// is matched to the key that serde's `rename_all` made of it.
fn located(mut violation: Violation, place: &str, shape: &Shape) -> Violation {
    let mut node = Some(&shape.root);
    for step in place.split(['.', '[']).filter(|step| !step.is_empty()) {
        let leaves = node.map(|node| shape.leaves(node)).unwrap_or_default();
        if let Some(index) = step
            .strip_suffix(']')
            .and_then(|digits| digits.parse().ok())
        {
            violation = violation.at_index(index);
            node = leaves.into_iter().find_map(|leaf| leaf.element(index));
        } else {
            let name = step.trim_start_matches("r#").trim_end_matches(']');
            let found = leaves.into_iter().find_map(|leaf| member(leaf, name));
            violation = violation.at(found.map_or(name, |(key, _)| key));
            node = found.map(|(_, node)| node);
        }
    }
    violation
}

fn member<'a>(node: &'a Node, name: &'a str) -> Option<(&'a str, &'a Node)> {
    let Kind::Object(object) = &node.kind else {
        return None;
    };
    let letters = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    let prop = object
        .props
        .iter()
        .find(|prop| letters(&prop.name) == letters(name));
    match (prop, &object.rest) {
        (Some(prop), _) => Some((&prop.name, &prop.node)),
        (None, Rest::Entries(entry)) => Some((name, &entry.1)),
        (None, _) => None,
    }
}
