//! Writes objects, maps and tuples, which is where most of the strict spellings apply.

use serde_json::Value;

use super::{Schema, Writer, closed_object, list_of, record, schema};
use crate::json::path::KeySegment;
use crate::shape::{Kind, Node, Object, Presence, Prop, Rest};
use crate::verdict::{Finding, Severity};

impl Writer<'_> {
    pub(super) fn tuple(&mut self, items: &[Node], path: &str) -> Schema {
        let mut written = Vec::new();
        for (index, item) in items.iter().enumerate() {
            written.push(self.node(item, &format!("{path}[{index}]")));
        }
        if self.profile.spellings.numbered {
            let names = (0..items.len()).map(|index| format!("_{index}"));
            return record(names.zip(written).collect());
        }
        schema([
            ("type", "array".into()),
            ("prefixItems", written.into()),
            ("minItems", items.len().into()),
            ("maxItems", items.len().into()),
        ])
    }

    pub(super) fn object(&mut self, object: &Object, path: &str) -> Schema {
        if let Rest::Entries(entry) = &object.rest
            && !self.can_be_key(&entry.0)
        {
            let problem = "a map's key must be a string, an integer or a plain enum";
            return self.refuse(path, problem, "use a list of structs");
        }
        if self.profile.spellings.entries
            && let Some((key, value)) = object.as_map()
        {
            return self.list_of_entries(key, value, path);
        }
        let named = self.named_fields(&object.props, path);
        self.with_other_keys(named, object, path)
    }

    fn can_be_key(&self, node: &Node) -> bool {
        self.shape.leaves(node).iter().all(|leaf| {
            matches!(
                leaf.kind,
                Kind::String(_) | Kind::Enum(_) | Kind::Integer(_) | Kind::Decimal(_)
            )
        })
    }

    fn list_of_entries(&mut self, key: &Node, value: &Node, path: &str) -> Schema {
        let path = format!("{path}.*");
        let fields = schema([
            ("key", self.node(key, &path)),
            ("value", self.node(value, &path)),
        ]);
        list_of(record(fields).into())
    }

    fn named_fields(&mut self, props: &[Prop], path: &str) -> Schema {
        let mut properties = Schema::new();
        let mut required = Vec::new();
        for prop in props.iter().filter(|prop| !prop.is_hidden) {
            let path = format!("{path}{}", KeySegment(&prop.name));
            let prop = self.as_offered(prop);
            let written = self.field(&prop, &path);
            properties.insert(prop.name.clone(), written);
            if self.profile.spellings.nulls || prop.presence == Presence::Required {
                required.push(prop.name.clone());
            }
        }
        closed_object(properties, required)
    }

    /// Opens the `written` object to the keys that `object` takes without naming them.
    fn with_other_keys(&mut self, mut written: Schema, object: &Object, path: &str) -> Schema {
        let dialect = self.dialect;
        match &object.rest {
            Rest::Closed => {}
            Rest::Open if self.profile.closes_objects() => {
                let note = format!(
                    "{dialect} closes every object, so the model cannot add keys of its own"
                );
                self.findings
                    .push(Finding::new(Severity::Note, path, &note, None));
            }
            Rest::Open => written["additionalProperties"] = true.into(),
            Rest::Entries(entry) if self.profile.closes_objects() => {
                let name = object.other_keys_field().unwrap_or_default();
                let mut list = self.list_of_entries(&entry.0, &entry.1, path);
                let about = "The entries whose keys are not named above";
                list.shift_insert(1, "description".to_owned(), about.into());
                written["properties"][&name] = list.into();
                if let Value::Array(required) = &mut written["required"] {
                    required.push(name.into());
                }
            }
            Rest::Entries(entry) => {
                written["additionalProperties"] = self.node(&entry.1, &format!("{path}.*"));
                if object.props.is_empty() {
                    written.shift_remove("properties");
                    written.shift_remove("required");
                }
            }
        }
        written
    }
}
