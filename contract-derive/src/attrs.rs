//! Parses `#[contract(..)]` and doc comments.

use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, Expr, ExprLit, Ident, Lit, Meta, Token, Type};

use crate::errors::{Errors, unknown};
use crate::invariant::Invariant;

/// Where attributes stand.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Site {
    Type,
    Variant,
    Field,
}

#[derive(Default)]
pub(crate) struct Attrs {
    pub(crate) doc: Option<String>,
    pub(crate) invariants: Vec<Invariant>,
    pub(crate) context: Option<Type>,
    pub(crate) shape: Option<Type>,
    pub(crate) opaque: Option<Ident>,
    pub(crate) required: Option<Ident>,
    /// The names of other crates' attributes here, which look as if they were rules of the contract.
    pub(crate) ignored: Vec<String>,
    /// A struct that stands for a tool's variant, whose invariants see the fields by name.
    pub(crate) tool: bool,
}

impl Attrs {
    pub(crate) fn parse(attributes: &[Attribute], site: Site, errors: &mut Errors) -> Self {
        let mut attrs = Self {
            doc: doc(attributes),
            ..Self::default()
        };
        for attribute in attributes {
            if attribute.path().is_ident("invariant") {
                attrs.invariants.extend(errors.keep(attribute.parse_args()));
            } else if attribute.path().is_ident("contract") {
                errors.keep(
                    attribute.parse_args_with(|input: ParseStream<'_>| attrs.options(input, site)),
                );
            } else if let Some(name) = ignored(attribute) {
                attrs.ignored.push(name.to_string());
            }
        }
        if let (Some(opaque), Some(_)) = (&attrs.opaque, &attrs.shape) {
            errors.at(
                opaque,
                "`opaque` and `as` both give the field's shape; keep one",
            );
        }
        attrs
    }

    fn options(&mut self, input: ParseStream<'_>, site: Site) -> syn::Result<()> {
        while !input.is_empty() {
            let name = input.call(Ident::parse_any)?;
            let misplaced = |home| {
                Err(syn::Error::new(
                    name.span(),
                    format!("`{name}` belongs on {home}"),
                ))
            };
            match &*name.to_string() {
                "context" if site != Site::Type => return misplaced("the struct or the enum"),
                "opaque" | "required" if site != Site::Field => return misplaced("a field"),
                "as" if site == Site::Variant => return misplaced("a field or a type"),
                "context" => self.context = Some(type_after(&name, input)?),
                "as" => self.shape = Some(type_after(&name, input)?),
                "opaque" => self.opaque = Some(name),
                "required" => self.required = Some(name),
                "__ignored" => {
                    input.parse::<Token![=]>()?;
                    self.ignored.push(input.parse::<Ident>()?.to_string());
                }
                "__tool" => self.tool = true,
                _ => {
                    return Err(unknown(
                        "option",
                        &name,
                        &["context", "as", "opaque", "required"],
                    ));
                }
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(())
    }
}

/// The name of an attribute of garde, validator or schemars, unless it only says that there is no rule.
pub(crate) fn ignored(attribute: &Attribute) -> Option<&Ident> {
    let name = attribute.path().get_ident()?;
    if name != "garde" && name != "validate" && name != "schemars" {
        return None;
    }
    let is_no_rule =
        |word: Ident| (name != "schemars" && word == "skip") || word == "allow_unvalidated";
    if attribute.parse_args().is_ok_and(is_no_rule) {
        return None;
    }
    Some(name)
}

fn type_after(name: &Ident, input: ParseStream<'_>) -> syn::Result<Type> {
    let how = format!("write `{name} = Type`, with no quotes");
    input
        .parse::<Token![=]>()
        .map_err(|_| syn::Error::new(name.span(), &how))?;
    if input.peek(syn::LitStr) {
        Err(input.error(how))
    } else {
        input.parse()
    }
}

/// The doc comment. The lines of a paragraph are joined; those of a list are not.
pub(crate) fn doc(attributes: &[Attribute]) -> Option<String> {
    let mut text = String::new();
    for attribute in attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("doc"))
    {
        let Meta::NameValue(pair) = &attribute.meta else {
            continue;
        };
        let Expr::Lit(ExprLit {
            lit: Lit::Str(comment),
            ..
        }) = &pair.value
        else {
            continue;
        };
        for line in comment.value().split('\n').map(str::trim) {
            let item = line.starts_with(['-', '*', '|', '#'])
                || line
                    .split_once(". ")
                    .is_some_and(|(n, _)| n.parse::<u8>().is_ok());
            if !text.is_empty() && !text.ends_with('\n') {
                text.push(if line.is_empty() || item { '\n' } else { ' ' });
            }
            text += line;
        }
    }
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}
