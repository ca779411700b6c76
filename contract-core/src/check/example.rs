//! Writes a value as the model should, in a dialect's strict spellings. This is the reverse of what
//! the full reading does.

use std::borrow::Cow;

use crate::check::Check;
use crate::check::schema::full::{FullReader, Origin};
use crate::json::path::Path;
use crate::json::{self, Doc, Item, Json, quote, stack};
use crate::request::dialect::{Dialect, Purpose};
use crate::shape::source::Source;
use crate::shape::spelling::{JSON_TEXT, SPELLED_NULL};
use crate::shape::{Kind, Node, Object, Rest, Shape};
use crate::verdict::{Fault, Layer};

/// Writes `value`, which is in the type's own JSON, for a schema that was sent in `dialect`.
///
/// The value must pass the `schema` layer, and each invariant that does not read the context.
/// An example has a source and a context of its own.
pub(crate) fn spelt_example(
    mut check: Check<'_>,
    value: &str,
    dialect: Dialect,
    purpose: Purpose,
) -> Result<Json, Fault> {
    let too_deep = || Fault::new(Layer::Parse, "max_depth", "nests too deeply");
    check.options.sent_as = Some(Dialect::Plain);
    check.options.origin = Origin::Example;
    let doc = Doc::parse(value, check.options.extractor.max_depth).map_err(|_| too_deep())?;
    let own_json = match check.contract.source() {
        Source::Derived(_) => {
            check.require_stack(&doc)?;
            derived_example(check, doc.root())?
        }
        Source::Given(schema) => {
            check.judge(&**schema, doc.root())?;
            value.to_owned()
        }
    };
    let doc = Doc::trusted(&own_json).ok_or_else(too_deep)?;
    let shape = check.contract.shape();
    let mut walk = check.walk();
    let mut speller = Speller {
        shape,
        dialect,
        reader: FullReader::new(shape, check.options.sent_spellings(), &mut walk),
    };
    let mut text = speller.value(&shape.root, doc.root());
    let profile = dialect.profile();
    if profile.needs_object_root(purpose) && shape.is_bare(profile.spellings.maps()) {
        text = object([("value", text)]);
    }
    Ok(Json::of(Doc::trusted(&text).ok_or_else(too_deep)?.root()))
}

/// Checks an example of a Rust type, and gives it without its hidden fields.
fn derived_example(check: Check<'_>, value: Item<'_>) -> Result<String, Fault> {
    let mut walk = check.walk();
    walk.is_example = true;
    let own_json = check.respell_derived(value, &mut walk)?;
    if let Some(doc) = Doc::trusted(&own_json) {
        check.judge_opaque_fields(doc.root())?;
    }
    if let Some(rules) = check.contract.rules {
        rules(&own_json, &Path::Root, &mut walk);
    }
    Fault::unless_clean(Layer::Domain, walk.findings)?;
    Ok(own_json)
}

struct Speller<'a, 'w> {
    shape: &'a Shape,
    dialect: Dialect,
    /// Tells which branch of a union a value is of.
    reader: FullReader<'a, 'w>,
}

impl<'a> Speller<'a, '_> {
    fn value(&mut self, node: &'a Node, item: Item<'_>) -> String {
        let sends_text = self.dialect.profile().spellings.json_text;
        stack::deeper(|| match (&self.shape.resolve(node).kind, item.kind()) {
            _ if !item.exists() => "null".to_owned(),
            (Kind::Any, _) | (Kind::Enum(_), json::Kind::Array | json::Kind::Object)
                if sends_text =>
            {
                object([(JSON_TEXT, string(item.raw()))])
            }
            (Kind::Union(_), json::Kind::Null) if !self.shape.takes_null_only_as_any(node) => {
                "null".to_owned()
            }
            (Kind::Union(branches), _) => {
                match branches
                    .iter()
                    .find(|branch| self.reader.fits(branch, item))
                {
                    Some(branch) => self.value(branch, item),
                    None => item.raw().to_owned(),
                }
            }
            (Kind::Array { item: each, .. }, json::Kind::Array) => {
                array(item.items().map(|element| self.value(each, element)))
            }
            (Kind::Tuple(nodes), json::Kind::Array) => self.tuple(nodes, item),
            (Kind::Object(fields), json::Kind::Object) => self.object(fields, item),
            _ => item.raw().to_owned(),
        })
    }

    fn tuple(&mut self, nodes: &'a [Node], item: Item<'_>) -> String {
        let is_numbered = self.dialect.profile().spellings.numbered;
        let elements = nodes.iter().zip(item.items());
        let elements = elements.map(|(node, element)| self.value(node, element));
        if !is_numbered {
            return array(elements);
        }
        object((0..).map(|index| format!("_{index}")).zip(elements))
    }

    fn object(&mut self, fields: &'a Object, item: Item<'_>) -> String {
        let profile = self.dialect.profile();
        if profile.spellings.entries
            && let Some((key, value)) = fields.as_map()
        {
            return self.entries(key, value, item.members());
        }
        let mut members = Vec::new();
        for prop in fields.props.iter().filter(|prop| !prop.is_hidden) {
            let value = item.get(&prop.name);
            let is_left_out = if value.exists() {
                value.is_null() && profile.spares_union_of(self.shape, prop)
            } else {
                !profile.spellings.nulls
            };
            let is_null = value.exists() && value.is_null();
            if is_null && profile.spellings.nulls && self.shape.spells_null(prop) {
                members.push((prop.name.clone(), SPELLED_NULL.to_owned()));
            } else if !is_left_out {
                members.push((prop.name.clone(), self.value(&prop.node, value)));
            }
        }
        let others = item
            .members()
            .filter(|(key, _)| fields.props.iter().all(|prop| prop.name != *key));
        if profile.spellings.entries
            && let (Some(name), Rest::Entries(entry)) = (fields.other_keys_field(), &fields.rest)
        {
            members.push((name, self.entries(&entry.0, &entry.1, others)));
            return object(members);
        }
        for (key, value) in others {
            let written = match &fields.rest {
                Rest::Entries(entry) => self.value(&entry.1, value),
                Rest::Open | Rest::Closed => value.raw().to_owned(),
            };
            members.push((key.into_owned(), written));
        }
        object(members)
    }

    fn entries<'i>(
        &mut self,
        key_node: &'a Node,
        value_node: &'a Node,
        members: impl Iterator<Item = (Cow<'i, str>, Item<'i>)>,
    ) -> String {
        let has_number_keys = !self.shape.takes(key_node, json::Kind::String);
        array(members.map(|(key, value)| {
            let key = if has_number_keys {
                key.into_owned()
            } else {
                string(&key)
            };
            object([("key", key), ("value", self.value(value_node, value))])
        }))
    }
}

fn string(text: &str) -> String {
    let mut out = String::new();
    quote(text, &mut out);
    out
}

fn array(elements: impl Iterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(elements).join(","))
}

fn object(members: impl IntoIterator<Item = (impl AsRef<str>, String)>) -> String {
    let member = |(key, value): (_, String)| format!("{}:{value}", string(AsRef::as_ref(&key)));
    format!(
        "{{{}}}",
        Vec::from_iter(members.into_iter().map(member)).join(",")
    )
}
