//! Checks an enum that derives `LlmTools`.

use std::collections::HashSet;

use crate::errors::Errors;
use crate::parse::{Arguments, Field, Model, Tool, ToolSet};

pub(super) fn check(set: &ToolSet<'_>, errors: &mut Errors) {
    is_not_generic(set.model, errors);
    has_no_invariants_of_its_own(set.model, errors);
    names_are_distinct(&set.tools, errors);
    for tool in &set.tools {
        match tool.arguments {
            Arguments::Contract(field) | Arguments::Accepted(field, _) => {
                invariants_are_on_the_contract(tool, field, errors);
                shape_is_on_the_contract(field, errors);
            }
            Arguments::Fields { .. } => {}
        }
    }
}

/// A variant's fields are copied into a struct of their own, which cannot see a type parameter.
fn is_not_generic(model: &Model<'_>, errors: &mut Errors) {
    let generics = &model.input.generics;
    if !generics.params.is_empty() {
        let message = "a tool set cannot be generic; name the types in its variants";
        errors.at(generics, message);
    }
}

/// Only the arguments of a call are checked, so a rule on the enum would never run.
fn has_no_invariants_of_its_own(model: &Model<'_>, errors: &mut Errors) {
    for attribute in &model.input.attrs {
        if attribute.path().is_ident("invariant") {
            let message = "move this invariant to the tool that it is about";
            errors.at(attribute, message);
        }
    }
}

/// A call finds its tool by name, so the second of two could never be called.
fn names_are_distinct(tools: &[Tool<'_>], errors: &mut Errors) {
    let mut seen = HashSet::new();
    for Tool { name, variant, .. } in tools {
        if !seen.insert(name) {
            let message = format!("two tools are named `{name}`; rename one");
            errors.at(&variant.ident, message);
        }
    }
}

/// A variant that holds a contract is checked as that contract, so any other rule would never run.
fn invariants_are_on_the_contract(tool: &Tool<'_>, field: &Field<'_>, errors: &mut Errors) {
    if !tool.variant.attrs.invariants.is_empty() || !field.attrs.invariants.is_empty() {
        let message = "move this tool's invariants to the type of its arguments";
        errors.at(&tool.variant.ident, message);
    }
}

/// A variant that holds a contract has that contract's schema, so `as` would have no effect.
fn shape_is_on_the_contract(field: &Field<'_>, errors: &mut Errors) {
    if let Some(as_type) = &field.attrs.as_type {
        let message = "a tool's arguments are read as their own type; move `as` to that type";
        errors.at(as_type, message);
    }
}
