//! What is said about a whole run.

use std::collections::BTreeSet;
use std::fmt::Display;

use itertools::Itertools;

use super::Lines;
use super::facts::listed;
use crate::formats::text::{counted, grouped, joined, one_line};
use crate::{Change, Report, Shard, Status, Verdict};

/// The outcome in one line, such as `2 failed, 40 passed`.
pub(in crate::formats) fn headline(report: &Report) -> String {
    // These fail the run, though their verdicts do not.
    let (regressed, rest): (Vec<_>, Vec<_>) = report
        .own_results()
        .partition(|it| it.status() == Status::Failed && it.verdict != Verdict::Fail);
    let count = |verdict| rest.iter().filter(|it| it.verdict == verdict).count();
    let has_others = rest.iter().any(|it| it.change == Some(Change::Regressed));
    let counts = [
        (count(Verdict::Fail), "failed"),
        (count(Verdict::Error), "could not be judged"),
        (regressed.len(), if has_others { "more regressed" } else { "regressed" }),
        (count(Verdict::KnownFailure), "failed as declared"),
        (count(Verdict::Skipped), "skipped"),
        (count(Verdict::Pass), "passed"),
    ];
    let part = |(count, words)| (count > 0).then(|| format!("{} {words}", grouped(count as u64)));
    let judged = listed(counts.map(part)).unwrap_or_else(|| "nothing was judged".to_owned());
    let missing = part((report.results.iter().filter(|it| it.is_missing()).count(), "missing"));
    let errors =
        (!report.problems.is_empty()).then(|| counted(report.problems.len() as u64, "error"));
    [errors, Some(judged), missing].iter().flatten().join(", ")
}

pub(in crate::formats) fn overview(report: &Report) -> Lines {
    let mut lines = Lines::default();
    lines.add_each("error", report.problems.iter().map(|problem| &problem.message));
    let unrun = report.skipped_everywhere().into_iter().map(one_line);
    lines.add_each("error", unrun.map(|case| format!("no adapter could run {case}")));
    let kinds = super::distinct_hazards(report).into_iter().map(|(hazard, _)| &*hazard.kind);
    lines.add_each("hazards", census(kinds, one_line));
    let selection = &report.selection;
    if selection.shard != Shard::WHOLE {
        let (ours, all) = (selection.cases_in_shard().len(), selection.cases.len() as u64);
        lines.add("shard", format!("{}: {ours} of {}", selection.shard, counted(all, "case")));
    }
    lines.add_each("baseline", census(report.results.iter().filter_map(|it| it.change), |it| it));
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

/// How often each of `items` comes, in their order, if any does.
fn census<T: Ord, S: Display>(
    items: impl Iterator<Item = T>,
    show: impl Fn(T) -> S,
) -> Option<String> {
    let counts = items.sorted().dedup_with_count();
    listed(counts.map(|(count, item)| Some(format!("{} {}", grouped(count as u64), show(item)))))
}

fn upgrades(report: &Report) -> BTreeSet<String> {
    let pairs =
        report.results.iter().filter_map(|it| Some((&it.adapter, &it.before.as_ref()?.adapter)));
    let upgraded = pairs.filter(|(now, then)| now != then);
    upgraded.map(|(now, then)| format!("{now} is compared with {then}")).collect()
}
