//! The messages of a question, and the settings of the loop that asks it.

use std::fmt;

use serde_json::{Value, json};

use crate::request::api::{Role, merge};

/// How the model is told of the contract.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// The schema is sent as the API's structured output.
    #[default]
    Structured,
    /// The schema is sent as the arguments of one strict tool. The call is forced, except on
    /// Anthropic, Bedrock and Ollama, where not every model allows that.
    Tool,
    /// The schema is described in the system prompt, for a model with no schema mode.
    Prompt,
}

#[derive(Clone)]
pub(super) enum Message {
    /// A text, which is written in the API's form once the API is known.
    Text(Role, String),
    /// A message that the caller has already written in the API's form.
    Raw(Value),
}

/// The messages and the settings of one question.
///
/// Where a function takes a prompt, you can give it a string instead, which becomes the user's
/// message.
///
/// ```
/// use contract_core::{Api, LlmContract, Prompt, Session};
///
/// let prompt = Prompt::new().system("You count mugs.").user("Three, please.").max_tokens(100);
/// let request = Session::new(u8::checker(), Api::Anthropic, "my-model", prompt)?.request();
///
/// assert_eq!(request["system"], "You count mugs.");
/// assert_eq!(request["max_tokens"], 100);
/// # Ok::<(), contract_core::SchemaError>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Prompt {
    pub(super) system: Option<String>,
    pub(super) messages: Vec<Message>,
    pub(super) mode: Mode,
    pub(super) max_tokens: Option<u32>,
    pub(super) max_tokens_cap: u32,
    pub(super) temperature: Option<f64>,
    pub(super) retries: u32,
    pub(super) fallback_model: Option<String>,
    pub(super) keep_raw: bool,
    pub(super) fields: Value,
}

impl Prompt {
    /// Makes a prompt with no messages and the default settings.
    pub fn new() -> Self {
        Self {
            system: None,
            messages: Vec::new(),
            mode: Mode::default(),
            max_tokens: None,
            max_tokens_cap: 32_768,
            temperature: None,
            retries: 2,
            fallback_model: None,
            keep_raw: false,
            fields: json!({}),
        }
    }

    /// Adds to the system prompt. A second text follows the first, after a blank line.
    pub fn system(mut self, text: impl Into<String>) -> Self {
        let text = text.into();
        self.system = Some(match self.system {
            Some(earlier) => format!("{earlier}\n\n{text}"),
            None => text,
        });
        self
    }

    /// Adds a message of the user.
    pub fn user(mut self, text: impl Into<String>) -> Self {
        self.messages.push(Message::Text(Role::User, text.into()));
        self
    }

    /// Adds an earlier message of the model.
    pub fn assistant(mut self, text: impl Into<String>) -> Self {
        self.messages
            .push(Message::Text(Role::Assistant, text.into()));
        self
    }

    /// Adds messages in the API's own form, such as images, or earlier turns with tool calls.
    pub fn messages(mut self, messages: impl IntoIterator<Item = Value>) -> Self {
        self.messages.extend(messages.into_iter().map(Message::Raw));
        self
    }

    /// Sets how the model is told of the contract.
    pub fn mode(mut self, mode: Mode) -> Self {
        self.mode = mode;
        self
    }

    /// Sets how many tokens the first reply may have. By default no budget is sent, except to
    /// Anthropic, which needs one and gets 4,096.
    pub fn max_tokens(mut self, tokens: u32) -> Self {
        self.max_tokens = Some(tokens);
        self
    }

    /// Sets how far the budget may be raised after a cut reply. The default is 32,768.
    pub fn max_tokens_cap(mut self, tokens: u32) -> Self {
        self.max_tokens_cap = tokens;
        self
    }

    /// Sets the temperature, which is halved each time that feedback is sent. By default none is
    /// sent, because many models refuse one.
    pub fn temperature(mut self, temperature: f64) -> Self {
        self.temperature = Some(temperature);
        self
    }

    /// Sets how many more times a model is asked after a rejection. The default is 2.
    pub fn retries(mut self, retries: u32) -> Self {
        self.retries = retries;
        self
    }

    /// Names a model of the same API to start again with, if the first gives no value. It is not
    /// asked after a refusal, or after an invariant without `retry`.
    pub fn fallback_model(mut self, model: impl Into<String>) -> Self {
        self.fallback_model = Some(model.into());
        self
    }

    /// Puts the text of each rejected reply into the serialized attempts, for a person to look at.
    /// This is off by default, because a reply may hold private data.
    pub fn keep_raw(mut self, keep: bool) -> Self {
        self.keep_raw = keep;
        self
    }

    /// Adds a field to every request. An object is merged into what is already there, and any other
    /// value replaces it.
    ///
    /// The loop cannot change such a field, so set the token budget with
    /// [`max_tokens`](Self::max_tokens) instead.
    pub fn field(mut self, name: &str, value: impl Into<Value>) -> Self {
        merge(&mut self.fields, json!({ name: value.into() }));
        self
    }
}

impl Default for Prompt {
    fn default() -> Self {
        Self::new()
    }
}

impl From<&str> for Prompt {
    fn from(text: &str) -> Self {
        Self::new().user(text)
    }
}

impl From<String> for Prompt {
    fn from(text: String) -> Self {
        Self::new().user(text)
    }
}

/// Shows none of the text, which may be private.
impl fmt::Debug for Prompt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prompt")
            .field("messages", &self.messages.len())
            .field("mode", &self.mode)
            .finish_non_exhaustive()
    }
}
