//! How far the legal errors of earlier steps move a later one's result.
//!
//! A reference of the end result has had other values in between than the CPU has. So the chain is run again with each
//! value in between at an end of its range, and the reference may be as far off as any of those runs is.

use lantern_interp::{At, Bounded, Bounds, Options};
use lantern_verdict::{Bound, Class, Numbers};

use super::{Chain, Trouble, Turn};
use crate::view::View;
use crate::{Actual, Open, Policy};

/// The first two take all values down, and all up. The others toss a coin for each.
const RUNS: u64 = 6;

/// For each output and value, the furthest below and above the CPU's that it has been.
#[derive(Default)]
pub struct Drift(Vec<Vec<[f32; 2]>>);

impl Chain {
    /// Of the outputs of a turn.
    pub fn drift(&self, turn: Turn, policy: &Policy, open: Open) -> Result<Drift, Trouble> {
        let (turns, options) =
            (&self.turns[..=turn.index], Options { is_exhaustive: true, ..policy.options() });
        let ideals =
            turns.iter().map(|&it| self.launch(it, None, open)).collect::<Result<Vec<_>, _>>()?;
        let bounds = |(at, launch): (&Turn, &crate::Launch)| {
            launch.bounds(&options).map_err(|it| Trouble::Case(at.step, it))
        };
        let earlier = turns
            .iter()
            .zip(&ideals)
            .take(turn.index)
            .map(bounds)
            .collect::<Result<Vec<_>, _>>()?;
        let is_exact = |it: &Bounds| {
            it.ranges.iter().flat_map(|it| it.ranged()).all(|it| offsets(it.1) == [0.0; 2])
        };
        if earlier.iter().all(is_exact) {
            return Ok(Drift::default());
        }
        let (plain, _) = self.run(turn, &ideals[turn.index], None)?;
        let mut drift =
            Drift(plain.outputs.iter().map(|it| vec![[0.0; 2]; it.values.len()]).collect());
        for run in 0..RUNS {
            let (mut store, mut random) =
                (self.first_station().store, fastrand::Rng::with_seed(run));
            for (&at, ideal) in turns.iter().zip(&ideals) {
                let launch = self.launch_on(at, &store, Some(ideal), open);
                // Errors that leave a step with nothing to do say nothing of the others.
                let Ok((launch, (values, mut actual))) =
                    launch.and_then(|it| Ok((it.clone(), self.run(at, &it, None)?)))
                else {
                    break;
                };
                let Some(bounds) = earlier.get(at.index) else {
                    drift.take_in(&Actual::plain(&plain), &actual);
                    break;
                };
                for (values, ranges) in actual.0.iter_mut().zip(&bounds.ranges) {
                    let mut side = || if run < 2 { run as usize } else { random.bool().into() };
                    *values = Numbers::from_iter(
                        values
                            .iter()
                            .zip(0..ranges.count())
                            .map(|(it, index)| it + offsets(ranges.bound_in_order(index))[side()]),
                    );
                }
                store =
                    store.after(&self.steps[at.step].name, &View::all(&launch, &values), &actual);
            }
        }
        Ok(drift)
    }
}

/// From the plain value to the ends of its range. What has none is a fault of its own step.
fn offsets(Bound { expected, low, high, .. }: Bound) -> [f64; 2] {
    if (high - low).is_finite() { [low - expected, high - expected] } else { [0.0; 2] }
}

impl Drift {
    fn take_in(&mut self, plain: &Actual, other: &Actual) {
        for ((all, plain), other) in self.0.iter_mut().zip(&plain.0).zip(&other.0) {
            for ([below, above], (plain, other)) in
                all.iter_mut().zip(plain.iter().zip(other.iter()))
            {
                (*below, *above) =
                    (below.max((plain - other) as f32), above.max((other - plain) as f32));
            }
        }
    }

    /// What a reference says of a value, widened so that it meets the CPU's range if it meets that of any of those runs.
    pub(crate) fn widened(&self, (output, index): At, bound: Bound) -> Option<Bound> {
        let own = self
            .0
            .get(output)
            .map(|it| it[index])
            .filter(|&it| it != [0.0; 2] && bound.class != Class::Untouched)?;
        let [below, above] = own.map(|it| f64::from(it.next_up()));
        Some(Bound { low: bound.low - above, high: bound.high + below, gaps: 0, ..bound })
    }
}
