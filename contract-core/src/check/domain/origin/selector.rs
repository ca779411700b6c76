//! The paths of an `origin`, such as `$.orders[*].id`. They are a small part of JSONPath.

use crate::json::path::Path;
use crate::json::{Item, Kind};
use crate::shape::{self, Node, Rest, Shape};

/// How to write a path, for the error about a bad one.
pub const PATH_USAGE: &str = "the path of an `origin` is `$` and then steps such as `.name`, \
    `['odd name']`, `[0]`, `[*]` or `.*`; a last `.*~` takes the keys of a map";

#[derive(Clone, Copy)]
enum Step<'p> {
    Key(&'p [u8]),
    Index(usize),
    /// Each item of a list, or each value of a map.
    All,
    /// Each key of a map.
    Keys,
}

/// Whether `path` can be read. The derive's output asks this while it is compiled.
pub const fn is_path(path: &str) -> bool {
    let [b'$', steps @ ..] = path.as_bytes() else {
        return false;
    };
    let mut steps = steps;
    while let Some((_, rest)) = first_step(steps) {
        steps = rest;
    }
    steps.is_empty()
}

const fn first_step(steps: &[u8]) -> Option<(Step<'_>, &[u8])> {
    match steps {
        [b'.', b'*', b'~'] | [b'[', b'*', b']', b'~'] => Some((Step::Keys, &[])),
        [b'.', b'*', rest @ ..] | [b'[', b'*', b']', rest @ ..] => Some((Step::All, rest)),
        [b'.', rest @ ..] => name(rest),
        [b'[', quote @ (b'\'' | b'"'), rest @ ..] => quoted_name(rest, *quote),
        [b'[', rest @ ..] => index(rest),
        _ => None,
    }
}

const fn name(steps: &[u8]) -> Option<(Step<'_>, &[u8])> {
    let mut end = 0;
    while end < steps.len()
        && (steps[end].is_ascii_alphanumeric() || matches!(steps[end], b'_' | b'-' | 0x80..))
    {
        end += 1;
    }
    match steps.split_at(end) {
        ([], _) => None,
        (name, rest) => Some((Step::Key(name), rest)),
    }
}

const fn quoted_name(steps: &[u8], quote: u8) -> Option<(Step<'_>, &[u8])> {
    let mut end = 0;
    while end < steps.len() && steps[end] != quote && steps[end] != b'\\' {
        end += 1;
    }
    match steps.split_at(end) {
        (name, [last, b']', rest @ ..]) if *last == quote => Some((Step::Key(name), rest)),
        _ => None,
    }
}

const fn index(mut steps: &[u8]) -> Option<(Step<'_>, &[u8])> {
    let mut index = 0_usize;
    while let [digit @ b'0'..=b'9', rest @ ..] = steps {
        let digit = (*digit - b'0') as usize;
        index = index.saturating_mul(10).saturating_add(digit);
        if let [b']', rest @ ..] = rest {
            return Some((Step::Index(index), rest));
        }
        steps = rest;
    }
    None
}

/// Takes each place that a path leads to, with the text of the string or the integer there. It gets
/// `None` for any other value but `null`, and for a value that the path cannot go into.
type Visit<'v> = &'v mut dyn FnMut(&Path<'_>, Option<&str>);

pub(crate) struct Selector<'p>(Vec<Step<'p>>);

impl<'p> Selector<'p> {
    pub(crate) fn parse(path: &'p str) -> Option<Self> {
        let mut rest = path.strip_prefix('$')?.as_bytes();
        let mut steps = Vec::new();
        while !rest.is_empty() {
            let (step, after) = first_step(rest)?;
            steps.push(step);
            rest = after;
        }
        Some(Self(steps))
    }

    pub(crate) fn select(&self, root: Item<'_>, visit: Visit<'_>) {
        select(&self.0, root, &Path::Root, visit);
    }

    /// Whether the path leads to a string or a number that `shape` declares.
    pub(crate) fn fits(&self, shape: &Shape) -> bool {
        let mut nodes = vec![&shape.root];
        for step in &self.0 {
            let leaves = nodes.iter().flat_map(|node| shape.leaves(node));
            nodes = leaves.flat_map(|leaf| nodes_after(*step, leaf)).collect();
            nodes.sort_by_key(|node| std::ptr::from_ref(*node));
            nodes.dedup_by_key(|node| std::ptr::from_ref(*node));
        }
        (nodes.iter())
            .any(|node| shape.takes(node, Kind::String) || shape.takes(node, Kind::Number))
    }
}

fn select(steps: &[Step<'_>], item: Item<'_>, path: &Path<'_>, visit: Visit<'_>) {
    if item.is_null() {
        return;
    }
    let Some((&step, rest)) = steps.split_first() else {
        let is_integer = item.kind() == Kind::Number && !item.raw().contains(['.', 'e', 'E']);
        let id = item.str().or(is_integer.then(|| item.raw().into()));
        return visit(path, id.as_deref());
    };
    match (step, item.kind()) {
        (Step::All | Step::Index(_), Kind::Array) => {
            for (index, item) in item.items().enumerate() {
                if !matches!(step, Step::Index(wanted) if wanted != index) {
                    select(rest, item, &path.index(index), visit);
                }
            }
        }
        (Step::All | Step::Key(_), Kind::Object) => {
            for (key, member) in item.members() {
                if !matches!(step, Step::Key(wanted) if wanted != key.as_bytes()) {
                    select(rest, member, &path.key(&key), visit);
                }
            }
        }
        (Step::Keys, Kind::Object) => {
            for (key, _) in item.members() {
                visit(&path.key(&key), Some(&key));
            }
        }
        _ => visit(path, None),
    }
}

fn nodes_after<'s>(step: Step<'_>, node: &'s Node) -> Vec<&'s Node> {
    let shape::Kind::Object(object) = &node.kind else {
        return match step {
            Step::All => node.children(),
            Step::Index(index) => Vec::from_iter(node.element(index)),
            Step::Key(_) | Step::Keys => Vec::new(),
        };
    };
    let (key, value) = match &object.rest {
        Rest::Entries(entry) => (Some(&entry.0), Some(&entry.1)),
        Rest::Open | Rest::Closed => (None, None),
    };
    let props = object.props.iter();
    match step {
        Step::All => props.map(|prop| &prop.node).chain(value).collect(),
        Step::Key(name) => {
            let name = String::from_utf8_lossy(name);
            let named = props.filter(|prop| prop.is_named(&name));
            named.map(|prop| &prop.node).chain(value).collect()
        }
        Step::Keys => Vec::from_iter(key),
        Step::Index(_) => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Doc;

    #[test]
    fn a_path_takes_whole_strings_and_integers() {
        let json = r#"{"a": [{"id": "x"}, {"id": 7}, {"id": 1.5}, {"id": ["y"]}, {"id": null}],
            "b c": {"k": "v", "é": "{\"id\": \"z\"}"}}"#;
        let doc = Doc::trusted(json).unwrap();
        let table = [
            ("$.a[*].id", "x 7"),
            ("$.a.*.id[0]", "y"),
            ("$.a[1][\"id\"]", "7"),
            ("$['b c'].*~", "k é"),
            ("$['b c'].k", "v"),
            ("$['b c'].é.id", ""),
            ("$.a[*]~", ""),
            ("$", ""),
        ];
        for (path, expected) in table {
            assert!(is_path(path), "{path}");
            let mut ids = Vec::new();
            let selector = Selector::parse(path).unwrap();
            selector.select(doc.root(), &mut |_, id| ids.extend(id.map(str::to_owned)));
            assert_eq!(ids.join(" "), expected, "{path}");
        }
        for bad in [
            "", "a", "$a", "$.", "$..a", "$[]", "$[-1]", "$[1", "$['a\"]", "$.a~", "$.*~.a",
        ] {
            assert!(!is_path(bad) && Selector::parse(bad).is_none(), "{bad}");
        }
    }
}
