//! Finds `\d`, `\w`, `\D` and `\W` in a pattern that has Rust's syntax, and replaces them.

use std::convert::Infallible;
use std::ops::Range;

use regex_syntax::ast::{self, Ast, ClassSetItem, Span};

/// A class that is written as a backslash and a letter. JSON Schema means ASCII by it, and the
/// `regex` crate all of Unicode.
#[derive(Clone, Copy)]
pub(super) struct Shorthand {
    /// The ASCII characters that its small letter means, as they are written between brackets.
    pub(super) members: &'static str,
    pub(super) is_negated: bool,
    pub(super) is_in_class: bool,
}

impl Shorthand {
    /// What a backslash and `letter` mean outside a class, if they are a shorthand.
    pub(super) fn of(letter: char) -> Option<Self> {
        let members = match letter {
            'd' | 'D' => "0-9",
            'w' | 'W' => "A-Za-z0-9_",
            _ => return None,
        };
        Some(Self {
            members,
            is_negated: letter.is_ascii_uppercase(),
            is_in_class: false,
        })
    }

    /// The same characters as a class in brackets.
    pub(super) fn in_brackets(self) -> String {
        let negation = if self.is_negated { "^" } else { "" };
        format!("[{negation}{}]", self.members)
    }
}

/// What the syntax tree of a pattern says of its text.
pub(super) struct ParsedPattern<'a> {
    text: &'a str,
    /// Each shorthand with its bytes in the text, from left to right.
    shorthands: Vec<(Range<usize>, Shorthand)>,
    /// How many classes in brackets there are, without those inside another.
    outer_classes: usize,
    /// The text has a comment, or a backslash in the name of a Unicode class. Rust's syntax sees no
    /// escapes in those, and ECMA-262 does.
    hides_escapes: bool,
}

impl<'a> ParsedPattern<'a> {
    /// `None` if the text does not have Rust's syntax.
    pub(super) fn new(text: &'a str) -> Option<Self> {
        let tree = ast::parse::Parser::new().parse_with_comments(text).ok()?;
        let empty = Self {
            text,
            shorthands: Vec::new(),
            outer_classes: 0,
            hides_escapes: !tree.comments.is_empty(),
        };
        let Ok(parsed) = ast::visit(&tree.ast, empty);
        Some(parsed)
    }

    /// Whether ECMA-262 is sure to find the same shorthands in the same classes. Its classes do not
    /// nest, so each bracket of the text must open or close an outer class.
    pub(super) fn reads_alike_in_ecma(&self) -> bool {
        let count = |bracket| self.text.matches(bracket).count();
        !self.hides_escapes && count('[') == self.outer_classes && count(']') == self.outer_classes
    }

    /// The text, with each shorthand replaced that `spell` has a spelling for.
    pub(super) fn replace_shorthands(&self, spell: impl Fn(Shorthand) -> Option<String>) -> String {
        let mut replaced = String::new();
        let mut copied = 0;
        for (bytes, shorthand) in &self.shorthands {
            if let Some(spelling) = spell(*shorthand) {
                replaced += &self.text[copied..bytes.start];
                replaced += &spelling;
                copied = bytes.end;
            }
        }
        replaced + &self.text[copied..]
    }

    fn shorthand_at(&self, span: Span) -> Option<Shorthand> {
        Shorthand::of(self.text[bytes_of(span)].chars().last()?)
    }

    fn note_unicode_class(&mut self, span: Span) {
        // The first backslash is that of `\p` itself.
        self.hides_escapes |= self.text[bytes_of(span)].matches('\\').count() > 1;
    }
}

impl ast::Visitor for ParsedPattern<'_> {
    type Output = Self;
    type Err = Infallible;

    fn finish(self) -> Result<Self, Infallible> {
        Ok(self)
    }

    fn visit_pre(&mut self, tree: &Ast) -> Result<(), Infallible> {
        match tree {
            Ast::ClassPerl(class) => {
                if let Some(shorthand) = self.shorthand_at(class.span) {
                    self.shorthands.push((bytes_of(class.span), shorthand));
                }
            }
            Ast::ClassBracketed(_) => self.outer_classes += 1,
            Ast::ClassUnicode(class) => self.note_unicode_class(class.span),
            _ => {}
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), Infallible> {
        match item {
            ClassSetItem::Perl(class) => {
                if let Some(mut shorthand) = self.shorthand_at(class.span) {
                    shorthand.is_in_class = true;
                    self.shorthands.push((bytes_of(class.span), shorthand));
                }
            }
            ClassSetItem::Unicode(class) => self.note_unicode_class(class.span),
            _ => {}
        }
        Ok(())
    }
}

fn bytes_of(span: Span) -> Range<usize> {
    span.start.offset..span.end.offset
}
