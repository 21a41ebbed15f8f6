//! The `lantern` command.

mod arguments;
mod commands;
mod meter;
mod survey;
mod terminal;
mod watch;
mod worker;

use std::process::ExitCode;

use clap::Parser;

use arguments::Command;
use commands::{adapters, bless, check, diff, explain, init, render, report, run, study};

fn main() -> ExitCode {
    let command = Command::try_parse().unwrap_or_else(|error| {
        if !error.use_stderr() {
            error.exit();
        }
        // It quotes the arguments.
        terminal::note(error.render());
        std::process::exit(error.exit_code())
    });
    let outcome = match command {
        Command::Run(arguments) => run::run(&arguments),
        Command::Render(arguments) => render::render(&arguments),
        Command::Check(arguments) => check::check(&arguments),
        Command::Explain(arguments) => explain::explain(&arguments),
        Command::Diff(arguments) => diff::diff(&arguments),
        Command::Report(arguments) => report::report(&arguments),
        Command::Bless { paths, reading } => bless::bless(&paths, &reading.settings()),
        Command::Study { name, out } => study::study(name, &out),
        Command::Adapters { json, measure: false } => adapters::list(json),
        Command::Adapters { json, measure: true } => adapters::measure(json),
        Command::Setup => adapters::set_up(),
        Command::Init { path, reading } => init::init(&path, &reading.settings()),
        Command::Completions { shell } => commands::completions::completions(shell),
        Command::Worker => worker::serve(),
    };
    outcome.unwrap_or_else(|error| terminal::report_error(&error)).into()
}
