//! Checks the field that a `quote_of = self.evidence` names.

use quote::ToTokens;
use syn::Member;

use crate::errors::Errors;
use crate::parse::{Field, Fields, Invariant, Model};

pub(super) fn check(model: &Model<'_>, errors: &mut Errors) {
    let of_variants = model.variants().iter().map(|variant| &variant.attrs);
    let outer = of_variants
        .chain([&model.attrs])
        .flat_map(|attrs| &attrs.invariants);
    for member in outer.flat_map(Invariant::siblings) {
        errors.at(
            member,
            "only a field can quote another; move the rule to a field",
        );
    }
    let groups = model.variants().iter().map(|variant| &variant.fields);
    for fields in groups.chain(model.struct_fields()) {
        for field in &fields.list {
            for member in field.siblings() {
                if let Some(message) = fault(member, field, fields) {
                    errors.at(member, message);
                }
            }
        }
    }
}

/// A value lies within the place of its sibling, so that must have exactly one place.
fn fault(member: &Member, field: &Field<'_>, fields: &Fields<'_>) -> Option<String> {
    let name = member.to_token_stream();
    let Some(sibling) = fields.get(member) else {
        let members = fields.list.iter().map(|field| &field.member);
        let names: Vec<_> = members.map(|m| m.to_token_stream().to_string()).collect();
        return Some(format!(
            "no such field; expected one of `{}`",
            names.join("`, `")
        ));
    };
    let mut chain = fields.quoted_by(sibling).chain([sibling]);
    let problem = if chain.any(|quoted| quoted.member == field.member) {
        "leads back to this field; one of them must quote the context, as in `quote_of = ctx`"
    } else if sibling.is_skipped || sibling.attrs.hidden.is_some() {
        "is not in the model's reply, so it cannot be quoted"
    } else {
        match sibling.quotations().count() {
            0 => {
                "is no quote itself, so the model could make it up; give it `#[invariant(quote_of = ctx)]`"
            }
            1 => return None,
            _ => "quotes several sources, so it has no one place; keep one `quote_of` on it",
        }
    };
    Some(format!("`{name}` {problem}"))
}
