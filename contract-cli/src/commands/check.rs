//! `check` checks one reply against a schema.

use anyhow::Result;

use super::Status;
use crate::args::CheckArgs;
use crate::document::Document;
use crate::output::{self, JsonVerdict};

pub(super) fn run(args: &CheckArgs) -> Result<Status> {
    let options = &args.options;
    let contract = Document::load(&args.schema)?.contract_with_warnings(options.defaults())?;
    let checker = options.checker(&contract);

    let reply_file = args.reply.as_deref();
    let verdict = checker.check_completion(&options.read_reply(reply_file)?);
    if options.json {
        JsonVerdict::new(verdict.as_ref(), checker.schema_hash()).print()?;
    } else {
        output::verdict(verdict.as_ref(), Some(&options.reply_name(reply_file)))?;
    }
    Ok(Status::passed_if(verdict.is_ok()))
}
