//! Refuses subschemas that apply each other to the same value without end, or by the million.
//!
//! A reference that goes into a member or an element may loop, since the value ends somewhere. One
//! that stays on the same value has nothing to stop it.

use super::graph::{Graph, Id};
use super::subschema::Subschema;
use crate::verdict::SchemaError;

/// How many subschemas in a row may apply to one value.
const MAX_CHAIN: usize = 40;
/// How many subschemas in all may apply to one value.
const MAX_SPREAD: usize = 20_000;

/// How much a subschema brings with it to the value that it applies to.
#[derive(Clone, Copy)]
struct Extent {
    /// The most subschemas that follow it in a row.
    chain: usize,
    /// How many subschemas it applies, itself included.
    spread: usize,
}

/// Gives the most subschemas that apply to one value in a row. Fails on a loop, or past a limit.
pub(super) fn longest_chain(graph: &Graph) -> Result<usize, SchemaError> {
    let mut known = vec![None; graph.subs.len()];
    let mut longest = 0;
    for id in 0..graph.subs.len() {
        longest = longest.max(measure(graph, id, &mut Vec::new(), &mut known)?.chain);
    }
    Ok(longest)
}

/// `trail` holds the subschemas that led to `id`, and `known` the extents that are measured.
fn measure(
    graph: &Graph,
    id: Id,
    trail: &mut Vec<Id>,
    known: &mut [Option<Extent>],
) -> Result<Extent, SchemaError> {
    if let Some(extent) = known[id] {
        return Ok(extent);
    }
    let sub = &graph.subs[id];
    if trail.contains(&id) {
        let problem = "`$ref` loops back here without going into a property or an item";
        return Err(SchemaError::new(
            sub.path(),
            problem,
            "put the reference under `properties` or `items`",
        ));
    }
    if trail.len() > MAX_CHAIN {
        return Err(chain_too_long(sub));
    }

    trail.push(id);
    let mut extent = Extent {
        chain: 0,
        spread: 1,
    };
    for part in sub.parts().chain(sub.not).chain(sub.condition) {
        let part = measure(graph, part, trail, known)?;
        extent.chain = extent.chain.max(part.chain + 1);
        extent.spread += part.spread;
    }
    trail.pop();

    if extent.chain > MAX_CHAIN {
        return Err(chain_too_long(sub));
    }
    if extent.spread > MAX_SPREAD {
        let problem =
            format!("its `$ref`s expand to more than {MAX_SPREAD} subschemas for one value");
        return Err(SchemaError::new(
            sub.path(),
            problem,
            "refer to each definition once",
        ));
    }
    known[id] = Some(extent);
    Ok(extent)
}

fn chain_too_long(sub: &Subschema) -> SchemaError {
    let problem = format!("more than {MAX_CHAIN} `$ref`s and combinators in a row");
    SchemaError::new(sub.path(), problem, "shorten the chain")
}

#[cfg(test)]
mod tests {
    use jsonschema::Draft;
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_loop_on_the_same_value_is_refused() {
        for (schema, expected) in [
            (json!({ "type": "string" }), Ok(0)),
            (json!({ "items": { "$ref": "#" } }), Ok(1)),
            (json!({ "allOf": [{ "not": true }, true] }), Ok(2)),
            (json!({ "$ref": "#" }), Err("#")),
            (
                json!({ "items": { "not": { "$ref": "#/items" } } }),
                Err("#/items"),
            ),
        ] {
            let graph = super::super::as_written(&schema, Draft::Draft202012);
            let found = graph.as_ref().map(|graph| graph.longest_chain);
            assert_eq!(found.map_err(SchemaError::path), expected, "{schema}");
        }
    }
}
