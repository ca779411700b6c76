//! The second stage: refuses what is well formed but cannot work.
//!
//! Each check is one function, with its reason above it. To add one, write it in the file for its
//! subject, call it from the function at the top of that file, and give it a case in
//! `diagnostics/`. A check that needs to know a type cannot be made here. That is left to a trait
//! bound in the generated code, or to `lint`.
//!
//! - `item` checks the type, its variants and its fields, and `tool_set` checks a set of tools.
//! - `placement` checks that an invariant suits the place where it stands, and `siblings` that a
//!   field which another quotes can serve as its source.
//! - `rule` checks the arguments of each rule, and `literals` the text of patterns and bounds.

mod item;
mod literals;
mod placement;
mod rule;
mod siblings;
mod tool_set;

use crate::errors::Errors;
use crate::parse::{Model, ToolSet};

pub(crate) fn contract(model: &Model<'_>, errors: &mut Errors) {
    attributes(model, errors);
    item::check(model, errors);
    placement::check(model, errors);
    siblings::check(model, errors);
}

/// The fields of a tool become a struct that derives `LlmContract`, which checks the rest.
pub(crate) fn tools(set: &ToolSet<'_>, errors: &mut Errors) {
    attributes(set.model, errors);
    tool_set::check(set, errors);
    let attrs = &set.model.attrs;
    if attrs.name.is_some()
        || attrs.garde.is_some()
        || attrs.bound.is_some()
        || attrs.format.is_some()
        || !attrs.examples.is_empty()
    {
        let message =
            "a tool set takes only `context`, `partial`, `retry` and `crate` in `#[contract(..)]`";
        errors.at(&set.model.input.ident, message);
    }
}

/// Checks what each attribute says by itself, wherever it stands.
fn attributes(model: &Model<'_>, errors: &mut Errors) {
    item::every_rule_runs(model, errors);
    for attrs in model.all_attrs() {
        item::shape_is_given_once(attrs, errors);
        item::context_does_not_borrow(attrs, errors);
        for invariant in &attrs.invariants {
            rule::check(invariant, errors);
        }
    }
}
