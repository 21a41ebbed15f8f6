//! Text for a terminal, a log or a panic message. No function here ends its text with a newline.

use std::collections::HashSet;
use std::path::Path;

use super::text::{joined, one_line, printable};
use super::words::{self, Line, Lines, Urgency};
use crate::folder::PAGE;
use crate::{CaseResult, Change, Pictures, Report, Verdict};

/// A longer name pushes its own row aside, and not the whole table.
const MAX_NAME_WIDTH: usize = 44;
const OUTCOME_WIDTH: usize = "known-failure".len();
const CELL_WIDTHS: [usize; 6] = [6, 7, 5, 9, 9, 9];
const LABEL_WIDTH: usize = 15;

/// A table of results whose rows can be printed as they arrive.
#[derive(Clone, Debug)]
pub struct Table {
    case_width: usize,
    adapter_width: usize,
    color: bool,
}

impl Table {
    /// A table wide enough for these names.
    pub fn new(
        cases: impl IntoIterator<Item = impl AsRef<str>>,
        adapters: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        let (case_width, adapter_width) = (width("case", cases), width("adapter", adapters));
        Self { case_width, adapter_width, color: false }
    }

    /// Whether to colour the verdicts with ANSI codes. The default is not to.
    pub fn color(self, color: bool) -> Self {
        Self { color, ..self }
    }

    /// The line of headings.
    pub fn header(&self) -> String {
        self.line("verdict", "1", ["case", "adapter"], words::headings())
    }

    /// One result, on one line.
    pub fn row(&self, result: &CaseResult) -> String {
        let style = match Urgency::of(result) {
            Urgency::NewlyBroken | Urgency::Broken => "1;31",
            Urgency::Notable => "33",
            Urgency::Changed | Urgency::Routine => "32",
        };
        let names = [result.case.as_str(), &result.adapter];
        let mut change = result.change.filter(|_| !result.is_missing()).map(|it| it.to_string());
        // A row that fails the run must not begin with "pass".
        let is_hidden = result.change == Some(Change::Regressed) && result.verdict == Verdict::Pass;
        let outcome = change.take_if(|_| is_hidden).unwrap_or_else(|| words::outcome(result));
        let line = self.line(&outcome, style, names, words::cells(result));
        joined([Some(line), words::tally(result), change].into_iter().flatten(), "  ")
    }

    /// The row, and under it whatever needs saying: all the [`details`] for a failure or an error,
    /// and otherwise any warnings, with how much of a shader was judged.
    pub fn entry(&self, result: &CaseResult, out: Option<&Path>) -> String {
        let more = match Urgency::of(result) {
            Urgency::NewlyBroken | Urgency::Broken => details(result, out),
            Urgency::Notable => block(gist(result, out)),
            Urgency::Changed | Urgency::Routine => {
                block([words::assumptions(result), words::coverage(result)].into())
            }
        };
        format!("{}\n{more}", self.row(result)).trim_end().to_owned()
    }

    /// The row, and under it what has changed since the baseline.
    pub fn change(&self, result: &CaseResult) -> String {
        format!("{}\n{}", self.row(result), block(words::since_baseline(result))).trim_end().into()
    }

    fn line(&self, outcome: &str, style: &str, names: [&str; 2], cells: Vec<String>) -> String {
        let Self { case_width, adapter_width, color } = *self;
        let [case, adapter] = names.map(one_line);
        let outcome = match color {
            true => format!("\x1b[{style}m{outcome:OUTCOME_WIDTH$}\x1b[0m"),
            false => format!("{outcome:OUTCOME_WIDTH$}"),
        };
        let cells = cells.iter().zip(CELL_WIDTHS).map(|(cell, width)| format!("{cell:>width$}"));
        format!("{outcome}  {case:case_width$}  {adapter:adapter_width$} {}", joined(cells, "  "))
    }
}

fn width(heading: &str, names: impl IntoIterator<Item = impl AsRef<str>>) -> usize {
    let widths = names.into_iter().map(|name| one_line(name.as_ref()).chars().count());
    widths.fold(heading.len(), usize::max).min(MAX_NAME_WIDTH)
}

/// All that is known about a result, indented to go under its row.
/// `out` is the folder that holds its pictures; without it they are not mentioned.
pub fn details(result: &CaseResult, out: Option<&Path>) -> String {
    let mut lines = Lines::from([gist(result, out), words::facts(result)]);
    if let Some(out) = out {
        let mut files: Vec<_> = result.all_pictures().flat_map(Pictures::images).collect();
        files.extend(result.sweep.iter().flat_map(|sweep| &sweep.plot));
        let mut seen = HashSet::new();
        files.retain(|&file| seen.insert(file));
        lines.0.extend(files.iter().map(|file| path_line("pictures", &file.within(out))));
    }
    lines.0.extend(words::commands(result).0);
    block(lines)
}

fn gist(result: &CaseResult, out: Option<&Path>) -> Lines {
    let parts = [words::findings, words::assumptions, words::coverage].map(|part| part(result));
    [words::hazards(result, out), parts.into()].into()
}

/// The closing lines of a run: its outcome, the score, and the page if it was written to `out`.
pub fn summary(report: &Report, out: Option<&Path>) -> String {
    let mut lines = words::overview(report);
    lines.0.extend(out.map(|out| path_line("report", &out.join(PAGE))));
    format!("{}\n{}", words::headline(report), block(lines)).trim_end().to_owned()
}

fn path_line(label: &'static str, path: &Path) -> Line {
    Line { label, text: one_line(&path.to_string_lossy()) }
}

/// Labels in one column and texts in another. A label is not repeated. A hazard takes both
/// columns, as a compiler's message would, and a blank line follows it.
pub(super) fn block(lines: Lines) -> String {
    let mut rows = Vec::new();
    let mut previous = "";
    for Line { label, text } in lines.0 {
        if label == words::HAZARD {
            rows.extend(printable(&text).lines().map(|row| format!("  {row}")));
            rows.push(String::new());
            continue;
        }
        for row in printable(&text).lines() {
            let shown = if label == previous { "" } else { label };
            rows.push(format!("  {shown:LABEL_WIDTH$}{row}").trim_end().to_owned());
            previous = label;
        }
    }
    rows.join("\n").trim_end().to_owned()
}
