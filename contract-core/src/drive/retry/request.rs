//! The next request of a session, and the ways in which a retry changes it.

use serde_json::{Value, json};

use super::prompt::{Message, Mode, Prompt};
use super::{Stop, budget};
use crate::contract::Contract;
use crate::model::SchemaError;
use crate::model::verdict::Rejection;
use crate::reply::Completion;
use crate::request::api::{Api, Parts, Target, ToolChoice, merge};
use crate::request::dialect::Dialect;

pub(super) struct NextRequest {
    prompt: Prompt,
    model: String,
    target: Target,
    /// The contract's name, which is also the tool's name in tool mode.
    name: String,
    /// The system prompt. It and the schema never change within a session, because Anthropic binds
    /// its thinking blocks to them.
    system: Option<String>,
    schema_fields: Value,
    messages: Vec<Value>,
    max_tokens: Option<u32>,
    temperature: Option<f64>,
}

impl NextRequest {
    pub(super) fn new(
        contract: &Contract,
        target: Target,
        model: &str,
        prompt: Prompt,
    ) -> Result<Self, SchemaError> {
        if target.api == Api::Mcp {
            let fix = "name the API of a model";
            return Err(SchemaError::new("$", "MCP has no model to ask", fix));
        }
        let mut request = Self {
            schema_fields: schema_fields(contract, target, prompt.mode)?,
            system: system_prompt(contract, target, &prompt),
            name: contract.name(),
            prompt,
            target,
            model: String::new(),
            messages: Vec::new(),
            max_tokens: None,
            temperature: None,
        };
        request.restart_with(model.to_owned());
        Ok(request)
    }

    /// Goes back to the prompt's own messages and settings, in order to ask `model`.
    pub(super) fn restart_with(&mut self, model: String) {
        let writer = self.target.api.writer();
        let write = |message: &Message| match message {
            Message::Text(role, text) => writer.message(*role, text),
            Message::Raw(message) => message.clone(),
        };
        self.model = model;
        self.messages = self.prompt.messages.iter().map(write).collect();
        self.max_tokens = self.prompt.max_tokens.or(writer.default_budget());
        self.temperature = self.prompt.temperature;
    }

    /// Takes the fallback model out of the prompt, so that it is tried only once.
    pub(super) fn take_fallback_model(&mut self) -> Option<String> {
        self.prompt.fallback_model.take()
    }

    pub(super) fn prompt(&self) -> &Prompt {
        &self.prompt
    }

    pub(super) fn model(&self) -> &str {
        &self.model
    }

    /// The dialect whose spellings the model was shown.
    pub(super) fn dialect(&self) -> Dialect {
        match self.prompt.mode {
            Mode::Structured | Mode::Tool => self.target.dialect,
            Mode::Prompt => Dialect::Plain,
        }
    }

    /// The tool that the model must call, in tool mode.
    pub(super) fn tool(&self) -> Option<&str> {
        match self.prompt.mode {
            Mode::Tool => Some(&self.name),
            Mode::Structured | Mode::Prompt => None,
        }
    }

    pub(super) fn body(&self) -> Value {
        self.write(&self.parts())
    }

    pub(super) fn streaming_body(&self) -> Value {
        self.write(&Parts {
            stream: true,
            ..self.parts()
        })
    }

    fn parts(&self) -> Parts<'_> {
        Parts {
            target: self.target,
            model: &self.model,
            system: self.system.as_deref(),
            messages: &self.messages,
            max_tokens: self.max_tokens,
            temperature: self.temperature,
            stream: false,
        }
    }

    fn write(&self, parts: &Parts<'_>) -> Value {
        let mut body = self.target.api.writer().body(parts);
        merge(&mut body, self.schema_fields.clone());
        // The caller's own fields come last, so that they can override ours.
        merge(&mut body, self.prompt.fields.clone());
        body
    }

    /// Appends the model's turn to the messages.
    pub(super) fn add_turn(&mut self, completion: &Completion) {
        self.messages.extend(completion.turn_for(self.target.api));
    }

    /// Appends the model's turn and the feedback on it. If the turn is sent back with calls, the
    /// feedback is the result of each, because providers refuse a call that has no result.
    pub(super) fn add_turn_and_feedback(&mut self, completion: &Completion, rejection: &Rejection) {
        let api = self.target.api;
        let calls = completion.calls();
        self.add_turn(completion);
        if calls.is_empty() || !completion.replays_calls(api) {
            self.add_feedback(rejection);
            return;
        }
        let errors: Vec<_> = calls.iter().map(|call| call.rejected(rejection)).collect();
        self.messages.extend(api.tool_results(&errors));
        self.halve_temperature();
    }

    /// Appends the feedback as a message of the user.
    pub(super) fn add_feedback(&mut self, rejection: &Rejection) {
        let writer = self.target.api.writer();
        writer.add_user_text(&mut self.messages, &rejection.feedback());
        self.halve_temperature();
    }

    fn halve_temperature(&mut self) {
        if let Some(temperature) = &mut self.temperature {
            *temperature /= 2.0;
        }
    }

    /// Allows more tokens than the reply `cut` had, unless the budget is already at its cap.
    pub(super) fn raise_budget(&mut self, cut: &Completion) -> Result<(), Stop> {
        let old = self.max_tokens.unwrap_or_else(|| budget::tokens_spent(cut));
        let raised = budget::raised(old, self.prompt.max_tokens_cap).ok_or(Stop::Budget)?;
        self.max_tokens = Some(raised);
        Ok(())
    }
}

/// The fields of the request that carry the contract's schema.
fn schema_fields(contract: &Contract, target: Target, mode: Mode) -> Result<Value, SchemaError> {
    match mode {
        Mode::Structured => contract.request_fields(target),
        Mode::Tool => {
            let tools = vec![contract.tool(target)?];
            Ok(target.api.writer().tools(tools, ToolChoice::Required))
        }
        Mode::Prompt => Ok(json!({})),
    }
}

/// The caller's system prompt, followed by what the model must be told about the contract.
fn system_prompt(contract: &Contract, target: Target, prompt: &Prompt) -> Option<String> {
    let Some(instruction) = instruction(contract, target, prompt.mode) else {
        return prompt.system.clone();
    };
    match &prompt.system {
        Some(system) => Some(format!("{system}\n\n{instruction}")),
        None => Some(instruction),
    }
}

fn instruction(contract: &Contract, target: Target, mode: Mode) -> Option<String> {
    match mode {
        Mode::Structured if target.dialect.profile().shows_schema => None,
        // Some servers only make a grammar of the schema. Their model, like one that is sent no
        // schema at all, has to read it in the prompt.
        Mode::Structured | Mode::Prompt => Some(contract.prompt()),
        Mode::Tool => {
            let name = contract.name();
            Some(format!("Give your answer by calling the tool `{name}`."))
        }
    }
}
