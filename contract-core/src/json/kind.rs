//! The six kinds of JSON value.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Null,
    Boolean,
    Number,
    String,
    Array,
    Object,
}

impl Kind {
    pub(crate) const ALL: [Self; 6] = [
        Self::Object,
        Self::Array,
        Self::String,
        Self::Number,
        Self::Boolean,
        Self::Null,
    ];

    /// The name in JSON Schema's `type`.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "boolean",
            Self::Number => "number",
            Self::String => "string",
            Self::Array => "array",
            Self::Object => "object",
        }
    }

    /// The kind of the value that `text` starts, or would start if it were not cut.
    pub(crate) fn starting(text: &str) -> Option<Self> {
        let (kind, word) = match text.bytes().next()? {
            b'{' => return Some(Self::Object),
            b'[' => return Some(Self::Array),
            b'"' => return Some(Self::String),
            b'-' | b'0'..=b'9' => return Some(Self::Number),
            b't' => (Self::Boolean, "true"),
            b'f' => (Self::Boolean, "false"),
            _ => (Self::Null, "null"),
        };
        if text.starts_with(word) || word.starts_with(text) {
            return Some(kind);
        }
        None
    }
}
