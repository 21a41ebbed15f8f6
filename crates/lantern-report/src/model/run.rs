//! A whole run: its adapters, results, score and exit status.

use std::collections::BTreeSet;
use std::process::ExitCode;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{CaseResult, Cause, Selection, Step, Verdict};

/// The version of `report.json`. Fields may be added without changing it.
pub(crate) const FORMAT: u64 = 1;

/// The results of a run, of one shard of it, or of several merged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    format: u64,
    #[serde(default)]
    pub(crate) adapters: Vec<Adapter>,
    #[serde(default)]
    pub(crate) selection: Selection,
    #[serde(default)]
    pub(crate) score: Score,
    #[serde(default)]
    pub(crate) problems: Vec<Problem>,
    pub(crate) results: Vec<CaseResult>,
}

impl Report {
    /// Gathers results, in any order, and scores them against the `catalogue` of fault names.
    pub fn new(
        mut adapters: Vec<Adapter>,
        selection: Selection,
        results: Vec<CaseResult>,
        catalogue: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        adapters.sort_by(|a, b| a.id.cmp(&b.id));
        adapters.dedup_by(|a, b| a.id == b.id);
        let score = Score::new(catalogue.into_iter().map(Into::into).collect(), &results);
        let mut report =
            Self { format: FORMAT, adapters, selection, score, problems: Vec::new(), results };
        report.sort();
        report
    }

    /// Records an error that belongs to no one result, such as an adapter that is not there.
    pub fn add_problem(&mut self, cause: Cause, message: impl Into<String>) {
        let problem = Problem { cause, message: message.into() };
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    /// Replaces the command that repeats a result, wherever `command` gives one.
    pub fn reproduce_with(&mut self, command: impl Fn(&CaseResult) -> Option<String>) {
        for result in &mut self.results {
            result.reproduce = command(result).or(result.reproduce.take());
        }
    }

    /// The results, ordered by case, then by step, and then by adapter.
    pub fn results(&self) -> &[CaseResult] {
        &self.results
    }

    /// The adapters that were used, ordered by id.
    pub fn adapters(&self) -> &[Adapter] {
        &self.adapters
    }

    /// The errors that belong to no one result.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The faults that the run proved it can catch.
    pub fn score(&self) -> &Score {
        &self.score
    }

    /// The exit status: the highest that applies, and never a pass if nothing was judged, or if
    /// every adapter skipped some case.
    pub fn status(&self) -> Status {
        let results = self.own_results().map(CaseResult::status);
        let problems = self.problems.iter().map(|problem| problem.cause.into());
        let judged = self.results.iter().any(|result| result.verdict != Verdict::Error);
        let least = if judged { Status::Passed } else { Status::BadInput };
        let unrun = self.skipped_everywhere().into_iter().map(|_| Status::CouldNotRun);
        results.chain(problems).chain(unrun).fold(least, Status::max)
    }

    /// The cases that no adapter of this run can run.
    pub(crate) fn skipped_everywhere(&self) -> Vec<&str> {
        let tried = self.own_results().filter(|it| it.verdict != Verdict::Skipped);
        let tried: BTreeSet<_> = tried.map(|it| it.case.as_str()).collect();
        // A step that is idle, or that another has held up, is no fault of the adapters.
        let at_fault =
            self.own_results().filter(|it| matches!(it.verdict, Verdict::Fail | Verdict::Error));
        let at_fault: Vec<_> = at_fault.filter_map(|it| it.step.as_ref()).collect();
        let is_held_up =
            |own: &Step| own.is_idle || at_fault.iter().any(|it| it.chain == own.chain);
        let cases = self.own_results().filter(|it| !it.step.as_ref().is_some_and(is_held_up));
        let cases = cases.map(|it| it.case.as_str());
        cases.filter(|case| !tried.contains(case)).dedup().collect()
    }

    /// The results, without those that only stand in for the baseline's.
    pub(crate) fn own_results(&self) -> impl Iterator<Item = &CaseResult> {
        self.results.iter().filter(|result| !result.is_missing())
    }

    /// The order depends on names and steps alone, so that it is the same however the work was split.
    pub(crate) fn sort(&mut self) {
        fn key(it: &CaseResult) -> impl Ord {
            (it.whole_case(), it.step.as_ref().map(|step| step.index), &it.case, &it.adapter)
        }
        self.results.sort_by(|a, b| key(a).cmp(&key(b)));
    }
}

/// An adapter that a run used.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Adapter {
    /// What results call it, such as `vulkan-lavapipe-22.3.6`.
    pub id: String,
    /// The id without its version, which survives a driver upgrade.
    pub family: String,
    /// Such as `lavapipe` or `hardware`.
    #[serde(default)]
    pub kind: String,
    /// The device's own name.
    pub name: String,
    /// The graphics API.
    pub backend: String,
    /// The driver's name and version.
    pub driver: String,
}

/// An error that belongs to no one result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// What is at fault.
    pub cause: Cause,
    /// What went wrong.
    pub message: String,
}

/// The catalogue of faults, split by what a run's negative cases made of each.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    /// Rejected wherever it was drawn.
    pub caught: BTreeSet<String>,
    /// Accepted at least once.
    pub escaped: BTreeSet<String>,
    /// Visible in none of the cases.
    pub unseen: BTreeSet<String>,
}

impl Score {
    fn new(catalogue: BTreeSet<String>, results: &[CaseResult]) -> Self {
        let faults = |rejected| -> BTreeSet<&str> {
            results.iter().flat_map(|result| result.faults(rejected)).collect()
        };
        let (rejected, accepted) = (faults(true), faults(false));
        let (escaped, rest): (_, BTreeSet<_>) =
            catalogue.into_iter().partition(|fault| accepted.contains(fault.as_str()));
        let (caught, unseen) =
            rest.into_iter().partition(|fault| rejected.contains(fault.as_str()));
        Self { caught, escaped, unseen }
    }

    /// Every fault, whatever became of it.
    pub(crate) fn catalogue(&self) -> impl Iterator<Item = &String> {
        self.caught.iter().chain(&self.escaped).chain(&self.unseen)
    }
}

/// How a command ends. When several apply, the greatest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// At least one thing was judged, and all of it passed.
    Passed = 0,
    /// A mismatch, a regression, or a negative case that was not rejected.
    Failed = 1,
    /// The input is at fault, or selects nothing.
    BadInput = 2,
    /// No such adapter, a driver's crash or a time-out.
    CouldNotRun = 3,
}

impl From<Cause> for Status {
    fn from(cause: Cause) -> Self {
        match cause {
            Cause::BadInput => Self::BadInput,
            Cause::CouldNotRun => Self::CouldNotRun,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}
