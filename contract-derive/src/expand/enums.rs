//! Describes the JSON of an enum, in each of serde's four taggings.

use proc_macro2::TokenStream;
use quote::quote;

use super::shape::{Missing, closed_object, content, described, merged, object};
use super::tokens::{optional, strings};
use crate::parse::{Model, Style, Tagging, Variant};

/// Describes the enum as a union. The variants that are bare strings share its first branch.
pub(super) fn enumeration(model: &Model<'_>, variants: &[Variant<'_>]) -> TokenStream {
    // Where any variant is untagged, serde goes on to the next variant when it cannot read one. It
    // may then pick another variant than the schema matched, so each branch has to check that.
    let may_fall_through = matches!(model.tagging, Tagging::Untagged)
        || variants.iter().any(|variant| variant.is_untagged);

    let mut names = Vec::new();
    let mut branches = Vec::new();
    for (index, variant) in variants.iter().enumerate() {
        if variant.is_skipped {
            continue;
        }
        let tagging = tagging_of(model, variant);
        if matches!(tagging, Tagging::External) && has_no_content(variant) {
            names.push(choice(variant, variant.attrs.doc.as_ref()));
            continue;
        }
        let node = branch(model, variant, tagging);
        let mut node = described(model, node, &variant.attrs, Some(&variant.fields));
        if may_fall_through {
            node = quote!(#node.variant(__pick, #index));
        }
        branches.push(node);
    }

    let mut pick = TokenStream::new();
    if may_fall_through && !branches.is_empty() {
        pick = define_pick(variants);
    }
    let mut first = TokenStream::new();
    if !names.is_empty() {
        first = quote!(__p::Node::choices(::std::vec![#(#names),*]),);
    }
    quote!({ #pick __p::Node::union(::std::vec![#first #(#branches),*]) })
}

/// Defines `__pick`, which gives the index of the variant that serde reads a text as.
fn define_pick(variants: &[Variant<'_>]) -> TokenStream {
    let idents = variants.iter().map(|variant| &variant.ident);
    let indexes = 0..variants.len();
    let index_of = quote!(|__value| match __value { #(Self::#idents { .. } => #indexes),* });
    quote! {
        let __pick: fn(&str) -> ::core::option::Option<usize> =
            |__text| __p::variant_of::<Self>(__text, #index_of);
    }
}

fn tagging_of<'a>(model: &'a Model<'_>, variant: &Variant<'_>) -> &'a Tagging {
    if variant.is_untagged {
        &Tagging::Untagged
    } else {
        &model.tagging
    }
}

/// serde reads a newtype variant whose field is skipped as it reads a unit variant.
fn has_no_content(variant: &Variant<'_>) -> bool {
    matches!(variant.fields.style, Style::Unit | Style::Newtype) && variant.fields.sole().is_none()
}

fn branch(model: &Model<'_>, variant: &Variant<'_>, tagging: &Tagging) -> TokenStream {
    let fields = &variant.fields;
    let content = content(model, fields, Missing::Refused);
    match tagging {
        Tagging::Untagged => content,
        Tagging::External => {
            let name = &variant.name;
            let aliases = strings(&variant.aliases);
            closed_object(&[quote!(__p::Prop::tag(#name, #aliases, #content))])
        }
        Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } if has_no_content(variant) => {
            closed_object(&[tag_prop(tag, variant)])
        }
        Tagging::Internal { tag } => {
            let tag = tag_prop(tag, variant);
            let node = match fields.sole() {
                Some(_) => merged(&[closed_object(&[tag]), content]),
                None => object(model, fields, Missing::Refused, Some(tag)),
            };
            // serde buffers the object while it looks for the tag, which limits what it can read.
            quote!(#node.buffered())
        }
        Tagging::Adjacent { tag, content: key } => {
            let presence = content_presence(variant);
            let content = quote!(__p::Prop::new(#key, &[], __p::Presence::#presence, #content));
            closed_object(&[tag_prop(tag, variant), content])
        }
    }
}

/// The content of an adjacently tagged variant may be missing only if it is a single `Option`.
fn content_presence(variant: &Variant<'_>) -> TokenStream {
    match variant.fields.sole() {
        Some(field) if field.deserialize_with.is_none() => {
            let ty = field.ty;
            quote!(of::<#ty>(__p::Presence::Required))
        }
        _ => quote!(Required),
    }
}

/// Describes the property `key`, whose value is the variant's name.
fn tag_prop(key: &str, variant: &Variant<'_>) -> TokenStream {
    let choice = choice(variant, None);
    quote!(__p::Prop::tag(#key, &[], __p::Node::choices(::std::vec![#choice])))
}

fn choice(variant: &Variant<'_>, doc: Option<&String>) -> TokenStream {
    let name = &variant.name;
    let aliases = strings(&variant.aliases);
    let doc = optional(doc);
    quote!(__p::Choice::new(#name, #aliases, #doc))
}

/// Returns the key that a variant's content stands under in the JSON, if there is one.
pub(super) fn content_key<'a>(model: &'a Model<'_>, variant: &'a Variant<'_>) -> Option<&'a str> {
    if variant.fields.style == Style::Unit || model.read_through().is_some() {
        return None;
    }
    match tagging_of(model, variant) {
        Tagging::External => Some(&variant.name),
        Tagging::Adjacent { content, .. } => Some(content),
        Tagging::Internal { .. } | Tagging::Untagged => None,
    }
}

/// Writes an expression for the JSON name of `self`, if the enum has unit variants.
pub(super) fn unit_name(variants: &[Variant<'_>]) -> Option<TokenStream> {
    let arms: Vec<_> = variants
        .iter()
        .filter(|variant| variant.fields.style == Style::Unit)
        .map(|Variant { ident, name, .. }| quote!(Self::#ident => #name,))
        .collect();
    if arms.is_empty() {
        return None;
    }
    let name = quote!(match self { #(#arms)* _ => "" });
    Some(quote!(::core::option::Option::Some(::std::string::String::from(#name))))
}
