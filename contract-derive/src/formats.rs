//! The string formats that JSON Schema 2020-12 defines, and that contract-core can test.

const FORMATS: [&str; 17] = [
    "date",
    "date-time",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "iri",
    "iri-reference",
    "json-pointer",
    "regex",
    "relative-json-pointer",
    "time",
    "uri",
    "uri-reference",
    "uri-template",
    "uuid",
];

pub(crate) fn is_standard_format(name: &str) -> bool {
    FORMATS.contains(&name)
}
