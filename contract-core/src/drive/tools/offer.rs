//! Writes a toolbox's tools into a request.

use serde_json::Value;

use super::Toolbox;
use crate::contract::Contract;
use crate::llm_contract::LlmContract;
use crate::model::SchemaError;
use crate::request::api::{Target, ToolChoice, merge};
use crate::request::dialect;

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
        Ok(target.api.writer().tools(entries, ToolChoice::Auto))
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
        let mut fields = target.api.writer().tools(entries, ToolChoice::Auto);
        merge(&mut fields, self.run(&contract).fields_for(target, answer));
        Ok(fields)
    }

    /// Writes the tool list. Some limits are on a whole request, so the tools' schemas are then
    /// measured together, and with the schema of the final `answer` if there is one.
    fn entries(&self, target: Target, answer: Option<&Value>) -> Result<Vec<Value>, SchemaError> {
        let mut entries = Vec::new();
        let mut schemas = Vec::new();
        for tool in &self.tools {
            let contract = self.run(&tool.contract);
            match contract.named_tool(target, tool.name, tool.description) {
                Ok(entry) => entries.push(entry),
                Err(error) => return Err(in_tool(tool.name, &error)),
            }
            schemas.push(contract.tool_schema(target.dialect)?);
        }
        dialect::check_request(&schemas, answer, target.dialect)?;
        Ok(entries)
    }
}

/// Adds the tool's name to an error, since a path alone does not say which tool is meant.
fn in_tool(name: &str, error: &SchemaError) -> SchemaError {
    let message = format!("in the tool `{name}`: {}", error.message());
    SchemaError::new(error.path(), message, error.fix())
}
