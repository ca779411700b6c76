//! An API together with the dialect of its schemas.

use super::Api;
use crate::request::dialect::Dialect;

/// Where a request goes: an API, and the dialect of its schemas.
///
/// Make one from an [`Api`], from a [`Dialect`], or from both: `(Api::Responses, Dialect::Azure)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub(crate) api: Api,
    pub(crate) dialect: Dialect,
    /// Whether the host only copies OpenAI's API, and so may not know its newer fields.
    pub(crate) compatible: bool,
}

impl Target {
    /// The API.
    pub fn api(self) -> Api {
        self.api
    }

    /// The dialect of the schemas.
    pub fn dialect(self) -> Dialect {
        self.dialect
    }

    /// The same host, with schemas in another dialect.
    ///
    /// `(Api::Chat, Dialect::Plain)` names a host that copies OpenAI's API. This names OpenAI
    /// itself:
    ///
    /// ```
    /// use contract_core::{Api, Dialect, Target};
    ///
    /// let openai = Target::from(Api::Chat).with_dialect(Dialect::Plain);
    /// assert_ne!(openai, openai.compatible_host());
    /// ```
    #[must_use]
    pub fn with_dialect(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// For a host that copies OpenAI's Chat API, where the budget is `max_tokens` and not
    /// `max_completion_tokens`.
    #[must_use]
    pub fn compatible_host(self) -> Self {
        Self {
            compatible: true,
            ..self
        }
    }
}

impl From<(Api, Dialect)> for Target {
    fn from((api, dialect): (Api, Dialect)) -> Self {
        Self {
            api,
            dialect,
            compatible: dialect.profile().implies_compatible_host,
        }
    }
}

impl From<Api> for Target {
    fn from(api: Api) -> Self {
        (api, api.dialect()).into()
    }
}

impl From<Dialect> for Target {
    fn from(dialect: Dialect) -> Self {
        // A dialect with no API of its own belongs to a host that copies the Chat API.
        let own_api = Api::ALL.iter().find(|api| api.dialect() == dialect);
        (own_api.copied().unwrap_or(Api::Chat), dialect).into()
    }
}
