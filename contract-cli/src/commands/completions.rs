//! `completions` prints a completion script for a shell.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::Status;
use crate::args::Cli;
use crate::output;

pub(super) fn run(shell: Shell) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "llm-contract", &mut script);
    output::line(String::from_utf8_lossy(&script).trim_end())?;
    Ok(Status::Passed)
}
