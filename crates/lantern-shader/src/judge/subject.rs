//! A shader on one adapter.

use std::sync::Arc;

use lantern_gpu::Outputs;
use lantern_image::grouped;
use lantern_interp::{At, HazardKind};
use lantern_report::{CaseResult, Timing};
use lantern_verdict::{Evidence, Halt, Subject};

use super::Findings;
use super::negatives::Negatives;
use crate::hold::{Held, left_words};
use crate::{Actual, Comparison, Launcher, Run};

/// Mesa's software drivers leave a loop after so many turns, counted over all of an invocation's.
const MESA_LOOP_LIMIT: u64 = 65_535;

/// A shader's findings, and an adapter that is held to them.
pub struct ShaderSubject<'a> {
    /// What the adapter gave, once that has been held.
    pub actual: Option<Arc<Actual>>,
    pub(super) held: Option<Held<'a>>,
    pub(super) findings: &'a Findings,
    pub(super) result: &'a mut CaseResult,
    /// If the CPU runs the mutants in the place of an adapter: the values that are looked at.
    pub(super) stand_in: Option<&'a dyn Fn(At) -> bool>,
    launcher: Option<&'a mut dyn Launcher>,
    /// How many negative cases have counted.
    negatives: usize,
}

impl<'a> ShaderSubject<'a> {
    /// With no launcher it is skipped. Its negative cases and its times go into `result`.
    pub fn new(
        findings: &'a Findings,
        launcher: Option<&'a mut dyn Launcher>,
        result: &'a mut CaseResult,
    ) -> Self {
        Self { actual: None, held: None, findings, result, stand_in: None, launcher, negatives: 0 }
    }

    pub(super) fn launch(&mut self, run: Run) -> Result<Outputs, Halt> {
        let Some(launcher) = &mut self.launcher else {
            return Err(Halt::Refused("there is no adapter to run it on".into()));
        };
        let returned = launcher.launch(&self.findings.prediction.launch, run)?;
        let (elapsed, timing) = (Timing::of(returned.elapsed), &mut self.result.timing);
        *timing.adapter_ms.get_or_insert(0.0) += elapsed.unwrap_or(0.0);
        timing.gpu_ms = elapsed.filter(|_| run.mutant.is_none()).or(timing.gpu_ms);
        Ok(returned)
    }

    pub(super) fn launch_whole(&mut self, mutant: Option<usize>) -> Result<Arc<Actual>, Halt> {
        let (prediction, returned) =
            (&self.findings.prediction, self.launch(Run { mutant, ..Run::default() })?);
        Ok(prediction
            .arranged(prediction.launch.actual(&prediction.bounds.values, &returned)?)
            .into())
    }

    /// For values outside their ranges. An adapter that is known to draw this wrong cannot judge it, but a shader that
    /// is wrong by itself fails all the same.
    fn blame_a_defect(&mut self) -> Result<(), Halt> {
        let launch = &self.findings.prediction.launch;
        let Some(deed) = self.launcher.as_ref().and_then(|it| launch.defect_of(it.id())) else {
            return Ok(());
        };
        let why = format!("this adapter draws it wrong: it {deed}");
        if self.objections().is_empty() && self.disagreements().is_empty() {
            return Err(Halt::Refused(why));
        }
        self.result.warnings.push(why);
        Ok(())
    }

    /// Where the order of the adapter's atomics took `actual` away from a reference.
    fn strays(&self, actual: &Actual) -> impl Iterator<Item = String> {
        let is_held = self.findings.prediction.launch.unlisted_size().is_none();
        let comparisons = self.findings.comparisons.iter();
        let comparisons = comparisons.filter(move |it| is_held && it.disorder.is_none());
        comparisons.filter_map(|it| it.stray(&self.findings.prediction, actual, "the adapter"))
    }
}

impl Subject for ShaderSubject<'_> {
    type Output = Arc<Actual>;

    fn objections(&self) -> Vec<String> {
        let excesses = self.findings.comparisons.iter().filter_map(Comparison::excess);
        self.findings.objections().into_iter().chain(excesses).collect()
    }

    fn is_safe_to_run(&self) -> bool {
        self.findings.is_safe_to_run()
    }

    fn run(&mut self) -> Result<Self::Output, Halt> {
        self.findings.refusal.clone().map_or(Ok(()), |why| Err(Halt::Refused(why)))?;
        self.findings
            .futility
            .clone()
            .map_or_else(|| self.launch_whole(None), |error| Err(error.into()))
    }

    fn rejects(&self, actual: &Self::Output) -> bool {
        self.findings.prediction.rejects(&**actual) || self.strays(actual).next().is_some()
    }

    fn hold(&mut self, actual: &Self::Output) -> Result<Vec<String>, Halt> {
        let prediction = &self.findings.prediction;
        let held = prediction.hold(&mut &**actual);
        if !held.outside.is_empty() {
            self.blame_a_defect()?;
        }
        let is_variant =
            self.findings.hazards.iter().any(|it| it.kind == HazardKind::Invariance.name());
        let blame = if is_variant {
            ", as `invariance` explains"
        } else {
            ", which points to the driver or its compiler"
        };
        let objection = outside_words(held.outside.count(), blame);
        let objections = objection.into_iter().chain(left_words(held.left));
        let objections: Vec<_> = objections.chain(self.strays(actual)).collect();
        let long_loop = match prediction.bounds.values.loop_turns {
            turns if turns > MESA_LOOP_LIMIT => Some("an invocation's loops take"),
            _ => prediction.launch.program().waits().then_some("a wait may take"),
        };
        self.result.warnings.extend(long_loop.filter(|_| !objections.is_empty()).map(|what| {
            format!("{what} more than 65,535 turns, after which lavapipe and llvmpipe leave them")
        }));
        (self.actual, self.held) = (Some(actual.clone()), Some(held));
        Ok(objections)
    }

    fn negatives(&self) -> Vec<String> {
        let Negatives { candidates, wanted } = &self.findings.negatives;
        let names = candidates.iter().map(|it| format!("with the mutant at {}", it.edit));
        names.take_while(|_| *wanted > 0).collect()
    }

    fn rejects_negative(&mut self, index: usize, _: &Self::Output) -> Result<bool, Halt> {
        let Negatives { candidates, wanted } = &self.findings.negatives;
        let negative = match self.negatives < *wanted {
            false => None,
            true => match self.rejected_in_part(&candidates[index])? {
                None => self.tried_whole(&candidates[index])?,
                found => found,
            },
        };
        let negative = negative.ok_or_else(|| Halt::Refused("it shows nothing more".into()))?;
        self.negatives += 1;
        Ok(self.result.negatives.push_mut(negative).rejected)
    }

    fn disagreements(&self) -> Vec<String> {
        let comparisons = self.findings.comparisons.iter();
        comparisons.flat_map(|it| it.objection.iter().chain(&it.disorder)).cloned().collect()
    }

    fn evidence(&self) -> Vec<Evidence> {
        self.findings.evidence.clone()
    }
}

/// Says how many values lie outside, if any do. `blame` ends the sentence.
pub(super) fn outside_words(count: usize, blame: &str) -> Option<String> {
    let values = match count {
        0 => return None,
        1 => "1 value lies".to_owned(),
        _ => format!("{} values lie", grouped(count as u64)),
    };
    Some(format!("{values} outside what a correct GPU may give for this shader{blame}"))
}
