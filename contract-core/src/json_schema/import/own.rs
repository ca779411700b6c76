//! Reads what a subschema says itself, without the parts that it refers to.

use serde_json::Value;

use super::{Importer, constants};
use crate::json_schema::load::subschema::Subschema;
use crate::json_schema::vocabulary::type_of_keyword;
use crate::shape::keyword::Keyword;
use crate::shape::{Choice, Kind, Node, kind_of};

impl Importer<'_> {
    pub(super) fn own(&mut self, sub: &Subschema) -> Node {
        let keywords = self.keywords(sub);
        if let Some(values) = constants(sub) {
            return Node {
                keywords,
                ..Node::of(enumeration(values, &sub.types()))
            };
        }
        let types = stated_or_implied_types(sub);
        if types.is_empty() {
            return Node {
                keywords,
                ..Node::default()
            };
        }
        let mut branches = Vec::new();
        for name in types {
            let mut node = self.of_type(name, sub);
            let applying = keywords
                .iter()
                .filter(|(keyword, _)| applies_to(*keyword, name));
            node.keywords.extend(applying.cloned());
            branches.push(node);
        }
        Node::union(branches)
    }

    /// Lists the keywords that the node carries, in the order of the document.
    fn keywords(&self, sub: &Subschema) -> Vec<(Keyword, Value)> {
        let mut keywords = Vec::new();
        // What a `$ref` hides is not checked, so the model is not told of it.
        if sub.hides_keywords {
            return keywords;
        }
        let Some(Value::Object(written)) = self.document.pointer(&sub.pointer) else {
            return keywords;
        };
        for (name, value) in written {
            let Some(keyword) = Keyword::from_name(name) else {
                continue;
            };
            if let (Keyword::PropertyNames, Some(names)) = (keyword, sub.names) {
                keywords.push((keyword, self.written(names).clone()));
            } else if is_carried(keyword, value) {
                keywords.push((keyword, value.clone()));
            }
        }
        keywords
    }

    fn of_type(&mut self, name: &str, sub: &Subschema) -> Node {
        match name {
            "null" => Node::null(),
            "boolean" => Node::of(Kind::Boolean),
            "integer" => Node::of(Kind::Integer(None)),
            "number" => {
                // schemars gives an `f32` this format, and serde would make infinity of a number
                // beyond it.
                let format = sub.plain.get("format").and_then(Value::as_str);
                Node::of(Kind::Number {
                    single: format == Some("float"),
                })
            }
            "string" => Node::of(Kind::String(None)),
            "array" => self.array(sub),
            _ => self.object(sub),
        }
    }

    fn array(&mut self, sub: &Subschema) -> Node {
        if sub.prefix.is_empty() {
            return Node::list(sub.items.map(|id| self.node(id)).unwrap_or_default(), None);
        }
        let min_items = sub.plain.get("minItems").and_then(Value::as_u64);
        if min_items.is_some_and(|least| least > sub.prefix.len() as u64) {
            return Node::unsayable(
                "a tuple cannot be sent with more items after it",
                "put the rest in a list of its own",
            );
        }
        Node::tuple(self.nodes(&sub.prefix))
    }
}

fn is_carried(keyword: Keyword, value: &Value) -> bool {
    match keyword {
        // These two become the node's kind.
        Keyword::Enum | Keyword::Const => false,
        // These ask for nothing when they are `false`.
        Keyword::UniqueItems | Keyword::ExclusiveMinimum | Keyword::ExclusiveMaximum => {
            *value != false
        }
        _ => true,
    }
}

/// Makes the kind for a list of constants, without those that `types` rules out.
fn enumeration(mut values: Vec<Value>, types: &[&str]) -> Kind {
    if !types.is_empty() {
        values.retain(|value| {
            types.contains(&kind_of(value).name())
                || (value.is_number() && types.contains(&"integer"))
        });
    }
    if values.is_empty() {
        return Kind::Never;
    }
    Kind::Enum(values.into_iter().map(Choice::of).collect())
}

/// A subschema with no `type` is taken for an object or an array if it describes one.
fn stated_or_implied_types(sub: &Subschema) -> Vec<&str> {
    let stated = sub.types();
    if !stated.is_empty() {
        stated
    } else if sub.properties.is_some()
        || sub.additional.is_some()
        || sub.required().next().is_some()
    {
        vec!["object"]
    } else if sub.items.is_some() || !sub.prefix.is_empty() {
        vec!["array"]
    } else {
        Vec::new()
    }
}

/// Whether a keyword belongs on the node for one type. One for any type goes on all but `null`.
pub(super) fn applies_to(keyword: Keyword, type_name: &str) -> bool {
    match type_of_keyword(keyword.name()) {
        Some("number") => matches!(type_name, "number" | "integer"),
        Some(only) => type_name == only,
        None => type_name != "null",
    }
}
