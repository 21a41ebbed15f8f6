//! The `lantern` command.

mod arguments;
mod commands;
mod terminal;
mod worker;

use std::process::ExitCode;

use clap::Parser;
use lantern_parity::internal::Error;
use lantern_report::Status;

use arguments::Command;
use commands::{adapters, bless, compare, one_case, run, study};

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Run(arguments) => run::run(&arguments),
        Command::Render(arguments) => one_case::render(&arguments),
        Command::Check(arguments) => one_case::check(&arguments),
        Command::Explain(arguments) => one_case::explain(&arguments),
        Command::Diff(arguments) => compare::diff(&arguments),
        Command::Report(arguments) => compare::report(&arguments),
        Command::Bless { paths, judging } => bless::bless(&paths, &judging.settings()),
        Command::Study { name, out } => study::study(name, &out),
        Command::Adapters { json } => adapters::list(json),
        Command::Setup => adapters::set_up(),
        Command::Init { folder } => init(&folder),
        Command::Worker => worker::serve(),
    };
    outcome.unwrap_or_else(|error| terminal::report_error(&error)).into()
}

fn init(folder: &std::path::Path) -> Result<Status, Error> {
    terminal::say(lantern_parity::internal::init(folder)?);
    Ok(Status::Passed)
}
