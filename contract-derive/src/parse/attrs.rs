//! Gathers the attributes of one type, variant or field, and reads `#[contract(..)]`.

use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, Ident, LitStr, Path, Token, Type, WherePredicate};

use super::Invariant;
use super::doc::description;
use super::typo::unknown_option;
use crate::errors::Errors;

const OPTIONS: [&str; 15] = [
    "context",
    "as",
    "opaque",
    "required",
    "partial",
    "name",
    "description",
    "example",
    "format",
    "hidden",
    "retry",
    "garde",
    "crate",
    "bound",
    "verbatim",
];

/// What an attribute stands on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Site {
    Type,
    Variant,
    Field,
}

/// All that the attributes in one place say, apart from serde's.
#[derive(Default)]
pub(crate) struct Attrs {
    pub(crate) doc: Option<String>,
    pub(crate) invariants: Vec<Invariant>,
    pub(crate) context: Option<Type>,
    /// The type in `as = Type`.
    pub(crate) as_type: Option<Type>,
    pub(crate) opaque: Option<Ident>,
    pub(crate) required: Option<Ident>,
    pub(crate) partial: Option<Ident>,
    pub(crate) name: Option<LitStr>,
    pub(crate) examples: Vec<Expr>,
    pub(crate) format: Option<LitStr>,
    pub(crate) hidden: Option<Ident>,
    /// Whether the strings of the field may hold what would otherwise be debris.
    pub(crate) is_verbatim: bool,
    /// Whether every invariant of the type has `retry`.
    pub(crate) retry: bool,
    pub(crate) garde: Option<Ident>,
    /// The path by which the user's crate knows `contract-core`.
    pub(crate) core_path: Option<Path>,
    /// What a generic type needs, in place of the bounds that the derive would write.
    pub(crate) bound: Option<Vec<WherePredicate>>,
    /// The names of other crates' attributes that look like rules of the contract, but are not.
    pub(crate) ignored: Vec<Ident>,
    /// Whether this is the struct that `LlmTools` writes for the fields of a variant.
    pub(crate) is_tool_arguments: bool,
}

impl Attrs {
    pub(super) fn parse(attributes: &[Attribute], site: Site, errors: &mut Errors) -> Self {
        let mut attrs = Self {
            doc: description(attributes),
            ..Self::default()
        };
        for attribute in attributes {
            if attribute.path().is_ident("invariant") {
                attrs.invariants.extend(errors.keep(attribute.parse_args()));
            } else if attribute.path().is_ident("contract") {
                let parser = |input: ParseStream<'_>| attrs.parse_options(input, site);
                errors.keep(attribute.parse_args_with(parser));
            } else if let Some(name) = ignored_rule(attribute) {
                attrs.ignored.push(name.clone());
            }
        }
        attrs
    }

    /// Applies what the attributes of the whole type say about each of its parts.
    pub(super) fn inherit(&mut self, retry: bool, runs_garde: bool) {
        for invariant in &mut self.invariants {
            invariant.retry |= retry && invariant.warn.is_none();
        }
        if runs_garde {
            self.ignored.retain(|name| name != "garde");
        }
    }

    fn parse_options(&mut self, input: ParseStream<'_>, site: Site) -> syn::Result<()> {
        while !input.is_empty() {
            // `as` is a keyword, which a plain `Ident` would refuse.
            let name = input.call(Ident::parse_any)?;
            require_site(&name, site)?;
            match name.to_string().as_str() {
                "context" => self.context = Some(type_after(&name, input)?),
                "as" => self.as_type = Some(type_after(&name, input)?),
                "opaque" => self.opaque = Some(name),
                "required" => self.required = Some(name),
                "partial" => self.partial = Some(name),
                "name" => self.name = Some(text_after(&name, input)?),
                "description" => self.doc = Some(text_after(&name, input)?.value()),
                "example" => self.examples.push(example_after(&name, input)?),
                "format" => self.format = Some(text_after(&name, input)?),
                "hidden" => self.hidden = Some(name),
                "verbatim" => self.is_verbatim = true,
                "retry" => self.retry = true,
                "garde" => self.garde = Some(name),
                "crate" => self.core_path = Some(path_after(&name, input)?),
                "bound" => {
                    let parser = Punctuated::<WherePredicate, Token![,]>::parse_terminated;
                    let predicates = text_after(&name, input)?.parse_with(parser)?;
                    self.bound.get_or_insert_default().extend(predicates);
                }
                // `LlmTools` writes the next two on the structs that it makes.
                "__tool" => self.is_tool_arguments = true,
                "__ignored" => {
                    input.parse::<Token![=]>()?;
                    self.ignored.push(input.parse()?);
                }
                _ => return Err(unknown_option(&name, &OPTIONS)),
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(())
    }
}

/// An option in the wrong place would have no effect, so it is refused.
fn require_site(name: &Ident, site: Site) -> syn::Result<()> {
    let home = match name.to_string().as_str() {
        "context" | "partial" | "garde" | "crate" | "bound" if site != Site::Type => {
            "the struct or the enum"
        }
        "name" if site != Site::Type => {
            "the struct or the enum; `#[serde(rename)]` names a field, a variant or a tool"
        }
        "retry" if site != Site::Type => "the struct or the enum, or inside an `#[invariant(..)]`",
        "example" | "format" if site == Site::Variant => "a field or a type",
        "opaque" | "required" | "hidden" | "verbatim" if site != Site::Field => "a field",
        "as" if site == Site::Variant => "a field or a type",
        _ => return Ok(()),
    };
    let message = format!("`{name}` belongs on {home}");
    Err(Error::new(name.span(), message))
}

/// Reads the `= Type` that follows an option's name.
fn type_after(name: &Ident, input: ParseStream<'_>) -> syn::Result<Type> {
    let usage = format!("write `{name} = Type`, with no quotes");
    if input.parse::<Token![=]>().is_err() {
        return Err(Error::new(name.span(), usage));
    }
    if input.peek(LitStr) {
        return Err(input.error(usage));
    }
    input.parse()
}

/// Reads the `= ".."` that follows an option's name.
fn text_after(name: &Ident, input: ParseStream<'_>) -> syn::Result<LitStr> {
    let text = input.parse::<Token![=]>().and_then(|_| input.parse());
    text.map_err(|_| {
        Error::new(
            name.span(),
            format!("write `{name} = \"..\"`, with a string literal"),
        )
    })
}

fn example_after(name: &Ident, input: ParseStream<'_>) -> syn::Result<Expr> {
    let value = input.parse::<Token![=]>().and_then(|_| input.parse());
    value.map_err(|_| {
        Error::new(
            name.span(),
            "write `example = value`, with any value that has `Serialize`",
        )
    })
}

/// Reads a path, which may stand in quotes as it does for serde.
fn path_after(name: &Ident, input: ParseStream<'_>) -> syn::Result<Path> {
    if input.parse::<Token![=]>().is_err() {
        return Err(Error::new(
            name.span(),
            "write `crate = path::to::contract_core`",
        ));
    }
    if input.peek(LitStr) {
        return input.parse::<LitStr>()?.parse();
    }
    input.parse()
}

/// Returns the name of an attribute of garde, validator or schemars, unless the attribute only says
/// that there is no rule.
fn ignored_rule(attribute: &Attribute) -> Option<&Ident> {
    let name = attribute.path().get_ident()?;
    if name != "garde" && name != "validate" && name != "schemars" {
        return None;
    }
    if let Ok(word) = attribute.parse_args::<Ident>() {
        // The `skip` of schemars hides a field from the schema, which ours would still show.
        let skips_validation = word == "skip" && name != "schemars";
        if skips_validation || word == "allow_unvalidated" {
            return None;
        }
    }
    Some(name)
}

/// Returns the path in `#[contract(crate = ..)]`. It is needed even for an item that has mistakes.
pub(crate) fn core_path(input: &syn::DeriveInput) -> Option<Path> {
    Attrs::parse(&input.attrs, Site::Type, &mut Errors::default()).core_path
}
