//! Small helpers for tokens and their spans.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;

/// Returns a span that points errors at `tokens`. Unlike their own span, it still sees our
/// variables when the user's type comes out of a macro.
pub(super) fn at(tokens: &impl Spanned) -> Span {
    Span::call_site().located_at(tokens.span())
}

/// Makes each `self` in `code` mean that of the method we write. A `self` that was passed through
/// a macro would otherwise not see it.
pub(super) fn with_our_self(code: TokenStream) -> TokenStream {
    let adopt = |mut token| {
        match &mut token {
            TokenTree::Ident(ident) if ident == "self" => ident.set_span(at(ident)),
            TokenTree::Group(group) => {
                let span = group.span();
                *group = Group::new(group.delimiter(), with_our_self(group.stream()));
                group.set_span(span);
            }
            _ => {}
        }
        token
    };
    code.into_iter().map(adopt).collect()
}

/// Writes an `Option` as an expression.
pub(super) fn optional(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

/// Writes a slice of strings as an expression.
pub(super) fn strings(values: &[String]) -> TokenStream {
    quote!(&[#(#values),*])
}

/// Writes an expression that gives `node` after `statements` have changed it through `__node`.
pub(super) fn amended(node: TokenStream, statements: TokenStream) -> TokenStream {
    if statements.is_empty() {
        return node;
    }
    quote!({ let mut __node = #node; #statements __node })
}
