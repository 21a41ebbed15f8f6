//! What the command prints.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write, stderr, stdout};
use std::path::Path;

use lantern_parity::internal::Error;
use lantern_report::{CaseResult, Status, Table, Turn, lock_folder, prepare_folder, printable};

/// Prints a line. A reader that has gone away, as `head` does, changes no verdict and is ignored.
pub(crate) fn say(line: impl Display) {
    let _ = writeln!(stdout(), "{line}");
}

/// Prints a line to standard error. It may hold the user's text.
pub(crate) fn note(line: impl Display) {
    let _ = writeln!(stderr(), "{}", printable(&line.to_string()));
}

pub(crate) fn say_json(value: &impl serde::Serialize) -> Result<(), Error> {
    let json = serde_json::to_string_pretty(value).map_err(Error::bad_input)?;
    // GitHub takes that for a command anywhere in its log. In JSON it can only be within a string.
    say_or_fail(json.replace("##[", "##\\u005b"))
}

/// Prints all that a command gives, so it is an error if that cannot be written.
pub(crate) fn say_or_fail(text: impl Display) -> Result<(), Error> {
    match writeln!(stdout(), "{text}") {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::bad_input(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

pub(crate) fn report_error(error: &Error) -> Status {
    note(format!("error: {error}"));
    error.cause.into()
}

/// Readies a report's folder, which is this run's alone until the turn is dropped.
pub(crate) fn take_folder(out: &Path) -> Result<Turn, Error> {
    let turn = lock_folder(out, || {
        note(format!("waiting for another run that writes to {}", out.display()));
    })?;
    prepare_folder(out)?;
    Ok(turn)
}

/// A table wide enough for these names, in colour on a terminal.
pub(crate) fn table<'a>(
    cases: impl Iterator<Item = &'a String>,
    adapters: impl Iterator<Item = &'a String>,
) -> Table {
    Table::new(cases, adapters)
        .color(stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none())
}

pub(crate) fn table_of(results: &[CaseResult]) -> Table {
    table(results.iter().map(|result| &result.case), results.iter().map(|result| &result.adapter))
}

/// Prints a whole table. `out` is the folder that holds the results' pictures.
pub(crate) fn say_results(results: &[CaseResult], out: Option<&Path>) {
    let table = table_of(results);
    say(table.header());
    results.iter().for_each(|result| say(table.entry(result, out)));
}
