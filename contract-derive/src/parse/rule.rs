//! What one `#[invariant(..)]` says.
//!
//! Other stages match on [`Rule`] with no wildcard, and take [`Invariant`] apart with no `..`. That
//! is how the compiler finds each place that a new rule or option has to reach.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Expr, Ident, LitStr, Member};

use super::{Bounds, Origin, Quotation, QuoteSource};

/// The rules of one attribute, and the options that they share.
#[derive(Clone, Default)]
pub(crate) struct Invariant {
    pub(crate) rules: Vec<Rule>,
    pub(crate) message: Option<LitStr>,
    pub(crate) code: Option<LitStr>,
    pub(crate) at: Option<Member>,
    pub(crate) retry: bool,
    pub(crate) warn: Option<Ident>,
    pub(crate) approval: Option<Ident>,
}

/// One test of a value. An `Ident` here is the rule's own keyword, which errors point at.
#[derive(Clone)]
#[deny(dead_code, reason = "the parser must be able to make every rule")]
pub(crate) enum Rule {
    Expression(Expr),
    With(Expr),
    Range(Ident, Box<Bounds>),
    Length(Ident, Box<Bounds>),
    /// A string literal, or a constant.
    Pattern(Expr),
    Format(LitStr),
    OneOf(Ident, Expr),
    QuoteOf(Ident, Box<Quotation>),
    Origin(Ident, Origin),
    Each(Ident, Invariant),
}

impl Invariant {
    /// Returns the inside of an `each`, with the options of `outer` where it has none of its own.
    pub(crate) fn within(&self, outer: &Self) -> Self {
        Self {
            rules: self.rules.clone(),
            message: self.message.clone().or(outer.message.clone()),
            code: self.code.clone().or(outer.code.clone()),
            at: self.at.clone(),
            retry: self.retry || outer.retry,
            warn: self.warn.clone().or(outer.warn.clone()),
            // An inner `retry` or `warn` is the nearer word on a miss.
            approval: (self.approval.clone()).or(outer
                .approval
                .clone()
                .filter(|_| !self.retry && self.warn.is_none())),
        }
    }
}

impl Rule {
    /// If the rule tests a single value, this returns the token that stands for the rule. It
    /// returns `None` for a rule that can also look at a whole struct.
    pub(crate) fn single_value_token(&self) -> Option<TokenStream> {
        match self {
            Self::Expression(_) | Self::With(_) => None,
            Self::Range(keyword, _)
            | Self::Length(keyword, _)
            | Self::OneOf(keyword, _)
            | Self::QuoteOf(keyword, _)
            | Self::Origin(keyword, _)
            | Self::Each(keyword, _) => Some(keyword.to_token_stream()),
            Self::Pattern(pattern) => Some(pattern.to_token_stream()),
            Self::Format(name) => Some(name.to_token_stream()),
        }
    }

    /// Returns the user's own code in the rule. The rules inside an `each` answer for themselves.
    pub(crate) fn user_code(&self) -> Vec<&Expr> {
        match self {
            Self::Expression(code) | Self::With(code) | Self::OneOf(_, code) => vec![code],
            Self::QuoteOf(_, quotation) => match &quotation.source {
                QuoteSource::Context(code) => vec![code],
                QuoteSource::Sibling(..) => Vec::new(),
            },
            Self::Range(_, bounds) | Self::Length(_, bounds) => bounds.expressions().collect(),
            Self::Pattern(_) | Self::Format(_) | Self::Origin(..) | Self::Each(..) => Vec::new(),
        }
    }
}
