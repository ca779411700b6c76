//! Writes the statements that tell the model of an invariant, by adding it to the schema `__node`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, LitStr};

use super::bounds::{count, shown, varies, words};
use super::origin::sources;
use super::source::source;
use super::tokens::at;
use crate::mention::mention;
use crate::parse::{Bound, End, Invariant, Model, QuoteSource, Rule};

/// `at` is the JSON name of the field that the invariant reports at, if it names one.
pub(super) fn tell(model: &Model<'_>, invariant: &Invariant, at: Option<&str>) -> TokenStream {
    let statements = invariant.rules.iter().map(|rule| {
        let mut told = tell_rule(model, invariant, rule, at);
        let is_in_own_words = invariant.message.is_some();
        let code = rule.user_code().into_iter().filter(|_| !is_in_own_words);
        let at = &invariant.at;
        if model.names_hidden_field(&quote!(#at #(, #code)*)) {
            let own = invariant.message.iter();
            told = quote!(if __builder.names_hidden_fields() { #told } else { #(__node.tell(#own);)* });
        }
        if matches!(rule, Rule::Each(..)) {
            return told;
        }
        if invariant.warn.is_some() {
            return quote!(__node.tell_softly(|__node| { #told }););
        }
        let finality = (!invariant.retry).then(|| quote!(__node.note_final_rule();));
        quote!(#told #finality)
    });
    statements.collect()
}

fn tell_rule(
    model: &Model<'_>,
    invariant: &Invariant,
    rule: &Rule,
    at: Option<&str>,
) -> TokenStream {
    // A rule that has no schema keyword goes into the description.
    let describe = |default: String| {
        let text = invariant.message.as_ref().map_or(default, LitStr::value);
        let text = match at {
            Some(at) => format!("{at}: {text}"),
            None => text,
        };
        if invariant.message.is_none() && text.contains('.') {
            return quote!(if __builder.may_tell(#text) { __node.tell(#text); });
        }
        quote!(__node.tell(#text);)
    };
    match rule {
        Rule::Expression(expr) => describe(must_satisfy(expr)),
        Rule::With(function) => describe(must_pass(function)),
        Rule::Range(_, bounds) => bounds
            .ends()
            .map(|(bound, end)| range_end(bound, end))
            .collect(),
        Rule::Length(_, bounds) => bounds
            .ends()
            .map(|(bound, end)| match bound {
                Bound::Expression(expr) if varies(expr) => {
                    describe(format!("length must be {} `{}`", words(end), source(expr)))
                }
                _ => length_end(bound, end),
            })
            .collect(),
        Rule::Pattern(pattern) => quote!(__node.tell_pattern(#pattern);),
        Rule::Format(name) => quote!(__node.tell_format(#name);),
        Rule::OneOf(_, list) => {
            let visit = visit_list(list);
            let context = &model.attrs.context;
            let is_advice = invariant.warn.is_some();
            let read = match mention(list, "ctx") {
                Some(ctx) => {
                    quote!(|__context, __visit| __p::read_list::<#context>(__context, __visit, |#ctx, __visit| #visit.0))
                }
                None => quote!(|_, __visit| ::core::option::Option::Some(#visit.0)),
            };
            quote!(__node.tell_list(#read, #is_advice);)
        }
        Rule::QuoteOf(_, quotation) => match &quotation.source {
            QuoteSource::Context(_) => quote!(__node.tell_quote();),
            QuoteSource::Sibling(_, name) => quote!(__node.tell_quote_of(#name);),
        },
        Rule::Origin(_, origin) => {
            let sources = sources(origin, invariant);
            let words = match &invariant.message {
                Some(message) => quote!(#message),
                None => quote!(&#sources.in_words()),
            };
            quote!(__node.tell_origin(#sources.results, #words);)
        }
        Rule::Each(_, inner) => {
            let is_quote = |rule: &Rule| matches!(rule, Rule::QuoteOf(..));
            let keys = inner.rules.iter().any(is_quote);
            let keys = keys.then(|| quote!(__node.tell_quoted_keys(__builder);));
            let inner = tell(model, &inner.within(invariant), None);
            quote!(__node.each(|__node| { #inner }); #keys)
        }
    }
}

/// Writes the expression that hands each value of a `one_of` list to `__visit`.
pub(super) fn visit_list(list: &Expr) -> TokenStream {
    quote_spanned!(at(list)=> __p::visit_list(&(#list), __visit))
}

/// Words the violation of a rule that has no `message`, in `words` unless they name a hidden field.
pub(super) fn discreetly(model: &Model<'_>, code: &Expr, words: fn(&Expr) -> String) -> String {
    if model.names_hidden_field(code) {
        return "must pass a rule of the program".to_owned();
    }
    words(code)
}

/// Words an expression that has no `message`. The schema and the violation say the same.
pub(super) fn must_satisfy(expr: &Expr) -> String {
    format!("must satisfy `{}`", source(expr))
}

/// Words a `with` that has no `message`. The schema and the violation say the same.
pub(super) fn must_pass(function: &Expr) -> String {
    format!("must pass `{}`", source(function))
}

fn range_end(bound: &Bound, end: End) -> TokenStream {
    let keyword = match end {
        End::AtLeast => quote!(Minimum),
        End::AtMost => quote!(Maximum),
        End::LessThan => quote!(ExclusiveMaximum),
    };
    let bound = shown(bound);
    let text = quote!(::std::string::ToString::to_string(&(#bound)));
    let rule = format!("must be {}", words(end));
    quote!(__node.tell_bound(__p::Keyword::#keyword, &#text, #rule);)
}

fn length_end(bound: &Bound, end: End) -> TokenStream {
    // JSON Schema has no exclusive length, so `..5` is told as at most 4.
    let (side, less) = match end {
        End::AtLeast => (quote!(Lower), 0_usize),
        End::AtMost => (quote!(Upper), 0),
        End::LessThan => (quote!(Upper), 1),
    };
    let count = count(bound);
    quote!(__node.tell_length(__p::Side::#side, usize::saturating_sub(#count, #less));)
}
