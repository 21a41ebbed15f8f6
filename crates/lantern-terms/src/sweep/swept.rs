//! A function's values at many inputs, and the search for what accounts for the wrong ones.

use std::sync::Arc;

use itertools::Itertools;
use lantern_verdict::{
    Allowed, Bound, Class, Expectation, FaultSearch, Margin, ValueGate, sample, spread,
};

use super::formula::UNSEEN;
use super::function::Arguments;

/// Of this many wrong values, a cause may leave one unexplained.
const PER_STRAY: usize = 200;

/// A site is one component of the value at one input.
pub(crate) struct Swept {
    pub(super) arguments: Arc<[Arguments]>,
    pub(super) gate: ValueGate<Vec<Bound>>,
    /// Components in a value.
    pub(super) width: usize,
    /// The CPU's. One that is undefined is NaN.
    pub(super) values: Vec<f64>,
    /// The sites whose value is finite, but wrong.
    pub(crate) wrong: Vec<usize>,
    /// The inputs whose value should be finite, and may not be.
    pub(super) broken: Vec<usize>,
}

impl Swept {
    /// The same values, held to other `bounds`.
    pub(super) fn held_to(&self, bounds: Vec<Bound>) -> Self {
        let gate = ValueGate { bounds, margin: self.gate.margin };
        let wrong =
            self.finite_sites().filter(|&site| !gate.allows(site, self.values[site])).collect();
        let (arguments, values) = (self.arguments.clone(), self.values.clone());
        Self { arguments, gate, values, wrong, broken: Vec::new(), ..*self }
    }

    pub(super) fn sites(&self, input: usize) -> std::ops::Range<usize> {
        input * self.width..(input + 1) * self.width
    }

    /// The inputs that have a wrong site.
    pub(super) fn wrong_inputs(&self) -> Vec<usize> {
        self.wrong.iter().map(|site| site / self.width).dedup().collect()
    }

    /// For each wrong site, its value over the right one.
    pub(super) fn ratios(&self) -> Vec<f64> {
        self.wrong.iter().map(|&site| self.values[site] / self.gate.bounds[site].expected).collect()
    }

    fn finite_sites(&self) -> impl Iterator<Item = usize> {
        (0..self.values.len()).filter(|&site| self.values[site].is_finite())
    }

    /// The first input that is not finite, or the one that is off by the greatest factor, or else the
    /// one that comes nearest to failing. Of those that are about as bad, the first is the plainest.
    pub(super) fn worst(&self) -> Option<usize> {
        let badness = |site: usize| {
            let (Bound { expected, low, high, .. }, value) =
                (self.gate.bounds[site], self.values[site]);
            match self.wrong.is_empty() {
                true => (value - expected) / (if value < expected { low } else { high } - expected),
                // The constant keeps values near zero from counting most.
                false => (value - expected).abs() / (value.abs().min(expected.abs()) + 0.01),
            }
        };
        let sites =
            if self.wrong.is_empty() { self.finite_sites().collect() } else { self.wrong.clone() };
        let most = sites.iter().map(|&site| badness(site)).fold(0.0, f64::max);
        let worst = sites.iter().find(|&&site| badness(site).max(0.0) >= 0.99 * most);
        self.broken.first().copied().or(worst.map(|site| site / self.width))
    }

    /// Those of `candidates` that account for the function's values, in their order.
    ///
    /// `bounds` gives what a candidate allows at some inputs.
    pub(super) fn fitting<'c, C: Sync>(
        &self,
        candidates: &'c [C],
        bounds: impl Fn(&C, &[usize]) -> Vec<Bound> + Sync,
    ) -> Vec<&'c C> {
        let (wrong, all, bounds) = (&self.wrong, self.finite_sites().collect::<Vec<_>>(), &bounds);
        let (strays, value) = (wrong.len() / PER_STRAY, |site: usize| self.values[site]);
        let assume = |&candidate: &&'c C| Assumed {
            width: self.width,
            margin: self.gate.margin,
            bounds: move |inputs: &[usize]| bounds(candidate, inputs),
        };
        let search = FaultSearch::new(wrong, sample(&all, 512), strays);
        let fits = search.fits(candidates.iter().collect(), &value, assume, |_, assumed| {
            // A candidate that only widens the ranges, or leaves the wrong values unjudged, explains nothing.
            let few = sample(wrong, 64);
            let is_nearer = |&(&site, range): &(&usize, Bound)| {
                let errors =
                    [range, self.gate.bounds[site]].map(|it| (value(site) - it.expected).abs());
                range.class == Class::Narrow && errors[0] < 0.5 * errors[1]
            };
            let nearer = few.iter().zip(assumed.nearest(&few, &value)).filter(is_nearer).count();
            (4 * nearer >= few.len() && assumed.admits(&all, &value, strays)).then_some(0.0)
        });
        fits.into_iter().map(|fit| fit.candidate).collect()
    }

    /// Whether the function goes with a candidate at most of the sites that it moves, right ones too.
    /// Where ranges are wide, a candidate can fit a few wrong values by chance.
    pub(super) fn follows(&self, bounds: impl Fn(&[usize]) -> Vec<Bound>) -> bool {
        let mut inputs = sample(&self.wrong_inputs(), 32);
        inputs.extend(spread(self.arguments.len(), 512));
        inputs.sort_unstable();
        let sites = inputs.iter().flat_map(|&input| self.sites(input));
        let (mut moved, mut followed) = (0, 0);
        for (site, Bound { expected, .. }) in sites.zip(bounds(&inputs)) {
            let (own, shift) =
                (self.values[site], (expected - self.gate.bounds[site].expected).abs());
            if own.is_finite() && shift > 4.0 * UNSEEN {
                moved += 1;
                followed += usize::from((own - expected).abs() < 0.5 * shift);
            }
        }
        3 * followed > 2 * moved
    }
}

/// The items of `all` at some places.
pub(super) fn pick<T: Clone>(all: &[T], at: &[usize]) -> Vec<T> {
    at.iter().map(|&index| all[index].clone()).collect()
}

/// The expectation under one candidate, worked out only for the inputs in question.
struct Assumed<F> {
    width: usize,
    margin: Margin,
    bounds: F,
}

impl<F: Fn(&[usize]) -> Vec<Bound> + Sync> Expectation for Assumed<F> {
    type Site = usize;
    type Range = Bound;

    fn allowed(&self, sites: &[usize], _: impl Fn(usize, Bound) -> bool) -> Allowed<Bound> {
        let by_input = || sites.chunk_by(|a, b| a / self.width == b / self.width);
        let bounds = (self.bounds)(&by_input().map(|sites| sites[0] / self.width).collect_vec());
        let mut allowed = Allowed::with_capacity(sites.len());
        for (sites, bounds) in by_input().zip(bounds.chunks(self.width)) {
            for site in sites {
                allowed.push([bounds[site % self.width].widened(self.margin)]);
            }
        }
        allowed
    }
}
