use crate::shape::build::Audience;
use serde_json::{Value, json};

use super::*;
use crate::shape::source::Source;
use crate::shape::{Presence, Rest, Shape};

/// Merges the parts, and sketches the result.
fn merged(rules: MergeRules, parts: Vec<Node>) -> String {
    let mut builder = Builder::new(rules);
    let root = builder.all(parts);
    builder.merge_from(0, rules);
    let shape = Shape {
        skipped_defaults: Vec::new(),
        root,
        defs: builder.defs,
        ..Builder::shape(&Source::Derived(|_| any()), Audience::Model)
    };
    sketch(&shape, &shape.root)
}

/// `?` marks a field that may be missing, and `..` an object that takes other keys.
fn sketch(shape: &Shape, node: &Node) -> String {
    let node = shape.resolve(node);
    if let Some((problem, _)) = node.unsayable {
        return format!("<{problem}>");
    }
    match &node.kind {
        Kind::Any => "any".to_owned(),
        Kind::Never => "never".to_owned(),
        Kind::Null => "null".to_owned(),
        Kind::Integer(_) => "integer".to_owned(),
        Kind::Number { .. } => "number".to_owned(),
        Kind::Enum(choices) => {
            Value::from_iter(choices.iter().map(|choice| choice.value.clone())).to_string()
        }
        Kind::Array { item, .. } => format!("list of {}", sketch(shape, item)),
        Kind::Union(branches) => {
            let branches: Vec<_> = branches.iter().map(|node| sketch(shape, node)).collect();
            branches.join(" | ")
        }
        Kind::Object(object) => {
            let mut fields = Vec::new();
            for prop in &object.props {
                let mark = if prop.presence == Presence::Required {
                    ""
                } else {
                    "?"
                };
                fields.push(format!(
                    "{}{mark}: {}",
                    prop.name,
                    sketch(shape, &prop.node)
                ));
            }
            if !matches!(object.rest, Rest::Closed) {
                fields.push("..".to_owned());
            }
            format!("{{{}}}", fields.join(", "))
        }
        _ => "another kind".to_owned(),
    }
}

fn any() -> Node {
    Node::default()
}

fn integer() -> Node {
    Node::of(Kind::Integer(None))
}

fn number() -> Node {
    Node::of(Kind::Number { single: false })
}

fn one_of(values: Value) -> Node {
    let values = values.as_array().unwrap().iter().cloned();
    Node::choices(values.map(Choice::of).collect())
}

fn required(name: &str, node: Node) -> Node {
    Node::object(vec![Prop::new(name, &[], Presence::Required, node)])
}

fn optional(name: &str, node: Node) -> Node {
    Node::object(vec![Prop::new(name, &[], Presence::Defaulted, node)])
}

fn any_object() -> Node {
    Node::map(Node::of(Kind::String(None)), any())
}

#[test]
fn imported_parts_merge_as_all_of() {
    #[rustfmt::skip]
    let table = [
        (any(), integer(), "integer"),
        (number(), integer(), "integer"),
        (integer(), Node::null(), "never"),
        (one_of(json!([1, 2, 3])), one_of(json!([3, 2])), "[2,3]"),
        (one_of(json!([1])), one_of(json!([2])), "never"),
        (number(), one_of(json!(["a", 1])), "[1]"),
        (integer().or_null(), number(), "integer"),
        (Node::list(number(), None), Node::list(integer(), None), "list of integer"),
        (required("a", integer()), optional("b", number()), "{a: integer, b?: number}"),
        (optional("a", number()), required("a", integer()), "{a: integer}"),
        (required("a", integer()), any_object(), "{a: integer}"),
    ];
    for (first, second, expected) in table {
        assert_eq!(merged(MergeRules::AllOf, vec![first, second]), expected);
    }
}

#[test]
fn derived_parts_merge_as_flatten() {
    // What is flattened into `{a: integer}`, and the result.
    #[rustfmt::skip]
    let table = [
        (required("b", number()), "{a: integer, b: number}"),
        (required("b", number()).or_null(), "{a: integer, b: number} | {a: integer}"),
        (one_of(json!(["On", "Off"])), "{a: integer, On: null} | {a: integer, Off: null}"),
        (any_object(), "{a: integer, ..}"),
        (any(), "{a: integer, ..}"),
        (required("a", integer()), "{a: <two flattened fields have this name>}"),
        (integer(), "<a flattened field, or the content of an internally tagged variant, must be an object>"),
    ];
    for (part, expected) in table {
        assert_eq!(
            merged(MergeRules::Flatten, vec![required("a", integer()), part]),
            expected
        );
    }
}

#[test]
fn parts_that_multiply_past_the_limit_are_refused() {
    let parts = vec![integer().or_null(); 11];
    assert_eq!(
        merged(MergeRules::AllOf, parts),
        "<its parts combine in too many ways>"
    );
}

#[test]
fn a_part_that_is_the_whole_is_cut() {
    let itself = Node::of(Kind::Ref(0));
    assert_eq!(
        merged(MergeRules::AllOf, vec![itself]),
        "<the type contains itself with no key or list between>"
    );
}
