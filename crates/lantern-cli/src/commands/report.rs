//! `lantern report`, and the ending that `lantern run` shares with it.

use std::path::Path;

use lantern_parity::internal::{Error, path_argument, quote};
use lantern_report::{Cause, Report, Status, Verdict, annotations, summary};

use crate::arguments;
use crate::terminal::{report_error, say, say_results, take_folder};

pub(crate) fn report(arguments: &arguments::Report) -> Result<Status, Error> {
    let _turn = take_folder(&arguments.out)?;
    let mut report = Report::merge(&arguments.folders, &arguments.out)?;
    arguments.adapters.iter().for_each(|selector| report.require_adapter(selector));
    compare_with(&mut report, arguments.baseline.as_deref(), &arguments.out);
    say_results(report.results(), Some(&arguments.out));
    Ok(conclude(&report, &arguments.out))
}

/// A baseline that cannot be read is an error of the report, whose verdicts still stand.
pub(super) fn compare_with(report: &mut Report, baseline: Option<&Path>, out: &Path) {
    let Some(baseline) = baseline else { return };
    if let Err(error) = report.compare_with_folder(baseline, out) {
        return report.add_problem(Cause::BadInput, format!("the baseline: {error}"));
    }
    // This report is about to replace a baseline that shares its folder.
    if baseline.canonicalize().ok() == out.canonicalize().ok() {
        return;
    }
    let flag = format!(" --baseline {}", quote(&path_argument(baseline)));
    report.reproduce_with(|result| {
        let needs_baseline = result.status() == Status::Failed && result.verdict != Verdict::Fail;
        // A shard may have been compared already.
        let command = result.reproduce.as_ref().filter(|it| !it.contains(" --baseline "))?;
        needs_baseline.then(|| format!("{command}{flag}"))
    });
}

/// Writes a report and sums it up.
pub(super) fn conclude(report: &Report, out: &Path) -> Status {
    let written = report.write(out);
    if std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
        annotations(report).into_iter().for_each(say);
    }
    say(summary(report, written.is_ok().then_some(out)));
    written.err().map_or(Status::Passed, |error| report_error(&error)).max(report.status())
}
