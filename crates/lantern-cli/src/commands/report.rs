//! `lantern report`, and the ending that `lantern run` shares with it.

use std::path::Path;

use lantern_parity::internal::Error;
use lantern_report::{Cause, Report, Status, prepare_folder, summary};

use crate::arguments;
use crate::terminal::{report_error, say, say_results};

pub(crate) fn report(arguments: &arguments::Report) -> Result<Status, Error> {
    prepare_folder(&arguments.out)?;
    let mut report = Report::merge(&arguments.folders, &arguments.out)?;
    arguments.adapters.iter().for_each(|selector| report.require_adapter(selector));
    compare_with(&mut report, arguments.baseline.as_deref());
    say_results(report.results(), Some(&arguments.out));
    Ok(conclude(&report, &arguments.out))
}

/// A baseline that cannot be read is an error of the report, whose verdicts still stand.
pub(super) fn compare_with(report: &mut Report, baseline: Option<&Path>) {
    match baseline.map(Report::load) {
        Some(Ok(baseline)) => report.compare_with(&baseline),
        Some(Err(error)) => report.add_problem(Cause::BadInput, format!("the baseline: {error}")),
        None => {}
    }
}

/// Writes a report and sums it up.
pub(super) fn conclude(report: &Report, out: &Path) -> Status {
    let written = report.write(out);
    say(summary(report, written.is_ok().then_some(out)));
    written.err().map_or(Status::Passed, |error| report_error(&error.into())).max(report.status())
}
