//! Reads the variants of an enum as tools.

use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, DeriveInput, GenericArgument, Ident, Meta, PathArguments, Token, Type};

use super::{Body, Field, Model, Style, Variant};
use crate::errors::Errors;

pub(crate) struct ToolSet<'a> {
    pub(crate) model: &'a Model<'a>,
    pub(crate) tools: Vec<Tool<'a>>,
}

pub(crate) struct Tool<'a> {
    pub(crate) variant: &'a Variant<'a>,
    /// The name that the model calls the tool by.
    pub(crate) name: String,
    pub(crate) arguments: Arguments<'a>,
    pub(crate) needs_approval: bool,
}

/// How a variant holds the arguments of its tool.
pub(crate) enum Arguments<'a> {
    /// The variant has one field, whose type is the contract of the arguments.
    Contract(&'a Field<'a>),
    /// The variant has one field of type `Accepted<T>`, and this is the `T`.
    Accepted(&'a Field<'a>, &'a Type),
    /// The variant has named fields, or none. `rename_all` is what follows that word in the serde
    /// option that applies to them: either `= ".."` or a list such as `(deserialize = "..")`.
    Fields { rename_all: Option<TokenStream> },
}

/// Reads each variant that serde does not skip. It returns `None` unless `model` is an enum.
pub(crate) fn tool_set<'a>(
    input: &DeriveInput,
    model: Option<&'a Model<'a>>,
    errors: &mut Errors,
) -> Option<ToolSet<'a>> {
    let Some(model) = model.filter(|model| matches!(model.body, Body::Enum(_))) else {
        let message = "`LlmTools` is for an enum whose variants are the tools; for one tool, \
                       derive `LlmContract`";
        errors.at(&input.ident, message);
        return None;
    };
    refuse_misplaced_approval(model, errors);
    let mut tools = Vec::new();
    for variant in model.variants().iter().filter(|each| !each.is_skipped) {
        match arguments(model, variant) {
            Some(arguments) => tools.push(Tool {
                variant,
                name: tool_name(model, variant),
                arguments,
                needs_approval: needs_approval(&variant.original.attrs, errors),
            }),
            None => errors.at(
                &variant.original.fields,
                "a tool's arguments have names; use named fields, or one struct",
            ),
        }
    }
    super::origin::refuse_misspelt_tools(model, &tools, errors);
    Some(ToolSet { model, tools })
}

/// Reads `#[tool(approval)]`.
fn needs_approval(attributes: &[Attribute], errors: &mut Errors) -> bool {
    let mut is_marked = false;
    for attribute in attributes
        .iter()
        .filter(|each| each.path().is_ident("tool"))
    {
        is_marked = true;
        if !attribute
            .parse_args::<Ident>()
            .is_ok_and(|word| word == "approval")
        {
            errors.at(attribute, "write `#[tool(approval)]`");
        }
    }
    is_marked
}

/// In any other place than on a variant, the attribute would hold no call back.
fn refuse_misplaced_approval(model: &Model<'_>, errors: &mut Errors) {
    let on_fields = model.all_fields().flat_map(|field| &field.original.attrs);
    for attribute in model.input.attrs.iter().chain(on_fields) {
        if attribute.path().is_ident("tool") {
            errors.at(attribute, "`#[tool(approval)]` belongs on a variant");
        }
    }
}

/// Tools are named in `snake_case` by convention, unless the user chose a name through serde.
fn tool_name(model: &Model<'_>, variant: &Variant<'_>) -> String {
    let is_renamed = serde_option(&model.input.attrs, "rename_all").is_some()
        || serde_option(&variant.original.attrs, "rename").is_some();
    if is_renamed {
        variant.name.clone()
    } else {
        variant.name.to_snake_case()
    }
}

/// Returns `None` for a tuple variant, since providers take a tool's arguments as an object.
fn arguments<'a>(model: &Model<'_>, variant: &'a Variant<'a>) -> Option<Arguments<'a>> {
    match variant.fields.style {
        Style::Newtype => {
            let field = variant.fields.list.first()?;
            Some(match inside("Accepted", field.ty) {
                Some(contract) => Arguments::Accepted(field, contract),
                None => Arguments::Contract(field),
            })
        }
        Style::Named | Style::Unit => {
            let option = serde_option(&variant.original.attrs, "rename_all")
                .or_else(|| serde_option(&model.input.attrs, "rename_all_fields"));
            let after_name = |option: Meta| option.into_token_stream().into_iter().skip(1);
            Some(Arguments::Fields {
                rename_all: option.map(|option| after_name(option).collect()),
            })
        }
        Style::Tuple => None,
    }
}

/// Finds an option of `#[serde(..)]` as it was written, which serde's own parser does not keep.
fn serde_option(attributes: &[Attribute], name: &str) -> Option<Meta> {
    let parser = Punctuated::<Meta, Token![,]>::parse_terminated;
    attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("serde"))
        .filter_map(|attribute| attribute.parse_args_with(parser).ok())
        .flatten()
        .find(|option| option.path().is_ident(name))
}

/// Returns the `T` of a type that is written as `wrapper<T>`.
pub(crate) fn inside<'t>(wrapper: &str, ty: &'t Type) -> Option<&'t Type> {
    if let Type::Path(path) = ty
        && let Some(last) = path.path.segments.last()
        && last.ident == wrapper
        && let PathArguments::AngleBracketed(arguments) = &last.arguments
        && let Some(GenericArgument::Type(inner)) = arguments.args.first()
    {
        return Some(inner);
    }
    None
}
