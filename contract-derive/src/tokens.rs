//! Small helpers on tokens and their spans.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;

/// A span that points errors at `tokens`, and still sees our own variables when the type comes out of a macro.
pub(crate) fn at(tokens: &impl Spanned) -> Span {
    Span::call_site().located_at(tokens.span())
}

/// `code` with each `self` meaning that of the method we write, wherever the user's came from.
pub(crate) fn with_our_self(code: TokenStream) -> TokenStream {
    let each = |mut token| {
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
    code.into_iter().map(each).collect()
}

pub(crate) fn optional(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or(
        quote!(::core::option::Option::None),
        |value| quote!(::core::option::Option::Some(#value)),
    )
}

/// Where `tokens` uses `word` as a name of its own, and not as a field or a path's end.
pub(crate) fn mention(tokens: &impl ToTokens, word: &str) -> Option<Span> {
    fn find(tokens: TokenStream, word: &str) -> Option<Span> {
        let mut dots = 0;
        tokens.into_iter().find_map(|token| {
            let is_field = dots == 1;
            dots = if matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '.') {
                dots + 1
            } else {
                0
            };
            match token {
                TokenTree::Ident(ident) if ident == word && !is_field => Some(ident.span()),
                TokenTree::Group(group) => find(group.stream(), word),
                _ => None,
            }
        })
    }
    find(tokens.to_token_stream(), word)
}
