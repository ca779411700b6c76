//! Reads the range that `range` and `length` take.

use syn::{Error, Expr, Ident, Lit, RangeLimits, UnOp};

#[derive(Clone)]
pub(crate) struct Bounds {
    /// The range as the user wrote it.
    pub(crate) original: Expr,
    pub(crate) low: Option<Bound>,
    pub(crate) high: Option<Bound>,
    /// Whether `high` is itself within the range.
    pub(crate) inclusive: bool,
}

/// One bound, by how it is written. The type that it stands for is known only to the compiler.
#[derive(Clone)]
pub(crate) enum Bound {
    Integer(i128),
    /// A number with a fraction keeps its digits, since a float would round them.
    Fraction(String),
    /// A string holds a decimal, a date, a time or a duration.
    Written(String),
    Expression(Expr),
}

/// How a value must relate to a bound.
#[derive(Clone, Copy)]
pub(crate) enum End {
    AtLeast,
    AtMost,
    LessThan,
}

impl Bounds {
    /// Reads the expression after `keyword =`.
    pub(super) fn parse(expr: Expr, keyword: &Ident) -> syn::Result<Self> {
        match &expr {
            // `macro_rules!` wraps an `$argument` in an invisible group.
            Expr::Group(group) => Self::parse((*group.expr).clone(), keyword),
            Expr::Range(range) => Ok(Self {
                low: range.start.as_deref().map(Bound::new),
                high: range.end.as_deref().map(Bound::new),
                inclusive: matches!(range.limits, RangeLimits::Closed(_)),
                original: expr,
            }),
            // `length = 3` is short for `length = 3..=3`.
            Expr::Lit(_) if keyword == "length" => Ok(Self {
                low: Some(Bound::new(&expr)),
                high: Some(Bound::new(&expr)),
                inclusive: true,
                original: expr,
            }),
            _ => Err(Error::new_spanned(
                expr,
                format!("`{keyword}` takes a range, such as `1..=10`, `1..` or `..=10`"),
            )),
        }
    }

    /// Returns the bounds that are given, the lower one first.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Bound> {
        self.low.iter().chain(&self.high)
    }

    /// Returns each bound together with how a value must relate to it.
    pub(crate) fn ends(&self) -> impl Iterator<Item = (&Bound, End)> {
        let upper = if self.inclusive {
            End::AtMost
        } else {
            End::LessThan
        };
        let low = self.low.iter().map(|bound| (bound, End::AtLeast));
        low.chain(self.high.iter().map(move |bound| (bound, upper)))
    }

    /// Returns the bounds that are not literals.
    pub(super) fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.iter().filter_map(|bound| match bound {
            Bound::Expression(expr) => Some(expr),
            Bound::Integer(_) | Bound::Fraction(_) | Bound::Written(_) => None,
        })
    }
}

impl Bound {
    fn new(expr: &Expr) -> Self {
        let literal = match expr {
            Expr::Group(group) => return Self::new(&group.expr),
            Expr::Lit(literal) => match &literal.lit {
                Lit::Str(text) => Some(Self::Written(text.value())),
                _ => Self::number("", expr),
            },
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
                Self::number("-", &unary.expr)
            }
            _ => None,
        };
        literal.unwrap_or_else(|| Self::Expression(expr.clone()))
    }

    /// Returns `None` for anything but a literal number, and for an integer too large for `i128`.
    fn number(sign: &str, expr: &Expr) -> Option<Self> {
        let Expr::Lit(literal) = expr else {
            return None;
        };
        match &literal.lit {
            Lit::Int(integer) => {
                let digits = integer.base10_digits();
                format!("{sign}{digits}").parse().ok().map(Self::Integer)
            }
            Lit::Float(float) => {
                let digits = float.base10_digits().trim_end_matches('.');
                Some(Self::Fraction(format!("{sign}{digits}")))
            }
            _ => None,
        }
    }
}
