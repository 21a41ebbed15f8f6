//! `junit.xml`: a suite for each adapter, and a test for each case.

use itertools::Itertools;
use lantern_verdict::Error;
use maud::{Markup, PreEscaped, html};

use super::text::{joined, one_line};
use super::{details, words};
use crate::{CaseResult, Cause, Report, Status, Verdict};

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Success,
    Failure,
    Error,
    Skipped,
}

impl Outcome {
    fn of(result: &CaseResult) -> Self {
        match result.verdict {
            Verdict::Error if !result.is_missing() => Self::Error,
            _ if result.status() == Status::Failed => Self::Failure,
            Verdict::Pass => Self::Success,
            _ => Self::Skipped,
        }
    }

    fn count(self, results: &[&CaseResult]) -> usize {
        results.iter().filter(|result| Self::of(result) == self).count()
    }
}

pub(crate) fn junit(report: &Report) -> String {
    let run_errors = run_errors(report);
    let all: Vec<_> = report.results.iter().chain(&run_errors).collect();
    let by_adapter = all.iter().copied().sorted_by_key(|result| &result.adapter).collect_vec();
    let xml = html! {
        (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
        testsuites name="lantern" tests=(all.len()) failures=(Outcome::Failure.count(&all))
            errors=(Outcome::Error.count(&all)) time=(seconds(&all)) {
            "\n"
            @for results in by_adapter.chunk_by(|a, b| a.adapter == b.adapter) {
                testsuite name=(one_line(&results[0].adapter)) tests=(results.len())
                    failures=(Outcome::Failure.count(results)) errors=(Outcome::Error.count(results))
                    skipped=(Outcome::Skipped.count(results)) time=(seconds(results)) {
                    "\n"
                    @for result in results { (test_case(result)) "\n" }
                }
                "\n"
            }
        }
        "\n"
    };
    xml.into_string()
}

/// A CI system sees only tests, so what else fails the run must look like one.
fn run_errors(report: &Report) -> Vec<CaseResult> {
    let error = |cause, message| {
        CaseResult::error("run", "lantern", Error { cause, ..Error::bad_input(message) })
    };
    if report.problems.is_empty() && report.own_results().next().is_none() {
        return vec![error(Cause::BadInput, "nothing was judged")];
    }
    let unrun = report.skipped_everywhere().into_iter();
    let unrun = unrun.map(|case| {
        CaseResult::error(case, "lantern", Error::could_not_run("no adapter could run it"))
    });
    report.problems.iter().map(|it| error(it.cause, &it.message)).chain(unrun).collect()
}

fn test_case(result: &CaseResult) -> Markup {
    let findings = words::findings(result).0;
    let first_line = |label| findings.iter().find(|it| it.label == label)?.text.lines().next();
    let regression = first_line("baseline").filter(|_| findings[0].label == "baseline");
    let hazard = result.hazards.iter().find(|hazard| hazard.fails);
    let hazard = hazard.map(|hazard| format!("{}: {}", hazard.place, hazard.title()));
    let telling = [
        regression,
        first_line("known failure"),
        hazard.as_deref(),
        first_line("reason"),
        first_line("diagnosis"),
    ];
    let message = joined(telling.into_iter().flatten().map(one_line), "; ");
    let text = details(result, None);
    html! {
        testcase name=(one_line(&result.case)) classname=(one_line(&result.adapter))
            time=(seconds(&[result])) {
            @match Outcome::of(result) {
                Outcome::Failure => failure message=(message) { (text) },
                Outcome::Error => error message=(message) { (text) },
                Outcome::Skipped => { skipped message=(message) {} system-out { (text) } },
                Outcome::Success => system-out { (text) },
            }
        }
    }
}

fn seconds(results: &[&CaseResult]) -> String {
    let times = results.iter().filter_map(|result| result.timing.total_ms);
    format!("{:.3}", times.fold(0.0, |sum, ms| sum + ms) / 1000.0)
}
