//! Checks that the JSON of a type, and of each of its variants and fields, can be described.

use quote::ToTokens;
use syn::{Expr, Member, Type};

use crate::errors::Errors;
use crate::formats::is_standard_format;
use crate::parse::{Attrs, Field, Invariant, Model, Rule, Variant};

pub(super) fn check(model: &Model<'_>, errors: &mut Errors) {
    owns_its_data(model, errors);
    is_not_remote(model, errors);
    twin_has_named_fields(model, errors);
    // The variants and fields of a type that is read through another have no JSON of their own.
    if model.read_through().is_none() {
        for variant in model.variants() {
            variant_has_known_shape(variant, errors);
        }
        for field in model.fields() {
            field_has_known_shape(field, errors);
        }
    }
    for field in model.fields() {
        required_field_has_key(field, errors);
        hidden_field_has_a_default(model, field, errors);
        shown_default_exists(model, field, errors);
        field_has_json_of_its_own(model, field, errors);
        for invariant in &field.attrs.invariants {
            is_no_rule_of_another_crate(invariant, errors);
        }
    }
}

/// The model never gives a hidden field, so serde must be able to do without its key.
fn hidden_field_has_a_default(model: &Model<'_>, field: &Field<'_>, errors: &mut Errors) {
    let Some(hidden) = &field.attrs.hidden else {
        return;
    };
    let has_key = matches!(field.member, Member::Named(_))
        && !field.is_flattened
        && !field.is_transparent
        && !field.is_skipped;
    let is_option = matches!(field.ty, Type::Path(ty) if ty.path.segments.last().is_some_and(|last| last.ident == "Option"));
    let has_default = field.default.is_some()
        || model.has_default
        || (is_option && field.deserialize_with.is_none());
    if !has_key {
        errors.at(
            hidden,
            "`hidden` is for a field that serde reads by its own key",
        );
    } else if !has_default {
        errors.at(hidden, "the model never gives a hidden field, so add `#[serde(default)]`, or make it an `Option`");
    }
}

/// The model would be told nothing, or what it must not know.
fn shown_default_exists(model: &Model<'_>, field: &Field<'_>, errors: &mut Errors) {
    let Some(option) = &field.attrs.show_default else {
        return;
    };
    if field.attrs.hidden.is_some() {
        errors.at(
            option,
            "the model is told nothing of a hidden field; remove `show_default`",
        );
    } else if field.default.is_none() && !model.has_default {
        errors.at(
            option,
            "this field has no default to show; add `#[serde(default)]`",
        );
    }
}

/// A type that is read through another has that one's JSON, so these options of its fields would
/// check nothing. With `from`, no key leads to a hidden field.
fn field_has_json_of_its_own(model: &Model<'_>, field: &Field<'_>, errors: &mut Errors) {
    let attrs = &field.attrs;
    let hidden = attrs
        .hidden
        .as_ref()
        .filter(|_| model.converted_from.is_none());
    let options = [
        hidden.map(ToTokens::to_token_stream),
        attrs.required.as_ref().map(ToTokens::to_token_stream),
        attrs.format.as_ref().map(ToTokens::to_token_stream),
    ];
    for option in options
        .into_iter()
        .flatten()
        .filter(|_| model.read_through().is_some())
    {
        let message =
            "this type is read through another, so this would not be checked; move it to that type";
        errors.at(option, message);
    }
}

/// A rule that looks as if it ran, and does not, is a wrong accept.
pub(super) fn every_rule_runs(model: &Model<'_>, errors: &mut Errors) {
    const ELSEWHERE: &str = "if your own code checks it, write `#[contract(checked_elsewhere)]`";
    let unseen: Vec<_> = model
        .all_fields()
        .filter(|field| field.is_skipped || field.attrs.hidden.is_some())
        .map(|field| &field.attrs)
        .chain(
            model
                .variants()
                .iter()
                .filter(|each| each.is_skipped)
                .map(|each| &each.attrs),
        )
        .collect();
    for attrs in model
        .all_attrs()
        .into_iter()
        .filter(|attrs| !attrs.is_checked_elsewhere)
    {
        let is_unseen = unseen.iter().any(|other| std::ptr::eq(*other, attrs));
        for rule in &attrs.foreign_rules {
            let fix = match rule.attribute.to_string().as_str() {
                _ if rule.is_skip() && is_unseen => continue,
                _ if rule.is_skip() => "write `#[contract(hidden)]` or `#[serde(skip)]` too",
                "garde" => {
                    "write it as an `#[invariant(..)]`, or put `#[contract(garde)]` on the type"
                }
                _ => "write it as an `#[invariant(..)]`",
            };
            let owner = &rule.attribute;
            errors.at(
                &rule.name,
                format!("the contract does not apply this `#[{owner}(..)]`; {fix}; {ELSEWHERE}"),
            );
        }
        if let Some(name) = &attrs.format
            && !is_standard_format(&name.value())
        {
            let message = format!(
                "this is no format of JSON Schema, so it would not be checked; write an `#[invariant(..)]` for it; {ELSEWHERE}"
            );
            errors.at(name, message);
        }
    }
}

/// garde and validator have these words as rules. Here they would be read as variables.
fn is_no_rule_of_another_crate(invariant: &Invariant, errors: &mut Errors) {
    for rule in &invariant.rules {
        match rule {
            Rule::Each(_, inner) => is_no_rule_of_another_crate(inner, errors),
            Rule::Expression(Expr::Path(word)) => {
                let message = match word.path.get_ident().map(ToString::to_string).as_deref() {
                    Some("email") => "write `format = \"email\"`",
                    Some("url" | "uri") => "write `format = \"uri\"`",
                    Some("ip" | "ipv4" | "ipv6") => {
                        "give the field the type `IpAddr`, `Ipv4Addr` or `Ipv6Addr`"
                    }
                    Some("required") => "write `#[contract(required)]`, or drop the `Option`",
                    Some("dive" | "nested") => {
                        "remove this, since the rules of a nested contract always run"
                    }
                    _ => continue,
                };
                errors.at(word, message);
            }
            _ => {}
        }
    }
}

/// A context is found by its `TypeId`, which a type that borrows does not have.
pub(super) fn context_does_not_borrow(attrs: &Attrs, errors: &mut Errors) {
    let Some(context) = &attrs.context else {
        return;
    };
    let text = context.to_token_stream().to_string();
    let has_lifetime = text.replace("'static", "").contains('\'') && !text.contains("for <");
    if has_lifetime || matches!(context, Type::Reference(reference) if reference.lifetime.is_none())
    {
        let message = "a context cannot borrow; let it own its data, or name the type behind the reference, as in `context = str`";
        errors.at(context, message);
    }
}

/// An accepted value outlives the reply that it was read from, so it cannot borrow from it.
fn owns_its_data(model: &Model<'_>, errors: &mut Errors) {
    for lifetime in model.input.generics.lifetimes() {
        let message =
            "a contract owns its data; use `String` or `Cow<'static, str>`, and drop the lifetime";
        errors.at(lifetime, message);
    }
}

/// A twin shows one field while another is still to come, which only a plain struct allows.
fn twin_has_named_fields(model: &Model<'_>, errors: &mut Errors) {
    if let Some(partial) = &model.attrs.partial
        && model.named_fields().is_none()
    {
        let message = "`partial` is for a struct that is read by its named fields; any other type \
                       appears when it is whole";
        errors.at(partial, message);
    }
}

/// For a `remote` definition serde writes a plain function, and no `Deserialize` impl.
fn is_not_remote(model: &Model<'_>, errors: &mut Errors) {
    if let Some(remote) = &model.remote {
        let message = "a `remote` definition is no contract; put `#[contract(as = ..)]` on the \
                       field that uses it";
        errors.at(remote, message);
    }
}

/// A function may read any JSON at all, and a variant cannot take `as` to say which.
fn variant_has_known_shape(variant: &Variant<'_>, errors: &mut Errors) {
    if let Some(function) = &variant.deserialize_with {
        let message = "the JSON shape of this variant is not known; move `deserialize_with` to \
                       its field, with `#[contract(as = ..)]`";
        errors.at(function, message);
    }
}

/// A function may read any JSON at all, so a schema made from the field's type could be wrong.
fn field_has_known_shape(field: &Field<'_>, errors: &mut Errors) {
    if let Some(function) = &field.deserialize_with
        && field.is_plain()
    {
        let message = "the JSON shape that this function reads is not known; add \
                       `#[contract(as = String)]`, with the type that it reads";
        errors.at(function, message);
    }
}

/// A flattened or skipped field has no key, so `required` would promise a check that is not made.
fn required_field_has_key(field: &Field<'_>, errors: &mut Errors) {
    if let Some(required) = &field.attrs.required
        && (field.is_flattened || field.is_skipped)
    {
        let message = "this field has no key of its own to require; remove `required`";
        errors.at(required, message);
    }
}

/// A field has one schema, so either `opaque` or `as` would have to be ignored.
pub(super) fn shape_is_given_once(attrs: &Attrs, errors: &mut Errors) {
    if let Some(opaque) = &attrs.opaque
        && attrs.as_type.is_some()
    {
        let message = "`opaque` and `as` both give the field's shape; keep one";
        errors.at(opaque, message);
    }
}
