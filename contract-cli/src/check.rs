//! `check`, and the options that `eval` and `gate` share with it.

use std::path::Path;

use anyhow::Result;
use contract_core::{Checker, Completion, Contract, Extract, Json};

use crate::args::{Check, CheckOptions};
use crate::document::Document;
use crate::input;
use crate::output::{self, Verdict};

impl CheckOptions {
    pub(crate) fn checker(&self, contract: &Contract) -> Checker<Json> {
        let mode = match self.pick {
            _ if self.no_extract => Extract::Off,
            Some(_) => Extract::First,
            None => Extract::Auto,
        };
        let checker = contract
            .checker()
            .repair(self.repair)
            .extract(mode)
            .max_bytes(self.max_bytes);
        let checker = checker
            .max_depth(self.max_depth.into())
            .max_violations(self.max_violations);
        self.sent_as.into_iter().fold(checker, Checker::sent_as)
    }

    pub(crate) fn finished(&self, completion: Completion) -> Completion {
        self.finish
            .as_deref()
            .into_iter()
            .fold(completion, Completion::with_finish_reason)
    }

    pub(crate) fn reply(&self, path: Option<&Path>) -> Result<Completion> {
        Ok(self.finished(match self.envelope {
            true => Completion::read(input::text(path, input::MAX_ENVELOPE)?),
            false => Completion::from_text(input::text_up_to(path, self.max_bytes)?),
        }))
    }

    /// What the lines and columns of a rejection point into.
    pub(crate) fn source(&self, path: Option<&Path>) -> String {
        if self.envelope {
            "the reply's text".to_owned()
        } else {
            input::name(path)
        }
    }
}

pub(crate) fn run(
    Check {
        schema,
        reply,
        options,
    }: &Check,
) -> Result<bool> {
    let checker = options.checker(&Document::load(schema)?.contract_with_warnings(options.plain)?);
    let verdict = checker.check_completion(&options.reply(reply.as_deref())?);
    if options.json {
        Verdict::new(verdict.as_ref(), checker.schema_hash()).print()?;
    } else {
        output::verdict(verdict.as_ref(), Some(&options.source(reply.as_deref())))?;
    }
    Ok(verdict.is_ok())
}
