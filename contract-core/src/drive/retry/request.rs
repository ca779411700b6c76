//! The next request of a session.

use serde_json::{Value, json};

use super::prompt::{Message, Mode, Prompt};
use crate::contract::Contract;
use crate::model::SchemaError;
use crate::model::verdict::Rejection;
use crate::reply::Completion;
use crate::request::api::{Api, Parts, Target, ToolChoice, merge};
use crate::request::dialect::Dialect;

/// The budget that a host is taken to have applied, where neither the request nor the reply names one.
const ASSUMED_BUDGET: u64 = 4096;

/// JSON takes more tokens than prose, which has about four bytes to each.
const BYTES_PER_TOKEN: u64 = 3;

pub(super) struct Request {
    pub(super) prompt: Prompt,
    pub(super) model: String,
    target: Target,
    name: String,
    /// The system prompt and the schema never change: Anthropic binds its thinking blocks to them.
    system: Option<String>,
    schema_fields: Value,
    messages: Vec<Value>,
    max_tokens: Option<u32>,
    temperature: Option<f64>,
}

impl Request {
    pub(super) fn new(
        contract: &Contract,
        target: Target,
        model: &str,
        prompt: Prompt,
    ) -> Result<Self, SchemaError> {
        if target.api == Api::Mcp {
            return Err(SchemaError::new(
                "$",
                "MCP has no model to ask",
                "name the API of a model",
            ));
        }
        let name = contract.name();
        let unseen = !target.dialect.profile().shows_schema;
        let (schema_fields, instruction) = match prompt.mode {
            Mode::Structured => (
                contract.request_fields(target)?,
                unseen.then(|| contract.prompt()),
            ),
            Mode::Tool => {
                let fields = target
                    .api
                    .writer()
                    .tools(vec![contract.tool(target)?], ToolChoice::Required);
                (
                    fields,
                    Some(format!("Give your answer by calling the tool `{name}`.")),
                )
            }
            Mode::Prompt => (json!({}), Some(contract.prompt())),
        };
        let system = prompt
            .system
            .clone()
            .into_iter()
            .chain(instruction)
            .reduce(|own, ours| format!("{own}\n\n{ours}"));
        let (model, messages) = (model.to_owned(), Vec::new());
        let mut request = Self {
            prompt,
            model,
            target,
            name,
            system,
            schema_fields,
            messages,
            max_tokens: None,
            temperature: None,
        };
        request.restart();
        Ok(request)
    }

    fn restart(&mut self) {
        let wire = self.target.api.writer();
        let message = |message: &Message| match message {
            Message::Text(role, text) => wire.message(*role, text),
            Message::Raw(message) => message.clone(),
        };
        self.messages = self.prompt.messages.iter().map(message).collect();
        (self.max_tokens, self.temperature) = (
            self.prompt.max_tokens.or(wire.default_budget()),
            self.prompt.temperature,
        );
    }

    /// The dialect whose spellings the model was shown.
    pub(super) fn dialect(&self) -> Dialect {
        if self.prompt.mode == Mode::Prompt {
            Dialect::Plain
        } else {
            self.target.dialect
        }
    }

    /// The tool to be called, in tool mode.
    pub(super) fn tool(&self) -> Option<&str> {
        (self.prompt.mode == Mode::Tool).then_some(&self.name)
    }

    pub(super) fn body(&self, stream: bool) -> Value {
        let mut body = self.target.api.writer().body(&Parts {
            target: self.target,
            model: &self.model,
            system: self.system.as_deref(),
            messages: &self.messages,
            max_tokens: self.max_tokens,
            temperature: self.temperature,
            stream,
        });
        merge(&mut body, self.schema_fields.clone());
        merge(&mut body, self.prompt.fields.clone());
        body
    }

    pub(super) fn replay(&mut self, completion: &Completion) {
        self.messages.extend(completion.turn_for(self.target.api));
    }

    /// Appends the model's turn, and the feedback as the answer to each of its calls or as a message.
    pub(super) fn correct(&mut self, completion: &Completion, rejection: &Rejection) {
        let api = self.target.api;
        let errors: Vec<_> = completion
            .calls()
            .iter()
            .map(|call| call.rejected(rejection))
            .collect();
        self.replay(completion);
        if errors.is_empty() || !completion.replays_calls(api) {
            api.writer()
                .add_user_text(&mut self.messages, &rejection.feedback());
        } else {
            self.messages.extend(api.tool_results(&errors));
        }
        self.cool_down();
    }

    /// Appends the feedback alone, for a turn that is too large to send back.
    pub(super) fn correct_without_turn(&mut self, rejection: &Rejection) {
        self.target
            .api
            .writer()
            .add_user_text(&mut self.messages, &rejection.feedback());
        self.cool_down();
    }

    fn cool_down(&mut self) {
        self.temperature = self.temperature.map(|temperature| temperature / 2.0);
    }

    /// Doubles the budget at which `cut` ended, and adds at least 1,024 tokens. Says whether the cap left room for that.
    pub(super) fn raise_budget(&mut self, cut: &Completion) -> bool {
        let old = self.max_tokens.unwrap_or_else(|| tokens_spent(cut));
        let new = old
            .saturating_add(old.max(1024))
            .min(self.prompt.max_tokens_cap);
        self.max_tokens = Some(new);
        new > old
    }

    /// Starts again with the fallback model, if there is one left.
    pub(super) fn fall_back(&mut self) -> bool {
        let Some(model) = self.prompt.fallback_model.take() else {
            return false;
        };
        self.model = model;
        self.restart();
        true
    }
}

/// The bytes of a reply's text and calls.
pub(super) fn size(reply: &Completion) -> usize {
    reply.raw().len()
        + reply
            .calls()
            .iter()
            .map(|call| call.arguments().len())
            .sum::<usize>()
}

/// The tokens that a reply took: as reported, or else as its size suggests.
fn tokens_spent(reply: &Completion) -> u32 {
    let tokens = match reply.usage().output_tokens {
        // Some gateways report 0 for a count that they do not have.
        None | Some(0) => (size(reply) as u64 / BYTES_PER_TOKEN).max(ASSUMED_BUDGET),
        Some(reported) => reported,
    };
    u32::try_from(tokens).unwrap_or(u32::MAX)
}
