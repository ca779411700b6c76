//! `schema` and `lint`.

use anyhow::Result;
use contract_core::{Dialect, Target};

use crate::args::{Form, Lint, Schema};
use crate::document::Document;
use crate::{gate, output};

pub(crate) fn write(args: &Schema) -> Result<bool> {
    let document = Document::load(&args.file)?;
    let contract = document.contract(args.plain)?;
    let target = args
        .api
        .map_or(Target::from(args.dialect), |api| (api, args.dialect).into());
    let written = match args.form {
        Form::Schema => contract.schema(args.dialect),
        Form::Request => contract.request_fields(target),
        Form::Tool => contract.tool(target),
        Form::Prompt => return output::line(contract.prompt()).map(|()| true),
    };
    match &written {
        Ok(json) => output::line(format_args!("{json:#}"))?,
        Err(error) => output::error(format_args!("{}: {error}", document.name)),
    }
    Ok(written.is_ok())
}

pub(crate) fn lint(args: &Lint) -> Result<bool> {
    let document = Document::load(&args.file)?;
    let value = &document.value;
    let (warnings, lints) = if value.is_array()
        || value.get("slateWrite").is_some()
        || value["if"].get("jsonMatches").is_some()
    {
        let workflow = gate::workflow(&document, contract_core::Gate::new)?;
        output::line(format_args!("gates: {}", workflow.steps().len()))?;
        (
            workflow
                .steps()
                .iter()
                .flat_map(|step| step.warnings())
                .collect(),
            Vec::new(),
        )
    } else {
        let contract = document.contract(false)?;
        let dialects = Dialect::ALL
            .iter()
            .filter(|dialect| args.dialect.is_none_or(|only| only == **dialect));
        (
            contract.warnings(),
            dialects.map(|dialect| contract.lint(*dialect)).collect(),
        )
    };
    warnings.iter().try_for_each(|warning| {
        output::line(format_args!("warning: {}", document.warning(warning)))
    })?;
    lints.iter().try_for_each(output::line)?;
    Ok(warnings.is_empty() && lints.iter().all(contract_core::Lint::is_ok))
}
