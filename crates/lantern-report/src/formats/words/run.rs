//! What is said about a whole run.

use std::collections::{BTreeMap, BTreeSet};

use super::Lines;
use crate::formats::text::{counted, grouped, joined, one_line};
use crate::{Report, Shard, Verdict};

/// The outcome in one line, such as `2 failed, 40 passed`.
pub(in crate::formats) fn headline(report: &Report) -> String {
    let kinds = [
        (Verdict::Fail, "failed"),
        (Verdict::Error, "could not be judged"),
        (Verdict::KnownFailure, "failed as declared"),
        (Verdict::Pass, "passed"),
    ];
    let counts = kinds.into_iter().filter_map(|(verdict, words)| {
        let count = report.own_results().filter(|it| it.verdict == verdict).count();
        (count > 0).then(|| format!("{} {words}", grouped(count as u64)))
    });
    let mut counts: Vec<_> = counts.collect();
    if counts.is_empty() {
        counts.push("nothing was judged".to_owned());
    }
    match report.results.iter().filter(|result| result.is_missing()).count() {
        0 => {}
        missing => counts.push(format!("{} missing", grouped(missing as u64))),
    }
    if !report.problems.is_empty() {
        counts.insert(0, counted(report.problems.len() as u64, "error"));
    }
    counts.join(", ")
}

pub(in crate::formats) fn overview(report: &Report) -> Lines {
    let mut lines = Lines::default();
    lines.add_each("error", report.problems.iter().map(|problem| &problem.message));
    let selection = &report.selection;
    if selection.shard != Shard::WHOLE {
        let (ours, all) = (selection.cases_in_shard().len(), selection.cases.len() as u64);
        lines.add("shard", format!("{}: {ours} of {}", selection.shard, counted(all, "case")));
    }
    lines.add_each("baseline", changes(report));
    lines.add_each("new driver", upgrades(report));
    let score = &report.score;
    let catalogue = score.catalogue().count() as u64;
    if score.caught.len() + score.escaped.len() > 0 {
        let (caught, faults) = (score.caught.len(), counted(catalogue, "fault"));
        let unseen = match score.unseen.len() {
            0 => String::new(),
            count => format!("; {count} cannot show in these cases"),
        };
        lines.add("score", format!("{caught} of {faults} caught{unseen}"));
    }
    if !score.escaped.is_empty() {
        lines.add("not rejected", joined(&score.escaped, ", "));
    }
    // A few are a gap in a suite; a long list only says that this is no suite.
    if (1..=score.caught.len() / 2).contains(&score.unseen.len()) {
        lines.add("no case sees", joined(&score.unseen, ", "));
    }
    // Last, since there may be many and a summary is cut to fit.
    for result in &report.results {
        if result.verdict == Verdict::Pass && result.known_failure.is_some() {
            let [case, adapter] = [&result.case, &result.adapter].map(|name| one_line(name));
            lines.add("fixed", format!("{case} on {adapter} is a known failure, but passes"));
        }
    }
    lines
}

fn changes(report: &Report) -> Option<String> {
    let mut counts = BTreeMap::new();
    for change in report.results.iter().filter_map(|result| result.change) {
        *counts.entry(change).or_insert(0) += 1;
    }
    let parts = counts.iter().map(|(change, count)| format!("{} {change}", grouped(*count)));
    (!counts.is_empty()).then(|| joined(parts, ", "))
}

fn upgrades(report: &Report) -> BTreeSet<String> {
    let pairs =
        report.results.iter().filter_map(|it| Some((&it.adapter, &it.before.as_ref()?.adapter)));
    let upgraded = pairs.filter(|(now, then)| now != then);
    upgraded.map(|(now, then)| format!("{now} is compared with {then}")).collect()
}
