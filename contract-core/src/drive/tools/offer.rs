//! Writes a toolbox's tools into a request.

use serde_json::Value;

use super::{Tool, Toolbox};
use crate::contract::Contract;
use crate::llm_contract::LlmContract;
use crate::model::SchemaError;
use crate::request::api::{Target, ToolChoice, merge};
use crate::request::dialect::{self, Dialect};

impl<S, P> Toolbox<S, P> {
    /// Writes each tool as an entry of the API's tool list.
    ///
    /// # Errors
    /// Fails if the dialect cannot express a tool, if a name breaks the provider's rules, or if the
    /// tools together pass one of its limits.
    pub fn list(&self, target: impl Into<Target>) -> Result<Vec<Value>, SchemaError> {
        self.entries(target.into(), None)
    }

    /// Writes the fields that offer the tools. Merge them into your request.
    ///
    /// # Errors
    /// Fails where [`list`](Self::list) does.
    pub fn request_fields(&self, target: impl Into<Target>) -> Result<Value, SchemaError> {
        let target = target.into();
        let entries = self.entries(target, None)?;
        Ok(target.tools(entries, ToolChoice::Auto))
    }

    /// Writes the fields that offer the tools and ask for a final answer of type `T`.
    ///
    /// # Errors
    /// Fails where [`list`](Self::list) does. The answer's schema counts towards the limits too.
    pub fn request_fields_with<T: LlmContract>(
        &self,
        target: impl Into<Target>,
    ) -> Result<Value, SchemaError> {
        let target = target.into();
        let contract = Contract::of::<T>();
        let answer = self.run(&contract).schema(target.dialect)?;
        let entries = self.entries(target, Some(&answer))?;
        let mut fields = target.tools(entries, ToolChoice::Auto);
        merge(&mut fields, self.run(&contract).fields_for(target, answer));
        Ok(fields)
    }

    /// Writes the tool list. Some limits are on a whole request, so the tools' schemas are then
    /// measured together, and with the schema of the final `answer` if there is one.
    pub(crate) fn entries(
        &self,
        target: Target,
        answer: Option<&Value>,
    ) -> Result<Vec<Value>, SchemaError> {
        let mut entries = Vec::new();
        let mut strict_schemas = Vec::new();
        // The typed tools come first, so a run-time tool gets the room that they leave.
        for tool in &self.tools {
            let may_be_loose = self.may_be_non_strict(tool);
            let check = self.run(&tool.contract);
            let name = offered_name(tool, target.dialect);
            let description = tool.description.as_deref();
            let mut entry = check.named_tool(target, name, description);
            if entry.is_ok() {
                strict_schemas.push(check.tool_schema(target.dialect)?);
                if may_be_loose
                    && let Err(error) =
                        dialect::check_request(&strict_schemas, answer, target.dialect)
                {
                    strict_schemas.pop();
                    entry = Err(error);
                }
            }
            if entry.is_err() && may_be_loose {
                entry = check.non_strict_tool(target, name, description);
            }
            entries.push(entry.map_err(|error| in_tool(&tool.name, &error))?);
        }
        dialect::check_request(&strict_schemas, answer, target.dialect)?;
        Ok(entries)
    }

    pub(super) fn may_be_non_strict(&self, tool: &Tool<S>) -> bool {
        self.allows_non_strict && tool.typed.is_none()
    }
}

/// A typed tool keeps its name even where that is illegal, since its author can change it.
pub(super) fn offered_name<S>(tool: &Tool<S>, dialect: Dialect) -> &str {
    match tool.aliases.first() {
        Some(legal) if tool.typed.is_none() && !dialect::takes_tool_name(&tool.name, dialect) => {
            legal
        }
        _ => &tool.name,
    }
}

/// Adds the tool's name to an error, since a path alone does not say which tool is meant.
pub(super) fn in_tool(name: &str, error: &SchemaError) -> SchemaError {
    let message = format!("in the tool `{name}`: {}", error.message());
    SchemaError::new(error.path(), message, error.fix())
}
