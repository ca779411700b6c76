//! One string format of draft 2020-12, tested by itself.

use std::sync::OnceLock;

use jsonschema::json::Json as _;
use jsonschema::{Draft, Validator};

use crate::runtime::schema::judge::library::{self, Settings};
use crate::runtime::schema::judge::tape::Tape;

/// The formats that draft 4 or 6 or 7 lacks. Generators such as zod's name an old draft, and use
/// them all the same.
pub(crate) static LATER_FORMATS: [StringFormat; 11] = [
    StringFormat::new("date"),
    StringFormat::new("duration"),
    StringFormat::new("iri"),
    StringFormat::new("iri-reference"),
    StringFormat::new("json-pointer"),
    StringFormat::new("regex"),
    StringFormat::new("relative-json-pointer"),
    StringFormat::new("time"),
    StringFormat::new("uri-reference"),
    StringFormat::new("uri-template"),
    StringFormat::new("uuid"),
];

/// A format's name, and its validator, which is compiled on first use so that a `static` can hold
/// it.
pub(crate) struct StringFormat {
    name: &'static str,
    validator: OnceLock<Option<Validator<Tape>>>,
}

impl StringFormat {
    pub(crate) const fn new(name: &'static str) -> Self {
        Self {
            name,
            validator: OnceLock::new(),
        }
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    pub(crate) fn holds(&self, text: &str) -> bool {
        let validator = self.validator.get_or_init(|| {
            let settings = Settings {
                draft: Draft::Draft202012,
                formats: true,
            };
            library::options(settings)
                .build(&serde_json::json!({ "format": self.name }))
                .ok()
        });
        let is_valid = |validator: &Validator<Tape>| {
            Tape::with_string_node(&mut String::new(), text, |view| validator.is_valid(view))
        };
        validator.as_ref().is_some_and(is_valid)
    }
}
