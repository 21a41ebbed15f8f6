//! Judging a shader on one adapter after another.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;
use std::time::{Duration, Instant};

use lantern_report::CaseResult;

use super::expected::Closure;
use super::findings::{Findings, Loaded};
use super::order::{Client, Refusal};
use super::reference::is_same;
use super::trial::Trial;
use crate::device::Observer;
use crate::runner::Runner;
use crate::trial::milliseconds;
use crate::{CaseFile, Error, Settings};

/// Mesa's software drivers leave a loop after so many turns, counted over all of an invocation's.
const MESA_LOOP_LIMIT: u64 = 65_535;

pub(crate) struct ShaderJudge<'a> {
    loaded: Loaded<'a>,
    /// By the subgroup size, if the shader depends on it.
    findings: BTreeMap<Option<u32>, Result<Findings, Error>>,
}

impl<'a> ShaderJudge<'a> {
    pub(crate) fn new(
        file: &'a CaseFile,
        settings: &'a Settings,
        closure: Option<Closure<'a>>,
        observer: &Observer,
    ) -> Result<Self, Error> {
        let loaded = Loaded { closure, ..Loaded::new(file, settings, observer)? };
        Ok(Self { loaded, findings: BTreeMap::new() })
    }

    pub(crate) fn on(&mut self, runner: &mut dyn Runner, out: &Path) -> Result<CaseResult, Error> {
        let (start, adapter) = (Instant::now(), runner.adapter().clone());
        let subgroup_size = Client { loaded: &self.loaded, runner }.subgroup_size()?;
        let (loaded, findings) = self.findings(subgroup_size)?;
        let mut trial = Trial::new(loaded, findings, &adapter.id);
        if findings.is_safe_to_run()
            && let Err(error) = run(&mut trial, findings, Client { loaded, runner })
        {
            trial.give_up(error);
        }
        let mut result = trial.finish(Some(&adapter), Some(out))?;
        result.timing.total_ms = Some(milliseconds(start.elapsed()));
        Ok(result)
    }

    /// What the CPU alone finds, under the name of an adapter that is not there.
    pub(crate) fn skipped(
        &mut self,
        name: &str,
        why: &str,
        out: &Path,
    ) -> Result<CaseResult, Error> {
        let (loaded, findings) = self.findings(None)?;
        let mut trial = Trial::new(loaded, findings, name);
        trial.result.skip(why);
        trial.finish(None, Some(out))
    }

    fn findings(&mut self, subgroup_size: Option<u32>) -> Result<(&Loaded<'a>, &Findings), Error> {
        let own = &self.loaded.case.launch;
        let findings = match self.findings.entry(subgroup_size) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                let launch = subgroup_size.map_or(own.clone(), |it| own.with_subgroup_size(it));
                slot.insert(Findings::new(&self.loaded, launch))
            }
        };
        Ok((&self.loaded, findings.as_ref().map_err(Error::clone)?))
    }
}

/// Runs the shader twice, and then its negative cases.
fn run(trial: &mut Trial, findings: &Findings, mut client: Client) -> Result<(), Error> {
    let Findings { reference, negatives, .. } = findings;
    let runs = [None, None].into_iter().chain(negatives.iter().map(|it| Some(it.index)));
    let answers = client.run(runs.collect())?;
    let times: Vec<_> = answers.iter().flatten().map(|written| written.elapsed).collect();
    trial.result.timing.gpu_ms = times.get(1).copied().map(milliseconds);
    trial.result.timing.adapter_ms = Some(milliseconds(times.iter().sum::<Duration>()));

    let mut own_runs = Vec::new();
    let negatives = [None, None].into_iter().chain(negatives.iter().map(Some));
    for (answer, negative) in answers.into_iter().zip(negatives) {
        match (answer, negative) {
            (Ok(written), _) => {
                let actual = written.decode(&reference.launch, &reference.bounds.values)?;
                match (reference.arranged(actual), negative) {
                    (actual, None) => own_runs.push(actual),
                    (actual, Some(it)) => {
                        trial.add_negative(it, &actual, reference.rejects(&actual));
                    }
                }
            }
            (Err(Refusal(why)), None) => {
                trial.result.skip(why);
                return Ok(());
            }
            // A compiler that refuses a mutant says nothing of the gate.
            (Err(_), Some(_)) => {}
        }
    }
    let mut pairs = own_runs[0].iter().flatten().zip(own_runs[1].iter().flatten());
    trial.result.deterministic = Some(pairs.all(|(&first, &second)| is_same(first, second)));
    let shown = own_runs.iter().position(|it| reference.rejects(it));
    trial.hold(own_runs.swap_remove(shown.unwrap_or(0)));
    if shown.is_some() && reference.bounds.values.loop_turns > MESA_LOOP_LIMIT {
        trial.result.warnings.push(
            "an invocation's loops take more than 65,535 turns, after which lavapipe and llvmpipe leave them".into(),
        );
    }
    Ok(())
}
