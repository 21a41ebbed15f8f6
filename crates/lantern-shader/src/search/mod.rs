//! Hunts for the inputs that break a shader.
//!
//! It starts from the calm inputs, on which adapters are judged, and turns the [dials](crate::dials): all that is
//! made up, or given as a range. Each [trial](crate::trials) is a plain run of a few invocations.
//!
//! 1. [`pursuit`] goes after each side of a branch that no trial has taken, and after each risky operation.
//! 2. [`counts`] tries counts that are no multiple of a workgroup, and [`sizes`] other targets.
//! 3. [`views`] derives ranges where new lines have been reached, and in a few settings such as an hour's time.
//! 4. [`upstream`] turns the dials of a draw's vertex shader, and of earlier steps.
//!
//! Values that real programs meet come first. What a trial meets is [shrunk](shrink), is confirmed
//! in [`finding`], and gets its [`grade`]. The hazards of the [`calm`] inputs get theirs first.
//!
//! The budget counts instructions and not time, so every machine finds the same.

mod calm;
mod counts;
mod finding;
mod grade;
mod pursuit;
mod rows;
mod shrink;
mod sizes;
mod upstream;
mod views;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use lantern_interp::{Aim, Bounds, Goal, Hazard, OperationId};
use naga::Span;

pub(crate) use self::finding::Finding;
pub(crate) use self::grade::Grade;
use self::pursuit::Step;
use crate::ShaderCase;
use crate::dials::{Bearing, Changes, Class};
use crate::read::Files;
use crate::trials::{Trial, Trials};

/// In simple instructions of one invocation.
const BUDGET: f64 = 3e8;
/// A goal is tried again from nearer trials at most so often.
const ROUNDS: usize = 4;

/// What has come of a search.
#[derive(Default)]
pub(crate) struct Outcome {
    /// The hazards of the calm inputs in their order, and then the others.
    pub(crate) findings: Vec<Finding>,
    /// By stretch of statements.
    pub(crate) reached: FixedBitSet,
    /// The operations that could be a hazard.
    pub(crate) risks: usize,
    /// Those of them that were run and gone after.
    pub(crate) tried: usize,
    pub(crate) trials: u64,
    pub(crate) is_cut_short: bool,
}

/// Which values may be tried.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Tier {
    /// Those that real programs meet.
    Usual,
    Any,
}

/// How far the trials of one tier have come toward a goal.
#[derive(Clone, Default)]
struct Approach {
    first: Option<Rc<Trial>>,
    nearest: Option<Rc<Trial>>,
    met: Option<Rc<Trial>>,
    /// How often a trial that met it was followed up.
    strikes: u32,
}

/// The dials that a goal depends on.
struct Wires {
    /// With the components that take part.
    data: BTreeMap<usize, Vec<usize>>,
    control: Vec<usize>,
}

struct Search<'a> {
    case: &'a ShaderCase,
    trials: Trials<'a>,
    calm: Rc<Trial>,
    /// By tier, and by goal.
    approaches: [Vec<Approach>; 2],
    /// By goal.
    wires: Vec<Wires>,
    pursued: HashSet<(usize, Tier, Step, *const Trial)>,
    tried: BTreeSet<OperationId>,
    /// The usual trials that took a side of a branch first.
    pioneers: Vec<Rc<Trial>>,
    reached: FixedBitSet,
    findings: Vec<Finding>,
    /// The loops that have been taken to have no end.
    endless: Vec<Span>,
    /// What may have been spent by the end of this stage.
    limit: u64,
    overdraft: u64,
    is_cut_short: bool,
}

/// Grades the `calm` hazards, and looks for others. `bounds` are those of the calm inputs.
pub(crate) fn search(case: &ShaderCase, calm: &[Hazard], bounds: &Bounds) -> Outcome {
    let (launch, setup) = (&case.launch, &case.launch.setup);
    let files = Files::only(setup.files.clone());
    let shader = (&*launch.code, &*setup.interface, &*setup.draft);
    let mut trials =
        Trials::new(shader, (&setup.choices, &launch.inputs), &files, case.policy.options());
    let goals = trials.goals.all();
    let risks: BTreeSet<_> =
        goals.iter().filter(|it| it.aim.is_hazard()).map(|it| it.operation).collect();
    let risks = |tried: &BTreeSet<_>| (risks.len(), risks.intersection(tried).count());
    let budget = (BUDGET * case.policy.search) as u64;
    let has_dials = trials.dials.all.iter().any(|it| it.class != Class::Target)
        || sizes::is_target_free(launch)
        || !setup.inheritance.names.is_empty()
        || launch.vertex.is_some();
    let is_needed = bounds.values.finished && has_dials && (budget > 0 || !calm.is_empty());
    let first = is_needed.then(|| trials.calm()).flatten();
    let mut search = first.map(|first| Search::new(case, trials, first));
    let grade = |hazard| {
        search
            .as_mut()
            .map_or_else(|| Finding::at_a_glance(launch, hazard), |it| it.grade_calm(hazard))
    };
    let findings = calm.iter().map(grade).collect();
    let Some(mut search) = search.filter(|_| budget > 0) else {
        let holds = |statement: &Span, goal: &Goal| {
            statement
                .to_range()
                .zip(goal.span.to_range())
                .is_some_and(|(it, own)| it.contains(&own.start))
        };
        let run = goals.iter().filter(|goal| !bounds.unreached.iter().any(|it| holds(it, goal)));
        let (risks, tried) = risks(&run.map(|it| it.operation).collect());
        return Outcome { findings, risks, tried, ..Outcome::default() };
    };
    search.findings = findings;
    search.run(budget, &bounds.unreached);
    let (risks, tried) = risks(&search.tried);
    let Search { findings, reached, trials, is_cut_short, .. } = search;
    Outcome { findings, reached, risks, tried, trials: trials.count, is_cut_short }
}

impl<'a> Search<'a> {
    fn new(case: &'a ShaderCase, trials: Trials<'a>, calm: Rc<Trial>) -> Self {
        let (goals, dials) = (trials.goals.all(), &trials.dials);
        let wires = goals.iter().map(|it| Wires {
            data: dials.wired_to(&it.data),
            control: dials.wired_to(&it.control).into_keys().collect(),
        });
        Self {
            case,
            approaches: [0; 2].map(|_| vec![Approach::default(); goals.len()]),
            wires: wires.collect(),
            trials,
            calm,
            pursued: HashSet::new(),
            tried: BTreeSet::new(),
            pioneers: Vec::new(),
            reached: FixedBitSet::new(),
            findings: Vec::new(),
            endless: Vec::new(),
            limit: 0,
            overdraft: 0,
            is_cut_short: false,
        }
    }

    /// Each stage has a share of the budget, so that none is starved. What they leave goes round again.
    fn run(&mut self, budget: u64, unreached: &[Span]) {
        let start = self.trials.spent;
        let until = |search: &mut Self, share: f64| {
            search.case.policy.observer.announce("searching for inputs", 0.6 + 0.05 * share as f32);
            search.limit = start.saturating_add((share * budget as f64) as u64);
        };
        if self.trials.dials.all.iter().any(|it| it.is_uniform() && it.is_float()) {
            self.trials.dials.note_clocks(&self.trials.goals.phases(&self.trials.code.program));
        }
        self.overdraft = start.saturating_add(budget.saturating_mul(2));
        self.absorb(&self.calm.clone());
        self.pioneers.clear();
        until(self, 0.2);
        self.try_targets();
        self.try_counts();
        until(self, 0.3);
        self.try_full_rows();
        let stages = [
            (Tier::Usual, Aim::is_side as fn(_) -> _, 0.35),
            (Tier::Usual, Aim::is_hazard, 0.5),
            (Tier::Any, Aim::is_hazard, 0.65),
            (Tier::Any, Aim::is_side, 0.75),
        ];
        for (tier, is_wanted, share) in stages {
            until(self, share);
            self.pursue_all(tier, is_wanted);
        }
        until(self, 0.85);
        self.try_upstream();
        until(self, 0.9);
        self.look_at_views(unreached);
        until(self, 1.0);
        self.is_cut_short = false;
        for tier in [Tier::Usual, Tier::Any] {
            self.pursue_all(tier, |aim| aim != Aim::Outcome);
        }
    }

    fn has_budget(&mut self) -> bool {
        self.is_cut_short |= self.trials.spent >= self.limit;
        self.trials.spent < self.limit
    }

    /// What has been met is followed up past a stage's end, but not for ever.
    fn can_overdraw(&mut self) -> bool {
        self.is_cut_short |= self.trials.spent >= self.overdraft;
        self.trials.spent < self.overdraft
    }

    /// Makes a trial if the budget allows, and learns from it. An array that it overruns is then made to fit, so
    /// that this hides nothing.
    fn attempt(&mut self, changes: &Changes) -> Option<Rc<Trial>> {
        let is_new = !self.trials.is_known(changes);
        let trial = (!is_new || self.has_budget()).then(|| self.trials.run(changes))??;
        self.absorb(&trial);
        if let Some(fitted) =
            self.lengthened(&trial).filter(|it| is_new && !self.trials.is_known(it))
            && let Some(trial) = self.trials.run(&fitted)
        {
            self.absorb(&trial);
        }
        Some(trial)
    }

    fn absorb(&mut self, trial: &Rc<Trial>) {
        if trial.is_absorbed.replace(true) {
            return;
        }
        self.reached.union_with(&trial.readings.reached);
        let is_usual = self.is_usual(&trial.changes, |_| Bearing::Control);
        let tiers = if is_usual { &[Tier::Usual, Tier::Any][..] } else { &[Tier::Any] };
        let mut is_pioneer = false;
        for (goal, reading) in trial.readings.goals.iter().enumerate().filter(|it| it.1.is_visited)
        {
            let aim = self.trials.goals[goal].aim;
            for &tier in tiers {
                let Approach { first, nearest, met, .. } =
                    &mut self.approaches[tier as usize][goal];
                first.get_or_insert_with(|| trial.clone());
                let distance =
                    |it: &Trial| it.readings.goals[goal].margin.map_or(f64::INFINITY, f64::abs);
                if nearest.as_ref().is_none_or(|it| distance(trial) < 0.5 * distance(it)) {
                    *nearest = Some(trial.clone());
                }
                if reading.met_in.is_some() && met.is_none() && !aim.is_hazard() {
                    *met = Some(trial.clone());
                    is_pioneer |= tier == Tier::Usual && aim.is_side();
                }
            }
            if reading.met_in.is_some() && aim.is_hazard() {
                self.follow_up(goal, trial, tiers[0]);
            }
            self.trials.watched.set(goal, self.is_open(goal, Tier::Usual));
        }
        self.pioneers.extend((is_pioneer && trial.readings.is_finished).then(|| trial.clone()));
        self.follow_up_loop(trial);
    }

    fn is_open(&self, goal: usize, tier: Tier) -> bool {
        const MOST_STRIKES: u32 = 12;
        let approach = &self.approaches[tier as usize][goal];
        approach.met.is_none() && approach.strikes < MOST_STRIKES
    }

    fn is_usual(&self, changes: &Changes, bearing: impl Fn(usize) -> Bearing) -> bool {
        changes
            .iter()
            .all(|(&dial, ends)| self.trials.dials.all[dial].is_usual(ends, bearing(dial)))
    }
}
