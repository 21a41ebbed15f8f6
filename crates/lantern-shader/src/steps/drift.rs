//! How far the legal errors of earlier steps move a later one's result.
//!
//! A reference of the end result has had other values in between than the CPU has. So the chain is run again with each
//! value in between at an end of its range, and the reference may be as far off as any of those runs is. A few runs
//! explain most references. A value that they do not explain gets many more, before it is said to differ.

use std::ops::Range;
use std::sync::OnceLock;

use lantern_interp::{At, Bounded, Bounds, Options, Selection};
use lantern_sampling::Kind;
use lantern_verdict::{Bound, Class, Numbers};

use super::{Chain, Trouble, Turn, open_nothing};
use crate::view::View;
use crate::{Actual, Launch, Open, Policy};

const FEW_RUNS: u64 = 6;
const MANY_RUNS: u64 = 64;
/// Of a million values, some stray further than they have in any of the many runs.
const HEADROOM: f32 = 2.0;

/// For each output and value, the furthest below and above the CPU's that it has been.
#[derive(Clone, Default)]
pub(crate) struct Offsets(Vec<Vec<[f32; 2]>>);

/// Of the outputs of one turn.
#[derive(Default)]
pub struct Drift {
    /// None if all that comes before is exact.
    runs: Option<Runs>,
    usual: Offsets,
    many: OnceLock<Offsets>,
}

struct Runs {
    chain: Chain,
    /// Of each turn up to the last, on the CPU.
    ideals: Vec<Launch>,
    /// Of each before the last.
    bounds: Vec<Bounds>,
    /// Among those.
    first_inexact: usize,
    /// What the last gives.
    plain: Actual,
}

impl Chain {
    /// Of the outputs of a turn.
    pub fn drift(&self, turn: Turn, policy: &Policy, open: Open) -> Result<Drift, Trouble> {
        let (turns, options) =
            (&self.turns[..=turn.index], Options { is_exhaustive: true, ..policy.options() });
        let ideals =
            turns.iter().map(|&it| self.launch(it, None, open)).collect::<Result<Vec<_>, _>>()?;
        let bounds = |(at, launch): (&Turn, &Launch)| {
            launch.bounds(&options).map_err(|it| Trouble::Case(at.step, it))
        };
        let bounds = turns
            .iter()
            .zip(&ideals)
            .take(turn.index)
            .map(bounds)
            .collect::<Result<Vec<_>, _>>()?;
        let Some(first_inexact) = bounds.iter().position(|it| !is_exact(it)) else {
            return Ok(Drift::default());
        };
        let (_, plain) = self.run(turn, &ideals[turn.index], None)?;
        let none = Offsets(plain.0.iter().map(|it| vec![[0.0; 2]; it.len()]).collect());
        let runs =
            Runs { chain: self.anew(self.settled.clone()), ideals, bounds, first_inexact, plain };
        Ok(Drift { usual: runs.spread(none, 0..FEW_RUNS), runs: Some(runs), many: OnceLock::new() })
    }
}

impl Runs {
    fn spread(&self, mut offsets: Offsets, runs: Range<u64>) -> Offsets {
        runs.filter_map(|run| self.result(run)).for_each(|it| offsets.take_in(&self.plain, &it));
        offsets
    }

    /// None if the errors leave a step with nothing to do, which says nothing of the others.
    fn result(&self, run: u64) -> Option<Actual> {
        let (chain, mut random) = (&self.chain, fastrand::Rng::with_seed(run));
        let mut store = chain.first_station().store;
        for (&at, ideal) in chain.turns.iter().zip(&self.ideals) {
            let launch = chain.launch_on(at, &store, Some(ideal), &open_nothing).ok()?;
            let (values, mut actual) = chain.run(at, &launch, None).ok()?;
            let Some(bounds) = self.bounds.get(at.index) else { return Some(actual) };
            // With other inputs, a value that had one code may lie near the next.
            let may_round = run >= FEW_RUNS && at.index > self.first_inexact;
            for ((own, ranges), output) in
                actual.0.iter_mut().zip(&bounds.ranges).zip(&values.outputs)
            {
                let format = output.format.filter(|it| may_round && it.kind() == Kind::Float);
                let moved = |(value, index): (f64, usize)| {
                    let bound = ranges.bound_in_order(index);
                    let (least, share) = format
                        .filter(|_| bound.class != Class::Untouched)
                        .map_or((0.0, 0.0), |it| it.step(index % it.channels()));
                    let ([down, up], code) = (offsets(bound), least + share * value.abs());
                    value + pick(run, [down.min(-code), up.max(code)], &mut random)
                };
                *own = Numbers::from_iter(own.iter().zip(0..ranges.count()).map(moved));
            }
            store = store.after(&chain.steps[at.step].name, &View::all(&launch, &values), &actual);
        }
        None
    }
}

/// The far end turns all values of a pixel together, as an edge that goes the other way does.
fn pick(run: u64, [down, up]: [f64; 2], random: &mut fastrand::Rng) -> f64 {
    let is_up = match run {
        0 => false,
        1 => true,
        2 => up > -down,
        _ => random.bool(),
    };
    if is_up { up } else { down }
}

fn is_exact(bounds: &Bounds) -> bool {
    bounds.ranges.iter().flat_map(|it| it.ranged()).all(|it| offsets(it.1) == [0.0; 2])
}

/// From the plain value to the ends of its range. What has none is a fault of its own step.
fn offsets(Bound { expected, low, high, .. }: Bound) -> [f64; 2] {
    if (high - low).is_finite() { [low - expected, high - expected] } else { [0.0; 2] }
}

impl Drift {
    /// From a few runs.
    pub(crate) fn usual(&self) -> &Offsets {
        &self.usual
    }

    /// Gives some `values` the offsets of many runs. False if there is no drift, or if one of them has those already.
    pub(crate) fn widen(&self, offsets: &mut Offsets, values: &Selection) -> bool {
        let Some(runs) = self.runs.as_ref().filter(|_| !values.is_empty()) else { return false };
        let many = self.many.get_or_init(|| runs.spread(self.usual.clone(), FEW_RUNS..MANY_RUNS));
        values.iter().all(|(output, index)| {
            let widest = many.0[output][index].map(|it| HEADROOM * it);
            std::mem::replace(&mut offsets.0[output][index], widest) != widest
        })
    }

    /// Whether the earlier steps move a value at all.
    pub(crate) fn moves(&self, (output, index): At) -> bool {
        self.usual.0.get(output).is_some_and(|it| it[index] != [0.0; 2])
    }
}

impl Offsets {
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
