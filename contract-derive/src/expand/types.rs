//! What can be told about a type from its name alone.

use quote::ToTokens;
use syn::Type;

/// Returns whether `name` is a standard type that has nothing inside it.
pub(super) fn is_scalar(name: &str) -> bool {
    const SCALARS: [&str; 15] = [
        "String", "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "isize", "u8", "u16",
        "u32", "u64", "usize",
    ];
    SCALARS.contains(&name)
}

/// Returns whether `ty` names anything but standard scalars, options and lists.
pub(super) fn may_hold_contract(ty: &Type) -> bool {
    let text = ty.to_token_stream().to_string();
    let mut words = text.split(['<', '>', ' ']).filter(|word| !word.is_empty());
    words.any(|word| !is_scalar(word) && word != "Option" && word != "Vec")
}
