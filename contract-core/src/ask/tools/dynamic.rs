//! Tools that are known only at run time, such as those of an MCP server.

#[cfg(feature = "json-schema")]
use serde_json::Value;

use super::Toolbox;
use crate::json::visible::quoted;
use crate::verdict::SchemaError;

impl<S, P> Toolbox<S, P> {
    /// Adds a tool whose arguments have a JSON Schema, which has the defaults of
    /// [`Contract::new`](crate::Contract::new).
    /// The schema is often a server's, so it is not refused for a misspelt keyword or an unknown
    /// format.
    ///
    /// Where a provider does not take the name, the model sees it with `_` for each dot. If it has
    /// other illegal characters, or another tool would then have the same name, a hash of the name
    /// is added. A checked call has the name that you gave.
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
        self.add_tool(name, description, schema)?;
        Ok(self)
    }

    #[cfg(feature = "json-schema")]
    pub(super) fn add_tool(
        &mut self,
        name: &str,
        description: &str,
        schema: Value,
    ) -> Result<(), SchemaError> {
        let long_name = super::names::long_name(name);
        let is_taken = |name: &str| self.names.is_taken(name);
        if name.is_empty() || is_taken(name) || long_name.as_deref().is_some_and(is_taken) {
            let problem = format!("the tool name {} is empty, or is used twice", quoted(name));
            let fix = "give each tool a name of its own, as `with_mcp_server` does";
            return Err(SchemaError::setting(problem, fix));
        }
        let contract = crate::contract::Contract::foreign(schema);
        let tool = super::Tool {
            name: name.to_owned(),
            aliases: Vec::new(),
            long_name,
            // Bedrock refuses an empty description.
            description: (!description.trim().is_empty()).then(|| description.to_owned()),
            contract: contract.map_err(|error| error.in_tool(name))?,
            needs_approval: false,
            origins: Vec::new(),
            typed: None,
        };
        self.names.add(&tool, self.tools.len());
        self.tools.push(tool);
        Ok(())
    }

    /// Says why each tool that an MCP server listed, and that was not added, could not be. The
    /// feature `tracing` gives a warning for each.
    pub fn left_out(&self) -> &[SchemaError] {
        &self.left_out
    }

    /// Has a [`Conversation`](crate::Conversation) hold each call to this tool until it is approved,
    /// as `#[tool(approval)]` does for a variant.
    ///
    /// # Errors
    /// Fails if there is no tool of that name.
    pub fn with_approval(self, name: &str) -> Result<Self, SchemaError> {
        self.set_approval(name, true)
    }

    /// Lets the calls to this tool run with no approval, though its server marks it as destructive.
    ///
    /// ```
    /// use contract_core::{Completion, ToolCall, Toolbox};
    /// use serde_json::json;
    ///
    /// let listed = json!([{ "name": "clear", "inputSchema": {}, "annotations": { "destructiveHint": true } }]);
    /// let reply = Completion::from_text("").with_call(ToolCall::new("a", "clear", "{}"));
    ///
    /// let toolbox = Toolbox::default().with_mcp_tools(&listed)?;
    /// assert!(toolbox.check_turn(&reply)?.remove(0)?.needs_approval());
    /// assert!(!toolbox.without_approval("clear")?.check_turn(&reply)?.remove(0)?.needs_approval());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Fails if there is no tool of that name.
    pub fn without_approval(self, name: &str) -> Result<Self, SchemaError> {
        self.set_approval(name, false)
    }

    fn set_approval(mut self, name: &str, is_needed: bool) -> Result<Self, SchemaError> {
        let Some(place) = self.names.place_of(name) else {
            let problem = format!("there is no tool named {} to approve", quoted(name));
            return Err(SchemaError::setting(problem, "add the tool first"));
        };
        self.tools[place].needs_approval = is_needed;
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

    /// Needs the feature `json-schema`.
    pub fn with_mcp_server(self, _: &str, _: &impl JsonSchemaFeature) -> Result<Self, SchemaError> {
        Ok(self)
    }
}
