//! What is said about a result and about a run, whatever the format.

mod facts;
mod findings;
mod run;
mod shader;

use std::fmt;

use serde::Serialize;

pub(super) use facts::{FIGURES, Named, cells, facts, headings};
pub(super) use findings::{findings, since_baseline};
pub(super) use run::{headline, overview};
pub(super) use shader::{
    HAZARD, assumptions, coverage, distinct_hazards, hazards, share_reached, tally,
};

use crate::{CaseResult, Change, Verdict};

/// A labelled remark. Its text is not yet safe to show.
#[derive(Serialize)]
pub(super) struct Line {
    pub(super) label: &'static str,
    pub(super) text: String,
}

#[derive(Default, Serialize)]
pub(super) struct Lines(pub(super) Vec<Line>);

impl Lines {
    fn add(&mut self, label: &'static str, text: impl Into<String>) {
        self.0.push(Line { label, text: text.into() });
    }

    fn add_each(
        &mut self,
        label: &'static str,
        texts: impl IntoIterator<Item = impl Into<String>>,
    ) {
        texts.into_iter().for_each(|text| self.add(label, text));
    }
}

impl<const N: usize> From<[Lines; N]> for Lines {
    fn from(parts: [Lines; N]) -> Self {
        Self(parts.into_iter().flat_map(|part| part.0).collect())
    }
}

/// How soon a result deserves a look.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgency {
    NewlyBroken,
    Broken,
    Notable,
    Changed,
    Routine,
}

impl Urgency {
    pub(super) fn of(result: &CaseResult) -> Self {
        match (result.verdict, result.change) {
            (_, Some(Change::Missing)) => Self::Notable,
            (_, Some(Change::Regressed)) => Self::NewlyBroken,
            (Verdict::Fail | Verdict::Error, _) => Self::Broken,
            _ if result.known_failure.is_some() || !result.warnings.is_empty() => Self::Notable,
            _ if !result.hazards.is_empty() => Self::Notable,
            (Verdict::KnownFailure | Verdict::Skipped, _) => Self::Notable,
            (_, None | Some(Change::Identical)) => Self::Routine,
            _ => Self::Changed,
        }
    }
}

/// The commands to try next.
pub(super) fn commands(result: &CaseResult) -> Lines {
    let mut lines = Lines::default();
    lines.add_each("reproduce", &result.reproduce);
    lines.add_each("explain", &result.explain);
    lines
}

/// The verdict, but a result that is missing is not called an error.
pub(super) fn outcome(result: &CaseResult) -> String {
    if result.is_missing() { Change::Missing.to_string() } else { result.verdict.to_string() }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
