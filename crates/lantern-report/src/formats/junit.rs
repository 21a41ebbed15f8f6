//! `junit.xml`: a suite for each adapter, and a test for each case.

use std::collections::BTreeMap;

use maud::{Markup, PreEscaped, html};

use super::text::{one_line, printable};
use super::{details, words};
use crate::{CaseResult, Cause, Report, Verdict};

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
            Verdict::Pass => Self::Success,
            Verdict::Fail => Self::Failure,
            Verdict::Error if !result.is_missing() => Self::Error,
            Verdict::Error | Verdict::KnownFailure => Self::Skipped,
        }
    }

    fn count(self, results: &[&CaseResult]) -> usize {
        results.iter().filter(|result| Self::of(result) == self).count()
    }
}

pub(crate) fn junit(report: &Report) -> String {
    let run_errors = run_errors(report);
    let all: Vec<_> = report.results.iter().chain(&run_errors).collect();
    let mut suites = BTreeMap::<&str, Vec<_>>::new();
    for &result in &all {
        suites.entry(&result.adapter).or_default().push(result);
    }
    let xml = html! {
        (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
        testsuites name="lantern" tests=(all.len()) failures=(Outcome::Failure.count(&all))
            errors=(Outcome::Error.count(&all)) time=(seconds(&all)) {
            "\n"
            @for (adapter, results) in &suites {
                testsuite name=(one_line(adapter)) tests=(results.len())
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
    let error = |cause, message| CaseResult::error("run", "lantern", cause, message);
    if report.problems.is_empty() && report.own_results().next().is_none() {
        return vec![error(Cause::BadInput, "nothing was judged")];
    }
    report.problems.iter().map(|problem| error(problem.cause, &problem.message)).collect()
}

fn test_case(result: &CaseResult) -> Markup {
    let findings = words::findings(result).0;
    let telling = ["known failure", "reason", "diagnosis"].map(|label| {
        let finding = findings.iter().find(|finding| finding.label == label)?;
        Some(printable(finding.text.lines().next()?))
    });
    let message = telling.into_iter().flatten().collect::<Vec<_>>().join("; ");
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
