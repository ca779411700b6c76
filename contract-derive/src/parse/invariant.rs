//! Reads `#[invariant(..)]`: a list of expressions, rules and options, with commas between them.

use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Ident, LitStr, Token, token};

use super::typo::{nearest, unknown_option};
use super::{Bounds, Invariant, Rule};

/// Each rule and option, with how it is written and the function that reads what follows it.
const KEYWORDS: &[(&str, Syntax, Read)] = &[
    ("range", Syntax::Assigned, range),
    ("length", Syntax::Assigned, length),
    ("pattern", Syntax::Assigned, pattern),
    ("format", Syntax::Assigned, format),
    ("one_of", Syntax::Assigned, one_of),
    ("quote_of", Syntax::Assigned, quote_of),
    ("origin", Syntax::Called, origin),
    ("each", Syntax::Called, each),
    ("with", Syntax::Assigned, with),
    ("message", Syntax::Assigned, message),
    ("code", Syntax::Assigned, code),
    ("at", Syntax::Assigned, at),
    ("retry", Syntax::Bare, retry),
    ("warn", Syntax::Bare, warn),
    ("approval", Syntax::Bare, approval),
];

/// Words such as `origins` and `approved` are likelier the user's own names than typos of these.
const ONLY_EXACT: [&str; 2] = ["origin", "approval"];

/// Adds one item to the invariant. The input starts after the keyword and its `=`, if it has one.
type Read = fn(&mut Invariant, Ident, ParseStream<'_>) -> syn::Result<()>;

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    /// `word = ..`
    Assigned,
    /// `word(..)`
    Called,
    /// `word`
    Bare,
}

impl Parse for Invariant {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let start = input.span();
        let mut invariant = Self::default();
        let has_origin = super::origin::is_among(input.cursor().token_stream());
        while !input.is_empty() {
            match peek_keyword(input, has_origin) {
                Some(syntax) => keyword_item(&mut invariant, syntax, input)?,
                None => invariant.rules.push(Rule::Expression(input.parse()?)),
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        if invariant.rules.is_empty() && invariant.retry {
            let message = "this checks nothing; add a rule, or write `#[contract(retry)]` on the type for all its rules";
            return Err(Error::new(start, message));
        }
        if invariant.rules.is_empty() {
            let message = "this checks nothing; add an expression, `range`, `length`, `pattern`, \
                           `one_of`, `quote_of`, `each` or `with`";
            return Err(Error::new(start, message));
        }
        invariant.verify_approval()?;
        Ok(invariant)
    }
}

/// Returns how the next item is written if it is meant as a keyword, or `None` for an expression.
///
/// A call or a bare word may be an expression, such as a variant's field `ready`. So it counts as a
/// keyword only if it is close to one that is written that way.
fn peek_keyword(input: ParseStream<'_>, has_origin: bool) -> Option<Syntax> {
    let ahead = input.fork();
    let word = ahead.parse::<Ident>().ok()?.to_string();
    if ahead.peek(Token![=]) && !ahead.peek(Token![==]) {
        return Some(Syntax::Assigned);
    }
    // garde and validator write `range(min = 1)`, which deserves a better error than rustc's.
    let is_foreign_call = word == "range" || word == "length";
    if ahead.peek(token::Paren)
        && (is_foreign_call || word == "origin" || resembles(&word, Syntax::Called))
    {
        return Some(Syntax::Called);
    }
    let is_option = (has_origin && word == "approval") || resembles(&word, Syntax::Bare);
    if (ahead.is_empty() || ahead.peek(Token![,])) && is_option {
        return Some(Syntax::Bare);
    }
    None
}

/// Whether `word` is a rule or an option of `#[invariant(..)]`.
pub(super) fn is_of_invariant(word: &str) -> bool {
    KEYWORDS.iter().any(|&(name, ..)| name == word)
}

fn resembles(word: &str, written: Syntax) -> bool {
    KEYWORDS
        .iter()
        .filter(|(name, ..)| !ONLY_EXACT.contains(name))
        .any(|&(name, syntax, _)| syntax == written && nearest(word, &[name]).is_some())
}

fn keyword_item(
    invariant: &mut Invariant,
    written: Syntax,
    input: ParseStream<'_>,
) -> syn::Result<()> {
    let keyword: Ident = input.parse()?;
    let Some(&(_, syntax, read)) = KEYWORDS.iter().find(|(name, ..)| keyword == name) else {
        let names: Vec<_> = KEYWORDS.iter().map(|&(name, ..)| name).collect();
        return Err(unknown_option(&keyword, &names));
    };
    if written != syntax {
        let usage = match syntax {
            // Only `range(..)` and `length(..)` get here. Other such calls are expressions.
            Syntax::Assigned => format!("write `{keyword} = 1..=10`"),
            Syntax::Called => format!("write `{keyword}(..)`, with the rules inside"),
            Syntax::Bare => format!("write `{keyword}` alone"),
        };
        return Err(Error::new(keyword.span(), usage));
    }
    if syntax == Syntax::Assigned {
        input.parse::<Token![=]>()?;
    }
    read(invariant, keyword, input)
}

fn range(invariant: &mut Invariant, keyword: Ident, input: ParseStream<'_>) -> syn::Result<()> {
    let bounds = Bounds::parse(input.parse()?, &keyword)?;
    invariant.rules.push(Rule::Range(keyword, bounds.into()));
    Ok(())
}

fn length(invariant: &mut Invariant, keyword: Ident, input: ParseStream<'_>) -> syn::Result<()> {
    let bounds = Bounds::parse(input.parse()?, &keyword)?;
    invariant.rules.push(Rule::Length(keyword, bounds.into()));
    Ok(())
}

fn pattern(invariant: &mut Invariant, _: Ident, input: ParseStream<'_>) -> syn::Result<()> {
    let mut pattern = input.parse()?;
    // A macro passes its argument on inside an invisible group.
    while let Expr::Group(group) = pattern {
        pattern = *group.expr;
    }
    invariant.rules.push(Rule::Pattern(pattern));
    Ok(())
}

fn format(invariant: &mut Invariant, _: Ident, input: ParseStream<'_>) -> syn::Result<()> {
    let usage = |error: Error| {
        Error::new(
            error.span(),
            "write the format in quotes, as in `format = \"email\"`",
        )
    };
    invariant
        .rules
        .push(Rule::Format(input.parse().map_err(usage)?));
    Ok(())
}

fn one_of(invariant: &mut Invariant, keyword: Ident, input: ParseStream<'_>) -> syn::Result<()> {
    invariant.rules.push(Rule::OneOf(keyword, input.parse()?));
    Ok(())
}

fn quote_of(invariant: &mut Invariant, keyword: Ident, input: ParseStream<'_>) -> syn::Result<()> {
    let quotation = super::Quotation::of(input.parse()?);
    invariant
        .rules
        .push(Rule::QuoteOf(keyword, Box::new(quotation)));
    Ok(())
}

fn origin(invariant: &mut Invariant, keyword: Ident, input: ParseStream<'_>) -> syn::Result<()> {
    let inner;
    syn::parenthesized!(inner in input);
    invariant.rules.push(Rule::Origin(keyword, inner.parse()?));
    Ok(())
}

fn each(invariant: &mut Invariant, keyword: Ident, input: ParseStream<'_>) -> syn::Result<()> {
    let inner;
    syn::parenthesized!(inner in input);
    invariant.rules.push(Rule::Each(keyword, inner.parse()?));
    Ok(())
}

fn with(invariant: &mut Invariant, _: Ident, input: ParseStream<'_>) -> syn::Result<()> {
    if input.peek(LitStr) {
        return Err(input.error("write `with = function`, with no quotes"));
    }
    invariant.rules.push(Rule::With(input.parse()?));
    Ok(())
}

fn message(invariant: &mut Invariant, keyword: Ident, input: ParseStream<'_>) -> syn::Result<()> {
    let usage = "a `message` is a string literal; to word one from the value, use `with` and give a `Violation`";
    let message = input
        .parse()
        .map_err(|error| Error::new(error.span(), usage))?;
    set_once(&mut invariant.message, message, &keyword)
}

fn code(invariant: &mut Invariant, keyword: Ident, input: ParseStream<'_>) -> syn::Result<()> {
    set_once(&mut invariant.code, input.parse()?, &keyword)
}

fn at(invariant: &mut Invariant, keyword: Ident, input: ParseStream<'_>) -> syn::Result<()> {
    let field = input
        .parse()
        .map_err(|error| Error::new(error.span(), "write `at = field`, with no quotes"))?;
    set_once(&mut invariant.at, field, &keyword)
}

fn retry(invariant: &mut Invariant, _: Ident, _: ParseStream<'_>) -> syn::Result<()> {
    invariant.retry = true;
    Ok(())
}

fn warn(invariant: &mut Invariant, keyword: Ident, _: ParseStream<'_>) -> syn::Result<()> {
    invariant.warn = Some(keyword);
    Ok(())
}

fn approval(invariant: &mut Invariant, keyword: Ident, _: ParseStream<'_>) -> syn::Result<()> {
    invariant.approval = Some(keyword);
    Ok(())
}

/// A second value would silently replace the first, so it is refused.
fn set_once<T>(option: &mut Option<T>, value: T, keyword: &Ident) -> syn::Result<()> {
    if option.is_some() {
        let message = format!("`{keyword}` is given twice; keep one");
        return Err(Error::new(keyword.span(), message));
    }
    *option = Some(value);
    Ok(())
}
