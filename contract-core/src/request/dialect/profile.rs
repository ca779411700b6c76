//! The questions that every dialect must answer. The answers are in `profiles.rs`.

use super::Purpose;
use super::limits::{Limit, ToolNames};
use super::vocabulary::Vocabulary;
use crate::shape::{Maps, Node, Presence, Prop, Shape};

/// All that sets one dialect apart from the others.
pub(crate) struct Profile {
    pub(crate) spellings: Spellings,
    pub(super) any_value: AnyValue,
    pub(super) recursion: Recursion,
    /// The constraints that the dialect has keywords for.
    pub(super) vocabulary: Vocabulary,
    /// A `description` or a constraint may stand beside `$ref`.
    pub(super) takes_keywords_beside_ref: bool,
    /// Unions are scarce, so an `Option` field is sent as optional and not as nullable.
    pub(super) spares_unions: bool,
    /// An enum value may hold a `"` or a line break.
    pub(super) takes_quotes_in_enums: bool,
    /// An enum value may be `true` or `false`.
    pub(super) takes_booleans_in_enums: bool,
    /// The model writes an enum value with the capitals that the schema has.
    pub(super) keeps_case_of_enums: bool,
    /// The size limits of one schema.
    pub(super) limits: &'static [Limit],
    pub(super) limit_scope: LimitScope,
    pub(super) tool_names: ToolNames,
    /// A property of a tool may have any name, and not only a short one in plain characters.
    pub(super) takes_any_key_in_tools: bool,
    /// A tool keeps its `$ref`s and constraints. Ollama drops them before the model sees the tool.
    pub(super) keeps_keywords_in_tools: bool,
    /// Titles, defaults and examples go into descriptions.
    pub(super) tells_annotations: bool,
    /// The model sees the schema. A server that only makes a grammar of it does not show it.
    pub(crate) shows_schema: bool,
    /// On OpenAI's APIs, this dialect means a host that copies them, and not OpenAI or Azure.
    pub(crate) implies_compatible_host: bool,
}

impl Profile {
    /// Whether the dialect takes all of JSON Schema.
    pub(crate) fn is_complete(&self) -> bool {
        matches!(self.vocabulary, Vocabulary::Complete)
    }

    /// Whether the root of a schema that is sent for `purpose` must be an object.
    pub(crate) fn needs_object_root(&self, purpose: Purpose) -> bool {
        self.spellings.wrapper || purpose == Purpose::Tool
    }

    /// Whether a field is sent as optional in place of nullable. An `Option` reads a missing key as
    /// it reads `null`, so its union can be saved.
    pub(crate) fn spares_union_of(&self, shape: &Shape, prop: &Prop) -> bool {
        self.spares_unions
            && shape.is_derived()
            && prop.presence == Presence::Optional
            && !prop.tells_null_apart
            && prop.node.present().is_some()
    }

    /// Whether a string can be a value of an enum.
    pub(super) fn takes_in_enum(&self, text: &str) -> bool {
        self.takes_quotes_in_enums || !text.contains(['"', '\n'])
    }

    /// Whether an object can have only the keys that it names. This is the reason that a map is
    /// spelled as entries, so the two always go together.
    pub(super) fn closes_objects(&self) -> bool {
        self.spellings.entries
    }
}

/// The strict spellings: how a shape is said to a provider that cannot take it as it is.
#[derive(Clone, Copy)]
pub(crate) struct Spellings {
    /// Every field is required, and `null` stands for an absent one. A field that may be absent or
    /// `null` is set to `null` by `{"_json": "null"}`.
    pub(crate) nulls: bool,
    /// A map is a list of `{"key", "value"}`. Beside named fields, that list is `_other_keys`.
    pub(crate) entries: bool,
    /// A tuple is `{"_0", "_1"}`.
    pub(crate) numbered: bool,
    /// A root that is no object stands inside `{"value"}`.
    pub(crate) wrapper: bool,
    /// A value of any type, or a constant that is a list or an object, is `{"_json": "<its text>"}`.
    pub(crate) json_text: bool,
}

impl Spellings {
    /// Whether no value of `node` is sent as a bare `null`.
    pub(crate) fn leaves_null_free(self, shape: &Shape, node: &Node) -> bool {
        !shape.takes(node, crate::json::Kind::Null)
            || (self.json_text && shape.takes_null_only_as_any(node))
    }

    /// How a map is sent.
    pub(crate) fn maps(self) -> Maps {
        if self.entries {
            Maps::AsEntries
        } else {
            Maps::AsObjects
        }
    }
}

/// How a dialect says that a value may be of any type.
#[derive(Clone, Copy)]
pub(super) enum AnyValue {
    /// As `{}`.
    EmptySchema,
    /// As a union of all the types, since `{}` is refused or is read as "an object".
    UnionOfTypes,
    /// In the strict spelling `json_text`.
    Text,
}

/// Which types that contain themselves a dialect takes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Recursion {
    Any,
    /// Only those that recurse through a list, or through a field that may be absent or `null`.
    Escapable,
    Refused,
}

/// What the size limits of a dialect are counted over.
#[derive(Clone, Copy)]
pub(super) enum LimitScope {
    EachSchema,
    /// The answer and all the tools of a request together, of which there may be only so many.
    WholeRequest {
        max_tools: usize,
    },
}
