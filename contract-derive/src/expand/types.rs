//! What can be told about a type from its name alone.

use quote::ToTokens;
use syn::Type;

/// Returns whether `name` is a primitive integer.
pub(super) fn is_integer(name: &str) -> bool {
    let width = name.strip_prefix(['i', 'u']);
    width.is_some_and(|width| ["8", "16", "32", "64", "128", "size"].contains(&width))
}

/// Returns whether `name` is a standard type that has nothing inside it.
pub(super) fn is_scalar(name: &str) -> bool {
    is_integer(name) || ["String", "bool", "char", "f32", "f64"].contains(&name)
}

/// Returns whether `ty` names anything but standard scalars, options and lists.
pub(super) fn may_hold_contract(ty: &Type) -> bool {
    let text = ty.to_token_stream().to_string();
    let mut words = text.split(['<', '>', ' ']).filter(|word| !word.is_empty());
    words.any(|word| !is_scalar(word) && word != "Option" && word != "Vec")
}
