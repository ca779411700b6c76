//! The string formats that are checked, and the test of one by itself.

use std::sync::{Arc, LazyLock, OnceLock};

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use jsonschema::json::Json as _;
use jsonschema::{Draft, Retrieve, ValidationOptions, Validator};

use crate::json_schema::judge::tape::Tape;

/// The formats that draft 4 or 6 or 7 lacks. Generators such as zod's name an old draft, and use
/// them all the same.
static LATER_FORMATS: [StringFormat; 11] = [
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

/// The settings under which every format is known.
const LATEST: Settings = Settings {
    draft: Draft::Draft202012,
    formats: true,
};

/// How `jsonschema` reads a document.
#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub(crate) draft: Draft,
    /// Known formats are asserted.
    pub(crate) formats: bool,
}

/// Gives the options of each validator that we build, with the formats that we add.
pub(crate) fn options(settings: Settings) -> ValidationOptions<'static, Arc<dyn Retrieve>, Tape> {
    let mut options = jsonschema::options_for::<Tape>()
        .offline()
        // Otherwise `Ada <ada@example.com>` would pass as an address, with any text in its name.
        .with_email_options(jsonschema::EmailOptions::default().without_display_text())
        .with_format("url", is_url)
        .with_format("host-name", is_host_name)
        .with_format("non-blank", |text| !text.trim().is_empty())
        .with_format("byte", is_base64)
        .should_validate_formats(settings.formats);
    if settings.draft == Draft::Unknown {
        return options;
    }
    for format in &LATER_FORMATS {
        if !options.is_known_format(settings.draft, format.name()) {
            options = options.with_format(format.name(), |text| format.holds(text));
        }
    }
    options.with_draft(settings.draft)
}

/// Lists the formats that are checked. They are the same in every draft.
pub(crate) fn checked() -> impl Iterator<Item = &'static str> {
    static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
        let options = options(LATEST);
        let known = options.known_formats(LATEST.draft);
        known.into_iter().map(str::to_owned).collect()
    });
    NAMES.iter().map(String::as_str)
}

pub(crate) fn is_checked(name: &str) -> bool {
    checked().any(|known| known == name)
}

/// Tests `url`, which no draft has and many schemas do. A URL may have letters of any script.
pub(crate) fn is_url(text: &str) -> bool {
    static IRI: StringFormat = StringFormat::new("iri");
    IRI.holds(text)
}

/// Tests `host-name`, which is draft 3's name for `hostname`.
pub(crate) fn is_host_name(text: &str) -> bool {
    static HOSTNAME: StringFormat = StringFormat::new("hostname");
    HOSTNAME.holds(text)
}

/// Tests OpenAPI's `byte`. Google's schemas use that name for the alphabet that is safe in a URL.
pub(crate) fn is_base64(text: &str) -> bool {
    STANDARD.decode(text).is_ok() || URL_SAFE.decode(text).is_ok()
}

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
            options(LATEST)
                .build(&serde_json::json!({ "format": self.name }))
                .ok()
        });
        let is_valid = |validator: &Validator<Tape>| {
            Tape::with_string_node(&mut String::new(), text, |view| validator.is_valid(view))
        };
        validator.as_ref().is_some_and(is_valid)
    }
}
