//! Prints the user's code as text, for the model and for violations.
//!
//! This text is part of a schema's hash, which users store, so **it must never change**. That is
//! why the spacing is decided here: the compiler's own printing differs from release to release.

use std::iter::Peekable;

use proc_macro2::{Delimiter, Group, Punct, Spacing, TokenTree, token_stream};
use quote::ToTokens;

/// The operators that are made of several characters and are printed as one.
const LONG_OPERATORS: [&str; 13] = [
    "::", "..", "..=", "==", "!=", "<=", ">=", "&&", "||", "=>", "->", "<<", ">>",
];

pub(super) fn source(code: &impl ToTokens) -> String {
    let mut printer = Printer::default();
    let mut tokens = code.to_token_stream().into_iter().peekable();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Group(group) => printer.group(&group),
            TokenTree::Punct(first) => printer.operator(&whole_operator(&first, &mut tokens)),
            TokenTree::Ident(_) | TokenTree::Literal(_) => {
                printer.operand(&token.to_string(), Space::Around);
            }
        }
    }
    printer.text
}

/// Takes the rest of the operator that starts with `first`. Each character is a token of its own.
fn whole_operator(first: &Punct, rest: &mut Peekable<token_stream::IntoIter>) -> String {
    let mut operator = first.as_char().to_string();
    let mut spacing = first.spacing();
    while spacing == Spacing::Joint
        && let Some(TokenTree::Punct(next)) = rest.peek()
        && LONG_OPERATORS.contains(&format!("{operator}{next}").as_str())
    {
        operator.push(next.as_char());
        spacing = next.spacing();
        rest.next();
    }
    operator
}

/// Where a piece of text allows a space. Two pieces are set apart only if both allow it.
#[derive(Clone, Copy)]
enum Space {
    Around,
    Before,
    After,
    Nowhere,
}

#[derive(Default)]
struct Printer {
    text: String,
    /// Whether the last piece allows a space after it.
    allows_space: bool,
    /// Whether the last piece ended an operand. This tells `a - b` from `-b`.
    after_operand: bool,
    /// Whether we are between the two bars of a closure.
    in_closure_parameters: bool,
}

impl Printer {
    fn group(&mut self, group: &Group) {
        let inner = source(&group.stream());
        // After an operand, brackets are a call or an index.
        let brackets = if self.after_operand {
            Space::After
        } else {
            Space::Around
        };
        match group.delimiter() {
            Delimiter::Parenthesis => self.operand(&format!("({inner})"), brackets),
            Delimiter::Bracket => self.operand(&format!("[{inner}]"), brackets),
            Delimiter::Brace => self.operand(&format!("{{ {inner} }}"), Space::Around),
            Delimiter::None => self.operand(&inner, Space::Around),
        }
    }

    fn operand(&mut self, text: &str, space: Space) {
        self.push(text, space);
        self.after_operand = true;
    }

    fn operator(&mut self, operator: &str) {
        let space = match (operator, self.after_operand) {
            ("," | ";" | ":" | "?", _) => Space::After,
            ("|", _) if self.in_closure_parameters => {
                self.in_closure_parameters = false;
                Space::After
            }
            ("|", false) => {
                self.in_closure_parameters = true;
                Space::Before
            }
            // These are fields, paths, ranges and the names of macros.
            ("." | "::" | ".." | "..=" | "!", true) => Space::Nowhere,
            // Any other operator is binary after an operand, and unary elsewhere.
            (_, true) => Space::Around,
            (_, false) => Space::Before,
        };
        self.push(operator, space);
        self.after_operand = operator == "?";
    }

    fn push(&mut self, text: &str, space: Space) {
        if self.allows_space && matches!(space, Space::Around | Space::Before) {
            self.text.push(' ');
        }
        self.text += text;
        self.allows_space = matches!(space, Space::Around | Space::After);
    }
}

#[cfg(test)]
mod tests {
    use proc_macro2::{Delimiter, Group, TokenStream};
    use quote::quote;

    use super::source;

    /// Stored hashes depend on each line, so none may be changed, not even the odd-looking ones.
    const PRINTED: &[(&str, &str)] = &[
        ("self . a+self . b<=10", "self.a + self.b <= 10"),
        ("a&&! b||c!=d", "a && !b || c != d"),
        ("* value>=- 1", "*value >= -1"),
        ("f ( & a,b ) [ 0 ]", "f(&a, b)[0]"),
        ("a*( b+c )", "a * (b + c)"),
        (":: std :: cmp :: max", "::std::cmp::max"),
        ("( 1 ..= 5 ) . contains ( v )", "(1..=5).contains(v)"),
        ("v . all ( | a,b | a|b )", "v.all(|a, b| a | b)"),
        ("f ( ||1 )", "f(||1)"),
        ("a ? . b ?+1", "a?.b? + 1"),
        ("if a{b}else{c}", "if a { b } else { c }"),
        ("a<<1>>2", "a << 1 >> 2"),
        ("s==\"a  b\"", "s == \"a  b\""),
        ("1_000u32 as f64", "1_000u32 as f64"),
        ("matches ! ( v,A|B )", "matches!(v, A | B)"),
        ("v.sum::<u64>()", "v.sum::<u64 > ()"),
        ("if !a {}", "if!a {  }"),
    ];

    #[test]
    fn code_is_spaced_by_our_own_rules() {
        for (written, printed) in PRINTED {
            let tokens: TokenStream = written.parse().unwrap();
            assert_eq!(source(&tokens), *printed, "{written}");
        }
    }

    #[test]
    fn the_argument_of_a_macro_is_printed_with_no_brackets() {
        let argument = Group::new(Delimiter::None, quote!(a + b));
        assert_eq!(source(&quote!(#argument.f() > 1)), "a + b.f() > 1");
    }
}
