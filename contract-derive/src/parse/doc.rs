//! Turns a doc comment into the description that the model reads.

use syn::{Attribute, Expr, Lit, Meta};

/// Joins the lines of each paragraph, since their breaks only served the source file. An item of a
/// list, a row of a table and a heading each start a new line.
pub(super) fn description(attributes: &[Attribute]) -> Option<String> {
    let mut text = String::new();
    for comment in attributes.iter().filter_map(doc_comment) {
        for line in comment.split('\n').map(str::trim) {
            if !text.is_empty() && !text.ends_with('\n') {
                let is_break = line.is_empty() || starts_block(line);
                text.push(if is_break { '\n' } else { ' ' });
            }
            text += line;
        }
    }
    match text.trim() {
        "" => None,
        trimmed => Some(trimmed.to_owned()),
    }
}

fn doc_comment(attribute: &Attribute) -> Option<String> {
    if attribute.path().is_ident("doc")
        && let Meta::NameValue(pair) = &attribute.meta
        && let Expr::Lit(literal) = &pair.value
        && let Lit::Str(comment) = &literal.lit
    {
        return Some(comment.value());
    }
    None
}

fn starts_block(line: &str) -> bool {
    let is_numbered = line
        .split_once(". ")
        .is_some_and(|(number, _)| number.parse::<u8>().is_ok());
    is_numbered || line.starts_with(['-', '*', '|', '#'])
}

#[cfg(test)]
mod tests {
    use syn::parse_quote;

    use super::description;

    #[test]
    fn paragraphs_are_joined_and_lists_are_not() {
        let cases = [
            (" One\n two.", Some("One two.")),
            (" One.\r\n\r\n Two.", Some("One.\nTwo.")),
            (" Pick:\n - a\n   b\n * c", Some("Pick:\n- a b\n* c")),
            (" Steps:\n 1. a\n 2. b", Some("Steps:\n1. a\n2. b")),
            (" Since\n 2026. Then", Some("Since 2026. Then")),
            (" \n ", None),
        ];
        for (comment, expected) in cases {
            let text = description(&[parse_quote!(#[doc = #comment])]);
            assert_eq!(text.as_deref(), expected, "{comment:?}");
        }
    }
}
