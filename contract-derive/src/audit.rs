//! Writes the statements that find what `lint` has to say of a type's rules. They add remarks to `__node`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Member, Type};

use crate::attrs::Attrs;
use crate::invariant::{Bound, Invariant, Rule};
use crate::model::{Body, Field, Fields, Model};
use crate::registry::may_hold_contract;
use crate::route::route;
use crate::rules::{typed, varies};
use crate::source::source;
use crate::tokens::at;
use crate::walk::variant_key;

pub(crate) fn audit(model: &Model<'_>) -> TokenStream {
    match &model.body {
        Body::Struct(fields) => holder(model, &model.attrs, fields, &[]),
        Body::Enum(variants) => {
            let mut statements = attributes(&model.attrs, None, &[]);
            for variant in variants
                .iter()
                .filter(|variant| !variant.serde.skip_deserializing())
            {
                let keys = Vec::from_iter(variant_key(model, variant));
                statements.extend(holder(model, &variant.attrs, &variant.fields, &keys));
            }
            statements
        }
    }
}

/// A struct or a variant, and its fields. `keys` lead to it from the type's own JSON.
fn holder(model: &Model<'_>, attrs: &Attrs, fields: &Fields<'_>, keys: &[&str]) -> TokenStream {
    let mut statements = attributes(attrs, fields.sole().map(|field| field.ty), keys);
    for field in &fields.list {
        let mut keys = keys.to_vec();
        if matches!(field.member, Member::Named(_))
            && fields.sole().is_none()
            && !field.serde.flatten()
        {
            keys.push(field.name());
        }
        statements.extend(attributes(&field.attrs, Some(field.ty), &keys));
        if (!field.is_plain() || model.source().is_some()) && may_hold_contract(field.ty) {
            statements.extend(out_of_reach(model, field, &keys));
        }
    }
    statements
}

fn remark(keys: &[&str], remark: TokenStream) -> TokenStream {
    quote!(__node.remark(&[#(#keys),*], #remark);)
}

/// Looks for contracts in the field's type that are reached neither in its value nor in its JSON.
fn out_of_reach(model: &Model<'_>, field: &Field<'_>, keys: &[&str]) -> TokenStream {
    let ty = field.ty;
    let route = route(model, ty);
    let unreached = |covered: TokenStream| {
        remark(
            keys,
            quote!(__p::audit::unreached::<#ty>(#route, &#covered)),
        )
    };
    if let Some(source) = model.source() {
        return unreached(quote!([::core::any::type_name::<#source>()]));
    }
    if field.serde.skip_deserializing() {
        return unreached(quote!([]));
    }
    let (covered, caveat) = match &field.attrs.shape {
        Some(shape) => (
            quote!([::core::any::type_name::<#shape>()]),
            quote!(bypassed::<#ty, #shape>(#route)),
        ),
        None => (
            quote_spanned!(at(ty)=> __p::named_in_schema::<#ty>()),
            quote!(unseen::<#ty>(#route)),
        ),
    };
    let mut statements = unreached(covered);
    statements.extend(remark(keys, quote!(__p::audit::#caveat)));
    statements
}

/// The attributes in one place. `single` is the type that a `range` there applies to.
fn attributes(attrs: &Attrs, single: Option<&Type>, keys: &[&str]) -> TokenStream {
    let mut statements = TokenStream::new();
    for name in &attrs.ignored {
        statements.extend(remark(keys, quote!(__p::audit::ignored(#name))));
    }
    let on_rules: TokenStream = attrs
        .invariants
        .iter()
        .map(|invariant| rules(invariant, attrs, keys))
        .collect();
    if !on_rules.is_empty() {
        let value = single.map(|ty| quote!(let __value = ::core::option::Option::None::<&#ty>;));
        statements.extend(quote!({ #value #on_rules }));
    }
    statements
}

/// The rules of one invariant. `__value` is a `None` of a reference to the value, and serves only for its type.
fn rules(invariant: &Invariant, attrs: &Attrs, keys: &[&str]) -> TokenStream {
    let peeled = quote!(__value.and_then(|__value| __p::Peel(__value).peel()));
    let mut statements = TokenStream::new();
    for rule in &invariant.rules {
        match rule {
            Rule::With(function) if invariant.message.is_none() => {
                let finding = if attrs.doc.is_some() {
                    quote!(perhaps_explained)
                } else {
                    quote!(unexplained)
                };
                let function = source(function);
                statements.extend(remark(keys, quote!(__p::audit::#finding(#function))));
            }
            Rule::Pattern(pattern) => {
                statements.extend(remark(keys, quote!(__p::audit::pattern(#pattern))))
            }
            Rule::Range(name, bounds) => {
                for bound in bounds.low.iter().chain(&bounds.high) {
                    let Some(written) = doubtful(bound) else {
                        continue;
                    };
                    let bound = typed(bound);
                    statements.extend(remark(
                        keys,
                        quote_spanned!(at(name)=> __p::audit::bound(#peeled, #bound, #written)),
                    ));
                }
            }
            Rule::Each(_, inner) => {
                let inner = rules(&inner.within(invariant), attrs, keys);
                if !inner.is_empty() {
                    statements
                        .extend(quote!({ let __value = __p::audit::item_of(#peeled); #inner }));
                }
            }
            Rule::With(_) | Rule::Expression(_) | Rule::Length(..) => {}
        }
    }
    statements
}

/// A bound as it was written, if it is known before any check and may be no value of its type.
fn doubtful(bound: &Bound) -> Option<String> {
    /// A decimal holds every integer below this.
    const DECIMAL_LIMIT: u128 = 1 << 96;
    match bound {
        Bound::Integer(value) if value.unsigned_abs() >= DECIMAL_LIMIT => Some(value.to_string()),
        Bound::Fraction(digits) => Some(digits.clone()),
        Bound::Written(text) => Some(format!("{text:?}")),
        Bound::Expression(expr) if !varies(bound) => Some(format!("`{}`", source(expr))),
        Bound::Integer(_) | Bound::Expression(_) => None,
    }
}
