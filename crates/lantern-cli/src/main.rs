//! The `lantern` command.

mod arguments;
mod commands;
mod meter;
mod survey;
mod terminal;
mod worker;

use std::process::ExitCode;

use clap::Parser;

use arguments::Command;
use commands::{adapters, bless, check, diff, explain, init, render, report, run, study};

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Run(arguments) => run::run(&arguments),
        Command::Render(arguments) => render::render(&arguments),
        Command::Check(arguments) => check::check(&arguments),
        Command::Explain(arguments) => explain::explain(&arguments),
        Command::Diff(arguments) => diff::diff(&arguments),
        Command::Report(arguments) => report::report(&arguments),
        Command::Bless { paths, judging } => bless::bless(&paths, &judging.settings()),
        Command::Study { name, out } => study::study(name, &out),
        Command::Adapters { json } => adapters::list(json),
        Command::Setup => adapters::set_up(),
        Command::Init { folder } => init::init(&folder),
        Command::Worker => worker::serve(),
    };
    outcome.unwrap_or_else(|error| terminal::report_error(&error)).into()
}
