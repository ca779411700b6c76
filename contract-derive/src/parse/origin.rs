//! Reads `origin(user, tool = "$.path")`, and the option `approval` that goes with it.

use proc_macro2::{TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, LitStr, Token};

use super::typo::nearest;
use super::{Invariant, Model, Rule, Tool};
use crate::errors::Errors;

const USAGE: &str =
    "write `origin(user)`, `origin(a_tool = \"$.items[*].id\")`, or several of these";

#[derive(Clone, Default)]
pub(crate) struct Origin {
    pub(crate) user: bool,
    pub(crate) results: Vec<ResultField>,
}

#[derive(Clone)]
pub(crate) struct ResultField {
    pub(crate) tool: LitStr,
    /// Whether the tool's name was written in quotes.
    is_quoted: bool,
    pub(crate) path: LitStr,
}

impl Parse for Origin {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let usage = |error: Error| Error::new(error.span(), USAGE);
        let mut origin = Self::default();
        loop {
            origin.add_source(input).map_err(usage)?;
            if !input.is_empty() {
                input.parse::<Token![,]>().map_err(usage)?;
            }
            if input.is_empty() {
                return Ok(origin);
            }
        }
    }
}

impl Origin {
    fn add_source(&mut self, input: ParseStream<'_>) -> syn::Result<()> {
        let is_quoted = input.peek(LitStr);
        let tool: LitStr = if is_quoted {
            input.parse()?
        } else {
            let name = Ident::parse_any(input)?;
            LitStr::new(&name.unraw().to_string(), name.span())
        };
        if input.parse::<Option<Token![=]>>()?.is_some() {
            let path = input.parse()?;
            self.results.push(ResultField {
                tool,
                is_quoted,
                path,
            });
        } else if tool.value() == "user" {
            self.user = true;
        } else {
            return Err(Error::new(tool.span(), USAGE));
        }
        Ok(())
    }
}

/// Whether `tokens` have an `origin(..)`. Without one, `approval` may be the name of a field.
pub(super) fn is_among(tokens: TokenStream) -> bool {
    let mut follows_keyword = false;
    tokens.into_iter().any(|token| {
        let is_keyword = matches!(&token, TokenTree::Ident(word) if word == "origin");
        let is_called = std::mem::replace(&mut follows_keyword, is_keyword);
        matches!(token, TokenTree::Group(group) if is_called || is_among(group.stream()))
    })
}

impl Invariant {
    /// Returns its rules, with those inside `each` in the place of that.
    fn leaves(&self) -> Vec<&Rule> {
        let leaves = self.rules.iter().flat_map(|rule| match rule {
            Rule::Each(_, inner) => inner.leaves(),
            _ => vec![rule],
        });
        leaves.collect()
    }

    /// Refuses an `approval` that would leave in doubt what happens to a value that fails.
    pub(super) fn verify_approval(&self) -> syn::Result<()> {
        let is_origin = |rule: &&Rule| matches!(rule, Rule::Origin(..));
        let message = if self.retry || self.warn.is_some() {
            "`approval` stands in the place of `retry` or `warn`; keep one"
        } else if !self.leaves().iter().all(is_origin) {
            "`approval` is for `origin` alone; give the other rules an `#[invariant]` of their own"
        } else {
            return Ok(());
        };
        (self.approval.as_ref()).map_or(Ok(()), |word| Err(Error::new(word.span(), message)))
    }
}

/// A name that the set lacks may be that of a tool which is added at run time. One that is close to
/// a name of the set is taken for a typo.
pub(super) fn refuse_misspelt_tools(model: &Model<'_>, tools: &[Tool<'_>], errors: &mut Errors) {
    let names: Vec<&str> = tools.iter().map(|tool| &*tool.name).collect();
    let invariants = model.fields().flat_map(|field| &field.attrs.invariants);
    for rule in invariants.flat_map(Invariant::leaves) {
        let Rule::Origin(_, origin) = rule else {
            continue;
        };
        for field in origin.results.iter().filter(|field| !field.is_quoted) {
            let name = field.tool.value();
            if !names.contains(&&*name)
                && let Some(meant) = nearest(&name, &names)
            {
                let message = format!(
                    "no such tool; did you mean `{meant}`? For one that is added at run time, put its name in quotes"
                );
                errors.at(&field.tool, message);
            }
        }
    }
}
