//! The next request of a session, and the ways in which a retry changes it.

use serde_json::{Value, json};

use super::messages;
use super::patch::Patch;
use super::prompt::{Mode, Prompt};
use super::{Stop, budget, examples};
use crate::check::Check;
use crate::check::probability::{Minimum, fields_for_minimums};
use crate::reply::Completion;
use crate::request::api::{Api, Parts, Target, ToolChoice, add_fields, merge};
use crate::request::dialect::Dialect;
use crate::verdict::{Rejection, SchemaError};

pub(super) struct NextRequest {
    prompt: Prompt,
    pub(super) model: String,
    pub(super) target: Target,
    /// The contract's name, which is also the tool's name in tool mode.
    name: String,
    /// The system prompt. It never changes within a session, because Anthropic binds its thinking
    /// blocks to it.
    system: Option<String>,
    /// The fields that carry the schema, and that ask for probabilities.
    pub(super) schema_fields: Value,
    /// What is sent in their place while only some fields of the answer are asked for.
    narrowed_fields: Option<Value>,
    /// The examples, and then the prompt's own messages.
    first_messages: Vec<Value>,
    /// The token with which the provider goes on with a paused reply.
    pub(super) continuation: Option<String>,
    /// Whether the budget has been raised since the last reply that the provider took.
    pub(super) has_untried_budget: bool,
    pub(super) messages: Vec<Value>,
    pub(super) max_tokens: Option<u32>,
    pub(super) temperature: Option<f64>,
}

impl NextRequest {
    pub(super) fn new(
        check: Check<'_>,
        minimums: &[Minimum],
        target: Target,
        model: &str,
        mut prompt: Prompt,
    ) -> Result<Self, SchemaError> {
        if target.quirks.refuses_schemas
            && prompt.mode == Mode::Structured
            && !prompt.is_mode_chosen
        {
            prompt.mode = Mode::JsonObject;
        }
        if target.api == Api::Mcp {
            let fix = "name the API of a model";
            return Err(SchemaError::setting("MCP has no model to ask", fix));
        }
        if check.options.locale.is_err() {
            let fix = "write one such as `de`, `en-GB` or `pt-BR`";
            return Err(SchemaError::setting("the locale is unknown", fix));
        }
        if check.contract.needs_source() && check.context.source_text().is_none() {
            let problem = "the schema has `x-quote`, and there is no source text";
            return Err(SchemaError::setting(
                problem,
                "give one with `Checker::source`",
            ));
        }
        let mut schema_fields = schema_fields(check, target, prompt.mode)?;
        merge(
            &mut schema_fields,
            probability_fields(check, minimums, target, &prompt)?,
        );
        let mut request = Self {
            schema_fields,
            narrowed_fields: None,
            first_messages: Vec::new(),
            continuation: None,
            has_untried_budget: false,
            system: system_prompt(check, target, &prompt),
            name: check.name(),
            prompt,
            target,
            model: String::new(),
            messages: Vec::new(),
            max_tokens: None,
            temperature: None,
        };
        let spelling = (target.api, request.dialect());
        request.first_messages =
            examples::turns(&request.prompt.examples, check, spelling, request.tool())?;
        request
            .first_messages
            .extend(messages::write(&request.prompt.messages, target)?);
        request.restart_with(model.to_owned());
        request.verify_fields()?;
        Ok(request)
    }

    /// Refuses a field of the caller's that would replace the messages, a tool or the schema.
    pub(super) fn verify_fields(&self) -> Result<(), SchemaError> {
        let parts = Parts {
            messages: &[],
            ..self.parts()
        };
        let conflicts = self.add_fields(&mut self.own_body(&parts));
        conflicts.into_iter().next().map_or(Ok(()), Err)
    }

    /// Sets the caller's fields of a conversation that resumes. One that conflicts with today's
    /// request is not sent, since the caller has no way to take it out.
    pub(super) fn restore_fields(&mut self, fields: Value) {
        self.prompt.fields = fields;
    }

    /// Goes back to the prompt's own messages and settings, in order to ask `model`.
    pub(super) fn restart_with(&mut self, model: String) {
        let default_budget = self.target.api.writer().default_budget(&model);
        self.model = model;
        self.messages = self.first_messages.clone();
        self.narrowed_fields = None;
        self.max_tokens = self.prompt.max_tokens.or(default_budget);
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
            Mode::JsonObject => Dialect::PLAIN_OBJECT,
        }
    }

    /// The tool that the model must call, in tool mode.
    pub(super) fn tool(&self) -> Option<&str> {
        match self.prompt.mode {
            Mode::Tool => Some(&self.name),
            Mode::Structured | Mode::Prompt | Mode::JsonObject => None,
        }
    }

    pub(super) fn body(&self) -> Value {
        self.write(&self.parts())
    }

    pub(super) fn streaming_body(&self) -> Value {
        let has_format = matches!(self.prompt.mode, Mode::Structured | Mode::JsonObject);
        self.write(&Parts {
            // A whole response can be read as a stream too.
            stream: !(has_format && self.target.quirks.refuses_streamed_schemas),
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
            continuation: self.continuation.as_deref(),
            stream: false,
            is_json_object: self.prompt.mode == Mode::JsonObject,
        }
    }

    fn write(&self, parts: &Parts<'_>) -> Value {
        let mut body = self.own_body(parts);
        self.add_fields(&mut body);
        body
    }

    fn add_fields(&self, body: &mut Value) -> Vec<SchemaError> {
        add_fields(
            body,
            &self.prompt.fields,
            self.target.api.writer().own_parts(),
        )
    }

    /// The request without the caller's own fields.
    fn own_body(&self, parts: &Parts<'_>) -> Value {
        let mut body = self.target.api.writer().body(parts);
        let schema_fields = self.narrowed_fields.as_ref().unwrap_or(&self.schema_fields);
        merge(&mut body, schema_fields.clone());
        body
    }

    /// Appends the model's turn to the messages.
    pub(super) fn add_turn(&mut self, completion: &Completion) {
        self.messages.extend(completion.turn_for(self.target.api));
    }

    /// Appends the model's turn and the feedback on it. If the turn is sent back with calls, the
    /// feedback is the result of each, because providers refuse a call that has no result.
    pub(super) fn add_turn_and_feedback(&mut self, completion: &Completion, feedback: &str) {
        let api = self.target.api;
        let calls = completion.calls();
        self.add_turn(completion);
        if calls.is_empty() || !completion.replays_calls(api) {
            self.add_user_text(feedback);
            return;
        }
        let errors: Vec<_> = calls.iter().map(|call| call.error(feedback)).collect();
        self.messages.extend(api.tool_results(&errors));
        self.halve_temperature();
    }

    /// Sends a schema of only the fields of `patch`. Gives `None`, with nothing changed, if none can
    /// be written.
    pub(super) fn narrow_to(&mut self, patch: &Patch, check: Check<'_>) -> Option<()> {
        if self.prompt.mode == Mode::Structured {
            let schema = patch.narrowed(check.schema(self.target.dialect).ok()?)?;
            self.narrowed_fields = Some(check.fields_for(self.target, schema));
        }
        Some(())
    }

    /// Goes back to asking for the whole answer.
    pub(super) fn ask_for_whole(&mut self) {
        self.narrowed_fields = None;
    }

    /// Appends the feedback as a message of the user.
    pub(super) fn add_feedback(&mut self, rejection: &Rejection) {
        self.add_user_text(&rejection.feedback());
    }

    fn add_user_text(&mut self, feedback: &str) {
        let writer = self.target.api.writer();
        writer.add_user_text(self.target, &mut self.messages, feedback);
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
        self.has_untried_budget = true;
        Ok(())
    }
}

/// The fields of the request that carry the contract's schema.
fn schema_fields(check: Check<'_>, target: Target, mode: Mode) -> Result<Value, SchemaError> {
    match mode {
        Mode::Structured => check.request_fields(target),
        Mode::Tool => {
            let tools = vec![check.tool(target)?];
            Ok(target.tools(tools, ToolChoice::Required))
        }
        Mode::Prompt => Ok(json!({})),
        Mode::JsonObject => match target.api.writer().json_object() {
            Some(fields) => Ok(target.with_fields_required(fields)),
            None => Err(SchemaError::setting(
                format!("the {} API has no `json_object` mode", target.api),
                "use another mode",
            )),
        },
    }
}

/// The fields of the request that ask for probabilities. A minimum needs them, so it is an error
/// where there can be none.
fn probability_fields(
    check: Check<'_>,
    minimums: &[Minimum],
    target: Target,
    prompt: &Prompt,
) -> Result<Value, SchemaError> {
    let is_call = prompt.mode == Mode::Tool;
    if minimums.is_empty() {
        let is_wanted = prompt.probabilities && !is_call;
        return match target.probabilities() {
            Some(fields) if is_wanted => Ok(fields),
            _ => Ok(json!({})),
        };
    }
    if is_call {
        let problem = "a tool's arguments have no probabilities to hold to a minimum";
        return Err(SchemaError::setting(problem, "use another mode"));
    }
    fields_for_minimums(check, minimums, target)
}

/// The caller's system prompt, followed by what the model must be told about the contract.
fn system_prompt(check: Check<'_>, target: Target, prompt: &Prompt) -> Option<String> {
    let Some(instruction) = instruction(check, target, prompt.mode) else {
        return prompt.system.clone();
    };
    match &prompt.system {
        Some(system) => Some(format!("{system}\n\n{instruction}")),
        None => Some(instruction),
    }
}

fn instruction(check: Check<'_>, target: Target, mode: Mode) -> Option<String> {
    match mode {
        // The grammar of such a host has the dialect's spellings, so the prompt must have them too.
        Mode::Structured if target.quirks.hides_schemas => Some(check.prompt_in(target.dialect)),
        Mode::Structured if target.dialect.profile().shows_schema => None,
        // Some servers only make a grammar of the schema. Their model, like one that is sent no
        // schema at all, has to read it in the prompt.
        Mode::Structured | Mode::Prompt => Some(check.prompt()),
        Mode::JsonObject => Some(check.prompt_in(Dialect::PLAIN_OBJECT)),
        Mode::Tool => {
            let name = check.name();
            Some(format!("Give your answer by calling the tool `{name}`."))
        }
    }
}
