//! `check` checks one reply against a schema.

use anyhow::{Result, ensure};

use super::Status;
use crate::args::CheckArgs;
use crate::document::Document;
use crate::options::{NO_SOURCE, ensure_checked};
use crate::output::{self, JsonVerdict};

pub(super) fn run(args: &CheckArgs) -> Result<Status> {
    let options = &args.options;
    let contract = Document::load(&args.schema)?.contract_with_warnings(options.defaults())?;
    ensure!(
        options.source.is_some() || !contract.needs_source(),
        NO_SOURCE
    );
    if options.source.is_some() && !contract.needs_source() {
        output::warning("the schema has no `x-quote`, so --source checks nothing");
    }
    let checker = options.checker(&contract, options.read_source()?);

    let reply_file = args.reply.as_deref();
    let verdict = checker.check_completion(&options.read_reply(reply_file)?);
    ensure_checked(verdict.as_ref())?;
    if options.json {
        JsonVerdict::new(verdict.as_ref(), checker.schema_hash()).print()?;
    } else {
        output::verdict(verdict.as_ref(), Some(&options.reply_name(reply_file)))?;
    }
    Ok(Status::passed_if(verdict.is_ok()))
}
