//! Other inputs of what comes before an entry: its vertex shader, and the earlier steps of its case.
//!
//! Each trial runs those again, so only values that real programs meet are tried, one input at a time.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use lantern_interp::{Goal, Hazard, HazardKind, Source};

use super::finding::RANGED_COST;
use super::{Finding, Grade, Search};
use crate::Launch;
use crate::dials::{Bearing, Changes};
use crate::read::Files;
use crate::spelling::respell;
use crate::trials::Trials;

/// The invocations of a trial. A varying's extremes may lie in few of them.
const INVOCATIONS: u32 = 1024;
/// What it costs to run a vertex, a pixel or an invocation again, in simple instructions.
const PER_VERTEX: u64 = 512;
const PER_PIXEL: u64 = 8;
const PER_INVOCATION: u64 = 64;

/// A launch that comes before the entry.
#[derive(Clone, Copy)]
struct Upstream<'a> {
    launch: &'a Launch,
    is_own_vertex_shader: bool,
}

impl Search<'_> {
    pub(super) fn try_upstream(&mut self) {
        let (launch, options) = (&self.case.launch, self.trials.options);
        if !self.trials.goals.all().iter().any(|it| is_downstream(launch, it)) {
            return;
        }
        let all = upstream(launch);
        let files: Vec<_> =
            all.iter().map(|it| Files::only(it.launch.setup.files.clone())).collect();
        let trials = all.iter().zip(&files).map(|(Upstream { launch, .. }, files)| {
            let shader = (&*launch.code, &*launch.setup.interface, &*launch.setup.draft);
            Trials::new(shader, (&launch.setup.choices, &launch.inputs), files, options)
        });
        let mut trials: Vec<_> = trials.collect();
        for (at, changes) in turns(launch, &all, &trials) {
            if !self.has_budget() {
                return;
            }
            (self.trials.spent, self.trials.count) =
                (self.trials.spent + cost(launch, all[at]), self.trials.count + 1);
            let Some((choices, inputs)) = trials[at].inputs(&changes) else { continue };
            let (when, needs) =
                (trials[at].dials.words(&changes), trials[at].dials.needs(&changes, &choices));
            // What goes wrong there is that shader's own finding.
            let turned = Some(all[at].launch.with_inputs(choices, inputs))
                .filter(Launch::is_free_of_suspects);
            let witness = turned.and_then(|turned| match &launch.description().before {
                Some(before) if !all[at].is_own_vertex_shader => {
                    before.launch_with(&turned, launch)
                }
                _ => launch.redrawn(turned, &options),
            });
            for hazard in witness.as_ref().and_then(|it| self.hazards_in(it)).unwrap_or_default() {
                self.findings.retain(|it| it.is_calm || !it.hazard.is_like(&hazard));
                let (when, needs, witness) = (when.clone(), needs.clone(), witness.clone());
                self.findings.push(Finding {
                    hazard,
                    grade: Grade::Warning,
                    when,
                    needs,
                    witness,
                    is_calm: false,
                });
            }
        }
    }

    /// The new ones of the entry, once it has been given something else.
    fn hazards_in(&mut self, launch: &Launch) -> Option<Vec<Hazard>> {
        let (program, inputs, options) = (launch.program(), &launch.inputs, self.trials.options);
        let units = program.spread(inputs, INVOCATIONS).ok()?;
        let readings = program.gauge(inputs, &options, &units, &FixedBitSet::new()).ok()?;
        self.trials.spent += readings.effort;
        self.reached.union_with(&readings.reached);
        (readings.is_finished && readings.is_suspect).then_some(())?;
        let goals = self.trials.goals.all().iter().zip(&readings.goals);
        let met = goals
            .filter(|(goal, it)| it.met_in.is_some() && is_downstream(&self.case.launch, goal));
        let new = met
            .map(|it| it.0.operation)
            .filter(|&it| self.grade_at(it) < Some(Grade::Warning))
            .dedup()
            .collect_vec();
        self.trials.spent += RANGED_COST * readings.effort * new.len() as u64;
        let confirmed = |operation| {
            let found = program.witness(inputs, &options, &units, Some(operation)).ok()?;
            let mut hazard = found.into_iter().find(|it| !it.advisory)?;
            respell(&self.case.shader, &mut hazard);
            Some(Hazard { count: 0, ..hazard })
        };
        Some(new.into_iter().filter_map(confirmed).collect())
    }
}

/// Whether a goal is a hazard that something upstream bears on. An exact 0 is a coincidence of some varying and some pixel.
fn is_downstream(launch: &Launch, goal: &Goal) -> bool {
    let is_fed = |&source: &Source| match source {
        Source::Argument(_) => launch.vertex.is_some() && !goal.is_exact,
        _ => launch.setup.inheritance.reaches(source),
    };
    goal.aim.is_hazard() && goal.data.iter().any(is_fed)
}

/// The nearest first.
fn upstream(launch: &Launch) -> Vec<Upstream<'_>> {
    let steps = launch.description().before.iter().flat_map(|it| &it.launches).rev();
    let steps = steps.flat_map(|it| [it].into_iter().chain(it.vertex.iter().map(|it| &it.launch)));
    let own =
        launch.vertex.iter().map(|it| Upstream { launch: &it.launch, is_own_vertex_shader: true });
    own.chain(steps.map(|launch| Upstream { launch, is_own_vertex_shader: false })).collect()
}

/// Each with the index of its launch. Every input has its first turn before any has its second.
fn turns(launch: &Launch, all: &[Upstream], trials: &[Trials]) -> Vec<(usize, Changes)> {
    let dials = trials
        .iter()
        .enumerate()
        .flat_map(|(at, it)| it.dials.all.iter().enumerate().map(move |it| (at, it)));
    // What the fragment shader shares with its vertex shader has been turned already.
    let is_shared =
        |key: &[String]| launch.inputs().iter().any(|it| it.is_read && key.starts_with(&it.key));
    let dials = dials.filter(|&(at, (_, dial))| {
        !dial.is_size()
            && dial.numbers.columns == 1
            && !(all[at].is_own_vertex_shader && is_shared(&dial.key))
    });
    let turns = dials.unique_by(|it| &it.1.1.key).flat_map(|(at, (index, dial))| {
        let usual = dial
            .values()
            .into_iter()
            .filter(|ends| dial.is_usual(ends, Bearing::Data(HazardKind::Domain)));
        usual.enumerate().map(move |(rank, ends)| (rank, (at, Changes::from([(index, ends)]))))
    });
    turns.sorted_by_key(|it| it.0).map(|it| it.1).collect()
}

fn cost(launch: &Launch, turned: Upstream) -> u64 {
    match &launch.description().before {
        Some(before) if !turned.is_own_vertex_shader => PER_INVOCATION * before.invocations,
        _ => PER_VERTEX * turned.launch.invocations() + PER_PIXEL * launch.invocations(),
    }
}
