//! Finds what the check enforces beyond any schema, and what a provider is known to handle badly.

use std::collections::HashSet;

use super::{Dialect, habits, traps};
use crate::json;
use crate::json::path::KeySegment;
use crate::shape::{Choice, Fork, Kind, Node, Rest, Shape, Test, add_remarks};
use crate::verdict::{Finding, Severity};

/// The fix for a value that serde's buffer cannot carry.
const AVOID_BUFFER: &str = "use a string, or move it out of the tagged, untagged or flattened type";

/// Adds the advice on every node of `shape`, and sorts `findings` with the gravest first.
pub(super) fn advise(shape: &Shape, dialect: Dialect, findings: &mut Vec<Finding>) {
    let forks = if shape.is_derived() {
        shape.forks()
    } else {
        Vec::new()
    };
    let mut adviser = Adviser {
        shape,
        dialect,
        forks,
        findings,
    };
    // A definition is visited once inside serde's buffer and once outside, as the advice differs.
    let mut visited = HashSet::new();
    let mut pending = vec![Visit {
        node: &shape.root,
        path: "$".to_owned(),
        is_buffered: shape.root.buffered,
    }];
    while let Some(visit) = pending.pop() {
        adviser.advise_on(&visit);
        if let Kind::Ref(def) = visit.node.kind
            && !visited.insert((def, visit.is_buffered))
        {
            continue;
        }
        pending.extend(visit.inner_visits(shape));
    }
    findings.sort_by_key(|finding| finding.severity);
    findings.dedup();
}

/// A node, and where it stands.
struct Visit<'a> {
    node: &'a Node,
    path: String,
    /// serde buffers this value, or one that it stands in.
    is_buffered: bool,
}

impl<'a> Visit<'a> {
    /// The nodes directly inside this one. The last is visited first.
    fn inner_visits(&self, shape: &'a Shape) -> Vec<Self> {
        let inner = |node: &'a Node, segment: &str| Visit {
            node,
            path: format!("{}{segment}", self.path),
            is_buffered: self.is_buffered || node.buffered,
        };
        match &self.node.kind {
            Kind::Ref(def) => vec![inner(&shape.defs[*def].node, "")],
            Kind::Array { item, .. } => vec![inner(item, "[*]")],
            Kind::Tuple(items) => {
                let items = items.iter().enumerate();
                items
                    .map(|(index, item)| inner(item, &format!("[{index}]")))
                    .collect()
            }
            Kind::Union(branches) => branches.iter().rev().map(|node| inner(node, "")).collect(),
            Kind::Object(object) => {
                let mut visits = Vec::new();
                if let Rest::Entries(entry) = &object.rest {
                    visits.extend([inner(&entry.0, ".*"), inner(&entry.1, ".*")]);
                }
                for prop in object.props.iter().rev() {
                    visits.push(inner(&prop.node, &KeySegment(&prop.name).to_string()));
                }
                visits
            }
            _ => Vec::new(),
        }
    }
}

struct Adviser<'a> {
    shape: &'a Shape,
    dialect: Dialect,
    forks: Vec<Fork<'a>>,
    findings: &'a mut Vec<Finding>,
}

impl Adviser<'_> {
    fn advise_on(&mut self, visit: &Visit<'_>) {
        add_remarks(self.shape, visit.node, &visit.path, self.findings);
        for trap in traps::at(self.shape, &self.forks, visit.node) {
            self.warn(visit, trap.problem, trap.fix);
        }
        if let Kind::Object(object) = &visit.node.kind {
            for note in habits::notes(self.shape, &object.props, &visit.path) {
                self.add(note);
            }
        }
        self.advise_on_probes(visit);
        self.advise_on_numbers(visit);
        if let Kind::Enum(choices) = &visit.node.kind
            && !self.dialect.profile().keeps_case_of_enums
            && two_differ_only_in_case(choices)
        {
            let problem = format!(
                "{} may change the capitals of an enum value, and two differ only in those",
                self.dialect
            );
            self.warn(visit, &problem, "rename one");
        }
    }

    /// Tells of the questions that are put to the Rust type itself, which no schema can say.
    fn advise_on_probes(&mut self, visit: &Visit<'_>) {
        for probe in &visit.node.probes {
            match probe.test {
                Test::Holds(_) | Test::Present(_) => {
                    self.note(visit, "the Rust type may refuse a value of the right shape", None);
                }
                Test::Variant(..) => self.note(
                    visit,
                    "a value is rejected if serde reads it as another variant than the schema matched",
                    Some("put the variant with more fields first, or use a tag"),
                ),
                Test::Repeat(_) | Test::Rules(_) | Test::Lacks(_) => {}
            }
        }
    }

    /// Tells of numbers that fit the schema, but that the Rust type or serde's buffer cannot hold.
    fn advise_on_numbers(&mut self, visit: &Visit<'_>) {
        let is_derived = self.shape.is_derived();
        match &visit.node.kind {
            Kind::Any if visit.node.keeps_digits && visit.is_buffered => {
                let message = "a number that serde's buffer would round is rejected";
                self.note(visit, message, Some(AVOID_BUFFER));
            }
            Kind::Any if is_derived => {
                self.note(visit, "an integer beyond 64 bits is rejected", None);
            }
            Kind::Number { single: true } if is_derived => {
                self.note(
                    visit,
                    "a number beyond the range of `f32` is rejected",
                    None,
                );
            }
            Kind::Integer(Some(ints)) if visit.is_buffered && ints.max > u64::MAX.into() => {
                let problem = "serde's buffer cannot carry a 128-bit integer, so it is rejected";
                self.warn(visit, problem, AVOID_BUFFER);
            }
            Kind::Object(object) => {
                if let Rest::Entries(entry) = &object.rest
                    && (visit.is_buffered || entry.0.buffered)
                    && self.shape.takes(&entry.0, json::Kind::Number)
                    && !self.shape.takes(&entry.0, json::Kind::String)
                {
                    let problem = "serde's buffer cannot carry an integer key, so it is rejected";
                    self.warn(visit, problem, AVOID_BUFFER);
                }
            }
            _ => {}
        }
    }

    fn warn(&mut self, visit: &Visit<'_>, problem: &str, fix: &str) {
        self.add(Finding::new(
            Severity::Warning,
            &visit.path,
            problem,
            Some(fix),
        ));
    }

    fn note(&mut self, visit: &Visit<'_>, message: &str, fix: Option<&str>) {
        self.add(Finding::new(Severity::Note, &visit.path, message, fix));
    }

    fn add(&mut self, finding: Finding) {
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }
}

fn two_differ_only_in_case(choices: &[Choice]) -> bool {
    let lowercase = choices
        .iter()
        .map(|choice| choice.value.to_string().to_lowercase());
    lowercase.collect::<HashSet<_>>().len() < choices.len()
}
