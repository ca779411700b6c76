//! The invariants of derived types that an `opaque` field holds, found by their place in its schema.

use super::nested::Of;

/// A derived type that also has schemars' `JsonSchema`.
#[cfg(feature = "schemars")]
pub struct Naming {
    type_name: &'static str,
    /// The name of the type's definition, if the generator has made one.
    definition: fn(&mut schemars::SchemaGenerator) -> Option<String>,
    rules: crate::model::shape::Test,
}

/// Without schemars, no type has one.
#[cfg(not(feature = "schemars"))]
pub enum Naming {}

/// Gives the [`Naming`] of a type that has none. The inherent method wins where it applies.
pub trait NamingOther {
    /// Nothing.
    fn naming(&self) -> Option<Naming> {
        None
    }
}

impl<T> NamingOther for Of<T> {}

#[cfg(feature = "schemars")]
pub use with_schemars::{named_in_schema, with_named_rules};

#[cfg(feature = "schemars")]
mod with_schemars {
    use schemars::generate::SchemaSettings;
    use schemars::{JsonSchema, SchemaGenerator};

    use super::{Naming, Of};
    use crate::model::shape::build::Builder;
    use crate::model::shape::{Node, Test};
    use crate::model::types::nested::run_on_text;
    use crate::model::types::{LlmContract, derived};

    impl<T: LlmContract + JsonSchema> Of<T> {
        /// How to find `T` in a schema.
        pub fn naming(&self) -> Option<Naming> {
            // Where one such type holds another, both find what is wrong with the inner one.
            let rules = Test::Rules(|text, path, walk| {
                walk.without_repeats(|walk| run_on_text::<T>(text, path, walk))
            });
            Some(Naming {
                type_name: std::any::type_name::<T>(),
                definition: definition::<T>,
                rules,
            })
        }
    }

    /// schemars tells types of one name apart by a number after it, so only it can say which definition is `T`'s.
    fn definition<T: JsonSchema>(generator: &mut SchemaGenerator) -> Option<String> {
        let own_name = T::schema_name();
        if !generator
            .definitions()
            .keys()
            .any(|name| name.starts_with(&*own_name))
        {
            return None;
        }
        let schema = generator.subschema_for::<T>();
        let pointer =
            percent_encoding::percent_decode_str(schema.get("$ref")?.as_str()?).decode_utf8_lossy();
        Some(pointer.rsplit('/').next()?.to_owned())
    }

    /// The derived types that have a definition in the schema of `T`, each with the name of that.
    fn defined_in<T: JsonSchema>() -> Vec<(String, &'static Naming)> {
        let mut generator = SchemaSettings::draft2020_12()
            .for_deserialize()
            .into_generator();
        generator.root_schema_for::<T>();
        // Asking for a type's definition makes one if there is none.
        let defined: Vec<_> = generator
            .definitions()
            .keys()
            .map(|name| name.replace('~', "~0").replace('/', "~1"))
            .collect();
        let mut found = Vec::new();
        for naming in derived::BY_ID
            .values()
            .filter_map(|access| access.naming.as_ref())
        {
            if let Some(name) = (naming.definition)(&mut generator)
                && defined.contains(&name)
            {
                found.push((name, naming));
            }
        }
        found
    }

    /// The shape that `opaque` gives for `T`, with the invariants of each derived type that it refers to.
    pub fn with_named_rules<T: JsonSchema>(
        builder: &mut Builder,
        opaque: fn(&mut Builder) -> Node,
    ) -> Node {
        builder.rules_by_name = defined_in::<T>()
            .into_iter()
            .map(|(name, naming)| (name, naming.rules))
            .collect();
        let node = opaque(builder);
        builder.rules_by_name.clear();
        node
    }

    /// The Rust names of the types whose invariants [`with_named_rules`] runs.
    pub fn named_in_schema<T: JsonSchema>() -> Vec<&'static str> {
        defined_in::<T>()
            .into_iter()
            .map(|(_, naming)| naming.type_name)
            .collect()
    }
}
