//! Gathers the attributes of one type, variant or field, and reads `#[contract(..)]`.

use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, Error, Ident, LitStr, Token, Type};

use super::Invariant;
use super::doc::description;
use super::typo::unknown_option;
use crate::errors::Errors;

const OPTIONS: [&str; 5] = ["context", "as", "opaque", "required", "partial"];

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
        "context" | "partial" if site != Site::Type => "the struct or the enum",
        "opaque" | "required" if site != Site::Field => "a field",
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
