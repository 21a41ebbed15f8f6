//! GitHub's workflow commands, which put what fails a run on its line of a pull request.

use std::collections::HashSet;

use itertools::Itertools;

use super::repository::repository_path;
use super::text::{one_line, printable};
use super::words;
use crate::{CaseResult, Place, Report, Status};

/// A line to print for each hazard that is not allowed, and for each other reason that the run fails.
/// GitHub shows only the first ten errors and warnings of a step, so the gravest hazards come first.
pub fn annotations(report: &Report) -> Vec<String> {
    let hazards = words::distinct_hazards(report).into_iter();
    let hazards = hazards.filter(|(it, _)| it.allowed.is_none()).map(|(hazard, result)| {
        let title = format!("{} hazard in {}", hazard.kind, result.case);
        let message = [vec![hazard.message.clone()], hazard.remarks()].concat().join("\n");
        annotation(hazard.severity(), Some(&hazard.place), &title, &message)
    });
    let problems = report.problems().iter();
    let problems = problems.map(|problem| annotation("error", None, "Lantern", &problem.message));

    let mut told = HashSet::new();
    let failures = report.own_results().filter(|it| fails_without_hazard(it));
    let failures = failures.filter(|result| told.insert(&result.case)).map(|result| {
        let title = format!("{} on {}", result.case, result.adapter);
        let findings = words::findings(result).0.iter().map(|line| &line.text).join("\n");
        annotation("error", result.place.as_ref(), &title, &findings)
    });
    hazards.chain(problems).chain(failures).collect()
}

fn fails_without_hazard(result: &CaseResult) -> bool {
    result.status() != Status::Passed && result.hazards.iter().all(|it| it.severity() != "error")
}

fn annotation(severity: &str, place: Option<&Place>, title: &str, message: &str) -> String {
    let properties = [
        ("file", place.map(|place| repository_path(&place.file))),
        ("line", place.and_then(|place| place.line).map(|line| line.to_string())),
        ("col", place.and_then(|place| place.column).map(|column| column.to_string())),
        ("title", Some(title.to_owned())),
    ];
    let mut properties = properties.into_iter().filter_map(|(key, value)| {
        let value = escaped(&one_line(&value?)).replace(':', "%3A").replace(',', "%2C");
        Some(format!("{key}={value}"))
    });
    format!("::{severity} {}::{}", properties.join(","), escaped(&printable(message)))
}

fn escaped(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}
