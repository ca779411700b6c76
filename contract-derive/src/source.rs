//! Code as text, spaced by a rule of our own: it ends up in a schema's hash, so it must not vary with the compiler.

use proc_macro2::{Delimiter, Spacing, TokenTree};
use quote::ToTokens;

pub(crate) fn source(code: &impl ToTokens) -> String {
    let mut out = String::new();
    // Whether the next token follows with no space, and whether the last one was an operand.
    let (mut glued, mut after_operand, mut in_closure) = (true, false, false);
    let mut tokens = code.to_token_stream().into_iter();
    while let Some(token) = tokens.next() {
        let (text, glue_before, glue_after, operand) = match &token {
            TokenTree::Group(group) => {
                let inner = source(&group.stream());
                match group.delimiter() {
                    Delimiter::Parenthesis => (format!("({inner})"), after_operand, false, true),
                    Delimiter::Bracket => (format!("[{inner}]"), after_operand, false, true),
                    Delimiter::Brace => (format!("{{ {inner} }}"), false, false, true),
                    Delimiter::None => (inner, false, false, true),
                }
            }
            TokenTree::Punct(first) => {
                let (mut operator, mut spacing) = (first.as_char().to_string(), first.spacing());
                while spacing == Spacing::Joint
                    && let Some(TokenTree::Punct(next)) = tokens.clone().next()
                    && is_operator(&format!("{operator}{next}"))
                {
                    tokens.next();
                    operator.push(next.as_char());
                    spacing = next.spacing();
                }
                let (before, after) = match &*operator {
                    "." | "::" | ".." | "..=" => (after_operand, true),
                    "," | ";" | ":" | "?" => (true, false),
                    "!" if after_operand => (true, true),
                    "|" if in_closure || !after_operand => {
                        in_closure = !in_closure;
                        (!in_closure, in_closure)
                    }
                    _ => (false, !after_operand),
                };
                let operand = operator == "?";
                (operator, before, after, operand)
            }
            _ => (token.to_string(), false, false, true),
        };
        out.extend((!glued && !glue_before).then_some(' '));
        out += &text;
        (glued, after_operand) = (glue_after, operand);
    }
    out
}

fn is_operator(text: &str) -> bool {
    [
        "::", "..", "..=", "==", "!=", "<=", ">=", "&&", "||", "=>", "->", "<<", ">>",
    ]
    .contains(&text)
}
