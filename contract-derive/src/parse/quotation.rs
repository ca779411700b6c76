//! What a `quote_of` says, and what it learns from the field that it stands on and those beside it.

use syn::{Expr, LitStr, Member};

use super::{Bound, Field, Fields, Invariant, Rule};

#[derive(Clone)]
pub(crate) struct Quotation {
    pub(crate) source: QuoteSource,
    /// Whether a `range` keeps the value from being negative.
    pub(crate) is_unsigned: bool,
    /// Whether the value has the format `date`.
    pub(crate) is_date: bool,
}

#[derive(Clone)]
pub(crate) enum QuoteSource {
    /// A text in the context.
    Context(Expr),
    /// A field of the same struct or variant, with its name in the JSON.
    Sibling(Member, String),
}

impl Quotation {
    pub(super) fn of(source: Expr) -> Self {
        let source = match member_of_self(&source) {
            Some(member) => QuoteSource::Sibling(member.clone(), String::new()),
            None => QuoteSource::Context(source),
        };
        Self {
            source,
            is_unsigned: false,
            is_date: false,
        }
    }

    pub(crate) fn sibling(&self) -> Option<&Member> {
        match &self.source {
            QuoteSource::Context(_) => None,
            QuoteSource::Sibling(member, _) => Some(member),
        }
    }
}

fn member_of_self(code: &Expr) -> Option<&Member> {
    match code {
        Expr::Group(group) => member_of_self(&group.expr),
        Expr::Reference(reference) => member_of_self(&reference.expr),
        Expr::Field(field) => {
            let is_of_self = matches!(&*field.base, Expr::Path(base) if base.path.is_ident("self"));
            is_of_self.then_some(&field.member)
        }
        _ => None,
    }
}

impl Invariant {
    /// Returns the siblings that it quotes, inside `each` too.
    pub(crate) fn siblings(&self) -> Vec<&Member> {
        let siblings = self.rules.iter().flat_map(|rule| match rule {
            Rule::QuoteOf(_, quotation) => Vec::from_iter(quotation.sibling()),
            Rule::Each(_, inner) => inner.siblings(),
            _ => Vec::new(),
        });
        siblings.collect()
    }
}

impl Field<'_> {
    /// Returns the siblings that the field quotes.
    pub(crate) fn siblings(&self) -> impl Iterator<Item = &Member> {
        self.attrs.invariants.iter().flat_map(Invariant::siblings)
    }

    /// Returns the `quote_of` rules that are about the field as a whole.
    pub(crate) fn quotations(&self) -> impl Iterator<Item = &Quotation> {
        let rules = self.attrs.invariants.iter().flat_map(|each| &each.rules);
        rules.filter_map(|rule| match rule {
            Rule::QuoteOf(_, quotation) => Some(&**quotation),
            _ => None,
        })
    }
}

impl<'a> Fields<'a> {
    /// Returns the sibling that `field` quotes, the one that this quotes, and so on. A circle is left
    /// after as many steps as there are fields.
    pub(crate) fn quoted_by<'f>(
        &'f self,
        field: &'f Field<'a>,
    ) -> impl Iterator<Item = &'f Field<'a>> {
        let next = |field: &&'f Field<'a>| self.get(field.siblings().next()?);
        std::iter::successors(next(&field), next).take(self.list.len())
    }

    pub(super) fn complete_quotations(&mut self) {
        let names = self
            .list
            .iter()
            .map(|field| (field.member.clone(), field.name.clone()));
        let names: Vec<_> = names.collect();
        for field in &mut self.list {
            let attrs = &mut field.attrs;
            complete(
                attrs.invariants.iter_mut().collect(),
                attrs.format.as_ref(),
                &names,
            );
        }
    }
}

/// Completes the quotations among all the `invariants` of one value.
pub(super) fn complete(
    invariants: Vec<&mut Invariant>,
    format: Option<&LitStr>,
    names: &[(Member, String)],
) {
    let binding = invariants.iter().filter(|each| each.warn.is_none());
    let mut is_date = format.is_some_and(|name| name.value() == "date");
    let mut is_unsigned = false;
    for rule in binding.flat_map(|each| &each.rules) {
        match rule {
            Rule::Format(name) => is_date |= name.value() == "date",
            Rule::Range(_, bounds) => {
                is_unsigned |= bounds.low.as_ref().is_some_and(is_not_negative)
            }
            _ => {}
        }
    }
    let mut of_items = Vec::new();
    for rule in invariants.into_iter().flat_map(|each| &mut each.rules) {
        match rule {
            Rule::QuoteOf(_, quotation) => {
                (quotation.is_date, quotation.is_unsigned) = (is_date, is_unsigned);
                if let QuoteSource::Sibling(member, name) = &mut quotation.source
                    && let Some((_, found)) = names.iter().find(|(other, _)| other == member)
                {
                    name.clone_from(found);
                }
            }
            Rule::Each(_, inner) => of_items.push(inner),
            _ => {}
        }
    }
    if !of_items.is_empty() {
        complete(of_items, None, names);
    }
}

fn is_not_negative(bound: &Bound) -> bool {
    match bound {
        Bound::Integer(value) => *value >= 0,
        Bound::Fraction(digits) | Bound::Written(digits) => !digits.starts_with('-'),
        Bound::Expression(_) => false,
    }
}
