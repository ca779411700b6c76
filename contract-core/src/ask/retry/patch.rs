//! A retry that asks for only the faulty items and fields, and puts them into the earlier answer.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::items::{List, Merged, sole_leaf};
use crate::check::Check;
use crate::check::extract::Answer;
use crate::json::path::{KeySegment, Path};
use crate::json::{self, Doc, Integers, Item, quote};
use crate::shape::{Kind, Maps, Node, Prop, Shape};
use crate::verdict::{Layer, Rejection, Repair, Wanted};

/// A rejected answer that waits for some of its parts.
pub(super) struct Patch {
    root: Part,
    /// Whether the fields of the root that have no fault are not asked for.
    pub(super) is_narrow: bool,
    repairs: Vec<Repair>,
}

/// One value of the rejected answer.
enum Part {
    /// It had no fault. This is its text, as the model wrote it.
    Kept(String),
    /// A field of the root that is asked for again.
    Faulty,
    List(List),
    /// An object with faults further in. Each part has its field's name, and not an alias.
    Object(Vec<(String, Part)>),
}

/// The path of a violation from some value on, and whether its rule looks at several fields.
type Blame<'v> = (&'v str, bool);

impl Patch {
    /// Gives `None` unless each violation lies in an item of a list or, if `may_narrow`, is the fault
    /// of one field of the root alone.
    pub(super) fn after(
        rejection: &Rejection,
        answer: &Answer<'_>,
        shape: &Shape,
        may_narrow: bool,
    ) -> Option<Self> {
        if rejection.layer() < Layer::Schema {
            return None;
        }
        // In a run-time schema, a keyword such as `if` ties one field to another.
        let may_tie_fields =
            |node: &Node| matches!(node.kind, Kind::Object(_)) && !node.keywords.is_empty();
        let may_narrow = may_narrow
            && matches!(shape.resolve(&shape.root).kind, Kind::Object(_))
            && rejection.omitted() == 0
            && !shape.nodes().any(may_tie_fields);
        let mut blames = Vec::new();
        for violation in rejection.violations() {
            blames.push((violation.path().strip_prefix('$')?, violation.spans_fields));
        }
        let doc = Doc::trusted(&answer.text)?;
        let value = wrapped_in(doc.root(), shape).unwrap_or(doc.root());
        let root = Part::of(shape, &shape.root, value, &blames, may_narrow)?;

        let is_kept = |(_, part): &(String, Part)| matches!(part, Part::Kept(_));
        let is_narrow =
            may_narrow && matches!(&root, Part::Object(parts) if parts.iter().any(is_kept));
        let mut keeps_items = false;
        root.each_list(&Path::Root, &mut |_, list| {
            keeps_items |= list.good_count() > 0;
        });
        (is_narrow || keeps_items).then(|| Self {
            root,
            is_narrow,
            repairs: rejection.repairs().to_vec(),
        })
    }

    /// What to ask the model for. A list is asked for whole if it `is_shown` as it streams, or cannot
    /// come in part. Its good items are kept all the same.
    pub(super) fn wanted(&self, is_shown: bool) -> Wanted {
        let mut items = Vec::new();
        let mut may_come_in_part = !is_shown;
        self.root.each_list(&Path::Root, &mut |path, list| {
            may_come_in_part &= list.may_come_in_part();
            list.each_bad(|index, text| items.push((path.index(index).written(), text.to_owned())));
        });
        if !may_come_in_part {
            items.clear();
        }
        Wanted {
            only_fields: self.is_narrow,
            items,
        }
    }

    /// Takes the fields that are not asked for out of the written schema of the whole. Gives `None`
    /// if a part of the schema refers to the whole, or to one of its fields.
    pub(super) fn narrowed(&self, mut schema: Value) -> Option<Value> {
        let Part::Object(parts) = &self.root else {
            return None;
        };
        if refers_to_root(&schema) {
            return None;
        }
        let is_faulty = |name: &str| {
            let mut parts = parts.iter();
            parts.any(|(own, part)| own == name && !matches!(part, Part::Kept(_)))
        };
        let properties = schema.get_mut("properties")?.as_object_mut()?;
        properties.retain(|name, _| is_faulty(name));
        if let Some(Value::Array(required)) = schema.get_mut("required") {
            required.retain(|name| name.as_str().is_some_and(is_faulty));
        }
        Some(schema)
    }

    /// Gives the whole answer with `answer` put into it, and all that was mended on the way. Gives
    /// `None` if `answer` is not sound JSON of the right kind, so that it is checked as it stands.
    pub(super) fn merged_with(
        &self,
        answer: &Answer<'_>,
        check: Check<'_>,
    ) -> Option<(String, Vec<Repair>)> {
        let shape = check.contract.shape();
        let doc = Doc::parse(&answer.text, check.options.extractor.max_depth).ok()?;
        if doc.flaw(Integers::AnyWidth).is_some() {
            return None;
        }
        let wrapped = wrapped_in(doc.root(), shape);
        let value = wrapped.unwrap_or(doc.root());
        let mut whole = self.root.merged_with(shape, &shape.root, value)?.text;
        if wrapped.is_some() {
            whole = format!(r#"{{"value":{whole}}}"#);
        }

        let mut repairs = self.repairs.clone();
        let is_news = |repair: &&Repair| !self.repairs.contains(repair);
        repairs.extend(answer.repairs.iter().filter(is_news));
        Some((whole, repairs))
    }
}

impl Part {
    /// Gives `None` unless all of `blames` can be mended by asking for parts of `value`.
    fn of(
        shape: &Shape,
        node: &Node,
        value: Item<'_>,
        blames: &[Blame<'_>],
        may_ask_for_fields: bool,
    ) -> Option<Self> {
        if value.kind() != json::Kind::Object {
            let paths = blames.iter().map(|(path, _)| *path);
            return List::new(shape, node, value, paths).map(Self::List);
        }
        let props = props_of(shape, node)?;
        let mut parts = Vec::new();
        let mut placed = 0;
        for prop in props {
            let segment = KeySegment(&prop.name).to_string();
            let own: Vec<_> = blames
                .iter()
                .filter_map(|(path, spans)| Some((path.strip_prefix(&segment)?, *spans)))
                .filter(|(rest, _)| rest.is_empty() || rest.starts_with(['.', '[']))
                .collect();
            if own.is_empty() {
                continue;
            }
            placed += own.len();
            let mut members = value.members().filter(|(key, _)| prop.is_named(key));
            let member = members.next().map_or(Item::ABSENT, |(_, member)| member);
            let is_alone = may_ask_for_fields && own.iter().all(|(_, spans)| !spans);
            let part = Self::of(shape, &prop.node, member, &own, false);
            parts.push((
                prop.name.clone(),
                part.or(is_alone.then_some(Self::Faulty))?,
            ));
        }
        if placed != blames.len() {
            return None;
        }
        let faulty = parts.len();
        for (key, member) in value.members() {
            let name = name_of(props, &key);
            if !parts[..faulty].iter().any(|(own, _)| own == name) {
                parts.push((name.to_owned(), Self::Kept(member.raw().to_owned())));
            }
        }
        Some(Self::Object(parts))
    }

    fn each_list(&self, path: &Path<'_>, visit: &mut dyn FnMut(&Path<'_>, &List)) {
        match self {
            Self::Kept(_) | Self::Faulty => {}
            Self::List(list) => visit(path, list),
            Self::Object(parts) => {
                for (name, part) in parts {
                    part.each_list(&path.key(name), visit);
                }
            }
        }
    }

    /// Gives `None` for a `reply` that has nothing to merge with this part.
    fn merged_with(&self, shape: &Shape, node: &Node, reply: Item<'_>) -> Option<Merged> {
        match (self, reply.kind()) {
            (Self::List(list), json::Kind::Array) => list.merged_with(reply),
            (Self::Object(parts), json::Kind::Object) => merged_object(parts, shape, node, reply),
            _ => None,
        }
    }
}

fn merged_object(
    parts: &[(String, Part)],
    shape: &Shape,
    node: &Node,
    reply: Item<'_>,
) -> Option<Merged> {
    let props = props_of(shape, node)?;
    let mut own = HashMap::new();
    let (mut has_lists, mut came_whole) = (false, false);
    for (name, part) in parts {
        let (Part::List(_) | Part::Object(_)) = part else {
            continue;
        };
        let prop = props.iter().find(|prop| prop.name == *name)?;
        let sent = reply.members().find(|(key, _)| prop.is_named(key));
        // A list that is `null` or absent has none of its bad items, and keeps its good ones.
        let nothing = Doc::trusted(if let Part::List(_) = part { "[]" } else { "{}" })?;
        let sent = sent.map(|(_, sent)| sent).filter(|sent| !sent.is_null());
        has_lists = true;
        if let Some(merged) = part.merged_with(shape, &prop.node, sent.unwrap_or(nothing.root())) {
            came_whole |= merged.came_whole;
            own.insert(&**name, Cow::Owned(merged.text));
        }
    }
    // Beside a part of a list, a field such as a total speaks of that part alone.
    let replaced: HashSet<_> = reply
        .members()
        .filter(|(_, sent)| !has_lists || (came_whole && !is_blank(*sent)))
        .map(|(key, _)| name_of(props, &key).to_owned())
        .collect();
    for (name, part) in parts {
        if let Part::Kept(text) = part
            && !replaced.contains(name)
        {
            own.insert(name, Cow::Borrowed(&**text));
        }
    }

    let mut members = Vec::new();
    let mut write = |key: &str, value: &str| {
        let mut member = String::new();
        quote(key, &mut member);
        members.push(member + ":" + value);
    };
    // Each key of the reply is written, so that the check still finds an unknown or a doubled one.
    for (key, sent) in reply.members() {
        let value = own.remove(name_of(props, &key));
        write(&key, value.as_deref().unwrap_or(sent.raw()));
    }
    for (name, _) in parts {
        if let Some(value) = own.remove(&**name) {
            write(name, &value);
        }
    }
    Some(Merged {
        text: format!("{{{}}}", members.join(",")),
        came_whole,
    })
}

/// Whether a value says nothing.
pub(super) fn is_blank(value: Item<'_>) -> bool {
    value.is_null() || value.is_text("") || (value.is_container() && value.weight() == 1)
}

/// The list inside `{"value": ..}`, where a dialect has wrapped the root.
fn wrapped_in<'a>(answer: Item<'a>, shape: &Shape) -> Option<Item<'a>> {
    let may_be_wrapped =
        shape.is_bare(Maps::AsEntries) && !shape.takes(&shape.root, json::Kind::Object);
    answer.only("value").filter(|_| may_be_wrapped)
}

fn props_of<'s>(shape: &'s Shape, node: &'s Node) -> Option<&'s [Prop]> {
    match &sole_leaf(shape, node)?.kind {
        Kind::Object(object) => Some(&object.props),
        _ => None,
    }
}

fn name_of<'a>(props: &'a [Prop], key: &'a str) -> &'a str {
    let prop = props.iter().find(|prop| prop.is_named(key));
    prop.map_or(key, |prop| &prop.name)
}

/// Whether a `$ref` leads to the root or into its fields, which narrowing would change.
fn refers_to_root(schema: &Value) -> bool {
    let mut pending = vec![schema];
    while let Some(value) = pending.pop() {
        if let Some(target) = value["$ref"].as_str()
            && (target == "#" || target.starts_with("#/properties/"))
        {
            return true;
        }
        pending.extend(value.as_array().into_iter().flatten());
        pending.extend(value.as_object().into_iter().flat_map(Map::values));
    }
    false
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_reference_to_the_root_is_found_at_any_depth() {
        for (target, expected) in [("#", true), ("#/properties/a", true), ("#/$defs/A", false)] {
            let schema = json!({ "properties": { "b": { "anyOf": [true, { "$ref": target }] } } });
            assert_eq!(super::refers_to_root(&schema), expected, "{target}");
        }
    }
}
