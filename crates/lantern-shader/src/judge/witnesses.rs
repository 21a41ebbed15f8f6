//! What adapters really give where a hazard spoils the result. Two that differ end any argument.

use lantern_interp::{At, HazardKind, Options, Values};
use lantern_report::{CaseResult, Observed};
use lantern_verdict::sample;

use super::{Findings, hazards};
use crate::prediction::is_same;
use crate::search::{Finding, Grade};
use crate::view::View;
use crate::{Actual, Launch, Launcher, ShaderCase};

/// So many hazards that the search has found are run on each adapter, and so many values of each are compared.
const MOST_RUNS: usize = 4;
const MOST_VALUES: usize = 256;
/// As a share of the values, or of 1. Less may be any shader's legal error.
const PLAIN_DIFFERENCE: f64 = 4.0 / 255.0;

/// For each hazard of some findings, what each adapter so far has given.
#[derive(Default)]
pub struct Witnesses(Vec<Vec<(String, Vec<f64>)>>);

impl Findings {
    /// For each warning, its index among the hazards, and the inputs that show it.
    pub fn warnings<'a>(
        &'a self,
        case: &'a ShaderCase,
    ) -> impl Iterator<Item = (usize, &'a Launch)> {
        let is_open = |(at, it): &(usize, &Finding)| {
            it.grade == Grade::Warning && !it.hazard.advisory && self.hazards[*at].allowed.is_none()
        };
        self.found
            .iter()
            .enumerate()
            .filter(is_open)
            .map(|(at, it)| (at, it.witness.as_ref().unwrap_or(&case.launch)))
    }
}

impl Witnesses {
    /// Hears one more adapter, which has given `actual` on the calm inputs. Where it differs from an earlier one,
    /// the hazard in its `result` says so.
    pub fn hear(
        &mut self,
        (case, findings): (&ShaderCase, &Findings),
        (launcher, actual): (&mut dyn Launcher, &Actual),
        result: &mut CaseResult,
    ) {
        self.0.resize_with(findings.found.len(), Vec::new);
        let mut runs = 0;
        for ((found, heard), told) in
            findings.found.iter().zip(&mut self.0).zip(&mut result.hazards)
        {
            let places = sample(&found.hazard.spoilt, MOST_VALUES);
            let may_hang =
                matches!(found.hazard.kind, HazardKind::EndlessLoop | HazardKind::DivergentBarrier);
            let own;
            let (launch, plain, actual) = match &found.witness {
                _ if places.is_empty() || found.hazard.kind == HazardKind::SubgroupSize => continue,
                None => (&findings.prediction.launch, &*findings.prediction.bounds.values, actual),
                Some(_) if may_hang || runs == MOST_RUNS => continue,
                Some(launch) => {
                    runs += 1;
                    let Some(run) = run(launch, &case.policy.options(), launcher) else { continue };
                    own = run;
                    (launch, &own.0, &own.1)
                }
            };
            let given = places.iter().map(|&(output, index)| actual.0[output].at(index));
            heard.push((launcher.id().to_owned(), given.collect()));
            if let Some(observed) = difference(heard, &places, &View::all(launch, plain)) {
                *told = hazards::warning_or_error(case, found, Some(observed));
            }
        }
    }
}

/// An adapter gets it only once the CPU has shown that it ends.
fn run(
    launch: &Launch,
    options: &Options,
    launcher: &mut dyn Launcher,
) -> Option<(Values, Actual)> {
    let plain = launch.values(options).ok().filter(|it| it.finished && !it.splits_at_barrier)?;
    let actual = launch.run_once(&plain, launcher).ok()?;
    Some((plain, actual))
}

fn difference(heard: &[(String, Vec<f64>)], places: &[At], views: &[View]) -> Option<Observed> {
    let gap = |a: f64, b: f64| match is_same(a, b) {
        true => 0.0,
        false => Some((a - b).abs() / a.abs().min(b.abs()).max(1.0))
            .filter(|it| !it.is_nan())
            .unwrap_or(f64::INFINITY),
    };
    let widest = |at: usize| {
        heard.iter().map(|(_, values)| gap(values[at], heard[0].1[at])).fold(0.0, f64::max)
    };
    let at = (0..places.len())
        .max_by(|&a, &b| widest(a).total_cmp(&widest(b)))
        .filter(|&it| widest(it) > PLAIN_DIFFERENCE)?;
    let (view, index) = (&views[places[at].0], places[at].1);
    let adapters =
        heard.iter().map(|(adapter, values)| (adapter.clone(), view.value_text(values[at])));
    Some(Observed { value: view.label(index), adapters: adapters.collect() })
}
