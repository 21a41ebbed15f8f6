//! Goes after one goal, by turning the dials that it depends on.

use std::rc::Rc;

use itertools::Itertools;
use lantern_interp::{Aim, HazardKind};

use super::{ROUNDS, Search, Tier, Wires};
use crate::dials::{Bearing, Changes, Class, Dial, Ends, Turn};
use crate::make_up::Meaning;
use crate::trials::Trial;

/// So many components are solved for, for one goal, each in at most so many trials.
const MOST_UNKNOWNS: usize = 12;
const MOST_SECANTS: usize = 5;
const DIRECTIONS: usize = 12;

/// The ways to go after a goal, the cheapest first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Step {
    /// All the dials of its data make the same turn.
    Together,
    /// Each of them takes each of its values.
    Each,
    /// Each component of them does.
    Components,
    /// All the vectors among them point one way.
    Parallel,
    /// Each component follows the goal's margin to where that is 0.
    Solve,
    /// Each dial that steers a branch on the way takes each of its values.
    Control,
}

impl Search<'_> {
    /// Every goal gets a cheap step before any gets a dear one.
    pub(super) fn pursue_all(&mut self, tier: Tier, is_wanted: fn(Aim) -> bool) {
        let goals = self.trials.goals.all().iter().positions(|it| is_wanted(it.aim)).collect_vec();
        for round in 0..ROUNDS * 2 {
            let before = self.trials.count;
            for step in [
                Step::Together,
                Step::Each,
                Step::Components,
                Step::Parallel,
                Step::Solve,
                Step::Control,
            ] {
                for &goal in &goals {
                    self.pursue(goal, (tier, step), round.is_multiple_of(2));
                }
            }
            if !self.has_budget() || round > 0 && self.trials.count == before {
                break;
            }
        }
    }

    /// From the first trial that came to it, or else from the nearest.
    fn pursue(&mut self, goal: usize, (tier, step): (Tier, Step), is_from_first: bool) {
        let approach = &self.approaches[tier as usize][goal];
        let base = if is_from_first { &approach.first } else { &approach.nearest };
        let Some(base) = base.clone() else { return };
        let own = &self.trials.goals[goal];
        if !self.is_open(goal, tier) {
            self.tried.insert(own.operation);
            return;
        }
        for &test in &own.tests {
            if self.is_open(goal, tier) {
                self.pursue(test, (tier, step), is_from_first);
            }
        }
        let key = (goal, tier, step, Rc::as_ptr(&base));
        if !self.has_budget()
            || !own.tests.is_empty() && self.splice(goal, tier, &base)
            || self.pursued.contains(&key)
        {
            return;
        }
        match step {
            Step::Solve => self.solve_each(goal, tier, &base),
            _ => {
                for changes in self.candidates(goal, step, &base.changes) {
                    if self.is_open(goal, tier) && self.suits(goal, tier, &base.changes, &changes) {
                        self.attempt(&changes);
                    }
                }
            }
        }
        if self.has_budget() {
            self.pursued.insert(key);
            self.tried.insert(own.operation);
        }
    }

    /// Whether all that `changes` add to `base` belongs to the tier.
    fn suits(&self, goal: usize, tier: Tier, base: &Changes, changes: &Changes) -> bool {
        let bearing = |dial: usize| match self.trials.goals[goal].aim {
            Aim::Hazard(kind) if self.wires[goal].data.contains_key(&dial) => Bearing::Data(kind),
            _ => Bearing::Control,
        };
        let mut added = changes.iter().filter(|&(dial, ends)| base.get(dial) != Some(ends));
        tier == Tier::Any
            || added.all(|(&dial, ends)| self.trials.dials.all[dial].is_usual(ends, bearing(dial)))
    }

    fn candidates(&self, goal: usize, step: Step, base: &Changes) -> Vec<Changes> {
        let (dials, Wires { data, control }) = (&self.trials.dials, &self.wires[goal]);
        let each = |&dial: &usize| {
            dials.all[dial].values().into_iter().map(move |it| dials.with(base, dial, it))
        };
        match step {
            Step::Together if data.len() > 1 => {
                // Uniforms of 0 often leave all undefined before it, and would hide what the others do.
                let turned = |turn: Turn, spares_uniforms: bool| {
                    let chosen = data.keys().filter(|&&it| {
                        !(dials.all[it].is_size() || spares_uniforms && dials.all[it].is_uniform())
                    });
                    let all =
                        chosen.filter_map(|&dial| Some((dial, dials.all[dial].turned(turn)?)));
                    all.fold(base.clone(), |changes, (dial, ends)| dials.with(&changes, dial, ends))
                };
                Turn::ALL
                    .into_iter()
                    .flat_map(|turn| [true, false].map(|it| turned(turn, it)))
                    .collect()
            }
            Step::Together | Step::Each => data.keys().flat_map(each).collect(),
            Step::Components => {
                let vectors =
                    data.iter().filter(|(dial, _)| matches!(dials.all[**dial].calm.len(), 2..=4));
                let of_dial = |(&dial, components): (&usize, &Vec<usize>)| {
                    let parts =
                        dials.all[dial].values().into_iter().cartesian_product(components.clone());
                    parts.map(move |(ends, at)| {
                        dials.with(base, dial, with_part(dials.ends(base, dial), at, ends[at]))
                    })
                };
                vectors.flat_map(of_dial).collect()
            }
            Step::Parallel => self.parallel(goal, base),
            Step::Control if self.trials.goals[goal].aim != Aim::Side => {
                let is_own = |dial: &&usize| self.is_worth_steering(goal, **dial);
                control.iter().filter(is_own).flat_map(each).collect()
            }
            Step::Control | Step::Solve => Vec::new(),
        }
    }

    /// The product of two unit vectors that are parallel rounds to more than 1 for about one direction in four.
    fn parallel(&self, goal: usize, base: &Changes) -> Vec<Changes> {
        let (dials, own) = (&self.trials.dials, &self.trials.goals[goal]);
        let is_vector = |dial: &Dial| {
            dial.is_float()
                && dial.class != Class::Texels
                && dial.numbers.columns == 1
                && dial.numbers.rows > 2
        };
        let vectors = self.wires[goal]
            .data
            .keys()
            .copied()
            .filter(|&it| is_vector(&dials.all[it]))
            .collect_vec();
        let mut random = fastrand::Rng::with_seed(0);
        let along = |_| {
            let direction = [0; 3].map(|_| f64::from(random.u32(1..100)) / 100.0);
            vectors.iter().fold(base.clone(), |changes, &at| {
                // The eye looks at the origin.
                let dial = &dials.all[at];
                let length =
                    if dial.meaning == Meaning::Position && !dial.is_uniform() { 0.0 } else { 1.0 };
                let ends =
                    direction.iter().map(|it| [it * length; 2]).chain(dial.calm.get(3).copied());
                dials.with(&changes, at, dial.held(ends.collect()))
            })
        };
        let is_worth_it = own.aim == Aim::Hazard(HazardKind::Domain)
            && !own.is_exact
            && (2..=4).contains(&vectors.len());
        (0..if is_worth_it { DIRECTIONS } else { 0 }).map(along).collect()
    }

    /// Most branches are goals of their own. What is left are the bounds of loops, and whole modes.
    fn is_worth_steering(&self, goal: usize, dial: usize) -> bool {
        let dial = &self.trials.dials.all[dial];
        !dial.is_size()
            && (!dial.uses.limits.is_empty()
                || !dial.is_float() && dial.is_uniform()
                || self.wires[goal].data.is_empty())
    }

    /// Joins the trials that turned the comparisons of a truth: one at a time, and then all of one outcome.
    /// Gives whether that meets the goal.
    fn splice(&mut self, goal: usize, tier: Tier, base: &Trial) -> bool {
        let tests = self.trials.goals[goal].tests.iter().enumerate();
        let wanted = tests.filter(|&(_, &test)| base.readings.goals[test].met_in.is_none());
        let turned = wanted
            .filter_map(|(at, &test)| {
                Some((at % 2, self.approaches[tier as usize][test].met.clone()?))
            })
            .collect_vec();
        let joined = |keeps: &dyn Fn(usize, usize) -> bool| {
            let kept = turned.iter().enumerate().filter(|(at, (outcome, _))| keeps(*at, *outcome));
            let mut changes = base.changes.clone();
            for (dial, ends) in kept.flat_map(|(_, (_, trial))| &trial.changes) {
                let (calm, known) = (
                    &self.trials.dials.all[*dial].calm,
                    changes.entry(*dial).or_insert(ends.clone()),
                );
                (0..ends.len())
                    .filter(|&at| ends[at] != calm[at])
                    .for_each(|at| known[at] = ends[at]);
            }
            changes
        };
        let alone = (0..turned.len()).map(|only| joined(&|at, _| at == only));
        for changes in [1, 0]
            .map(|only| joined(&|_, outcome| outcome == only))
            .into_iter()
            .chain(alone)
            .collect_vec()
        {
            if self.is_open(goal, tier) {
                self.attempt(&changes);
            }
        }
        !self.is_open(goal, tier)
    }

    fn solve_each(&mut self, goal: usize, tier: Tier, base: &Trial) {
        let dials = &self.trials.dials.all;
        let wires = self.wires[goal]
            .data
            .iter()
            .flat_map(|(&dial, all)| all.iter().map(move |&at| (dial, at)));
        let unknowns = wires.filter(|it| !dials[it.0].is_size());
        let unknowns = unknowns
            .sorted_by_key(|it| (dials[it.0].numbers.columns, dials[it.0].calm.len()))
            .take(MOST_UNKNOWNS);
        if base.readings.goals[goal].margin.is_some() {
            unknowns
                .collect_vec()
                .into_iter()
                .for_each(|unknown| _ = self.solve(goal, tier, &base.changes, unknown));
        }
    }

    /// The secant method, and then a step past the root, since most edges must be crossed.
    fn solve(
        &mut self,
        goal: usize,
        tier: Tier,
        base: &Changes,
        (dial, at): (usize, usize),
    ) -> Option<()> {
        let now = self.trials.dials.ends(base, dial).clone();
        let is_float = self.trials.dials.all[dial].is_float();
        let point = |search: &mut Self, value: f64| {
            let ends = search.trials.dials.all[dial].held(with_part(&now, at, [value; 2]));
            let (value, changes) = (ends[at][0], search.trials.dials.with(base, dial, ends));
            (search.is_open(goal, tier) && search.suits(goal, tier, base, &changes))
                .then_some(())?;
            Some((value, search.attempt(&changes)?.readings.goals[goal].margin?))
        };
        let start = now[at][0].midpoint(now[at][1]);
        let mut old = point(self, start)?;
        let nudged = if is_float {
            [0.875 * old.0 + 0.015625, 1.125 * old.0 + 0.015625]
        } else {
            [old.0 + 8.0, old.0 - 1.0]
        };
        let mut new =
            nudged.into_iter().find_map(|it| point(self, it).filter(|it| it.1 != old.1))?;
        for _ in 0..MOST_SECANTS {
            let root = new.0 - new.1 * (new.0 - old.0) / (new.1 - old.1);
            (root.is_finite() && root.abs() < 1e9).then_some(())?;
            let past = if is_float { 0.25 * (root - start) } else { (root - start).signum() };
            let found = point(self, root);
            if found.is_none_or(|it| it.1.abs() <= 0.25 * new.1.abs().min(old.1.abs())) {
                point(self, root + past);
            }
            (old, new) =
                (new, found.filter(|it| it.1 != 0.0 && it.1.abs() < new.1.abs().max(old.1.abs()))?);
        }
        None
    }
}

pub(super) fn with_part(ends: &Ends, at: usize, part: [f64; 2]) -> Ends {
    let mut ends = ends.clone();
    ends[at] = part;
    ends
}
