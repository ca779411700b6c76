//! Finds the fields that are known to lead a model to a wrong answer.

use crate::json;
use crate::json::path::KeySegment;
use crate::shape::{Kind, Node, Presence, Prop, Shape};
use crate::verdict::{Finding, Severity};

/// A text field whose name ends in one of these holds the model's reasoning.
const REASONS: [&str; 10] = [
    "reason",
    "reasons",
    "reasoning",
    "rationale",
    "explanation",
    "justification",
    "analysis",
    "thought",
    "thoughts",
    "why",
];

/// A field whose name ends in one of these is a verdict, whatever its type.
const VERDICTS: [&str; 7] = [
    "verdict", "answer", "decision", "score", "grade", "rating", "label",
];

/// The notes on the fields of the object at `path`.
pub(super) fn notes(shape: &Shape, props: &[Prop], path: &str) -> Vec<Finding> {
    let note = |prop: &Prop, message: &str, fix| {
        let path = format!("{path}{}", KeySegment(&prop.name));
        Finding::new(Severity::Note, &path, message, Some(fix))
    };
    let mut notes = Vec::new();
    let mut verdict: Option<&Prop> = None;
    for prop in props {
        if is_forced_quote(shape, prop) {
            let message = "this quote cannot be `null`, so the model must pick some words even if the source does not say";
            notes.push(note(prop, message, "make it optional"));
        }
        if let Some(verdict) = verdict
            && is_reason(shape, prop)
        {
            let message = format!(
                "this reason comes after `{}`, so the model has decided before it reasons",
                verdict.name
            );
            notes.push(note(prop, &message, "put the reason first"));
        }
        if verdict.is_none() && is_verdict(shape, prop) {
            verdict = Some(prop);
        }
    }
    notes
}

fn is_forced_quote(shape: &Shape, prop: &Prop) -> bool {
    prop.presence == Presence::Required
        && shape.stands_for(&prop.node, |node| node.is_quote)
        && !shape.takes(&prop.node, json::Kind::Null)
}

fn is_reason(shape: &Shape, prop: &Prop) -> bool {
    let is_prose = |node: &Node| match node.kind {
        Kind::String(None) => node.list.is_none(),
        Kind::Array { .. } => true,
        _ => false,
    };
    is_named_as(prop, &REASONS) && shape.stands_for(&prop.node, is_prose)
}

fn is_verdict(shape: &Shape, prop: &Prop) -> bool {
    let is_choice = |node: &Node| match &node.kind {
        Kind::Boolean => true,
        Kind::Enum(choices) => choices.len() > 1,
        _ => node.list.is_some(),
    };
    is_named_as(prop, &VERDICTS) || shape.stands_for(&prop.node, is_choice)
}

fn is_named_as(prop: &Prop, endings: &[&str]) -> bool {
    let name = prop.name.to_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}
