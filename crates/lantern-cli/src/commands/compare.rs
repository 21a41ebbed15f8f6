//! `lantern diff` and `lantern report`.

use std::path::Path;

use lantern_compare::{Diff, Limits};
use lantern_parity::internal::Error;
use lantern_report::{Report, Status, prepare_folder, summary};

use crate::arguments;
use crate::terminal::{report_error, say, say_json, table_of};

pub(crate) fn diff(arguments: &arguments::Diff) -> Result<Status, Error> {
    let limits = Limits { max: arguments.max, mae: arguments.mae };
    let (diff, out) = (
        Diff::new(&arguments.a, &arguments.b, limits).map_err(Error::bad_input)?,
        arguments.out.as_deref(),
    );
    out.map(prepare_folder).transpose()?;
    let report = Report::of_diff(&diff, out)?;
    out.map(|out| report.write(out)).transpose()?;
    match report.results() {
        [only] if arguments.json && !diff.of_folders() => say_json(only)?,
        _ if arguments.json => say_json(&report)?,
        _ => {
            list(&report, out);
            say(summary(&report, out));
        }
    }
    Ok(report.status())
}

pub(crate) fn report(arguments: &arguments::Report) -> Result<Status, Error> {
    let baseline = arguments.baseline.as_deref().map(Report::load).transpose()?;
    prepare_folder(&arguments.out)?;
    let report = Report::merge(&arguments.folders, &arguments.out)?;
    list(&report, Some(&arguments.out));
    conclude(report, baseline.as_ref(), &arguments.out)
}

/// Compares a report with its baseline, writes it and sums it up.
pub(super) fn conclude(
    mut report: Report,
    baseline: Option<&Report>,
    out: &Path,
) -> Result<Status, Error> {
    if let Some(baseline) = baseline {
        report.compare_with(baseline);
    }
    let written = report.write(out);
    say(summary(&report, written.is_ok().then_some(out)));
    Ok(report
        .status()
        .max(written.map_or_else(|error| report_error(&error.into()), |()| Status::Passed)))
}

fn list(report: &Report, out: Option<&Path>) {
    let table = table_of(report.results());
    say(table.header());
    report.results().iter().for_each(|result| say(table.entry(result, out)));
}
