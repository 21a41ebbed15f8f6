//! `summary.md`, for a pull request or a job summary.

use itertools::Itertools;
use maud::html;

use super::terminal::block;
use super::text::{counted, joined, one_line, printable};
use super::words::{self, Lines, Urgency};
use crate::{CaseResult, Report, Status};

// These keep the whole within the 65,536 characters of a GitHub comment.
const TABLE_BYTES: usize = 14_000;
const HAZARD_BYTES: usize = 12_000;
const EXPLANATION_BYTES: usize = 16_000;
const BLOCK_CHARS: usize = 1_500;

pub(crate) fn markdown(report: &Report) -> String {
    let [notable, routine] = &notable_and_routine(report);

    let sign = if report.status() == Status::Passed { "✅" } else { "❌" };
    let mut parts = vec![format!("## {sign} Lantern: {}", words::headline(report))];
    parts.extend(preformatted(words::overview(report)));
    if !notable.is_empty() {
        parts.push(table(notable));
    }
    parts.extend(hazards(report));
    parts.extend(most_urgent_within(EXPLANATION_BYTES, notable, explanation));
    if !routine.is_empty() {
        let title =
            format!("{} passed with nothing to note", counted(routine.len() as u64, "result"));
        parts.push(folded(&title, &table(routine)));
    }
    parts.join("\n\n") + "\n"
}

/// The most urgent come first. The steps of a chain stay together, with the most urgent of them.
fn notable_and_routine(report: &Report) -> [Vec<&CaseResult>; 2] {
    let urgency = |group: &[CaseResult]| group.iter().map(Urgency::of).min();
    let groups = report
        .results
        .chunk_by(|a, b| a.step.is_some() && b.step.is_some() && a.whole_case() == b.whole_case());
    let (notable, routine): (Vec<_>, Vec<_>) = groups
        .sorted_by_key(|group| urgency(group))
        .partition(|group| urgency(group) < Some(Urgency::Routine));
    [notable, routine].map(|groups| groups.into_iter().flatten().collect())
}

/// Each hazard once, however many cases and adapters meet it.
fn hazards(report: &Report) -> Vec<String> {
    let hazards = words::distinct_hazards(report);
    let texts = hazards.iter().map(|(hazard, _)| pre(&printable(&hazard.to_string())));
    let mut parts = within(HAZARD_BYTES, texts);
    if let rest @ 1.. = hazards.len() - parts.len() {
        parts.push(format!("The full report has {}.", counted(rest as u64, "more hazard")));
    }
    parts
}

fn table(results: &[&CaseResult]) -> String {
    let rows = most_urgent_within(TABLE_BYTES, results, |result| Some(row(result)));
    let headings = words::headings();
    let rest = match results.len() - rows.len() {
        0 => String::new(),
        rest => format!("\n\nThe full report has {}.", counted(rest as u64, "more result")),
    };
    format!(
        "| verdict | case | adapter | {} | diagnosis |\n| --- | --- | --- |{} --- |\n{}{rest}",
        headings.join(" | "),
        " ---: |".repeat(headings.len()),
        rows.join("\n"),
    )
}

fn row(result: &CaseResult) -> String {
    let outcome = match Urgency::of(result) {
        Urgency::NewlyBroken | Urgency::Broken => format!("**{}**", words::outcome(result)),
        _ => words::outcome(result),
    };
    let change = result.change.filter(|_| !result.is_missing());
    let outcome = change.map_or(outcome.clone(), |change| format!("{outcome}, {change}"));
    let fault = result.diagnosis.first().map(|it| code(&it.fault));
    let fault = fault.or_else(|| words::tally(result)).unwrap_or_default();
    let names = [outcome, code(&result.case), code(&result.adapter)];
    format!("| {} |", joined(names.into_iter().chain(words::cells(result)).chain([fault]), " | "))
}

fn explanation(result: &CaseResult) -> Option<String> {
    if Urgency::of(result) == Urgency::Routine {
        return None;
    }
    let lines = Lines::from([words::findings(result), words::coverage(result)]);
    let mut lines = Some(lines).filter(|lines| !lines.0.is_empty())?;
    lines.0.extend(words::commands(result).0);
    let title =
        html! { code { (one_line(&result.case)) } " on " code { (one_line(&result.adapter)) } };
    Some(folded(&title.into_string(), &preformatted(lines)?))
}

/// The texts of `results`, in their order. The least urgent are cut first, so that the steps that
/// pass in a long chain crowd out no failure.
fn most_urgent_within(
    bytes: usize,
    results: &[&CaseResult],
    text: impl Fn(&CaseResult) -> Option<String>,
) -> Vec<String> {
    let places = (0..results.len()).sorted_by_key(|&at| Urgency::of(results[at]));
    let (places, texts): (Vec<_>, Vec<_>) =
        places.filter_map(|at| Some((at, text(results[at])?))).unzip();
    let kept = places.into_iter().zip(within(bytes, texts.into_iter()));
    kept.sorted().map(|(_, text)| text).collect()
}

/// As many of the first `texts` as fit in `bytes`.
fn within(bytes: usize, texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut used = 0;
    let fits = |text: &String| {
        used += text.len() + 2;
        used <= bytes
    };
    texts.take_while(fits).collect()
}

fn folded(title: &str, body: &str) -> String {
    format!("<details><summary>{title}</summary>\n\n{body}\n\n</details>")
}

fn preformatted(lines: Lines) -> Option<String> {
    Some(block(lines)).filter(|text| !text.is_empty()).map(|text| pre(&text))
}

/// Markdown does not look inside a `<pre>` block, and GitHub links no mention there.
fn pre(text: &str) -> String {
    let is_cut = text.chars().count() > BLOCK_CHARS;
    let shown: String = text.chars().take(BLOCK_CHARS).collect();
    html! { pre { "\n" (shown) @if is_cut { "…" } "\n" } }.into_string()
}

/// A name as a table's cell. Unlike a code span, entities can hold any backtick, bar or backslash.
fn code(name: &str) -> String {
    let name = one_line(name);
    if !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || " -_./".contains(it)) {
        return format!("`{name}`");
    }
    let entity = |it: char| match it.is_ascii_punctuation() {
        true => format!("&#{};", u32::from(it)),
        false => it.to_string(),
    };
    format!("<code>{}</code>", name.chars().map(entity).collect::<String>())
}
