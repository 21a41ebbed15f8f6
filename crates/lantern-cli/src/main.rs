//! The `lantern` command.

mod arguments;
mod commands;
mod meter;
mod survey;
mod terminal;
mod time_left;
mod watch;
mod worker;

use std::process::ExitCode;

use clap::Parser;
use lantern_parity::internal::init;
use lantern_report::{Status, printable};

use arguments::Command;
use commands::{adapters, bless, check, diff, one_case, report, run, study};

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
        Command::Render(arguments) => one_case::render(&arguments),
        Command::Check(arguments) => check::check(&arguments),
        Command::Explain(arguments) => one_case::explain(&arguments),
        Command::Diff(arguments) => diff::diff(&arguments),
        Command::Report(arguments) => report::report(&arguments),
        Command::Bless { paths, reading } => bless::bless(&paths, &reading.settings()),
        Command::Study { name, out } => study::study(name, &out),
        Command::Adapters { json, measure: false } => adapters::list(json),
        Command::Adapters { json, measure: true } => adapters::measure(json),
        Command::Setup => adapters::set_up(),
        Command::Init { path, reading } => init(&path, &reading.settings()).map(|words| {
            terminal::say(printable(&words));
            Status::Passed
        }),
        Command::Completions { shell } => commands::completions::completions(shell),
        Command::Worker => worker::serve(),
    };
    outcome.unwrap_or_else(|error| terminal::report_error(&error)).into()
}
