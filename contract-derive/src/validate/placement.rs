//! Checks that each invariant suits the place where it stands.

use quote::ToTokens;
use syn::{Expr, Member};

use crate::errors::Errors;
use crate::mention::mention;
use crate::parse::{Fields, Invariant, Model, Rule};

/// What an invariant stands on.
#[derive(Clone, Copy)]
enum Holder<'a> {
    /// A struct or a variant, with its fields.
    Fields(&'a Fields<'a>),
    /// An enum as a whole.
    Enum,
    /// A field, or an item inside `each`.
    Value,
}

pub(super) fn check(model: &Model<'_>, errors: &mut Errors) {
    let own = model.struct_fields().map_or(Holder::Enum, Holder::Fields);
    for invariant in &model.attrs.invariants {
        check_invariant(model, invariant, own, errors);
    }
    for variant in model.variants() {
        for invariant in &variant.attrs.invariants {
            check_invariant(model, invariant, Holder::Fields(&variant.fields), errors);
        }
    }
    for field in model.fields() {
        for invariant in &field.attrs.invariants {
            check_invariant(model, invariant, Holder::Value, errors);
        }
    }
}

fn check_invariant(
    model: &Model<'_>,
    invariant: &Invariant,
    holder: Holder<'_>,
    errors: &mut Errors,
) {
    let Invariant {
        rules,
        at,
        // These options mean the same in every place.
        message: _,
        code: _,
        retry: _,
        warn: _,
        approval: _,
    } = invariant;
    if let Some(at) = at {
        at_names_a_field(at, holder, errors);
    }
    for rule in rules {
        if let Rule::Each(_, inner) = rule {
            check_invariant(model, inner, Holder::Value, errors);
        }
        rule_has_a_value(rule, holder, errors);
        for code in rule.user_code() {
            context_is_declared(code, model, holder, errors);
            // A source that has no `ctx` has an error of its own.
            if !matches!(rule, Rule::QuoteOf(..)) || mention(code, "ctx").is_some() {
                field_does_not_see_self(code, holder, errors);
            }
        }
    }
}

/// `at` becomes the path of the violation, so it must lead to something in the reply.
fn at_names_a_field(at: &Member, holder: Holder<'_>, errors: &mut Errors) {
    let Holder::Fields(fields) = holder else {
        let message = "`at` names a field of the struct or the variant that the invariant stands \
                       on; remove it here";
        errors.at(at, message);
        return;
    };
    if fields.get(at).is_none() {
        let members = fields.list.iter().map(|field| &field.member);
        let names: Vec<_> = members.map(|m| m.to_token_stream().to_string()).collect();
        let names = names.join("`, `");
        errors.at(at, format!("no such field; expected one of `{names}`"));
    }
}

/// A rule such as `range` tests one value. A type or a variant has one only if it is a newtype or
/// is transparent.
fn rule_has_a_value(rule: &Rule, holder: Holder<'_>, errors: &mut Errors) {
    let has_one_value = match holder {
        Holder::Fields(fields) => fields.sole().is_some(),
        Holder::Enum => false,
        Holder::Value => true,
    };
    if !has_one_value && let Some(token) = rule.single_value_token() {
        errors.at(token, "this rule is for one value; move it to a field");
    }
}

/// Without a context the compiler would only say that `ctx` is not found. A variant's rules see its
/// fields by name, so a field that is called `ctx` needs no context.
fn context_is_declared(code: &Expr, model: &Model<'_>, holder: Holder<'_>, errors: &mut Errors) {
    let Some(ctx) = mention(code, "ctx") else {
        return;
    };
    let is_field = match holder {
        Holder::Fields(fields) => fields.get(&Member::Named(ctx.clone())).is_some(),
        Holder::Enum | Holder::Value => false,
    };
    if model.attrs.context.is_none() && !is_field {
        let message = "`ctx` needs `#[contract(context = YourType)]` on the type";
        errors.at(ctx, message);
    }
}

/// A field's rule runs before the other fields have passed theirs, so it must not rely on them.
fn field_does_not_see_self(code: &Expr, holder: Holder<'_>, errors: &mut Errors) {
    if matches!(holder, Holder::Value)
        && let Some(this) = mention(code, "self")
    {
        let message = "a field's invariant sees `value`; to compare fields, put the invariant on \
                       the type, with `at`";
        errors.at(this, message);
    }
}
