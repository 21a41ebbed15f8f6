//! A function's values at many inputs, and the search for what accounts for the wrong ones.

use std::sync::Arc;

use lantern_gpu::Term;
use lantern_interp::Hazard;
use lantern_scene::Fault;
use lantern_verdict::{
    Allowed, Bound, Class, Expectation, FaultSearch, Margin, ValueGate, sample, spread,
};

use super::against::Gap;
use super::cpu::Arguments;
use super::{Sweep, Worst};
use crate::signature::Signature;

/// A relative error that no 8-bit picture shows: a quarter of a level at full scale.
pub(super) const UNSEEN: f64 = 1e-3;

/// Of this many wrong values, a cause may leave one unexplained.
const PER_STRAY: usize = 200;

/// Where the reference has nothing to say, but NaN and infinity are still wrong.
pub(super) fn any_finite(expected: f64) -> Bound {
    Bound { expected, low: f32::MIN.into(), high: f32::MAX.into(), class: Class::Wide }
}

/// A site is one component of the value at one input.
pub(super) struct Trials {
    pub(super) arguments: Arc<[Arguments]>,
    pub(super) gate: ValueGate<Vec<Bound>>,
    /// What is judged: the adapter's values, unless the CPU shows that another GPU's would fail.
    pub(super) actual: Vec<f64>,
    /// The CPU's values if there are any, and else the adapter's. Causes are sought in these.
    pub(super) formula: Vec<f64>,
    pub(super) hazards: Vec<Hazard>,
    pub(super) gap: Option<Gap>,
}

impl Trials {
    pub(super) fn new(
        arguments: Vec<Arguments>,
        gate: ValueGate<Vec<Bound>>,
        actual: Vec<f64>,
    ) -> Self {
        let (arguments, formula) = (arguments.into(), actual.clone());
        Self { arguments, gate, formula, actual, hazards: Vec::new(), gap: None }
    }

    /// The formula's values, held to other `bounds`.
    pub(super) fn held_to(&self, bounds: Vec<Bound>) -> Self {
        let gate = ValueGate { bounds, margin: self.gate.margin };
        Self {
            arguments: self.arguments.clone(),
            ..Self::new(Vec::new(), gate, self.formula.clone())
        }
    }

    /// Components in a value.
    pub(super) fn width(&self) -> usize {
        (self.actual.len() / self.arguments.len().max(1)).max(1)
    }

    pub(super) fn sites(&self, input: usize) -> std::ops::Range<usize> {
        input * self.width()..(input + 1) * self.width()
    }

    pub(super) fn is_finite(&self, input: usize) -> bool {
        self.actual[self.sites(input)].iter().all(|value| value.is_finite())
    }

    fn is_wrong(&self, input: usize) -> bool {
        self.is_finite(input)
            && self.sites(input).any(|site| !self.gate.allows(site, self.actual[site]))
    }

    /// Where the formula gives a finite value that is wrong.
    pub(super) fn wrong_sites(&self) -> Vec<usize> {
        self.finite_sites().filter(|&site| !self.gate.allows(site, self.formula[site])).collect()
    }

    /// The inputs that have such a site.
    pub(super) fn wrong_inputs(&self) -> Vec<usize> {
        let mut inputs: Vec<_> =
            self.wrong_sites().iter().map(|site| site / self.width()).collect();
        inputs.dedup();
        inputs
    }

    fn finite_sites(&self) -> impl Iterator<Item = usize> {
        (0..self.formula.len()).filter(|&site| self.formula[site].is_finite())
    }

    /// Orders inputs: right ones by how near they come to failing, then wrong ones by the factor
    /// that they are off, then those that are not finite.
    fn badness(&self, input: usize) -> (u8, f64) {
        let most = |measure: fn(Bound, f64) -> f64| {
            self.sites(input)
                .map(|site| measure(self.gate.bounds[site], self.actual[site]))
                .fold(0.0, f64::max)
        };
        if !self.is_finite(input) {
            (2, 0.0)
        } else if self.is_wrong(input) {
            // The constant keeps values near zero from counting most.
            (
                1,
                most(|it, actual| {
                    (actual - it.expected).abs() / (actual.abs().min(it.expected.abs()) + 0.01)
                }),
            )
        } else {
            (
                0,
                most(|it, actual| {
                    (actual - it.expected)
                        / (if actual < it.expected { it.low } else { it.high } - it.expected)
                }),
            )
        }
    }

    /// The worst input. Of those that are about as bad, the first is the plainest.
    pub(super) fn worst(&self) -> Option<usize> {
        let ranks: Vec<_> = (0..self.arguments.len()).map(|input| self.badness(input)).collect();
        let &(kind, size) = ranks.iter().max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))?;
        ranks.iter().position(|rank| rank.0 == kind && rank.1 >= 0.99 * size)
    }

    pub(super) fn summary(&self, term: Term) -> Sweep {
        let inputs = 0..self.arguments.len();
        let is_empty =
            self.gap.is_none() && self.gate.bounds.iter().all(|bound| bound.class != Class::Narrow);
        Sweep {
            samples: inputs.len() as u64,
            non_finite: inputs.clone().filter(|&input| !self.is_finite(input)).count() as u64,
            wrong: inputs.filter(|&input| self.is_wrong(input)).count() as u64,
            worst: self.worst().map(|input| self.shown(term, input)),
            causes: is_empty
                .then(|| "The domain leaves no input whose value can be judged.".into())
                .into_iter()
                .collect(),
            hazards: self.hazards.clone(),
            ..Sweep::default()
        }
    }

    fn shown(&self, term: Term, input: usize) -> Worst {
        let mut arguments = self.arguments[input].iter().copied();
        let scope = Signature::of(term).scope.into_iter().filter(|(_, kind)| kind.width() > 0);
        Worst {
            inputs: scope
                .map(|(name, kind)| (name, arguments.by_ref().take(kind.width()).collect()))
                .collect(),
            expected: self
                .sites(input)
                .map(|site| self.gate.bounds[site].expected as f32)
                .collect(),
            actual: self.sites(input).map(|site| self.actual[site] as f32).collect(),
        }
    }

    /// Those of `candidates` that account for the formula's values, in their order.
    ///
    /// `bounds` gives what a candidate allows at some inputs.
    pub(super) fn fitting<'c, C: Sync>(
        &self,
        candidates: &'c [C],
        bounds: impl Fn(&C, &[usize]) -> Vec<Bound> + Sync,
    ) -> Vec<&'c C> {
        let (wrong, all, bounds) =
            (self.wrong_sites(), self.finite_sites().collect::<Vec<_>>(), &bounds);
        let (strays, formula) = (wrong.len() / PER_STRAY, |site: usize| self.formula[site]);
        let assume = |&candidate: &&'c C| Assumed {
            width: self.width(),
            margin: self.gate.margin,
            bounds: move |inputs: &[usize]| bounds(candidate, inputs),
        };
        let search = FaultSearch::new(&wrong, sample(&all, 512), strays);
        let fits = search.fits(candidates.iter().collect(), &formula, assume, |_, assumed| {
            // A candidate that only widens the ranges, or leaves the wrong values unjudged, explains nothing.
            let few = sample(&wrong, 64);
            let is_nearer = |&(&site, range): &(&usize, Bound)| {
                let errors =
                    [range, self.gate.bounds[site]].map(|it| (formula(site) - it.expected).abs());
                range.class == Class::Narrow && errors[0] < 0.5 * errors[1]
            };
            let nearer = few.iter().zip(assumed.nearest(&few, &formula)).filter(is_nearer).count();
            (4 * nearer >= few.len() && assumed.admits(&all, &formula, strays)).then_some(0.0)
        });
        fits.into_iter().map(|fit| fit.candidate).collect()
    }

    /// Whether the formula goes with a candidate at most of the sites that it moves, right ones too.
    /// Where ranges are wide, a candidate can fit a few wrong values by chance.
    pub(super) fn follows(&self, bounds: impl Fn(&[usize]) -> Vec<Bound>) -> bool {
        let mut inputs = sample(&self.wrong_inputs(), 32);
        inputs.extend(spread(self.arguments.len(), 512));
        inputs.sort_unstable();
        let sites = inputs.iter().flat_map(|&input| self.sites(input));
        let (mut moved, mut followed) = (0, 0);
        for (site, Bound { expected, .. }) in sites.zip(bounds(&inputs)) {
            let (own, shift) =
                (self.formula[site], (expected - self.gate.bounds[site].expected).abs());
            if own.is_finite() && shift > 4.0 * UNSEEN {
                moved += 1;
                followed += usize::from((own - expected).abs() < 0.5 * shift);
            }
        }
        3 * followed > 2 * moved
    }
}

impl Sweep {
    /// Records the faults that fit, and says the first.
    pub(super) fn blame(&mut self, faults: &[&Fault]) {
        self.faults.extend(faults.iter().map(|fault| fault.name));
        self.causes.extend(faults.first().map(|Fault { name, detail, advice, .. }| {
            let detail = detail.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
            format!("This is `{name}`{detail}. {advice}")
        }));
    }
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
        let bounds =
            (self.bounds)(&by_input().map(|sites| sites[0] / self.width).collect::<Vec<_>>());
        let mut allowed = Allowed::with_capacity(sites.len());
        for (sites, bounds) in by_input().zip(bounds.chunks(self.width)) {
            sites
                .iter()
                .for_each(|site| allowed.push([bounds[site % self.width].widened(self.margin)]));
        }
        allowed
    }
}
