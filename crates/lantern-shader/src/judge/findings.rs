//! All that the CPU finds in a shader, whatever adapter runs it later.

use std::path::Path;
use std::time::{Duration, Instant};

use lantern_interp::HazardKind;
use lantern_report::{CaseResult, Hazard, Mutation, Place, Timing};
use lantern_verdict::{Error, Evidence, Margin};

use super::score::{self, NegativeMutant};
use super::show::store_sources;
use super::{evidence, hazards};
use crate::view::number;
use crate::{Actual, Comparison, Launch, Oracle, Policy, Prediction, ShaderCase};

/// A shader's ranges, its hazards, its mutants, and how it compares with its references.
pub struct Findings {
    /// The plain values and their ranges.
    pub prediction: Prediction,
    /// One for each reference.
    pub comparisons: Vec<Comparison>,
    /// One for each of the prediction's.
    pub hazards: Vec<Hazard>,
    /// For each reference, and for the outputs that have none.
    pub(super) evidence: Vec<Evidence>,
    pub(super) negatives: Vec<NegativeMutant>,
    /// Why no run of it could prove anything. What was found is still shown.
    pub(super) futility: Option<Error>,
    mutation: Option<Mutation>,
    warnings: Vec<String>,
    elapsed: Duration,
}

impl Findings {
    /// `launch` is the case's own at some subgroup size, or with other calls. `oracle` is a
    /// reference beside the case's.
    pub fn new(
        case: &ShaderCase,
        launch: Launch,
        oracle: Option<&dyn Oracle>,
    ) -> Result<Self, Error> {
        let start = Instant::now();
        let prediction = case.predict(launch)?;
        let found = &prediction.bounds.hazards;
        let mut findings = Self {
            hazards: found.iter().map(|hazard| hazards::report(case, hazard)).collect(),
            warnings: [case.launch.warnings(), &hazards::idle_allowances(case, found)].concat(),
            elapsed: start.elapsed(),
            comparisons: Vec::new(),
            evidence: Vec::new(),
            negatives: Vec::new(),
            futility: None,
            mutation: None,
            prediction,
        };
        if findings.prediction.is_finished() {
            findings.examine(case, oracle)?;
        }
        Ok(findings)
    }

    /// Puts what is said of any function or entry point into its result.
    pub fn record(&self, result: &mut CaseResult, out: Option<&Path>) -> Result<(), Error> {
        result.hazards.clone_from(&self.hazards);
        for (hazards, shader) in self.comparisons.iter().flat_map(|it| &it.hazards) {
            result.hazards.extend_from_slice(hazards);
            store_sources(shader, result, out)?;
        }
        result.mutation.clone_from(&self.mutation);
        result.warnings.extend_from_slice(&self.warnings);
        Ok(())
    }

    /// What more is said of a whole shader.
    pub(super) fn record_whole(&self, case: &ShaderCase, result: &mut CaseResult) {
        let (prediction, bounds) = (&self.prediction, &self.prediction.bounds);
        let mut found = bounds.hazards.iter().zip(&self.hazards);
        if found.any(|(found, told)| !found.advisory && !told.fails && told.allowed.is_none()) {
            let advice =
                "hazards only warn while inputs are made up. To make them fail, add --strict";
            result.warnings.push(format!("{advice}, or {}", case.policy.remedy));
        }
        let line = |&span| Place { column: None, ..hazards::place(&case.shader, span) };
        result.unreached = bounds.unreached.iter().map(line).collect();
        result.unreached.dedup();
        result.made_up = case.launch.made_up();
        result.tolerance = Some(tolerance(&case.policy));
        result.agrees_with = self.comparisons.iter().filter_map(Comparison::agreement).collect();
        result.reference_sha256 = prediction
            .is_finished()
            .then(|| Actual::plain(&bounds.values).sha256(&prediction.launch, &bounds.values));
        result.timing.reference_ms = Timing::of(self.elapsed);
    }

    pub(super) fn objections(&self) -> Vec<String> {
        match self.hazards.iter().filter(|hazard| hazard.fails).count() {
            _ if !self.prediction.is_finished() => {
                vec!["a loop never ends, so nothing was judged".into()]
            }
            0 => Vec::new(),
            1 => vec!["a hazard makes the result differ between GPUs".into()],
            count => vec![format!("{count} hazards make the result differ between GPUs")],
        }
    }

    pub(super) fn is_safe_to_run(&self) -> bool {
        let barrier = HazardKind::DivergentBarrier.name();
        self.prediction.is_finished()
            && !self.hazards.iter().any(|hazard| hazard.fails && hazard.kind == barrier)
    }

    fn examine(&mut self, case: &ShaderCase, oracle: Option<&dyn Oracle>) -> Result<(), Error> {
        let (policy, prediction) = (&case.policy, &self.prediction);
        let is_wrong = !self.objections().is_empty();
        if !is_wrong && prediction.writes_nothing() {
            self.futility =
                Some(Error::proves_nothing("the shader writes nothing with these inputs"));
            return Ok(());
        }
        for oracle in case.oracles.iter().map(Box::as_ref).chain(oracle) {
            self.comparisons.push(Comparison::new(oracle, case, prediction)?);
        }
        self.warnings.extend(self.comparisons.iter().flat_map(|it| it.warnings.clone()));
        let is_claimed = |&output: &usize| {
            let comparisons = self.comparisons.iter().filter(|it| it.holds_ranges);
            comparisons.flat_map(|it| &it.meetings).any(|it| it.claim.output == output)
        };
        let unclaimed: Vec<_> =
            (0..prediction.bounds.ranges.len()).filter(|it| !is_claimed(it)).collect();
        self.evidence = self.comparisons.iter().map(|it| it.evidence.clone()).collect();
        self.evidence.push(evidence::alone(case, prediction, &unclaimed));
        let views = prediction.views().into_iter().enumerate();
        let sets = views.filter(|&(output, _)| {
            !self.comparisons.is_empty() && prediction.bounds.is_unordered(output)
        });
        self.warnings.extend(sets.map(|(_, it)| {
            format!(
                "`{}` is filled through an atomic counter, so it was compared in any order",
                it.name
            )
        }));
        let subgroups = prediction.launch.subgroup_warning(&policy.options());
        self.warnings.extend(subgroups.map_err(|it| it.in_shader(&case.shader))?);
        // The mutants of a shader that is wrong already say nothing, unless they are asked for.
        if is_wrong && policy.mutants.is_none() {
            return Ok(());
        }

        let (mutation, negatives) = score::try_all(case, prediction);
        if mutation.caught == 0 && mutation.tried > 0 {
            if policy.margin != Margin::default() && policy.mutants.is_none() {
                return Err(Error::proves_nothing(
                    "no mutant takes a value outside its range and the [tolerance]",
                ));
            }
            self.warnings
                .push("no mutant was caught, so these inputs test little of the shader".into());
        }
        (self.mutation, self.negatives) = (Some(mutation), negatives);
        Ok(())
    }
}

fn tolerance(&Policy { profile, margin: Margin { relative, absolute }, .. }: &Policy) -> String {
    let extra =
        |(name, size): (&str, f64)| (size > 0.0).then(|| format!(", {name} {}", number(size)));
    let extras: String =
        [("relative", relative), ("absolute", absolute)].into_iter().filter_map(extra).collect();
    format!("derived for each value ({}){extras}", profile.name())
}
