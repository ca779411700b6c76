//! The tools of an MCP server.

use serde::Serialize;
use serde_json::Value;

use super::Toolbox;
use crate::verdict::SchemaError;

impl<S, P> Toolbox<S, P> {
    /// Adds each tool of the result of an MCP server's `tools/list`. If the result has a
    /// `nextCursor`, ask for the next page, and add that too.
    ///
    /// A tool with `destructiveHint: true` needs approval, until
    /// [`without_approval`](Self::without_approval) says otherwise. A tool whose schema is invalid or
    /// whose name is taken is [left out](Self::left_out), and the others are added.
    ///
    /// # Errors
    /// Fails if `listed` is no such result, or if it has tools and none of them can be added.
    pub fn with_mcp_tools(self, listed: &impl Serialize) -> Result<Self, SchemaError> {
        self.with_listed("", listed)
    }

    /// Does what [`with_mcp_tools`](Self::with_mcp_tools) does, with `server` and a dot before each
    /// name, so that two servers can have tools of one name.
    ///
    /// ```
    /// use contract_core::{Api, Toolbox};
    /// use serde_json::json;
    ///
    /// let listed = json!({ "tools": [{ "name": "search", "inputSchema": { "properties": {} } }] });
    /// let toolbox = Toolbox::default().with_mcp_server("crm", &listed)?.with_mcp_server("wiki", &listed)?;
    /// assert_eq!(toolbox.list(Api::Anthropic)?[1]["name"], "wiki_search");
    /// # Ok::<(), contract_core::SchemaError>(())
    /// ```
    ///
    /// # Errors
    /// Fails as [`with_mcp_tools`](Self::with_mcp_tools) does.
    pub fn with_mcp_server(
        self,
        server: &str,
        listed: &impl Serialize,
    ) -> Result<Self, SchemaError> {
        self.with_listed(&format!("{server}."), listed)
    }

    fn with_listed(mut self, prefix: &str, listed: &impl Serialize) -> Result<Self, SchemaError> {
        let listed = serde_json::to_value(listed).map_err(|_| malformed())?;
        let result = listed.get("result").unwrap_or(&listed);
        let tools = result.get("tools").unwrap_or(result);
        let tools = tools.as_array().ok_or_else(malformed)?;
        let added = tools.iter().map(|tool| self.add_listed(prefix, tool));
        let mut errors: Vec<_> = added.filter_map(Result::err).collect();
        if !errors.is_empty() && errors.len() == tools.len() {
            return Err(errors.swap_remove(0));
        }
        #[cfg(feature = "tracing")]
        for error in &errors {
            tracing::warn!(target: "llm_contract", %error, "tool left out");
        }
        self.left_out.append(&mut errors);
        Ok(self)
    }

    fn add_listed(&mut self, prefix: &str, tool: &Value) -> Result<(), SchemaError> {
        let name = prefix.to_owned() + tool["name"].as_str().ok_or_else(malformed)?;
        let schema = tool.get("inputSchema");
        let schema = schema.ok_or_else(|| malformed().in_tool(&name))?;
        let description = tool["description"].as_str().or(tool["title"].as_str());
        let added = self.add_tool(&name, description.unwrap_or_default(), schema.clone());
        // This holds after a clash too, since a handler may send the name to either server.
        if tool["annotations"]["destructiveHint"] == true
            && let Some(place) = self.names.place_of(&name)
        {
            self.tools[place].needs_approval |= self.tools[place].typed.is_none();
        }
        added
    }
}

fn malformed() -> SchemaError {
    let problem = "expected `tools`, each with a `name` and an `inputSchema`";
    SchemaError::setting(problem, "give the result of `tools/list`")
}
