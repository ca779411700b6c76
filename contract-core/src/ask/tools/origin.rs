//! The rule `origin` for the tools of a toolbox: on those that are added at run time, and the fields
//! that all of them name.

use super::{Tool, Toolbox};
use crate::check::Check;
use crate::check::domain::origin::Sources;
use crate::check::domain::origin::seen::Seen;
use crate::check::domain::origin::selector::{PATH_USAGE, Selector, is_path};
use crate::json::Json;
use crate::json::visible::quoted;
use crate::shape::walk::Rule;
use crate::verdict::{Accepted, Fault, Layer, Rejection, SchemaError};

/// Where an argument of a run-time tool may come from, for [`Toolbox::with_origin`]. It says what
/// `#[invariant(origin(..))]` says of a field. A miss is final unless you choose otherwise.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Origin {
    user: bool,
    results: Vec<(String, String)>,
    retry: bool,
    approval: bool,
}

impl Origin {
    /// Makes a rule that allows nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Allows a whole word of the user's own messages.
    pub fn user(mut self) -> Self {
        self.user = true;
        self
    }

    /// Allows the field at `path` of an earlier result of `tool`.
    pub fn result(mut self, tool: &str, path: &str) -> Self {
        self.results.push((tool.to_owned(), path.to_owned()));
        self
    }

    /// Has a miss go back to the model, in place of waiting for approval.
    pub fn retry(mut self) -> Self {
        (self.retry, self.approval) = (true, false);
        self
    }

    /// Has a miss wait for a person, in place of going back to the model.
    pub fn approval(mut self) -> Self {
        (self.retry, self.approval) = (false, true);
        self
    }

    fn results(&self) -> impl Iterator<Item = (&str, &str)> {
        self.results.iter().map(|(tool, path)| (&**tool, &**path))
    }

    fn with_sources<R>(&self, work: impl FnOnce(Sources<'_>) -> R) -> R {
        work(Sources {
            user: self.user,
            results: &Vec::from_iter(self.results()),
            approval: self.approval,
        })
    }
}

impl<S, P> Toolbox<S, P> {
    /// Says where the values at the path `argument` may come from, in a call to a tool that was added
    /// at run time. The model reads that in the tool's description.
    ///
    /// ```
    /// use contract_core::{Api, Completion, Conversation, LlmContract, Origin, ToolCall, Toolbox};
    /// use serde_json::json;
    ///
    /// let schema = json!({ "properties": { "to": { "type": "array", "items": { "type": "string" } } } });
    /// let toolbox = Toolbox::default()
    ///     .with_tool("mail", "Sends the report.", schema)?
    ///     .with_origin("mail", "$.to[*]", Origin::new().user().approval())?;
    ///
    /// let mut talk = Conversation::new(toolbox, bool::checker(), Api::Chat, "gpt-5", "Mail ada@example.com.")?;
    /// let call = ToolCall::new("a", "mail", r#"{"to": ["ada@example.com", "eve@example.com"]}"#);
    /// let _ = talk.receive(&Completion::from_text("").with_call(call));
    /// assert_eq!(talk.awaiting_approval().len(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Fails if there is no such tool, if a path is bad, if the tool's schema has no string or number
    /// at `argument`, or if `origin` allows nothing.
    pub fn with_origin(
        mut self,
        name: &str,
        argument: &str,
        origin: Origin,
    ) -> Result<Self, SchemaError> {
        let is_it = |tool: &&mut Tool<S>| tool.name == name && tool.typed.is_none();
        let Some(tool) = self.tools.iter_mut().find(is_it) else {
            let problem = format!("no tool named {} was added at run time", quoted(name));
            let fix =
                "add the tool first, or write `#[invariant(origin(..))]` on a variant's field";
            return Err(SchemaError::setting(problem, fix));
        };
        let refuse = |problem: String, fix| Err(SchemaError::setting(problem, fix).in_tool(name));
        let paths = origin.results().map(|(_, path)| path);
        if let Some(bad) = paths.chain([argument]).find(|path| !is_path(path)) {
            return refuse(format!("{} is no path", quoted(bad)), PATH_USAGE);
        }
        if !origin.user && origin.results.is_empty() {
            return refuse("the origin allows nothing".into(), "add `user` or `result`");
        }
        // A misspelt argument would otherwise never be checked.
        let shape = tool.contract.compiled().shape();
        if !Selector::parse(argument).is_some_and(|selector| selector.fits(shape)) {
            let problem = format!("the schema has no string or number at {}", quoted(argument));
            return refuse(problem, "name one, as in `$.id` or `$.ids[*]`");
        }
        let rule = origin.with_sources(|sources| format!("`{argument}` {}.", sources.in_words()));
        tool.description = Some(match tool.description.as_deref().or(shape.description()) {
            Some(description) => format!("{description}\n{rule}"),
            None => rule,
        });
        tool.origins.push((argument.to_owned(), origin));
        Ok(self)
    }

    /// Makes the record that the rules of these tools need, or `None` if they have no such rule.
    pub(crate) fn watch_origins(&self) -> Result<Option<Seen>, SchemaError> {
        let mut seen: Option<Seen> = None;
        for tool in &self.tools {
            for fields in tool.origin_fields() {
                let seen = seen.get_or_insert_default();
                for (source, path) in fields {
                    if !self.tools.iter().any(|tool| tool.name == source) {
                        let problem =
                            format!("an origin names {}, which is no tool", quoted(source));
                        let fix = "correct the name, or add that tool";
                        return Err(SchemaError::setting(problem, fix).in_tool(&tool.name));
                    }
                    seen.watch(source, path);
                }
            }
        }
        Ok(seen)
    }
}

impl<S> Tool<S> {
    /// For each of its rules, the tools and the paths that it names.
    fn origin_fields(&self) -> Vec<Vec<(&str, &str)>> {
        let nodes = self.contract.compiled().shape().nodes();
        let derived = nodes
            .flat_map(|node| &node.origins)
            .map(|rule| rule.to_vec());
        let added = self
            .origins
            .iter()
            .map(|(_, rule)| rule.results().collect());
        derived.chain(added).collect()
    }

    /// Runs the rules of [`Toolbox::with_origin`] on arguments that fit the schema.
    pub(super) fn check_origins(
        &self,
        check: Check<'_>,
        mut arguments: Accepted<Json>,
        raw: &str,
    ) -> Result<Accepted<Json>, Rejection> {
        let mut walk = check.walk();
        for (argument, origin) in &self.origins {
            let rule = Rule {
                code: None,
                message: None,
                retry: origin.retry,
                warn: false,
                spans_fields: false,
            };
            let Some(selector) = Selector::parse(argument) else {
                continue;
            };
            origin.with_sources(|sources| {
                arguments.with(|root| {
                    selector.select(root, &mut |path, id| {
                        sources.test_text(&mut walk, path, rule, id)
                    });
                });
            });
        }
        Fault::unless_clean(Layer::Domain, walk.findings)
            .map_err(|fault| check.reject(fault, raw))?;
        if walk.details.is_some_and(|details| details.needs_approval) {
            arguments.details_mut().needs_approval = true;
        }
        Ok(arguments)
    }
}
