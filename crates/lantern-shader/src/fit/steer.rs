//! Steers made-up uniforms away from values that leave a whole run undefined, such as a `near` equal to `far`.
//!
//! Such a run would show an adapter nothing, and would hide every hazard behind that one. The search then
//! finds the edge again, and says what the shader assumes.

use std::rc::Rc;

use itertools::Itertools;
use lantern_interp::{Aim, Goal, HazardKind, Reading};

use crate::dials::{Changes, Class, Dial, Ends};
use crate::trials::{Trial, Trials};

const BUDGET: u64 = 1 << 25;
/// What a uniform is multiplied by.
const FACTORS: [f64; 5] = [0.25, 4.0, -1.0, 1.0 / 16.0, 16.0];

/// The changes that leave the fewest operations undefined in all invocations.
pub(super) fn steer(trials: &mut Trials) -> Changes {
    trials.watched.clear();
    let Some(mut best) = trials.calm() else { return Changes::new() };
    let mut stubborn = Vec::new();
    while let Some(goal) = undefined(trials, &best).into_iter().find(|it| !stubborn.contains(it)) {
        stubborn.push(goal);
        best = mended(trials, &best, goal).unwrap_or(best);
    }
    best.changes.clone()
}

/// In all invocations or, if a kernel's data may have to be positive there, in any.
fn undefined(trials: &Trials, trial: &Trial) -> Vec<usize> {
    let is_undefined = |(goal, reading): (&Goal, &Reading)| match goal.aim {
        Aim::Hazard(HazardKind::Domain | HazardKind::Overflow) => {
            reading.is_everywhere || reading.met_in.is_some() && takes_positive_data(trials, goal)
        }
        _ => false,
    };
    trials.goals.all().iter().zip(&trial.readings.goals).positions(is_undefined).collect()
}

fn takes_positive_data(trials: &Trials, goal: &Goal) -> bool {
    let is_data = |dial: usize| trials.dials.all[dial].class == Class::Data;
    goal.needs_a_sign() && trials.dials.wired_to(&goal.data).into_keys().any(is_data)
}

fn mended(trials: &mut Trials, best: &Trial, goal: usize) -> Option<Rc<Trial>> {
    let known = undefined(trials, best);
    for (dial, components) in trials.dials.wired_to(&trials.goals[goal].data) {
        let own = &trials.dials.all[dial];
        let values = match own.class {
            _ if !own.is_float() || own.given.is_some() => continue,
            Class::Uniform if best.readings.goals[goal].is_everywhere => {
                others(own, trials.dials.ends(&best.changes, dial), &components)
            }
            Class::Data if takes_positive_data(trials, &trials.goals[goal]) => {
                vec![vec![[0.05, 1.0]; own.calm.len()]]
            }
            _ => continue,
        };
        for ends in values {
            let changes = trials.dials.with(&best.changes, dial, ends);
            let Some(trial) = (trials.spent < BUDGET).then(|| trials.run(&changes))? else {
                continue;
            };
            let reading = trial.readings.goals[goal];
            // One that was hidden behind this goal is no fault of the change.
            let is_new = |it: usize| !known.contains(&it) && best.readings.goals[it].is_visited;
            if reading.is_visited
                && reading.met_in.is_none()
                && trial.readings.is_finished
                && !undefined(trials, &trial).into_iter().any(is_new)
            {
                return Some(trial);
            }
        }
    }
    None
}

/// The whole dial is scaled first, and then each component alone. A 0 is moved instead.
fn others(dial: &Dial, now: &Ends, components: &[usize]) -> Vec<Ends> {
    let scaled = |only: Option<usize>, factor: f64| {
        let scale = |(at, ends): (usize, &[f64; 2])| match only {
            Some(only) if only != at => *ends,
            Some(_) if ends[0] == 0.0 => [factor; 2],
            _ => ends.map(|end| end * factor),
        };
        dial.held(now.iter().enumerate().map(scale).collect())
    };
    let parts = std::iter::once(None).chain(components.iter().copied().map(Some));
    parts.flat_map(|only| FACTORS.map(|factor| scaled(only, factor))).collect()
}
