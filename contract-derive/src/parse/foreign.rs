//! Finds the rules in the attributes of garde, validator and schemars.

use proc_macro2::{Ident, TokenTree};
use syn::Attribute;

/// The options of garde and validator that are no rules.
const NO_RULES: [&str; 7] = [
    "skip",
    "allow_unvalidated",
    "context",
    "crate",
    "rename",
    "transparent",
    "adapt",
];

/// The options of schemars that rule a value out, or may.
const SCHEMARS_RULES: [&str; 16] = [
    "range",
    "length",
    "regex",
    "pattern",
    "contains",
    "email",
    "url",
    "phone",
    "ip",
    "ipv4",
    "ipv6",
    "required",
    "inner",
    "extend",
    "skip",
    "skip_deserializing",
];

/// One rule of another crate, such as `range` in `#[garde(range(max = 5))]`.
pub(crate) struct ForeignRule {
    pub(crate) attribute: Ident,
    pub(crate) name: Ident,
}

impl ForeignRule {
    /// Lists the rules in `attribute`, which may be any attribute.
    pub(super) fn all_in(attribute: &Attribute) -> Vec<Self> {
        let (Some(owner), Ok(list)) = (attribute.path().get_ident(), attribute.meta.require_list())
        else {
            return Vec::new();
        };
        let is_rule = |name: &str| match owner.to_string().as_str() {
            "garde" | "validate" => !NO_RULES.contains(&name),
            "schemars" => SCHEMARS_RULES.contains(&name),
            _ => false,
        };
        let tokens: Vec<_> = list.tokens.clone().into_iter().collect();
        let options = tokens
            .split(|token| matches!(token, TokenTree::Punct(comma) if comma.as_char() == ','));
        let rules = options.filter_map(|option| match option.first()? {
            TokenTree::Ident(name) if is_rule(&name.to_string()) => Some(Self {
                attribute: owner.clone(),
                name: name.clone(),
            }),
            _ => None,
        });
        rules.collect()
    }

    /// Whether it leaves a field out of schemars' schema, as `hidden` does out of ours.
    pub(crate) fn is_skip(&self) -> bool {
        self.name.to_string().starts_with("skip")
    }
}
