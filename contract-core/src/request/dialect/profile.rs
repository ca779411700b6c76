//! What each dialect takes, as data.

use super::{Dialect, Purpose};
use crate::model::pattern::Syntax;
use crate::model::shape::Maps;

/// The strict spellings: how a shape is said to a provider that cannot take it as it is.
#[derive(Clone, Copy)]
pub(crate) struct Spellings {
    /// Every field is required, and `null` stands for an absent one.
    pub(crate) nulls: bool,
    /// A map is a list of `{"key", "value"}`.
    pub(crate) entries: bool,
    /// A tuple is `{"_0", "_1"}`.
    pub(crate) numbered: bool,
    /// A root that is no object stands inside `{"value"}`.
    pub(crate) wrapper: bool,
}

impl Spellings {
    /// How a map is sent.
    pub(crate) fn maps(self) -> Maps {
        if self.entries {
            Maps::AsEntries
        } else {
            Maps::AsObjects
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum AnyValue {
    Empty,
    /// As a union of all the types, where `{}` is refused or read as "an object".
    Spelled,
    Refused,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Recursion {
    Any,
    /// Only through a field that may be absent or `null`, or a list.
    Escapable,
    Refused,
}

#[derive(Clone, Copy)]
pub(crate) struct Profile {
    pub(super) name: &'static str,
    pub(crate) spellings: Spellings,
    pub(super) any: AnyValue,
    pub(super) recursion: Recursion,
    /// The constraints that it carries; `None` for all of JSON Schema.
    pub(super) keywords: Option<&'static [&'static str]>,
    pub(super) formats: &'static [&'static str],
    pub(super) patterns: Syntax,
    /// The largest length or count that it carries.
    pub(super) max_count: u64,
    /// A string may have a pattern, a format or a length, but only one of the three.
    pub(super) one_string_rule: bool,
    pub(super) bounds_on_floats: bool,
    /// `description` may stand beside `$ref`.
    pub(super) described_refs: bool,
    /// Unions are scarce, so an `Option` field is sent as optional and not as nullable.
    pub(super) spares_unions: bool,
    /// The model sees the schema. A server that only makes a grammar of it does not show it.
    pub(crate) shows_schema: bool,
    /// On OpenAI's APIs, this dialect means a host that copies them, and not OpenAI or Azure.
    pub(crate) implies_compatible_host: bool,
}

const OWN: Spellings = Spellings {
    nulls: false,
    entries: false,
    numbered: false,
    wrapper: false,
};

const PLAIN: Profile = Profile {
    name: "plain",
    spellings: OWN,
    any: AnyValue::Empty,
    recursion: Recursion::Any,
    keywords: None,
    formats: &[],
    patterns: Syntax::Ecma,
    max_count: u64::MAX,
    one_string_rule: false,
    bounds_on_floats: true,
    described_refs: true,
    spares_unions: false,
    shows_schema: true,
    implies_compatible_host: true,
};

const MCP: Profile = Profile {
    name: "mcp",
    spellings: Spellings {
        wrapper: true,
        ..OWN
    },
    ..PLAIN
};

const OPENAI: Profile = Profile {
    name: "openai",
    implies_compatible_host: false,
    spellings: Spellings {
        nulls: true,
        entries: true,
        numbered: true,
        wrapper: true,
    },
    any: AnyValue::Refused,
    keywords: Some(&[
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "multipleOf",
        "pattern",
        "format",
        "minItems",
        "maxItems",
    ]),
    formats: &[
        "date-time",
        "time",
        "date",
        "duration",
        "email",
        "hostname",
        "ipv4",
        "ipv6",
        "uuid",
    ],
    patterns: Syntax::Regular,
    described_refs: false,
    ..PLAIN
};

const AZURE: Profile = Profile {
    name: "azure",
    keywords: Some(&[]),
    ..OPENAI
};

const ANTHROPIC: Profile = Profile {
    name: "anthropic",
    spellings: Spellings {
        nulls: false,
        ..OPENAI.spellings
    },
    any: AnyValue::Refused,
    recursion: Recursion::Refused,
    keywords: Some(&["pattern", "format", "minItems"]),
    formats: &[
        "date-time",
        "time",
        "date",
        "duration",
        "email",
        "hostname",
        "ipv4",
        "ipv6",
        "uuid",
        "uri",
    ],
    patterns: Syntax::Simple,
    max_count: 1,
    spares_unions: true,
    ..PLAIN
};

const BEDROCK: Profile = Profile {
    name: "bedrock",
    ..ANTHROPIC
};

const GEMINI: Profile = Profile {
    name: "gemini",
    any: AnyValue::Spelled,
    recursion: Recursion::Escapable,
    // `maxItems` is supported, but copies the item's states for each position, and several can draw a bare 400.
    keywords: Some(&["minimum", "maximum", "format", "minItems"]),
    formats: &["date-time", "date", "time"],
    max_count: 10,
    described_refs: false,
    ..PLAIN
};

const LLAMA_CPP: Profile = Profile {
    name: "llama-cpp",
    shows_schema: false,
    spellings: Spellings {
        numbered: true,
        ..OWN
    },
    any: AnyValue::Spelled,
    keywords: Some(&[
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "pattern",
        "format",
        "minItems",
        "maxItems",
        "minLength",
        "maxLength",
    ]),
    formats: &["date-time", "date", "time", "uuid"],
    patterns: Syntax::Grammar,
    // At 2000 the server drops the whole grammar, and still answers.
    max_count: 500,
    one_string_rule: true,
    bounds_on_floats: false,
    ..PLAIN
};

const OLLAMA: Profile = Profile {
    name: "ollama",
    ..LLAMA_CPP
};

const VLLM: Profile = Profile {
    name: "vllm",
    shows_schema: false,
    keywords: LLAMA_CPP.keywords,
    formats: &[
        "date-time",
        "time",
        "date",
        "duration",
        "email",
        "hostname",
        "ipv4",
        "ipv6",
        "uuid",
        "uri",
        "uri-reference",
        "uri-template",
        "json-pointer",
        "relative-json-pointer",
    ],
    patterns: Syntax::Simple,
    one_string_rule: true,
    ..PLAIN
};

impl Dialect {
    pub(crate) fn profile(self) -> &'static Profile {
        match self {
            Self::OpenAi => &OPENAI,
            Self::Azure => &AZURE,
            Self::Anthropic => &ANTHROPIC,
            Self::Gemini => &GEMINI,
            Self::Bedrock => &BEDROCK,
            Self::Ollama => &OLLAMA,
            Self::LlamaCpp => &LLAMA_CPP,
            Self::Vllm => &VLLM,
            Self::Mcp => &MCP,
            Self::Plain => &PLAIN,
        }
    }
}

impl Profile {
    /// Whether the root of a schema that is sent for `purpose` must be an object.
    pub(crate) fn needs_object_root(&self, purpose: Purpose) -> bool {
        self.spellings.wrapper || purpose == Purpose::Tool
    }

    /// Takes all of JSON Schema.
    pub(crate) fn is_complete(&self) -> bool {
        self.keywords.is_none()
    }
}
