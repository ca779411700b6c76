//! Writes the statements that find what `lint` has to say about a type's rules.
//!
//! Each statement adds a remark to `__node`. In this file, `keys` is the path from the type's own
//! JSON to the place that a remark is about.

use std::ops::RangeInclusive;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, GenericArgument, Ident, Member, PathArguments, Type, parse_quote};

use super::bounds::{typed, varies};
use super::enums::content_key;
use super::route::{destination, own_reader, place, place_of};
use super::source::source;
use super::tokens::at;
use super::types::may_hold_contract;
use crate::parse::{Attrs, Body, Bound, Bounds, End, Field, Fields, Invariant, Model, Rule};

pub(super) fn audit(model: &Model<'_>) -> TokenStream {
    let mut statements = match &model.body {
        Body::Struct(fields) => holder(model, &model.attrs, fields, &[]),
        Body::Enum(_) => attributes(&model.attrs, None, &[]),
    };
    for variant in model.variants().iter().filter(|each| !each.is_skipped) {
        let keys = Vec::from_iter(content_key(model, variant));
        statements.extend(holder(model, &variant.attrs, &variant.fields, &keys));
    }
    if model.attrs.as_type.is_some() {
        statements.extend(remark(&[], quote!(__p::audit::other_kind::<Self>())));
    }
    if let Some(as_type) = &model.attrs.as_type
        && !model.attrs.is_checked_elsewhere
    {
        let walked = model.all_fields().map(|field| destination(model, field.ty));
        let reader = own_reader(&parse_quote!(Self));
        let place = quote!(__p::Place::whole::<Self>(#reader, ::std::vec![#(#walked),*]));
        statements.extend(remark(&[], quote!(#place.read_as::<#as_type>())));
    }
    statements
}

fn remark(keys: &[&str], remark: TokenStream) -> TokenStream {
    quote!(__node.remark(&[#(#keys),*], #remark);)
}

/// Audits a struct or a variant, and its fields.
fn holder(model: &Model<'_>, attrs: &Attrs, fields: &Fields<'_>, keys: &[&str]) -> TokenStream {
    let mut statements = attributes(attrs, fields.sole().map(|field| field.ty), keys);
    for field in &fields.list {
        let mut keys = keys.to_vec();
        let is_named = matches!(field.member, Member::Named(_));
        if is_named && fields.sole().is_none() && !field.is_flattened {
            keys.push(&field.name);
        }
        statements.extend(attributes(&field.attrs, Some(field.ty), &keys));

        if may_hold_contract(field.ty) && !field.attrs.is_checked_elsewhere {
            statements.extend(out_of_reach(model, field, &keys));
        }
    }
    statements
}

/// Refuses the contract if the field holds rules that run neither on its value nor on its JSON. An
/// `opaque` field does that for itself, and no reply has a say in a skipped one.
fn out_of_reach(model: &Model<'_>, field: &Field<'_>, keys: &[&str]) -> TokenStream {
    let by_own_reader = place(model, field.ty, &own_reader(field.ty));
    match (model.read_through(), &field.attrs.as_type) {
        (Some(source), _) => remark(keys, quote!(#by_own_reader.filled_from::<#source>())),
        (None, Some(as_type)) if !field.is_skipped => {
            let place = place_of(model, field);
            let mut remarks = remark(keys, quote!(#place.read_as::<#as_type>()));
            if field.deserialize_with.is_some() {
                remarks.extend(remark(
                    keys,
                    quote!(#by_own_reader.read_again_from::<#as_type>()),
                ));
            }
            remarks
        }
        (None, _) => TokenStream::new(),
    }
}

/// Audits the attributes in one place. `value_type` is the type that a `range` there applies to.
fn attributes(attrs: &Attrs, value_type: Option<&Type>, keys: &[&str]) -> TokenStream {
    let mut statements = TokenStream::new();
    for invariant in &attrs.invariants {
        statements.extend(likely_slips(invariant, value_type, keys));
    }
    let on_rules: TokenStream = attrs
        .invariants
        .iter()
        .map(|invariant| rules(invariant, attrs, keys))
        .collect();
    if !on_rules.is_empty() {
        // There is no value yet. This `None` only lets the compiler work out its type.
        let value =
            value_type.map(|ty| quote!(let __value = ::core::option::Option::None::<&#ty>;));
        statements.extend(quote!({ #value #on_rules }));
    }
    statements
}

/// Finds what compiles and runs, and is still not what its author meant.
fn likely_slips(invariant: &Invariant, value_type: Option<&Type>, keys: &[&str]) -> TokenStream {
    let mut statements = TokenStream::new();
    if invariant
        .message
        .as_ref()
        .is_some_and(|message| has_placeholder(&message.value()))
    {
        statements.extend(remark(keys, quote!(__p::audit::braces())));
    }
    let type_name = value_type.and_then(name_inside_options).unwrap_or_default();
    let Some(reach) = reach_of(&type_name) else {
        return statements;
    };
    for rule in &invariant.rules {
        let Rule::Range(_, bounds) = rule else {
            continue;
        };
        for (bound, end) in bounds.ends() {
            if let Bound::Integer(value) = bound
                && !reach.contains(&value.saturating_sub(i128::from(matches!(end, End::LessThan))))
            {
                let value = value.to_string();
                statements.extend(remark(
                    keys,
                    quote!(__p::audit::beyond_type(#value, #type_name)),
                ));
            }
        }
    }
    statements
}

/// The name of a type that is one word, once any `Option` around it is taken off.
fn name_inside_options(ty: &Type) -> Option<String> {
    let path = match ty {
        // A type that comes from a `macro_rules!` parameter is in an invisible group.
        Type::Group(group) => return name_inside_options(&group.elem),
        Type::Path(ty) => &ty.path,
        _ => return None,
    };
    let last = path.segments.last()?;
    if let PathArguments::AngleBracketed(inside) = &last.arguments
        && let Some(GenericArgument::Type(inner)) = inside.args.first()
        && last.ident == "Option"
    {
        return name_inside_options(inner);
    }
    path.get_ident().map(Ident::to_string)
}

/// Whether `message` has `{}`, `{value}` or the like.
fn has_placeholder(message: &str) -> bool {
    message.split('{').skip(1).any(|rest| {
        let inside = rest.split_once('}').map(|(inside, _)| inside);
        inside.is_some_and(|inside| {
            inside
                .chars()
                .all(|c| c.is_ascii_alphabetic() || "_.:?".contains(c))
        })
    })
}

/// The values of the integer type with this name, up to 64 bits.
fn reach_of(type_name: &str) -> Option<RangeInclusive<i128>> {
    let (sign, bits) = type_name.split_at_checked(1)?;
    let bits = bits
        .parse::<u32>()
        .ok()
        .filter(|bits| [8, 16, 32, 64].contains(bits))?;
    match sign {
        "u" => Some(0..=(1 << bits) - 1),
        "i" => Some(-(1 << (bits - 1))..=(1 << (bits - 1)) - 1),
        _ => None,
    }
}

fn rules(invariant: &Invariant, attrs: &Attrs, keys: &[&str]) -> TokenStream {
    let statements = invariant.rules.iter().map(|rule| match rule {
        Rule::With(function) if invariant.message.is_none() => {
            remark(keys, without_message(function, attrs))
        }
        Rule::Pattern(pattern) => remark(keys, quote!(__p::audit::pattern(#pattern))),
        Rule::Range(keyword, bounds) => range(keyword, bounds, keys),
        Rule::Each(_, inner) => on_items(rules(&inner.within(invariant), attrs, keys)),
        Rule::With(_)
        | Rule::Expression(_)
        | Rule::Format(_)
        | Rule::Length(..)
        | Rule::OneOf(..)
        | Rule::Origin(..)
        | Rule::QuoteOf(..) => TokenStream::new(),
    });
    statements.collect()
}

/// The model knows such a `with` only by its name, unless a doc comment explains it.
fn without_message(function: &Expr, attrs: &Attrs) -> TokenStream {
    let function = source(function);
    match attrs.doc {
        Some(_) => quote!(__p::audit::perhaps_explained(#function)),
        None => quote!(__p::audit::unexplained(#function)),
    }
}

fn range(keyword: &Ident, bounds: &Bounds, keys: &[&str]) -> TokenStream {
    let value = peeled_value();
    let mut statements = TokenStream::new();
    for bound in bounds.iter() {
        if let Some(written) = doubtful(bound) {
            let bound = typed(bound);
            let found = quote_spanned!(at(keyword)=> __p::audit::bound(#value, #bound, #written));
            statements.extend(remark(keys, found));
        }
    }
    statements
}

/// Runs `statements` with `__value` standing for an item of the present value.
fn on_items(statements: TokenStream) -> TokenStream {
    if statements.is_empty() {
        return statements;
    }
    let value = peeled_value();
    quote!({ let __value = __p::audit::item_of(#value); #statements })
}

fn peeled_value() -> TokenStream {
    quote!(__value.and_then(|__value| __p::Peel(__value).peel()))
}

/// Returns a bound as it was written, if it may not be a value of its type and can be tried before
/// any reply is checked.
fn doubtful(bound: &Bound) -> Option<String> {
    /// A decimal holds every integer below this.
    const DECIMAL_LIMIT: u128 = 1 << 96;
    match bound {
        Bound::Integer(value) if value.unsigned_abs() >= DECIMAL_LIMIT => Some(value.to_string()),
        Bound::Fraction(digits) => Some(digits.clone()),
        Bound::Written(text) => Some(format!("{text:?}")),
        Bound::Expression(expr) if !varies(expr) => Some(format!("`{}`", source(expr))),
        Bound::Integer(_) | Bound::Expression(_) => None,
    }
}
