//! Finds a name in the user's code.

use proc_macro2::{Ident, TokenTree};
use quote::ToTokens;

/// Returns the first use of `word` in `code`, leaving out fields and methods such as `a.word`.
pub(crate) fn mention(code: &impl ToTokens, word: &str) -> Option<Ident> {
    // One dot before a name makes it a field. Two dots make it the end of a range.
    let mut dots_before = 0;
    for token in code.to_token_stream() {
        match token {
            TokenTree::Punct(punct) if punct.as_char() == '.' => {
                dots_before += 1;
                continue;
            }
            TokenTree::Ident(ident) if ident == word && dots_before != 1 => return Some(ident),
            TokenTree::Group(group) => {
                if let Some(ident) = mention(&group.stream(), word) {
                    return Some(ident);
                }
            }
            _ => {}
        }
        dots_before = 0;
    }
    None
}

#[cfg(test)]
mod tests {
    use proc_macro2::TokenStream;

    use super::mention;

    #[test]
    fn a_name_is_found_unless_it_is_a_field() {
        let cases = [
            ("ctx.limit", true),
            ("f(&[ctx])", true),
            ("0..ctx", true),
            ("a.b + ctx", true),
            ("self.ctx", false),
            ("context", false),
            ("\"ctx\"", false),
        ];
        for (code, expected) in cases {
            let tokens: TokenStream = code.parse().unwrap();
            assert_eq!(mention(&tokens, "ctx").is_some(), expected, "{code}");
        }
    }
}
