//! The JSON Schema keywords that a node of a shape can carry, and how each is put in words.
//!
//! Keywords that give a value its structure, such as `type` and `properties`, are not here: a
//! shape says those with its kinds.

use std::fmt;

use serde_json::Value;

/// Makes the enum, its list and its names from one table, so that they cannot disagree.
macro_rules! keywords {
    ($($variant:ident = $name:literal,)*) => {
        /// A keyword that constrains a value.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Keyword {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Keyword {
            const ALL: &[Self] = &[$(Self::$variant),*];

            /// The keyword as a schema spells it.
            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The keyword that a schema spells as `name`, if a shape can carry it.
            pub(crate) fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

// A value's violations are reported in the order of this table.
keywords! {
    Const = "const",
    Enum = "enum",
    Minimum = "minimum",
    Maximum = "maximum",
    ExclusiveMinimum = "exclusiveMinimum",
    ExclusiveMaximum = "exclusiveMaximum",
    MultipleOf = "multipleOf",
    MinLength = "minLength",
    MaxLength = "maxLength",
    Pattern = "pattern",
    Format = "format",
    MinItems = "minItems",
    MaxItems = "maxItems",
    UniqueItems = "uniqueItems",
    MinProperties = "minProperties",
    MaxProperties = "maxProperties",
    DependentRequired = "dependentRequired",
    Dependencies = "dependencies",
    Not = "not",
    If = "if",
    Then = "then",
    Else = "else",
    DependentSchemas = "dependentSchemas",
    Contains = "contains",
    MinContains = "minContains",
    MaxContains = "maxContains",
    PropertyNames = "propertyNames",
    UnevaluatedItems = "unevaluatedItems",
    DynamicRef = "$dynamicRef",
    RecursiveRef = "$recursiveRef",
}

/// The end of a range that a bound stands at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The bound is a minimum.
    Lower,
    /// The bound is a maximum.
    Upper,
}

impl Keyword {
    /// Each assertion with the code of its violation. An assertion is a keyword that looks at one
    /// value alone, without the help of another schema.
    pub(crate) fn assertions() -> impl Iterator<Item = (Self, &'static str)> {
        Self::ALL
            .iter()
            .filter_map(|&keyword| Some((keyword, keyword.wording()?.0)))
    }

    /// Whether this is one of the [`assertions`](Self::assertions).
    pub(crate) fn is_assertion(self) -> bool {
        self.wording().is_some()
    }

    /// The end that this keyword bounds, whether of a number, a length or a count.
    pub(crate) fn side(self) -> Option<Side> {
        match self {
            Self::Minimum
            | Self::ExclusiveMinimum
            | Self::MinLength
            | Self::MinItems
            | Self::MinProperties
            | Self::MinContains => Some(Side::Lower),
            Self::Maximum
            | Self::ExclusiveMaximum
            | Self::MaxLength
            | Self::MaxItems
            | Self::MaxProperties
            | Self::MaxContains => Some(Side::Upper),
            _ => None,
        }
    }

    /// Whether this keyword bounds a number itself, and not a length or a count.
    pub(crate) fn bounds_a_number(self) -> bool {
        matches!(
            self,
            Self::Minimum | Self::Maximum | Self::ExclusiveMinimum | Self::ExclusiveMaximum
        )
    }

    /// What the keyword asks for, in words. It is `None` unless the keyword is an assertion.
    ///
    /// These words enter descriptions and so the hash of a schema. They must never change.
    pub(crate) fn in_words(self, value: &Value) -> Option<String> {
        let (_, opening) = self.wording()?;
        Some(match (self, value) {
            (Self::UniqueItems, Value::Bool(_)) => opening.to_owned(),
            // A constant keeps its quotes, which tell the string "1" from the number.
            (Self::Const, _) => format!("{opening} {value}"),
            (_, Value::String(text)) => format!("{opening} {text}"),
            _ => match self.unit() {
                Some((one, _)) if *value == 1 => format!("{opening} 1 {one}"),
                Some((_, several)) => format!("{opening} {value} {several}"),
                None => format!("{opening} {value}"),
            },
        })
    }

    /// The code of an assertion's violation, and the words that stand before its value.
    fn wording(self) -> Option<(&'static str, &'static str)> {
        Some(match self {
            Self::Const => ("const", "expected"),
            Self::Enum => ("enum", "expected one of"),
            Self::Minimum => ("minimum", "must be at least"),
            Self::Maximum => ("maximum", "must be at most"),
            Self::ExclusiveMinimum => ("exclusive_minimum", "must be more than"),
            Self::ExclusiveMaximum => ("exclusive_maximum", "must be less than"),
            Self::MultipleOf => ("multiple_of", "must be a multiple of"),
            Self::MinLength => ("min_length", "must have at least"),
            Self::MaxLength => ("max_length", "must have at most"),
            Self::Pattern => ("pattern", "must match the pattern"),
            Self::Format => ("format", "must have the format"),
            Self::MinItems => ("min_items", "must have at least"),
            Self::MaxItems => ("max_items", "must have at most"),
            Self::UniqueItems => ("duplicate_item", "must not repeat an item"),
            Self::MinProperties => ("min_properties", "must have at least"),
            Self::MaxProperties => ("max_properties", "must have at most"),
            Self::DependentRequired | Self::Dependencies => (
                "dependent_required",
                "must have the keys that each of these needs:",
            ),
            Self::Not
            | Self::If
            | Self::Then
            | Self::Else
            | Self::DependentSchemas
            | Self::Contains
            | Self::MinContains
            | Self::MaxContains
            | Self::PropertyNames
            | Self::UnevaluatedItems
            | Self::DynamicRef
            | Self::RecursiveRef => return None,
        })
    }

    /// What the keyword counts, in the singular and the plural.
    fn unit(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::MinLength | Self::MaxLength => Some(("character", "characters")),
            Self::MinItems | Self::MaxItems => Some(("item", "items")),
            Self::MinProperties | Self::MaxProperties => Some(("entry", "entries")),
            _ => None,
        }
    }
}

impl fmt::Display for Keyword {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_words_are_fixed() {
        let table = [
            ("const", json!("1"), r#"expected "1""#),
            ("const", json!(1), "expected 1"),
            ("enum", json!(["a", 2]), r#"expected one of ["a",2]"#),
            ("minimum", json!(1), "must be at least 1"),
            ("exclusiveMaximum", json!(0.5), "must be less than 0.5"),
            ("minLength", json!(1), "must have at least 1 character"),
            ("maxLength", json!(2), "must have at most 2 characters"),
            ("minItems", json!(0), "must have at least 0 items"),
            ("maxItems", json!(1), "must have at most 1 item"),
            ("minProperties", json!(1), "must have at least 1 entry"),
            ("maxProperties", json!(3), "must have at most 3 entries"),
            ("pattern", json!("^a$"), "must match the pattern ^a$"),
            ("uniqueItems", json!(true), "must not repeat an item"),
        ];
        for (name, value, words) in table {
            let keyword = Keyword::from_name(name).unwrap();
            assert_eq!(keyword.in_words(&value).as_deref(), Some(words));
        }
    }

    #[test]
    fn each_keyword_knows_its_role() {
        // A name, the end that it bounds, whether it bounds a number, and whether it is an assertion.
        let table = [
            ("exclusiveMinimum", Some(Side::Lower), true, true),
            ("maximum", Some(Side::Upper), true, true),
            ("minLength", Some(Side::Lower), false, true),
            ("maxContains", Some(Side::Upper), false, false),
            ("multipleOf", None, false, true),
            ("$dynamicRef", None, false, false),
        ];
        for (name, side, bounds_a_number, is_assertion) in table {
            let keyword = Keyword::from_name(name).unwrap();
            assert_eq!(keyword.name(), name);
            assert_eq!(keyword.side(), side, "{name}");
            assert_eq!(keyword.bounds_a_number(), bounds_a_number, "{name}");
            assert_eq!(
                keyword.in_words(&json!(2)).is_some(),
                is_assertion,
                "{name}"
            );
        }
        assert_eq!(Keyword::from_name("properties"), None);
    }
}
