//! `schema` writes a schema as a provider takes it.

use anyhow::Result;
use contract_core::Target;

use super::Status;
use crate::args::{SchemaArgs, SchemaForm};
use crate::document::{Defaults, Document};
use crate::output;

pub(super) fn run(args: &SchemaArgs) -> Result<Status> {
    let document = Document::load(&args.file)?;
    let defaults = if args.plain {
        Defaults::Plain
    } else {
        Defaults::Strict
    };
    let contract = document.contract(defaults)?;
    let target = match args.api {
        Some(api) => Target::from((api, args.dialect)),
        None => Target::from(args.dialect),
    };
    let written = match args.form {
        SchemaForm::Schema => contract.schema(args.dialect),
        SchemaForm::Request => contract.request_fields(target),
        SchemaForm::Tool => contract.tool(target),
        SchemaForm::Prompt => {
            output::line(contract.prompt())?;
            return Ok(Status::Passed);
        }
    };
    match written {
        Ok(json) => {
            output::line(format_args!("{json:#}"))?;
            Ok(Status::Passed)
        }
        // The schema is valid, but the dialect cannot express it. That is a finding.
        Err(error) => {
            output::error(format_args!("{}: {error}", document.name));
            Ok(Status::Failed)
        }
    }
}
