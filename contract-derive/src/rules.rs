//! Writes one invariant twice: as the check, and as what the model is told.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use crate::invariant::{Bound, Bounds, Invariant, Rule};
use crate::source::source;
use crate::tokens::{at, mention, optional, with_our_self};

/// What an invariant is about.
pub(crate) struct Subject {
    /// What `with` takes.
    pub(crate) whole: TokenStream,
    /// What `value`, `range`, `length`, `pattern` and `each` mean.
    pub(crate) single: Option<TokenStream>,
    /// Whether every rule skips a `None`. On a newtype, expressions and `with` do not.
    pub(crate) peel: bool,
    pub(crate) context: bool,
}

pub(crate) fn check(invariant: &Invariant, subject: &Subject) -> TokenStream {
    let (code, message, retry) = (
        optional(invariant.code.as_ref()),
        optional(invariant.message.as_ref()),
        invariant.retry,
    );
    let each = invariant.rules.iter().map(|rule| {
        let free = matches!(rule, Rule::Expression(_) | Rule::With(_)) && !subject.peel;
        let value = if subject.peel { quote!(__value) } else { subject.whole.clone() };
        let mut check = one(rule, invariant, subject, &value);
        if may_panic(rule) {
            check = quote!(__walk.guarded(__path, |__walk| { #check }););
        }
        match &subject.single {
            Some(single) if free => quote!({ let __value = #single; #check }),
            Some(single) => {
                quote!(if let ::core::option::Option::Some(__value) = __p::Peel(#single).peel() { #check })
            }
            None => quote!({ #check }),
        }
    });
    quote!({ let __rule = __p::Rule { code: #code, message: #message, retry: #retry }; #(#each)* })
}

/// Whether the rule has the user's own code in it. The rules inside an `each` answer for themselves.
fn may_panic(rule: &Rule) -> bool {
    match rule {
        Rule::Expression(_) | Rule::With(_) => true,
        Rule::Range(_, bounds) | Rule::Length(_, bounds) => {
            ends(bounds).any(|(bound, _)| matches!(bound, Bound::Expression(_)))
        }
        Rule::Pattern(_) | Rule::Each(..) => false,
    }
}

/// Reports what came of a test. `cause` says what is wrong with the rule, if that is what the test finds.
fn report(tested: TokenStream, code: &str, message: TokenStream, cause: &str) -> TokenStream {
    quote! {
        match #tested {
            __p::Tested::Holds => {}
            __p::Tested::Fails => __walk.fail(__path, __rule, #code, ::core::format_args!(#message)),
            __p::Tested::BadRule => __walk.bad_rule(__path, #cause),
        }
    }
}

/// Binds `value` and `ctx` for code that names them. The user's own span makes that work inside a macro too.
fn names(code: &impl ToTokens, subject: &Subject) -> TokenStream {
    let bind = |word, to: TokenStream| {
        mention(code, word)
            .map(|span| Ident::new(word, span))
            .map(|name| quote!(let #name = #to;))
    };
    let value = bind("value", quote!(__value)).filter(|_| subject.single.is_some());
    let context = bind("ctx", quote!(__context)).filter(|_| subject.context);
    quote!(#value #context)
}

fn one(rule: &Rule, invariant: &Invariant, subject: &Subject, whole: &TokenStream) -> TokenStream {
    // `__value` with a span that makes type errors point at the rule.
    let value_at = |span: Span| Ident::new("__value", Span::call_site().located_at(span));
    match rule {
        Rule::Expression(expr) => {
            let (names, message) = (
                names(expr, subject),
                format!("must satisfy `{}`", source(expr)),
            );
            let code = with_our_self(expr.to_token_stream());
            quote!(#names __walk.report(__path, __rule, #message, #code);)
        }
        Rule::With(function) => {
            let (message, context) = (
                format!("must pass `{}`", source(function)),
                subject.context.then(|| quote!(, __context)),
            );
            let call = quote_spanned!(at(function)=> (#function)(#whole #context));
            quote!(#[allow(unused_parens)] __walk.report(__path, __rule, #message, #call);)
        }
        Rule::Range(name, bounds) => {
            let value = value_at(name.span());
            let holds = ends(bounds).map(|(bound, end)| {
                let (order, bound) = (Ident::new(end.order, Span::call_site()), typed(bound));
                quote!(__p::Compare::test(#value, #bound, ::core::cmp::Ordering::#order))
            });
            let (names, (words, values)) = (bound_names(bounds, subject), phrase(bounds));
            let message = format!("must be {words}");
            let tested = holds.reduce(|low, high| quote!(::core::cmp::Ord::max(#low, #high)));
            let cause = "a bound of its `range` is no value of its type";
            let report = report(
                quote!(#tested),
                "range",
                quote!(#message #(, #values)*),
                cause,
            );
            quote!(#names #report)
        }
        Rule::Length(name, bounds) => {
            let value = value_at(name.span());
            let holds = ends(bounds).map(|(bound, end)| {
                let (order, bound) = (Ident::new(end.order, Span::call_site()), count(bound));
                quote!(__length.cmp(&#bound).#order())
            });
            let (names, (words, values)) = (bound_names(bounds, subject), phrase(bounds));
            let message = format!("must have {words} {{}}");
            quote! {
                #names
                let (__length, __unit) = __p::measure(#value);
                if !(#(#holds)&&*) { __walk.fail(__path, __rule, "length", ::core::format_args!(#message #(, #values)*, __unit)); }
            }
        }
        Rule::Pattern(pattern) => {
            let value = value_at(pattern.span());
            let tested = quote!(PATTERN.test(__p::Text::text(#value)));
            let message = quote!("must match the pattern {}", #pattern);
            let report = report(
                tested,
                "pattern",
                message,
                "its `pattern` is too large to compile",
            );
            quote!(static PATTERN: __p::Pattern = __p::Pattern::new(#pattern); #report)
        }
        Rule::Each(name, inner) => {
            let item = Subject {
                whole: quote!(__item),
                single: Some(quote!(__item)),
                peel: true,
                context: subject.context,
            };
            let (value, inner) = (
                value_at(name.span()),
                check(&inner.within(invariant), &item),
            );
            quote!(__p::Each::each(#value, __path, __walk, |__item, __path, __walk| #inner);)
        }
    }
}

/// One end of a range: the test on an `Ordering`, the JSON Schema keyword, and the words.
#[derive(Clone, Copy)]
struct End {
    order: &'static str,
    keyword: &'static str,
    words: &'static str,
}

fn ends(bounds: &Bounds) -> impl Iterator<Item = (&Bound, End)> {
    let low = End {
        order: "is_ge",
        keyword: "Minimum",
        words: "at least",
    };
    let high = match bounds.inclusive {
        true => End {
            order: "is_le",
            keyword: "Maximum",
            words: "at most",
        },
        false => End {
            order: "is_lt",
            keyword: "ExclusiveMaximum",
            words: "less than",
        },
    };
    bounds
        .low
        .iter()
        .map(move |bound| (bound, low))
        .chain(bounds.high.iter().map(move |bound| (bound, high)))
}

fn bound_names(bounds: &Bounds, subject: &Subject) -> TokenStream {
    names(
        &ends(bounds)
            .map(|(bound, _)| typed(bound))
            .collect::<TokenStream>(),
        subject,
    )
}

pub(crate) fn typed(bound: &Bound) -> TokenStream {
    match bound {
        Bound::Integer(value) => quote!(__p::Integer(#value)),
        Bound::Fraction(digits) => {
            let value = digits
                .parse::<f64>()
                .unwrap_or_default()
                .clamp(f64::MIN, f64::MAX);
            quote!(__p::Fraction(#value, #digits))
        }
        Bound::Written(text) => quote!(__p::Written(#text)),
        Bound::Expression(expr) => quote!(__p::Same(#expr)),
    }
}

fn count(bound: &Bound) -> TokenStream {
    match bound {
        Bound::Integer(value) => usize::try_from(*value)
            .unwrap_or(usize::MAX)
            .to_token_stream(),
        Bound::Expression(expr) => quote!({ let __count: usize = #expr; __count }),
        _ => TokenStream::new(),
    }
}

/// Whether a bound is only known when a value is checked.
pub(crate) fn varies(bound: &Bound) -> bool {
    matches!(bound, Bound::Expression(expr) if ["ctx", "self", "value"].iter().any(|word| mention(expr, word).is_some()))
}

/// The bound as something that has `Display`. One that varies is shown as its source, since it may be private.
fn shown(bound: &Bound) -> TokenStream {
    match bound {
        Bound::Integer(value) => value.to_string().to_token_stream(),
        Bound::Fraction(text) | Bound::Written(text) => text.to_token_stream(),
        Bound::Expression(expr) if varies(bound) => format!("`{}`", source(expr)).to_token_stream(),
        Bound::Expression(expr) => expr.to_token_stream(),
    }
}

/// A format string such as `at least {} and at most {}`, and its arguments.
fn phrase(bounds: &Bounds) -> (String, Vec<TokenStream>) {
    let (words, values): (Vec<_>, _) = ends(bounds)
        .map(|(bound, end)| (format!("{} {{}}", end.words), shown(bound)))
        .unzip();
    (words.join(" and "), values)
}

/// Statements that tell the model of the invariant, through `__node`. `at` is the JSON name of its field.
pub(crate) fn tell(invariant: &Invariant, at: Option<&str>) -> TokenStream {
    let note = |default: String| {
        let text = invariant
            .message
            .as_ref()
            .map_or(default, syn::LitStr::value);
        let text = at.map_or(text.clone(), |at| format!("{at}: {text}"));
        quote!(__node.tell(#text);)
    };
    let each = invariant.rules.iter().map(|rule| match rule {
        Rule::Expression(expr) => note(format!("must satisfy `{}`", source(expr))),
        Rule::With(function) => note(format!("must pass `{}`", source(function))),
        Rule::Range(_, bounds) => ends(bounds)
            .map(|(bound, End { keyword, words, .. })| {
                let (bound, rule) = (shown(bound), format!("must be {words}"));
                let keyword = quote::format_ident!("{keyword}");
                quote!(__node.tell_bound(__p::Keyword::#keyword, &::std::string::ToString::to_string(&(#bound)), #rule);)
            })
            .collect(),
        Rule::Length(_, bounds) => ends(bounds)
            .map(|(bound, end)| {
                let (count, side, below) = (
                    count(bound),
                    if end.order == "is_ge" { quote!(__p::Side::Lower) } else { quote!(__p::Side::Upper) },
                    usize::from(end.order == "is_lt"),
                );
                match bound {
                    Bound::Expression(expr) if varies(bound) => {
                        note(format!("length must be {} `{}`", end.words, source(expr)))
                    }
                    _ => quote!(__node.tell_length(#side, usize::saturating_sub(#count, #below));),
                }
            })
            .collect(),
        Rule::Pattern(pattern) => quote!(__node.tell_pattern(#pattern);),
        Rule::Each(_, inner) => {
            let inner = tell(&inner.within(invariant), None);
            quote!(__node.each(|__node| { #inner });)
        }
    });
    each.collect()
}
