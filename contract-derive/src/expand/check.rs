//! Writes the code that tests one invariant.
//!
//! That code reports to `__walk` at `__path`. It binds the invariant's options to `__rule`, and the
//! value under test to `__value`.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, LitStr, Member};

use super::arithmetic::Guards;
use super::bounds::{count, shown, typed, words};
use super::origin::{sources, verify_paths};
use super::source::source;
use super::tell::{discreetly, must_pass, must_satisfy, visit_list};
use super::tokens::{at, optional, with_our_self};
use crate::mention::mention;
use crate::parse::{Bound, Bounds, End, Invariant, Model, Origin, Quotation, QuoteSource, Rule};

/// What an invariant is about. Each `Ident` is a variable that holds a reference.
pub(super) enum Subject {
    /// A field, or an item inside `each`.
    Value(Ident),
    /// The key of a map inside `each`, which only `quote_of` tests. It is in `__key`.
    Key,
    /// A type or a variant that holds a single value, such as a newtype.
    Wrapper(Ident),
    /// Any other type or variant.
    Whole,
}

pub(super) fn check(model: &Model<'_>, invariant: &Invariant, subject: &Subject) -> TokenStream {
    let Invariant {
        rules,
        message,
        code,
        retry,
        warn,
        // The walk has already moved `__path` to this field.
        at: _,
        // Only `origin` has this option, and reads it itself.
        approval: _,
    } = invariant;
    let message = optional(message.as_ref());
    let code = optional(code.as_ref());
    let warn = warn.is_some();
    let spans_fields = !matches!(subject, Subject::Value(_) | Subject::Key);
    let scope = Scope {
        model,
        invariant,
        subject,
    };
    let tests = rules.iter().map(|rule| scope.rule(rule));
    quote!({
        let __rule = __p::Rule {
            code: #code,
            message: #message,
            retry: #retry,
            warn: #warn,
            spans_fields: #spans_fields,
        };
        #(#tests)*
    })
}

/// Where a rule stands, which decides the names that it can see.
struct Scope<'a> {
    model: &'a Model<'a>,
    invariant: &'a Invariant,
    subject: &'a Subject,
}

impl Scope<'_> {
    /// Writes the test of one rule, in a block that gives it its value.
    fn rule(&self, rule: &Rule) -> TokenStream {
        let is_generic = self.model.input.generics.type_params().next().is_some();
        let mut guards = Guards::new(is_generic);
        let mut test = self.test(rule, &mut guards);
        // The model chooses the values, so it could make the user's own code overflow or panic.
        if guards.are_used() {
            let code: Vec<_> = rule.user_code().into_iter().map(source).collect();
            let code = match rule
                .user_code()
                .iter()
                .any(|code| self.model.names_hidden_field(code))
            {
                true => "a rule".to_owned(),
                false => format!("`{}`", code.join(", ")),
            };
            test = quote! {
                use __p::arithmetic::{self as __a, fallbacks::*};
                __a::checked(__walk, __path, __rule, #code, |__walk, __overflow| { #test });
            };
        } else if !rule.user_code().is_empty() {
            test = quote!(__walk.guarded(__path, |__walk| { #test }););
        }
        // An example comes with a source and a context of its own, which are not at hand.
        if self.reads_context(rule) {
            test = quote!(if !__walk.is_example() { #test });
        }
        match self.subject {
            Subject::Whole | Subject::Key => quote!({ #test }),
            // An expression or a `with` is about the wrapper, so it runs even if that holds `None`.
            Subject::Wrapper(value) if rule.single_value_token().is_none() => {
                quote!({ let __value = #value; #test })
            }
            Subject::Wrapper(value) | Subject::Value(value) => quote! {
                if let ::core::option::Option::Some(__value) = __p::Peel(#value).peel() { #test }
            },
        }
    }

    fn reads_context(&self, rule: &Rule) -> bool {
        let mut code = rule.user_code().into_iter();
        self.model.attrs.context.is_some()
            && (matches!(rule, Rule::With(_) | Rule::QuoteOf(..))
                || code.any(|code| mention(code, "ctx").is_some()))
    }

    fn test(&self, rule: &Rule, guards: &mut Guards) -> TokenStream {
        match rule {
            Rule::Expression(expr) => self.expression(expr, guards),
            Rule::With(function) => self.with(function, guards),
            Rule::Range(keyword, bounds) => self.range(keyword, bounds, guards),
            Rule::Length(keyword, bounds) => self.length(keyword, bounds, guards),
            Rule::Pattern(pattern) => self.pattern(pattern),
            Rule::Format(name) => Self::format(name),
            Rule::OneOf(keyword, list) => self.one_of(keyword, list),
            Rule::QuoteOf(keyword, quotation) => self.quote_of(keyword, quotation),
            Rule::Origin(keyword, origin) => self.origin(keyword, origin),
            Rule::Each(keyword, inner) => self.each(keyword, inner),
        }
    }

    fn expression(&self, expr: &Expr, guards: &mut Guards) -> TokenStream {
        let names = self.names_for(expr);
        let message = discreetly(self.model, expr, must_satisfy);
        let code = with_our_self(guards.guarded(expr).to_token_stream());
        quote!(#names __walk.report(__path, __rule, #message, #code);)
    }

    fn with(&self, function: &Expr, guards: &mut Guards) -> TokenStream {
        let mut arguments = match self.subject {
            Subject::Value(_) | Subject::Key => quote!(__value),
            Subject::Wrapper(_) | Subject::Whole => quote!(self),
        };
        let message = discreetly(self.model, function, must_pass);
        let mut callee = guards.guarded(function).into_token_stream();
        match (function, &self.model.attrs.context) {
            (_, None) => {}
            (Expr::Closure(closure), _) if closure.inputs.len() == 1 => {}
            (Expr::Closure(_), _) => arguments.extend(quote!(, __context)),
            _ => {
                arguments.extend(quote!(, __context));
                callee = quote!(__p::with::Function(&(#callee)).with_context());
            }
        }
        let call = quote_spanned!(at(function)=> (#callee)(#arguments));
        quote!(#[allow(unused_parens)] __walk.report(__path, __rule, #message, #call);)
    }

    fn range(&self, keyword: &Ident, bounds: &Bounds, guards: &mut Guards) -> TokenStream {
        let value = value_at(keyword);
        let tests = bounds.ends().map(|(bound, end)| {
            let bound = typed(&guarded_bound(bound, guards));
            let is_inside = ordering_method(end);
            quote!(__p::Compare::test(#value, #bound, ::core::cmp::Ordering::#is_inside))
        });
        // The worse of two results is the greater one.
        let worst = tests.reduce(|low, high| quote!(::core::cmp::Ord::max(#low, #high)));
        let names = self.names_for_bounds(bounds);
        let (phrase, values) = phrase(bounds);
        let template = format!("must be {phrase}");
        let message = quote!(#template #(, #values)*);
        let cause = "a bound of its `range` is no value of its type";
        let report = report(quote!(#worst), "range", message, cause);
        quote!(#names #report)
    }

    fn length(&self, keyword: &Ident, bounds: &Bounds, guards: &mut Guards) -> TokenStream {
        let value = value_at(keyword);
        let tests = bounds.ends().map(|(bound, end)| {
            let bound = count(&guarded_bound(bound, guards));
            let is_inside = ordering_method(end);
            quote!(__length.cmp(&#bound).#is_inside())
        });
        let tests: Vec<_> = tests.collect();
        let names = self.names_for_bounds(bounds);
        let (phrase, values) = phrase(bounds);
        let template = format!("must have {phrase} {{}}");
        let message = quote!(::core::format_args!(#template #(, #values)*, __unit));
        quote! {
            #names
            let (__length, __unit) = __p::measure(#value);
            if !(#(#tests)&&*) {
                __walk.fail(__path, __rule, "length", #message);
            }
        }
    }

    fn pattern(&self, pattern: &Expr) -> TokenStream {
        let value = value_at(pattern);
        let tested = quote!(PATTERN.test(__p::Text::text(#value)));
        let message = quote!("must match the pattern {}", #pattern);
        let cause = "its `pattern` is invalid or too large to compile";
        let report = report(tested, "pattern", message, cause);
        quote!(static PATTERN: __p::Pattern = __p::Pattern::new(#pattern); #report)
    }

    fn format(name: &LitStr) -> TokenStream {
        let value = value_at(name);
        quote! {
            static FORMAT: __p::Format = __p::Format::new(#name);
            if let __p::Tested::Fails = FORMAT.test(__p::Text::text(#value)) {
                __walk.fail(__path, __rule, "format", ::core::format_args!("must have the format {}", #name));
            }
        }
    }

    fn one_of(&self, keyword: &Ident, list: &Expr) -> TokenStream {
        let value = value_at(keyword);
        let (context, name) = match mention(list, "ctx") {
            Some(ctx) => (quote!(__context), quote!(#ctx)),
            None => (quote!(&()), quote!(_)),
        };
        let visit = visit_list(list);
        quote_spanned! {at(keyword)=>
            __p::one_of(__walk, __path, __rule, #value, #context, |#name, __visit| #visit);
        }
    }

    fn quote_of(&self, keyword: &Ident, quotation: &Quotation) -> TokenStream {
        let Quotation {
            source,
            is_unsigned,
            is_date,
        } = quotation;
        let value = value_at(keyword);
        let sought = match self.subject {
            Subject::Key => quote!(__p::Sought::key(__key)),
            _ => quote!(__p::Sought::value(#value).unsigned(#is_unsigned).date(#is_date)),
        };
        let source = match source {
            QuoteSource::Context(source) => source,
            QuoteSource::Sibling(member, _) => {
                let sibling = sibling_binding(member);
                return quote!(__p::quote_of_sibling(__walk, __path, __rule, &#sought, #sibling););
            }
        };
        // The source is found by a closure, whose result can borrow only from the context.
        let ctx = mention(source, "ctx");
        let text = quote_spanned!(at(source)=> (#source).source_must_be_text());
        let text = with_our_self(text);
        quote!(__p::quote_of(__walk, __path, __rule, &#sought, __context, |#ctx| #text);)
    }

    fn origin(&self, keyword: &Ident, origin: &Origin) -> TokenStream {
        let value = value_at(keyword);
        let (sources, paths) = (sources(origin, self.invariant), verify_paths(origin));
        quote!(#paths #sources.test(__walk, __path, __rule, #value);)
    }

    fn each(&self, keyword: &Ident, inner: &Invariant) -> TokenStream {
        let value = value_at(keyword);
        let item = Subject::Value(quote::format_ident!("__item"));
        let mut inner = inner.within(self.invariant);
        let of_item = check(self.model, &inner, &item);
        inner.rules.retain(|rule| matches!(rule, Rule::QuoteOf(..)));
        if inner.rules.is_empty() {
            return quote!(__p::Each::each(#value, __path, __walk, |__item, __path, __walk| #of_item););
        }
        let of_key = check(self.model, &inner, &Subject::Key);
        quote! {
            __p::Each::each_with_key(#value, __path, __walk, |__key, __item, __path, __walk| {
                if let ::core::option::Option::Some(__key) = __key #of_key
                #of_item
            });
        }
    }

    /// Binds `value` and `ctx` if `code` uses them. The binding reuses the user's own token, so
    /// that the code can see it even if it was passed through a macro.
    fn names_for(&self, code: &impl ToTokens) -> TokenStream {
        let mut bindings = TokenStream::new();
        if !matches!(self.subject, Subject::Whole)
            && let Some(value) = mention(code, "value")
        {
            bindings.extend(quote!(let #value = __value;));
        }
        if self.model.attrs.context.is_some()
            && let Some(ctx) = mention(code, "ctx")
        {
            bindings.extend(quote!(let #ctx = __context;));
        }
        bindings
    }

    fn names_for_bounds(&self, bounds: &Bounds) -> TokenStream {
        self.names_for(&bounds.iter().map(typed).collect::<TokenStream>())
    }
}

/// Names the variable that says how a field fared which others quote.
pub(super) fn sibling_binding(member: &Member) -> Ident {
    quote::format_ident!("__quoted_{}", member, span = proc_macro2::Span::call_site())
}

fn guarded_bound(bound: &Bound, guards: &mut Guards) -> Bound {
    match bound {
        Bound::Expression(expr) => Bound::Expression(guards.guarded(expr)),
        literal => literal.clone(),
    }
}

/// Writes `__value` with a span that makes a type error point at the rule.
fn value_at(rule: &impl ToTokens) -> Ident {
    Ident::new("__value", at(rule))
}

/// Names the method of `Ordering` that is true for a value within this end.
fn ordering_method(end: End) -> TokenStream {
    match end {
        End::AtLeast => quote!(is_ge),
        End::AtMost => quote!(is_le),
        End::LessThan => quote!(is_lt),
    }
}

/// Returns a format string such as `at least {} and at most {}`, and its arguments.
fn phrase(bounds: &Bounds) -> (String, Vec<TokenStream>) {
    let parts: Vec<_> = bounds
        .ends()
        .map(|(_, end)| format!("{} {{}}", words(end)))
        .collect();
    (parts.join(" and "), bounds.iter().map(shown).collect())
}

/// Reports the `Tested` that `tested` gives. `message` holds the format arguments for a wrong
/// value, and `cause` says what is wrong if the fault is in the rule itself.
fn report(tested: TokenStream, code: &str, message: TokenStream, cause: &str) -> TokenStream {
    let message = quote!(::core::format_args!(#message));
    quote! {
        match #tested {
            __p::Tested::Holds => {}
            __p::Tested::Fails => __walk.fail(__path, __rule, #code, #message),
            __p::Tested::BadRule => __walk.bad_rule(__path, #cause),
        }
    }
}
