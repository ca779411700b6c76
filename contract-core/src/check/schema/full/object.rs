//! Reads an object: its named fields, and then the keys that name none.

use super::map::WrittenKeys;
use super::{FullReader, Origin};
use crate::json::path::Path;
use crate::json::{Item, quote};
use crate::shape::{Flat, Node, Object, Presence, Prop, Rest};
use crate::verdict::Violation;

/// The values of up to this many fields are kept on the stack, which spares most objects a `Vec`.
const FEW_FIELDS: usize = 8;

impl<'a> FullReader<'a, '_> {
    /// Writes the named fields in their declared order, so that a tag comes before its content.
    pub(super) fn object(
        &mut self,
        node: &Node,
        object: &'a Object,
        item: Item<'_>,
        path: &Path<'_>,
    ) {
        let mut few = [Item::ABSENT; FEW_FIELDS];
        let values = match few.get_mut(..object.props.len()) {
            Some(values) => values,
            None => &mut vec![Item::ABSENT; object.props.len()][..],
        };
        let first_other = self.sort_members(object, item, values, path);

        self.out.push('{');
        for (prop, value) in object.props.iter().zip(values) {
            self.field(prop, *value, path);
        }
        if object.as_map().is_some() {
            self.note_own_form(|sent| sent.entries);
        }
        let mut keys = WrittenKeys::default();
        let from_first_other = first_other
            .into_iter()
            .flat_map(|first| item.members().skip(first));
        for (key, value) in from_first_other {
            if self.lookup.field(object, &key).is_some() {
                continue;
            }
            if self.lists_other_keys(object, &key, value) {
                self.other_keys(object, value, path, &mut keys);
                continue;
            }
            self.refuse_stray_key(&key, path);
            if !matches!(object.rest, Rest::Closed) {
                self.note_own_form(|sent| sent.entries);
            }
            match &object.rest {
                Rest::Entries(entry) => self.entry(entry, &key, value, path, &mut keys),
                Rest::Open => self.copy_member(&key, value, path),
                Rest::Closed => {
                    let known = object
                        .props
                        .iter()
                        .filter(|prop| !prop.is_hidden)
                        .map(|prop| &*prop.name);
                    self.findings
                        .add(|| Violation::unknown_key(path, &key, known));
                    self.copy_member(&key, value, path);
                }
            }
        }
        self.out.push('}');
        self.report_keys_that_became_fields(object, &keys, path);
        self.report_repeated_key(node, &keys, path);
    }

    /// Puts each field's value at the field's index in `values`, and gives the position of the first
    /// member that is no field.
    fn sort_members<'i>(
        &mut self,
        object: &'a Object,
        item: Item<'i>,
        values: &mut [Item<'i>],
        path: &Path<'_>,
    ) -> Option<usize> {
        let mut first_other = None;
        // Fields mostly come in their order, so the one after the last is tried first.
        let mut likely = 0;
        for (position, (key, value)) in item.members().enumerate() {
            let index = match object.props.get(likely) {
                Some(prop) if prop.name == key => Some(likely),
                _ => self.lookup.field(object, &key),
            };
            match index {
                None => first_other = first_other.or(Some(position)),
                Some(index) if values[index].exists() => {
                    let message = "this field is given twice, under two of its names";
                    self.report(
                        &path.key(&object.props[index].name),
                        "duplicate_key",
                        message,
                    );
                }
                Some(index) => {
                    values[index] = value;
                    likely = index + 1;
                }
            }
        }
        first_other
    }

    /// Reads one named field of the object at `path`. The value is absent if the key did not come.
    fn field(&mut self, prop: &'a Prop, value: Item<'_>, path: &Path<'_>) {
        if !value.exists() {
            return self.missing_field(prop, path);
        }
        if prop.is_hidden && self.origin == Origin::Example {
            return;
        }
        if value.is_null() && self.takes_null_for_absent(prop, value, path) {
            return;
        }
        if prop.flat == Flat::Doubled {
            self.report_doubled(&prop.name, path);
        }
        self.write_key(&prop.name);
        if self.is_spelled_null(prop, value) {
            return self.spelled_null(prop, value, &path.key(&prop.name));
        }
        self.note_null_word(&prop.node, value, |reader| reader.null_means_absent(prop));
        self.read(&prop.node, value, &path.key(&prop.name));
    }

    fn missing_field(&mut self, prop: &'a Prop, path: &Path<'_>) {
        if prop.presence == Presence::Required {
            self.findings.add(|| Violation::missing(path, &prop.name));
        }
        if self.places.is_some() {
            return;
        }
        for rules in self.shape.rules_for_missing(prop) {
            rules("null", &path.key(&prop.name), self.domain);
        }
    }

    pub(super) fn report_doubled(&mut self, key: &str, object: &Path<'_>) {
        let message = "the Rust type would hold this key twice, once in a flattened map";
        self.report(&object.key(key), "duplicate_key", message);
    }

    fn copy_member(&mut self, key: &str, value: Item<'_>, object: &Path<'_>) {
        self.note_place(value, &object.key(key), self.count_places());
        self.write_key(key);
        self.copy(value, &object.key(key));
    }

    fn write_key(&mut self, key: &str) {
        self.separate();
        quote(key, &mut self.out);
        self.out.push(':');
    }
}
