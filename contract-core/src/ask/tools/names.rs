//! Which name means which tool.
//!
//! A run-time tool whose name some provider refuses has two more, and both are made of its own name
//! alone. The short one has `_` for each illegal character, so other tools may have it too. The long
//! one ends in a hash.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::{Tool, Toolbox};
use crate::json::visible::quoted;
use crate::request::dialect::{Dialect, safe_name, takes_tool_name};
use crate::verdict::SchemaError;

/// Each name that a model may know, with the own name of the tool that it meant, if it meant one.
pub(crate) type Meanings = BTreeMap<String, Option<String>>;

#[derive(Default)]
pub(super) struct Names {
    claims: HashMap<String, Claim>,
    /// The place of each tool, by the names that its author gave it.
    places: HashMap<String, usize>,
}

struct Claim {
    right: Right,
    /// This is `None` if several tools have the same right.
    owner: Option<String>,
    is_contested: bool,
}

/// Why a tool has a name. A later right beats an earlier one.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Right {
    Short,
    /// The short name differs only in its dots, so the tool is offered under it.
    Dotted,
    /// The name had this meaning before the conversation was parked.
    Kept,
    /// It is the tool's own name, or its long one.
    Sole,
}

impl Names {
    /// Enters the tool that is at `place`.
    pub(super) fn add<S>(&mut self, tool: &Tool<S>, place: usize) {
        for name in tool.names() {
            self.places.entry(name.clone()).or_insert(place);
            self.claim(name.clone(), Right::Sole, &tool.name);
        }
        let Some(long) = &tool.long_name else { return };
        self.claim(long.clone(), Right::Sole, &tool.name);
        let short = safe_name(&tool.name);
        if short == tool.name.replace('.', "_") {
            self.claim(short, Right::Dotted, &tool.name);
        } else if tool.name.is_ascii() && short.len() >= tool.name.len() {
            self.claim(short, Right::Short, &tool.name);
        }
    }

    fn claim(&mut self, name: String, right: Right, owner: &str) {
        let mut claim = Claim {
            right,
            owner: Some(owner.to_owned()),
            is_contested: false,
        };
        if let Some(rival) = self.claims.remove(&name) {
            if rival.right > right || rival.right == Right::Sole {
                claim = rival;
            } else if rival.right == right {
                claim.owner = None;
            }
            claim.is_contested = true;
        }
        self.claims.insert(name, claim);
    }

    /// Whether `name` is the own or the long name of a tool.
    #[cfg(feature = "json-schema")]
    pub(super) fn is_taken(&self, name: &str) -> bool {
        let claim = self.claims.get(name);
        claim.is_some_and(|claim| claim.right == Right::Sole)
    }

    /// The place of the tool that its author gave this name.
    pub(super) fn place_of(&self, own_name: &str) -> Option<usize> {
        self.places.get(own_name).copied()
    }

    fn place_meant_by(&self, name: &str) -> Option<usize> {
        self.place_of(self.claims.get(name)?.owner.as_ref()?)
    }
}

/// The long name of a run-time tool, if some provider refuses its own. Histories hold these, so the
/// form must never change.
#[cfg(feature = "json-schema")]
pub(super) fn long_name(name: &str) -> Option<String> {
    let short = safe_name(name);
    let [a, b, c, d, ..] = hmac_sha256::Hash::hash(name.as_bytes());
    (short != name).then(|| format!("{short:.55}_{:08x}", u32::from_be_bytes([a, b, c, d])))
}

impl<S, P> Toolbox<S, P> {
    /// Finds the tool that a model means by `name`.
    pub(crate) fn tool(&self, name: &str) -> Option<&Tool<S>> {
        self.tools.get(self.names.place_meant_by(name)?)
    }

    /// Finds the tool that its author gave this name.
    pub(super) fn own_tool(&self, name: &str) -> Option<&Tool<S>> {
        self.tools.get(self.names.place_of(name)?)
    }

    /// A typed tool keeps its name even where that is illegal, since its author can change it.
    pub(super) fn offered_name(&self, tool: &Tool<S>, dialect: Dialect) -> String {
        let Some(long) = &tool.long_name else {
            return tool.name.clone();
        };
        if takes_tool_name(&tool.name, dialect) {
            return tool.name.clone();
        }
        let short = tool.name.replace('.', "_");
        let has_short = self.tool(&short).is_some_and(|it| it.name == tool.name);
        if has_short && short == safe_name(&tool.name) {
            return short;
        }
        long.clone()
    }

    pub(crate) fn meanings(&self) -> Meanings {
        let claims = self.names.claims.iter();
        claims
            .map(|(name, claim)| (name.clone(), claim.owner.clone()))
            .collect()
    }

    /// The meanings of a conversation that stored none. A contested name then went by the order of
    /// the tools, so it means none of them.
    pub(crate) fn doubtful_meanings(&self) -> Meanings {
        let claims = self.names.claims.iter();
        claims
            .filter(|(_, claim)| claim.is_contested && claim.right != Right::Sole)
            .map(|(name, _)| (name.clone(), None))
            .collect()
    }

    /// Gives each name the meaning that it had when `history` was written.
    ///
    /// # Errors
    /// Fails if a name that the model has called is now another tool's own.
    pub(crate) fn keep(
        &mut self,
        meanings: Meanings,
        history: &[Value],
    ) -> Result<(), SchemaError> {
        for (name, owner) in meanings {
            let today = self.names.claims.get(&name);
            if today.is_none_or(|claim| claim.right != Right::Sole) {
                let claim = Claim {
                    right: Right::Kept,
                    owner,
                    is_contested: false,
                };
                self.names.claims.insert(name, claim);
            } else if let Some(owner) = owner
                && self.names.place_of(&owner) != self.names.place_meant_by(&name)
                && history.iter().any(|message| calls(message, &name))
            {
                let (name, owner) = (quoted(&name), quoted(&owner));
                let problem =
                    format!("the model has called {owner} as {name}, which is now another tool");
                return Err(SchemaError::setting(problem, "rename the new tool"));
            }
        }
        Ok(())
    }
}

/// Every API has the tool of a call under the key `name`.
fn calls(part: &Value, tool: &str) -> bool {
    match part {
        Value::Array(parts) => parts.iter().any(|part| calls(part, tool)),
        Value::Object(members) => {
            part["name"] == tool || members.values().any(|part| calls(part, tool))
        }
        _ => false,
    }
}
