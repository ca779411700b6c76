//! Checks that the JSON of a type, and of each of its variants and fields, can be described.

use crate::errors::Errors;
use crate::parse::{Attrs, Field, Model, Variant};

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
