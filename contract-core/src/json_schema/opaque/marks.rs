//! Finds the derived types in a schema that schemars wrote, so that their rules run there and their
//! hidden fields stay hidden.
//!
//! Most have a definition of their own. One that is flattened or transparent leaves no name behind.
//! It is known by its schema, but only where the survey has not shown what is really there.

use percent_encoding::percent_decode_str;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value};

use super::hold::{hold, hold_likeness};
use super::schema::{Subschema, has_properties, is_like, keys_beside, subschemas};
use crate::check::recheck::Stored;
use crate::json_schema::pointer::pointer_to;
use crate::shape::build::{Audience, Mark};
use crate::shape::types::Shaped;
use crate::shape::types::derived::{self, Derived, Naming, OwnRules};
use crate::shape::types::nested::Of;
use crate::shape::types::survey::Survey;
use crate::shape::{Probe, RulesOnJson, Test};

impl<T: Shaped + JsonSchema> Of<T> {
    /// Says how to find `T` in a schema.
    pub fn naming(&self) -> Option<Naming> {
        Some(Naming {
            definition: definition::<T>,
            schema: |generator| T::json_schema(generator).to_value(),
            is_nameless: T::inline_schema(),
            rules: |audience, is_sure| match (audience, is_sure) {
                (Audience::Storage, true) => hold::<Stored<T>>,
                (Audience::Storage, false) => hold_likeness::<Stored<T>>,
                (_, true) => hold::<T>,
                (_, false) => hold_likeness::<T>,
            },
        })
    }
}

impl<T: JsonSchema> Of<T> {
    /// Says that `T` has `JsonSchema`.
    pub fn has_schema(&self) -> bool {
        true
    }
}

/// Gives the pointer to the definition of `T`. schemars tells two types of one name apart by a number
/// after it, so only the generator can say which is which.
fn definition<T: JsonSchema>(generator: &mut SchemaGenerator) -> Option<String> {
    let own_name = T::schema_name();
    let mut names = generator.definitions().keys();
    if !names.any(|name| name.starts_with(&*own_name)) {
        return None;
    }
    let schema = generator.subschema_for::<T>();
    let pointer = percent_decode_str(schema.get("$ref")?.as_str()?).decode_utf8_lossy();
    Some(format!("/$defs/{}", pointer.rsplit('/').next()?))
}

/// The search of one schema.
pub(super) struct Search<'a> {
    document: &'a Value,
    /// The generator that wrote the document.
    generator: SchemaGenerator,
    audience: Audience,
    pub(super) marks: Vec<(String, Mark)>,
    /// The names of the types whose rules run wherever they stand.
    pub(super) named: Vec<&'static str>,
    /// The pointers of the schemas that were found by name.
    named_places: Vec<String>,
    /// The names of the types that were found by their schemas.
    pub(super) alike: Vec<&'static str>,
}

impl<'a> Search<'a> {
    /// Marks each derived type that has a definition, or that is the type `root` itself.
    pub(super) fn by_name(
        document: &'a Value,
        generator: SchemaGenerator,
        root: &str,
        audience: Audience,
    ) -> Self {
        let mut search = Self {
            document,
            generator,
            audience,
            marks: Vec::new(),
            named: Vec::new(),
            named_places: Vec::new(),
            alike: Vec::new(),
        };
        for (derived, type_name, naming) in derived::namings() {
            let defined = (naming.definition)(&mut search.generator)
                .filter(|pointer| document.pointer(pointer).is_some());
            let Some(pointer) = defined.or_else(|| (type_name == root).then(String::new)) else {
                continue;
            };
            search.mark(
                &pointer,
                derived,
                (naming.rules)(audience, true),
                Vec::new(),
            );
            search.named.push(type_name);
            search.named_places.push(pointer);
        }
        search
    }

    /// Marks each place that `survey` did not see into and that is like a derived type with rules.
    /// Gives the generic types that may be there too, whose rules cannot be run.
    pub(super) fn by_likeness(&mut self, survey: &Survey, root: &str) -> Vec<&'static Derived> {
        let unseen = self.unseen_places(survey, root);
        let has_keys_of = |derived: &Derived, schema: &Value| {
            let mut objects = derived.objects.iter();
            objects.any(|keys| !keys.shown.is_empty() && has_properties(schema, keys.shown))
        };
        for (derived, type_name, naming) in derived::namings() {
            // Writing a type's schema runs its defaults, so a struct must first have the right keys.
            let is_worth_a_look = match derived.objects {
                [keys] => unseen
                    .iter()
                    .any(|(_, schema)| has_properties(schema, keys.shown)),
                _ => !unseen.is_empty(),
            };
            if derived.rules == OwnRules::None || !is_worth_a_look {
                continue;
            }
            let own = (naming.schema)(&mut self.generator);
            let can_be_flattened = own.get("type").is_none_or(|kind| kind == "object");
            if !naming.is_nameless && !can_be_flattened {
                continue;
            }
            for (pointer, schema) in unseen.iter().filter(|(_, schema)| is_like(schema, &own)) {
                let rules = (naming.rules)(self.audience, false);
                self.mark(pointer, derived, rules, keys_beside(schema, &own));
                self.alike.push(type_name);
                // A transparent type that the survey saw stands in another place than this.
                self.named
                    .extend((!naming.is_nameless).then_some(type_name));
            }
        }
        let may_be_there = |derived: &&Derived| {
            let is_named = |pointer: &str| stem(pointer) == stem(&pointer_of(derived.name));
            let mut places = unseen.iter();
            places.any(|(pointer, schema)| is_named(pointer) || has_keys_of(derived, schema))
        };
        let generic = derived::with_rules()
            .filter(|derived| derived.access.is_none() && (derived.may_have_schema)());
        generic.filter(may_be_there).collect()
    }

    /// Lists the subschemas of each definition whose type was not read in plain view.
    fn unseen_places(&self, survey: &Survey, root: &str) -> Vec<Subschema<'a>> {
        if survey.unseen_in.is_empty() && survey.indirect.is_empty() {
            return Vec::new();
        }
        let definitions = self.document["$defs"].as_object();
        let unnamed = |name: &&String| !self.named_places.contains(&pointer_of(name));
        let names: Vec<_> = definitions
            .into_iter()
            .flat_map(Map::keys)
            .filter(unnamed)
            .collect();
        let mut tops = Vec::new();
        for &name in &names {
            // Of two types with one name, there is no telling which was seen.
            let is_alone = names
                .iter()
                .filter(|other| stem(other) == stem(name))
                .count()
                == 1;
            if !is_alone || !(survey.is_in_plain_view(name) || survey.is_in_plain_view(stem(name)))
            {
                tops.push((pointer_of(name), &self.document["$defs"][name]));
            }
        }
        if !survey.shows_all_of(root) && !self.named_places.contains(&String::new()) {
            tops.push((String::new(), self.document));
        }
        tops.into_iter().flat_map(subschemas).collect()
    }

    /// Puts `rules` at `pointer`, and hides the hidden fields of `derived` there. The keys `beside`
    /// are those of other types.
    fn mark(&mut self, pointer: &str, derived: &Derived, rules: RulesOnJson, beside: Vec<String>) {
        let probe = Probe {
            test: Test::Rules(rules),
            hidden: beside,
        };
        self.marks.push((pointer.to_owned(), Mark::Rules(probe)));
        let Some(top) = self.document.pointer(pointer) else {
            return;
        };
        // A hash is of the schema as schemars wrote it.
        if self.audience == Audience::Hash {
            return;
        }
        for (pointer, schema) in subschemas((pointer.to_owned(), top)) {
            for keys in derived.all_objects() {
                if has_properties(schema, keys.shown) {
                    let hidden = keys
                        .hidden
                        .iter()
                        .map(|key| (pointer.clone(), Mark::Hidden(key)));
                    self.marks.extend(hidden);
                    for key in keys.verbatim {
                        self.marks.push((pointer.clone(), Mark::Verbatim(key)));
                    }
                }
            }
        }
    }
}

fn pointer_of(definition: &str) -> String {
    pointer_to("/$defs", definition)
}

/// Gives a definition's name or pointer without the number that tells it from a namesake.
fn stem(name: &str) -> &str {
    name.trim_end_matches(char::is_numeric)
}
