//! Gathers the attributes of one type, variant or field, and reads `#[contract(..)]`.

use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, Ident, LitStr, Path, Token, Type, WherePredicate};

use super::doc::description;
use super::invariant::is_of_invariant;
use super::typo::{our_name_for, unknown_option};
use super::{ForeignRule, Invariant};
use crate::errors::Errors;

const OPTIONS: [&str; 17] = [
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
    "show_default",
    "checked_elsewhere",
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
    pub(crate) show_default: Option<Ident>,
    /// Whether the user's own code runs the rules here that the contract cannot.
    pub(crate) is_checked_elsewhere: bool,
    /// The rules of other crates, which the contract does not run.
    pub(crate) foreign_rules: Vec<ForeignRule>,
    /// Whether this is the struct that `LlmTools` writes for the fields of a variant.
    pub(crate) is_tool_arguments: bool,
}

/// The options of a type or a variant that hold for all inside it.
#[derive(Clone, Copy)]
pub(super) struct Inherited {
    retry: bool,
    runs_garde: bool,
    is_checked_elsewhere: bool,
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
            } else {
                attrs.foreign_rules.extend(ForeignRule::all_in(attribute));
            }
        }
        attrs
    }

    /// Gives what these attributes say about each part of their type or variant.
    pub(super) fn for_parts(&self) -> Inherited {
        Inherited {
            retry: self.retry,
            runs_garde: self.garde.is_some(),
            is_checked_elsewhere: self.is_checked_elsewhere,
        }
    }

    pub(super) fn inherit(&mut self, outer: Inherited) {
        for invariant in &mut self.invariants {
            invariant.retry |= outer.retry && invariant.warn.is_none();
        }
        self.is_checked_elsewhere |= outer.is_checked_elsewhere;
        if outer.runs_garde {
            self.foreign_rules.retain(|rule| rule.attribute != "garde");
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
                "show_default" => self.show_default = Some(name),
                "checked_elsewhere" => self.is_checked_elsewhere = true,
                // `LlmTools` writes this on the structs that it makes.
                "__tool" => self.is_tool_arguments = true,
                word if is_of_invariant(word) => {
                    let message = format!("`{word}` belongs in `#[invariant(..)]`");
                    return Err(Error::new(name.span(), message));
                }
                word => {
                    let Some(rule) = our_name_for(word) else {
                        return Err(unknown_option(&name, &OPTIONS));
                    };
                    let message =
                        format!("`{word}` is a rule; write it as `{rule}` in `#[invariant(..)]`");
                    return Err(Error::new(name.span(), message));
                }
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
        "show_default" if site != Site::Field => "each field whose default the model may see",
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

/// Returns the path in `#[contract(crate = ..)]`. It is needed even for an item that has mistakes.
pub(crate) fn core_path(input: &syn::DeriveInput) -> Option<Path> {
    Attrs::parse(&input.attrs, Site::Type, &mut Errors::default()).core_path
}
