//! Checks the arguments of each rule, and refuses a rule that every value or no value would pass.

use std::cmp::Ordering;

use syn::Expr;

use super::literals::{bound_fault, pattern_fault};
use crate::errors::Errors;
use crate::formats::is_standard_format;
use crate::mention::mention;
use crate::parse::{Bound, Bounds, Invariant, QuoteSource, Rule};

/// The outcome of one check on a range. The error is the message for the user.
type Checked = Result<(), &'static str>;

pub(super) fn check(invariant: &Invariant, errors: &mut Errors) {
    if let Some(warn) = &invariant.warn
        && invariant.retry
    {
        errors.at(
            warn,
            "`warn` keeps the value, so there is nothing to `retry`; keep one",
        );
    }
    for rule in &invariant.rules {
        match rule {
            Rule::Range(_, bounds) => {
                if let Err(message) = check_range(bounds) {
                    errors.at(&bounds.original, message);
                }
            }
            Rule::Length(_, bounds) => {
                if let Err(message) = check_length(bounds) {
                    errors.at(&bounds.original, message);
                }
            }
            Rule::Pattern(pattern) => check_pattern(pattern, errors),
            Rule::Format(name) => {
                if !is_standard_format(&name.value()) {
                    let message = "this is no format of JSON Schema, such as \"email\" or \"uri\"; use a `pattern`";
                    errors.at(name, message);
                }
            }
            Rule::OneOf(_, list) => check_list(list, errors),
            Rule::QuoteOf(_, quotation) => {
                if let QuoteSource::Context(source) = &quotation.source
                    && mention(source, "ctx").is_none()
                {
                    let message = "the source is a text in the context, as in `quote_of = ctx.text`, \
                                   or a field beside this one, as in `quote_of = self.evidence`";
                    errors.at(source, message);
                }
            }
            Rule::Each(_, inner) => check(inner, errors),
            // The compiler checks the user's own code, and the paths of an origin.
            Rule::Expression(_) | Rule::With(_) | Rule::Origin(..) => {}
        }
    }
}

/// The list goes into the schema, which is written before there is a value.
fn check_list(list: &Expr, errors: &mut Errors) {
    if let Some(name) = mention(list, "value").or_else(|| mention(list, "self")) {
        errors.at(
            name,
            "the list cannot depend on the reply; use an expression or `with` for that",
        );
    }
    if matches!(list, Expr::Array(array) if array.elems.is_empty()) {
        errors.at(list, "this list is empty, so no value could pass");
    }
}

fn check_range(bounds: &Bounds) -> Checked {
    has_an_end(bounds)?;
    strings_are_values(bounds)?;
    is_not_empty(bounds.low.as_ref(), bounds)
}

fn check_length(bounds: &Bounds) -> Checked {
    has_an_end(bounds)?;
    ends_are_counts(bounds)?;
    // A length with no lower bound starts at zero, which makes `..0` empty.
    is_not_empty(bounds.low.as_ref().or(Some(&Bound::Integer(0))), bounds)
}

/// `..` would look like a rule and check nothing.
fn has_an_end(bounds: &Bounds) -> Checked {
    if bounds.low.is_none() && bounds.high.is_none() {
        return Err("this range rules nothing out; give it a start or an end");
    }
    Ok(())
}

/// A length is compared as a `usize`. The compiler checks that for a bound that is an expression.
fn ends_are_counts(bounds: &Bounds) -> Checked {
    let is_count = |bound: &Bound| matches!(bound, Bound::Integer(0..) | Bound::Expression(_));
    if !bounds.iter().all(is_count) {
        return Err("a length is a whole number, 0 or more");
    }
    Ok(())
}

/// A string is parsed only at run time, where one that no type reads would reject every reply.
fn strings_are_values(bounds: &Bounds) -> Checked {
    for bound in bounds.iter() {
        if let Bound::Written(text) = bound
            && let Some(message) = bound_fault(text)
        {
            return Err(message);
        }
    }
    Ok(())
}

/// An empty range would reject every reply.
fn is_not_empty(low: Option<&Bound>, bounds: &Bounds) -> Checked {
    let (Some(low), Some(high)) = (low, &bounds.high) else {
        return Ok(());
    };
    match order(low, high) {
        Some(Ordering::Greater) => {
            Err("this range is empty, so no value could pass; put the smaller end first")
        }
        Some(Ordering::Equal) if !bounds.inclusive => {
            Err("this range is empty, so no value could pass; write `..=` to include its end")
        }
        _ => Ok(()),
    }
}

/// Orders two bounds, if that can be done without knowing their type.
fn order(low: &Bound, high: &Bound) -> Option<Ordering> {
    const DATE_LENGTH: usize = "2026-01-31".len();
    match (low, high) {
        (Bound::Integer(low), Bound::Integer(high)) => Some(low.cmp(high)),
        // Dates that are written in full have the same order as their text.
        (Bound::Written(first), Bound::Written(last))
            if number(low).is_none() && first.len() == DATE_LENGTH && last.len() == DATE_LENGTH =>
        {
            Some(first.cmp(last))
        }
        _ => number(low)?.partial_cmp(&number(high)?),
    }
}

fn number(bound: &Bound) -> Option<f64> {
    match bound {
        Bound::Integer(value) => Some(*value as f64),
        Bound::Fraction(text) | Bound::Written(text) => text.parse().ok(),
        Bound::Expression(_) => None,
    }
}

/// The text of a constant is not known here, so `lint` checks that.
fn check_pattern(pattern: &syn::Expr, errors: &mut Errors) {
    match pattern {
        syn::Expr::Lit(syn::ExprLit {
            lit: syn::Lit::Str(text),
            ..
        }) => {
            if let Some(message) = pattern_fault(&text.value()) {
                errors.at(pattern, message);
            }
        }
        syn::Expr::Path(_) | syn::Expr::Macro(_) => {}
        _ => errors.at(
            pattern,
            "a `pattern` is a string literal or a constant; for any other, use an expression",
        ),
    }
}
