//! Builds the model with serde's own parser, so that the two derives agree on every name.
//!
//! That parser promises no stable API, so its types stay in this file.

use std::collections::BTreeSet;

use proc_macro2::Span;
use serde_derive_internals::name::{MultiName, Name};
use serde_derive_internals::{Ctxt, Derive, ast, attr};
use syn::{DeriveInput, ExprPath, Ident};

use super::attrs::Site;
use super::{Attrs, Body, Field, FieldDefault, Fields, Model, Style, Tagging, Variant};
use crate::errors::Errors;

/// Reads the item. It returns `None` if serde refuses it. A mistake in one of our own attributes
/// only drops that attribute, so that the next stage can look for more.
pub(crate) fn model<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Option<Model<'a>> {
    let serde_errors = Ctxt::new();
    let private = Ident::new("__private", Span::call_site());
    let container = ast::Container::from_ast(&serde_errors, input, Derive::Deserialize, &private);
    errors.keep(serde_errors.check())?;
    let ast::Container { attrs, data, .. } = container?;

    let body = match data {
        ast::Data::Struct(style, list) => Body::Struct(fields(style, list, errors)),
        ast::Data::Enum(list) => {
            Body::Enum(list.into_iter().map(|each| variant(each, errors)).collect())
        }
    };
    let mut model = Model {
        input,
        name: json_name(attrs.name()),
        tagging: tagging(attrs.tag()),
        has_default: !attrs.default().is_none(),
        default_function: default_function(attrs.default()),
        denies_unknown_fields: attrs.deny_unknown_fields(),
        converted_from: attrs.type_from().or(attrs.type_try_from()).cloned(),
        has_into: attrs.type_into().is_some(),
        remote: attrs.remote().cloned(),
        attrs: Attrs::parse(&input.attrs, Site::Type, errors),
        body,
    };
    model.hand_down_options();
    model.complete_quotations();
    Some(model)
}

fn default_function(default: &attr::Default) -> Option<ExprPath> {
    match default {
        attr::Default::Path(function) => Some(function.clone()),
        attr::Default::None | attr::Default::Default => None,
    }
}

fn variant<'a>(variant: ast::Variant<'a>, errors: &mut Errors) -> Variant<'a> {
    let serde = variant.attrs;
    Variant {
        original: variant.original,
        ident: variant.ident,
        name: json_name(serde.name()),
        aliases: other_names(serde.aliases(), serde.name()),
        is_skipped: serde.skip_deserializing(),
        is_untagged: serde.untagged(),
        deserialize_with: serde.deserialize_with().cloned(),
        attrs: Attrs::parse(&variant.original.attrs, Site::Variant, errors),
        fields: fields(variant.style, variant.fields, errors),
    }
}

fn fields<'a>(style: ast::Style, list: Vec<ast::Field<'a>>, errors: &mut Errors) -> Fields<'a> {
    Fields {
        style: match style {
            ast::Style::Struct => Style::Named,
            ast::Style::Newtype => Style::Newtype,
            ast::Style::Tuple => Style::Tuple,
            ast::Style::Unit => Style::Unit,
        },
        list: list.into_iter().map(|each| field(each, errors)).collect(),
    }
}

fn field<'a>(field: ast::Field<'a>, errors: &mut Errors) -> Field<'a> {
    let serde = field.attrs;
    Field {
        original: field.original,
        member: field.member,
        ty: field.ty,
        name: json_name(serde.name()),
        aliases: other_names(serde.aliases(), serde.name()),
        default: match serde.default() {
            attr::Default::None => None,
            attr::Default::Default => Some(FieldDefault::Trait),
            attr::Default::Path(_) => Some(FieldDefault::Function),
        },
        default_function: default_function(serde.default()),
        is_skipped: serde.skip_deserializing(),
        is_flattened: serde.flatten(),
        is_transparent: serde.transparent(),
        deserialize_with: serde.deserialize_with().cloned(),
        attrs: Attrs::parse(&field.original.attrs, Site::Field, errors),
    }
}

fn tagging(tag: &attr::TagType) -> Tagging {
    match tag {
        attr::TagType::External => Tagging::External,
        attr::TagType::Internal { tag } => Tagging::Internal { tag: tag.clone() },
        attr::TagType::Adjacent { tag, content } => Tagging::Adjacent {
            tag: tag.clone(),
            content: content.clone(),
        },
        attr::TagType::None => Tagging::Untagged,
    }
}

fn json_name(name: &MultiName) -> String {
    name.deserialize_name().value.clone()
}

/// serde lists the name itself among its aliases, so this takes it out.
fn other_names(aliases: &BTreeSet<Name>, name: &MultiName) -> Vec<String> {
    aliases
        .iter()
        .filter(|alias| *alias != name.deserialize_name())
        .map(|alias| alias.value.clone())
        .collect()
}
