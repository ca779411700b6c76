//! Parses `#[invariant(..)]`, and refuses rules that can never hold.

use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, ExprLit, ExprUnary, Ident, Lit, LitStr, Member, RangeLimits, Token, UnOp};

use crate::errors::{nearest, unknown};
use crate::literals::{bound_fault, check_pattern};

const OPTIONS: [&str; 9] = [
    "range", "length", "pattern", "each", "with", "message", "code", "at", "retry",
];

#[derive(Clone, Default)]
pub(crate) struct Invariant {
    pub(crate) rules: Vec<Rule>,
    pub(crate) message: Option<LitStr>,
    pub(crate) code: Option<LitStr>,
    pub(crate) at: Option<Member>,
    pub(crate) retry: bool,
}

#[derive(Clone)]
pub(crate) enum Rule {
    Expression(Expr),
    With(Expr),
    Range(Ident, Box<Bounds>),
    Length(Ident, Box<Bounds>),
    Pattern(LitStr),
    Each(Ident, Invariant),
}

#[derive(Clone)]
pub(crate) struct Bounds {
    pub(crate) low: Option<Bound>,
    pub(crate) high: Option<Bound>,
    pub(crate) inclusive: bool,
}

#[derive(Clone)]
pub(crate) enum Bound {
    Integer(i128),
    /// The digits.
    Fraction(String),
    Written(String),
    Expression(Expr),
}

impl Bound {
    fn new(expr: &Expr) -> Self {
        let (sign, literal) = match expr {
            Expr::Unary(ExprUnary {
                op: UnOp::Neg(_),
                expr,
                ..
            }) => ("-", &**expr),
            _ => ("", expr),
        };
        match literal {
            Expr::Lit(ExprLit {
                lit: Lit::Int(int), ..
            }) => format!("{sign}{}", int.base10_digits())
                .parse()
                .map_or(Self::Expression(expr.clone()), Self::Integer),
            Expr::Lit(ExprLit {
                lit: Lit::Float(float),
                ..
            }) => Self::Fraction(format!(
                "{sign}{}",
                float.base10_digits().trim_end_matches('.')
            )),
            Expr::Lit(ExprLit {
                lit: Lit::Str(text),
                ..
            }) if sign.is_empty() => Self::Written(text.value()),
            Expr::Group(group) if sign.is_empty() => Self::new(&group.expr),
            _ => Self::Expression(expr.clone()),
        }
    }

    /// Why the bound can be a value of no type, where the macro can know it.
    fn fault(&self) -> Option<&'static str> {
        match self {
            Self::Written(text) => bound_fault(text),
            _ => None,
        }
    }

    /// The order of two literal bounds, where the macro can know it.
    fn order(&self, other: &Self) -> Option<std::cmp::Ordering> {
        let number = |bound: &Self| match bound {
            Self::Integer(value) => Some(*value as f64),
            Self::Fraction(text) | Self::Written(text) => text.parse().ok(),
            Self::Expression(_) => None,
        };
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => Some(a.cmp(b)),
            // Two dates.
            (Self::Written(a), Self::Written(b))
                if number(self).is_none() && a.len() == 10 && b.len() == 10 =>
            {
                Some(a.cmp(b))
            }
            _ => number(self)?.partial_cmp(&number(other)?),
        }
    }
}

impl Bounds {
    fn new(expr: &Expr, name: &Ident) -> syn::Result<Self> {
        let fail = |message: &str| Err(Error::new_spanned(expr, message));
        let bounds = match expr {
            Expr::Range(range) => Self {
                low: range.start.as_deref().map(Bound::new),
                high: range.end.as_deref().map(Bound::new),
                inclusive: matches!(range.limits, RangeLimits::Closed(_)),
            },
            Expr::Group(group) => return Self::new(&group.expr, name),
            Expr::Lit(_) if name == "length" => Self {
                low: Some(Bound::new(expr)),
                high: Some(Bound::new(expr)),
                inclusive: true,
            },
            _ => {
                return fail(&format!(
                    "`{name}` takes a range, such as `1..=10`, `1..` or `..=10`"
                ));
            }
        };
        let ends = || bounds.low.iter().chain(&bounds.high);
        let floor = (name == "length").then_some(Bound::Integer(0));
        let order = bounds
            .low
            .as_ref()
            .or(floor.as_ref())
            .zip(bounds.high.as_ref())
            .and_then(|(low, high)| low.order(high));
        if ends().next().is_none() {
            fail("this range rules nothing out; give it a start or an end")
        } else if name == "length"
            && ends().any(|end| !matches!(end, Bound::Integer(0..) | Bound::Expression(_)))
        {
            fail("a length is a whole number, 0 or more")
        } else if let Some(fault) = ends().find_map(Bound::fault) {
            fail(fault)
        } else if order.is_some_and(std::cmp::Ordering::is_gt) {
            fail("this range is empty, so no value could pass; put the smaller end first")
        } else if order.is_some_and(std::cmp::Ordering::is_eq) && !bounds.inclusive {
            fail("this range is empty, so no value could pass; write `..=` to include its end")
        } else {
            Ok(bounds)
        }
    }
}

impl Parse for Invariant {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (mut invariant, start) = (Self::default(), input.span());
        while !input.is_empty() {
            invariant.item(input)?;
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        if invariant.rules.is_empty() {
            return Err(Error::new(
                start,
                "this checks nothing; add an expression, `range`, `length`, `pattern`, `each` or `with`",
            ));
        }
        Ok(invariant)
    }
}

impl Invariant {
    fn item(&mut self, input: ParseStream<'_>) -> syn::Result<()> {
        let ahead = input.fork();
        let name = ahead.parse::<Ident>().ok();
        let word = name.as_ref().map(Ident::to_string).unwrap_or_default();
        let assigned = ahead.peek(Token![=]) && !ahead.peek(Token![==]);
        let (called, bare) = (
            ahead.peek(syn::token::Paren),
            ahead.is_empty() || ahead.peek(Token![,]),
        );
        // A bare word or a call may be an expression too, such as a variant's field `ready`.
        let is_option = assigned
            || (called
                && (word == "each"
                    || word == "range"
                    || word == "length"
                    || nearest(&word, &["each"]).is_some()))
            || (bare && nearest(&word, &["retry"]).is_some());
        let Some(name) = name.filter(|_| is_option) else {
            return input
                .parse()
                .map(|expr| self.rules.push(Rule::Expression(expr)));
        };
        input.parse::<Ident>()?;
        if assigned {
            input.parse::<Token![=]>()?;
        }
        let twice = |given: bool| {
            if given {
                Err(Error::new(
                    name.span(),
                    format!("`{name}` is given twice; keep one"),
                ))
            } else {
                Ok(())
            }
        };
        match (&*word, assigned) {
            ("range", true) => self.rules.push(Rule::Range(
                name.clone(),
                Bounds::new(&input.parse()?, &name)?.into(),
            )),
            ("length", true) => self.rules.push(Rule::Length(
                name.clone(),
                Bounds::new(&input.parse()?, &name)?.into(),
            )),
            ("pattern", true) => {
                let pattern = input.parse()?;
                check_pattern(&pattern)?;
                self.rules.push(Rule::Pattern(pattern));
            }
            ("with", true) if input.peek(LitStr) => {
                return Err(input.error("write `with = function`, with no quotes"));
            }
            ("with", true) => self.rules.push(Rule::With(input.parse()?)),
            ("message", true) => twice(self.message.replace(input.parse()?).is_some())?,
            ("code", true) => twice(self.code.replace(input.parse()?).is_some())?,
            ("at", true) => {
                let field = input.parse().map_err(|error| {
                    Error::new(error.span(), "write `at = field`, with no quotes")
                })?;
                twice(self.at.replace(field).is_some())?;
            }
            ("retry", false) => self.retry = true,
            ("each", false) => {
                let inner;
                syn::parenthesized!(inner in input);
                self.rules.push(Rule::Each(name, inner.parse()?));
            }
            ("range" | "length", false) => {
                return Err(Error::new(name.span(), format!("write `{name} = 1..=10`")));
            }
            ("retry", true) => return Err(Error::new(name.span(), "write `retry` alone")),
            ("each", true) => {
                return Err(Error::new(
                    name.span(),
                    "write `each(..)`, with the rules inside",
                ));
            }
            _ => return Err(unknown("option", &name, &OPTIONS)),
        }
        Ok(())
    }

    /// This, with the options of the `each` that it stands in where it has none of its own.
    pub(crate) fn within(&self, outer: &Self) -> Self {
        let (message, code) = (
            self.message.clone().or(outer.message.clone()),
            self.code.clone().or(outer.code.clone()),
        );
        Self {
            message,
            code,
            retry: self.retry || outer.retry,
            ..self.clone()
        }
    }
}
