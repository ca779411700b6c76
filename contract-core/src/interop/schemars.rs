//! Contracts made of types that have `JsonSchema`.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::Deref;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::check::domain::reach::Place;
use crate::json::path::Path;
use crate::json_schema::opaque::opaque;
use crate::shape::Node;
use crate::shape::build::Builder;
use crate::shape::types::Shaped;
use crate::shape::types::context::fits;
use crate::shape::types::parts::appears_whole;
use crate::shape::types::survey::reader_of;
use crate::shape::walk::Walk;

/// Makes a contract of any type that has `JsonSchema` and `Deserialize`, under the type's own name.
///
/// Its schema's constraints are checked, and its objects take no unknown keys.
///
/// ```
/// use contract_core::{LlmContract, Schemars};
///
/// #[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
/// struct Review {
///     #[schemars(range(min = 1, max = 5))]
///     stars: u8,
/// }
///
/// assert_eq!(Schemars::<Review>::check(r#"Sure: {"stars": 4}"#)?.stars, 4);
/// assert!(Schemars::<Review>::check(r#"{"stars": 9}"#).is_err());
/// # Ok::<(), contract_core::Rejection>(())
/// ```
///
/// The constraints can be tested only on JSON, so [`validate`](crate::LlmContract::validate) rejects
/// a value that holds a `Schemars`. Serialize that value, and check the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Schemars<T>(T);

/// A [`Schemars`] whose garde rules run too, at the `domain` layer.
///
/// Like any invariant without `retry`, a rule that fails is final. For a type that derives
/// `LlmContract`, write `#[contract(garde)]` instead.
///
/// ```
/// use contract_core::{Garde, LlmContract};
///
/// #[derive(Debug, serde::Deserialize, schemars::JsonSchema, garde::Validate)]
/// struct Account {
///     #[garde(ascii)]
///     login: String,
/// }
///
/// let rejection = Garde::<Account>::check(r#"{"login": "Zoë"}"#).unwrap_err();
/// assert_eq!(rejection.to_string(), "domain: $.login: not ascii");
/// ```
#[cfg(feature = "garde")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Garde<T>(T);

macro_rules! wrapper {
    ($wrapper:ident) => {
        impl<T> $wrapper<T> {
            /// Gives the value.
            pub fn into_inner(self) -> T {
                self.0
            }
        }

        impl<T> Deref for $wrapper<T> {
            type Target = T;

            fn deref(&self) -> &T {
                &self.0
            }
        }

        fits!([T] $wrapper<T>);
    };
}

wrapper!(Schemars);
#[cfg(feature = "garde")]
wrapper!(Garde);

impl<T: JsonSchema + DeserializeOwned + 'static> Shaped for Schemars<T> {
    appears_whole!();

    fn __shape(builder: &mut Builder) -> Node {
        builder.named::<Self>(&T::schema_name(), |builder| {
            let place = Place::field::<T>(Some(reader_of::<T>()), None);
            opaque::<Defined<T>>(builder, place, true).held_by::<T>()
        })
    }

    fn __walk(&self, path: &Path<'_>, walk: &mut Walk<'_>) {
        refuse_built_value(path, walk);
    }
}

#[cfg(feature = "garde")]
impl<T> Shaped for Garde<T>
where
    T: JsonSchema + DeserializeOwned + garde::Validate<Context: Default> + 'static,
{
    appears_whole!();

    fn __shape(builder: &mut Builder) -> Node {
        Schemars::<T>::__shape(builder)
    }

    fn __walk(&self, path: &Path<'_>, walk: &mut Walk<'_>) {
        refuse_built_value(path, walk);
        let rule = crate::shape::walk::Rule {
            code: None,
            message: None,
            retry: false,
            warn: false,
            spans_fields: true,
        };
        walk.guarded(path, |walk| {
            super::garde::run_garde::<Self, T>(walk, path, rule, &self.0)
        });
    }
}

fn refuse_built_value(path: &Path<'_>, walk: &mut Walk<'_>) {
    if walk.is_built() {
        walk.bad_rule(
            path,
            "the rules of its `JsonSchema` can be tested only on JSON",
        );
    }
}

/// Has `T` as a definition, so that the schema keeps its name.
struct Defined<T>(PhantomData<T>);

impl<T: JsonSchema> JsonSchema for Defined<T> {
    fn schema_name() -> Cow<'static, str> {
        "Root".into()
    }

    fn schema_id() -> Cow<'static, str> {
        std::any::type_name::<Self>().into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}
