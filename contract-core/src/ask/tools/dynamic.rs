//! Tools that are known only at run time, such as those of an MCP server.

use serde::Serialize;
use serde_json::Value;

use super::{Tool, Toolbox};
use crate::contract::Contract;
use crate::json::visible::quoted;
use crate::request::dialect::safe_name;
use crate::verdict::SchemaError;

impl<S, P> Toolbox<S, P> {
    /// Adds a tool whose arguments have a JSON Schema, which has the defaults of [`Contract::new`].
    /// The schema is often a server's, so it is not refused for a misspelt keyword or an unknown
    /// format.
    ///
    /// Where a provider does not take the name, the model sees it with `_` for each illegal
    /// character. A checked call has the name that you gave.
    ///
    /// ```
    /// use contract_core::{Api, Call, Completion, ToolCall, Toolbox};
    /// use serde_json::json;
    ///
    /// let schema = json!({ "properties": { "id": { "type": "integer" } }, "required": ["id"] });
    /// let toolbox = Toolbox::default().with_tool("crm.find", "Finds a contact.", schema)?;
    /// assert_eq!(toolbox.list(Api::Chat)?[0]["function"]["name"], "crm_find");
    ///
    /// let reply = Completion::from_text("").with_call(ToolCall::new("a", "crm_find", r#"{"id": 7}"#));
    /// let calls = toolbox.check_turn(&reply)?;
    /// assert!(matches!(&calls[0], Ok(Call::Dynamic { name, .. }) if name == "crm.find"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Fails if the schema is invalid, or if the toolbox has a tool of that name.
    #[cfg(feature = "json-schema")]
    pub fn with_tool(
        mut self,
        name: &str,
        description: &str,
        schema: Value,
    ) -> Result<Self, SchemaError> {
        let is_taken = |tool: &Tool<S>| match tool.typed {
            Some(_) => tool.names().any(|own| own == name),
            None => tool.name == name,
        };
        if name.is_empty() || self.tools.iter().any(is_taken) {
            let problem = format!("the tool name {} is empty, or is used twice", quoted(name));
            return Err(SchemaError::setting(
                problem,
                "give each tool a name of its own",
            ));
        }
        self.tools.push(Tool {
            name: name.to_owned(),
            aliases: Vec::new(),
            // Bedrock refuses an empty description.
            description: (!description.trim().is_empty()).then(|| description.to_owned()),
            contract: Contract::foreign(schema).map_err(|error| error.in_tool(name))?,
            needs_approval: false,
            typed: None,
        });
        self.give_legal_names(name);
        Ok(self)
    }

    /// Adds each tool of the result of an MCP server's `tools/list`. If the result has a
    /// `nextCursor`, ask for the next page, and add that too.
    ///
    /// # Errors
    /// Fails as [`with_tool`](Self::with_tool) does, or if `listed` is no such result.
    #[cfg(feature = "json-schema")]
    pub fn with_mcp_tools(mut self, listed: &impl Serialize) -> Result<Self, SchemaError> {
        let malformed = || {
            let problem = "expected `tools`, each with a `name` and an `inputSchema`";
            SchemaError::setting(problem, "give the result of `tools/list`")
        };
        let listed = serde_json::to_value(listed).map_err(|_| malformed())?;
        let result = listed.get("result").unwrap_or(&listed);
        let tools = result.get("tools").unwrap_or(result);
        for tool in tools.as_array().ok_or_else(malformed)? {
            let name = tool["name"].as_str().ok_or_else(malformed)?;
            let schema = tool.get("inputSchema").ok_or_else(malformed)?;
            let description = tool["description"].as_str().or(tool["title"].as_str());
            self = self.with_tool(name, description.unwrap_or_default(), schema.clone())?;
        }
        Ok(self)
    }

    /// Has a [`Conversation`](crate::Conversation) hold each call to this tool until it is approved,
    /// as `#[tool(approval)]` does for a variant.
    ///
    /// # Errors
    /// Fails if there is no tool of that name.
    pub fn with_approval(mut self, name: &str) -> Result<Self, SchemaError> {
        let Some(tool) = self.tools.iter_mut().find(|tool| tool.name == name) else {
            let problem = format!("there is no tool named {} to approve", quoted(name));
            return Err(SchemaError::setting(problem, "add the tool first"));
        };
        tool.needs_approval = true;
        Ok(self)
    }

    /// Sets whether a tool that was added at run time may be sent without `strict`, where the
    /// dialect cannot say its schema or has no room for it. That is an error by default.
    ///
    /// The provider then does not hold the model to the schema. Each call is still checked in full.
    pub fn allow_non_strict(mut self, on: bool) -> Self {
        self.allows_non_strict = on;
        self
    }

    /// Gives each run-time tool whose name some provider refuses another that no tool has. A tool's
    /// own name always wins, so one that had `added` as its other name gets a new one.
    fn give_legal_names(&mut self, added: &str) {
        for tool in self.tools.iter_mut().filter(|tool| tool.typed.is_none()) {
            tool.aliases.retain(|alias| alias != added);
        }
        for index in 0..self.tools.len() {
            let tool = &self.tools[index];
            if tool.typed.is_some() || !tool.aliases.is_empty() {
                continue;
            }
            let legal = safe_name(&tool.name);
            if legal == tool.name {
                continue;
            }
            let numbered = (2..).map(|number| format!("{legal:.56}_{number}"));
            let mut names = [legal.clone()].into_iter().chain(numbered);
            let free = names.find(|name| self.tool(name).is_none());
            self.tools[index].aliases.extend(free);
        }
    }
}

/// No type has this trait. The compiler names the feature of a missing type, but not that of a
/// missing method, so the methods stay and ask for it.
#[cfg(not(feature = "json-schema"))]
#[diagnostic::on_unimplemented(
    message = "a tool that is added at run time needs contract-core's feature `json-schema`"
)]
pub trait JsonSchemaFeature {}

#[cfg(not(feature = "json-schema"))]
impl<S, P> Toolbox<S, P> {
    /// Needs the feature `json-schema`.
    pub fn with_tool(
        self,
        _: &str,
        _: &str,
        _: impl JsonSchemaFeature,
    ) -> Result<Self, SchemaError> {
        Ok(self)
    }

    /// Needs the feature `json-schema`.
    pub fn with_mcp_tools(self, _: &impl JsonSchemaFeature) -> Result<Self, SchemaError> {
        Ok(self)
    }
}
