//! What the check enforces beyond any schema, and what a provider is known to handle badly.

use super::{Dialect, Finding, Severity, traps};
use crate::json;
use crate::json::path::KeySegment;
use crate::model::shape::{Kind, Rest, Shape, Test};

pub(super) fn advise(shape: &Shape, dialect: Dialect, findings: &mut Vec<Finding>) {
    let forks = if shape.is_derived() {
        shape.forks()
    } else {
        Vec::new()
    };
    let mut seen = vec![[false; 2]; shape.defs.len()];
    let mut pending = vec![(&shape.root, "$".to_owned(), false)];
    while let Some((node, path, buffered)) = pending.pop() {
        let buffered = buffered || node.buffered;
        shape.add_remarks(node, &path, findings);
        let mut add = |severity, message: &str, fix| {
            let finding = Finding::new(severity, &path, message, fix);
            if !findings.contains(&finding) {
                findings.push(finding);
            }
        };
        for (problem, fix) in traps::at(shape, &forks, node) {
            add(Severity::Warning, problem, Some(fix));
        }
        for probe in &node.probes {
            match probe.test {
                Test::Holds(_) | Test::Present(_) => add(
                    Severity::Note,
                    "the Rust type may refuse a value of the right shape",
                    None,
                ),
                Test::Variant(..) => {
                    let message = "a value is rejected if serde reads it as another variant than the schema matched";
                    add(
                        Severity::Note,
                        message,
                        Some("put the variant with more fields first, or use a tag"),
                    );
                }
                Test::Repeat(_) | Test::Rules(_) => {}
            }
        }
        let unbuffer =
            Some("use a string, or move it out of the tagged, untagged or flattened type");
        match &node.kind {
            Kind::Ref(def) if !std::mem::replace(&mut seen[*def][usize::from(buffered)], true) => {
                pending.push((&shape.defs[*def].node, path, buffered));
            }
            Kind::Any if node.keeps_digits && buffered => add(
                Severity::Note,
                "a number that serde's buffer would round is rejected",
                unbuffer,
            ),
            Kind::Any if shape.is_derived() => add(
                Severity::Note,
                "an integer beyond 64 bits is rejected",
                None,
            ),
            Kind::Number { single: true } if shape.is_derived() => add(
                Severity::Note,
                "a number beyond the range of `f32` is rejected",
                None,
            ),
            Kind::Integer(Some(ints)) if buffered && ints.max > u64::MAX.into() => {
                add(
                    Severity::Warning,
                    "serde's buffer cannot carry a 128-bit integer, so it is rejected",
                    unbuffer,
                );
            }
            Kind::Enum(choices) if dialect == Dialect::Anthropic => {
                let mut folded = std::collections::HashSet::new();
                if !choices
                    .iter()
                    .all(|choice| folded.insert(choice.value.to_string().to_lowercase()))
                {
                    let message = "anthropic may change the capitals of an enum value, and two differ only in those";
                    add(Severity::Warning, message, Some("rename one"));
                }
            }
            Kind::Object(object) => {
                if let Rest::Entries(entry) = &object.rest {
                    if (buffered || entry.0.buffered)
                        && shape.takes(&entry.0, json::Kind::Number)
                        && !shape.takes(&entry.0, json::Kind::String)
                    {
                        add(
                            Severity::Warning,
                            "serde's buffer cannot carry an integer key, so it is rejected",
                            unbuffer,
                        );
                    }
                    pending.extend(
                        [&entry.0, &entry.1].map(|node| (node, format!("{path}.*"), buffered)),
                    );
                }
                let props = object.props.iter().rev();
                pending.extend(props.map(|prop| {
                    (
                        &prop.node,
                        format!("{path}{}", KeySegment(&prop.name)),
                        buffered,
                    )
                }));
            }
            Kind::Array { item, .. } => pending.push((item, format!("{path}[*]"), buffered)),
            Kind::Tuple(items) => {
                pending.extend(
                    items
                        .iter()
                        .enumerate()
                        .map(|(at, item)| (item, format!("{path}[{at}]"), buffered)),
                );
            }
            Kind::Union(branches) => pending.extend(
                branches
                    .iter()
                    .rev()
                    .map(|node| (node, path.clone(), buffered)),
            ),
            _ => {}
        }
    }
    findings.sort_by_key(|finding| finding.severity);
    findings.dedup();
}
