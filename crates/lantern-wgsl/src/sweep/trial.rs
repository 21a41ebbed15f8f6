//! One input's verdict, and the sum of many.

use lantern_gpu::Term;

use super::{Sweep, Worst};
use crate::signature::Signature;

/// A relative error that no 8-bit picture shows: a quarter of a level at full scale.
pub(super) const UNSEEN: f64 = 1e-3;

/// The reference's value for one component, and the range in which a right function's lies.
#[derive(Clone, Copy, Debug)]
pub(super) struct Band {
    pub(super) expected: f64,
    pub(super) low: f64,
    pub(super) high: f64,
}

impl Band {
    pub(super) fn around(expected: f64, error: f64) -> Self {
        Self { expected, low: expected - error, high: expected + error }
    }

    /// How far off `actual` is, where 1 is the end of the range.
    fn strain(self, actual: f64) -> f64 {
        let end = if actual < self.expected { self.low } else { self.high };
        if actual == self.expected {
            0.0
        } else {
            ((actual - self.expected) / (end - self.expected)).abs()
        }
    }
}

pub(super) struct Trial {
    /// The components of the names in scope, in order.
    pub(super) arguments: Vec<f32>,
    pub(super) allowed: Vec<Band>,
    pub(super) actual: Vec<f32>,
    pub(super) met_negative_base: bool,
}

impl Trial {
    pub(super) fn is_finite(&self) -> bool {
        self.actual.iter().all(|value| value.is_finite())
    }

    pub(super) fn is_wrong(&self) -> bool {
        self.lies_outside(&self.allowed)
    }

    pub(super) fn fails(&self) -> bool {
        !self.is_finite() || self.is_wrong()
    }

    /// Whether the value is finite, and not in these bands.
    pub(super) fn lies_outside(&self, bands: &[Band]) -> bool {
        let outside =
            |(band, &actual): (&Band, &f32)| !(band.low..=band.high).contains(&f64::from(actual));
        self.is_finite() && bands.iter().zip(&self.actual).any(outside)
    }

    /// Each component's band and value.
    pub(super) fn components(&self) -> impl Iterator<Item = (Band, f64)> {
        self.allowed.iter().copied().zip(self.actual.iter().copied().map(f64::from))
    }

    /// Orders trials: right ones by how near they come to failing, then wrong ones by the factor
    /// that they are off, then those that are not finite.
    fn badness(&self) -> (u8, f64) {
        let factor = |(band, actual): (Band, f64)| {
            // The constant keeps values near zero from counting most.
            (actual - band.expected).abs() / (actual.abs().min(band.expected.abs()) + 0.01)
        };
        if !self.is_finite() {
            (2, 0.0)
        } else if self.is_wrong() {
            (1, self.components().map(factor).fold(0.0, f64::max))
        } else {
            (0, self.components().map(|(band, actual)| band.strain(actual)).fold(0.0, f64::max))
        }
    }
}

/// The index of the worst trial. Of those that are about as bad, the first is the plainest.
pub(super) fn worst(trials: &[Trial]) -> Option<usize> {
    let ranks: Vec<_> = trials.iter().map(Trial::badness).collect();
    let &(kind, size) = ranks.iter().max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))?;
    ranks.iter().position(|rank| rank.0 == kind && rank.1 >= 0.99 * size)
}

/// Whether other bands, one set for each trial, hold every finite value.
pub(super) fn explained(trials: &[Trial], bands: Vec<Vec<Band>>) -> bool {
    trials.iter().zip(bands).all(|(trial, bands)| !trial.lies_outside(&bands))
}

impl Sweep {
    /// The counts and the worst input. Each `causes` is asked only if a trial failed in its way.
    pub(super) fn of(
        term: Term,
        trials: &[Trial],
        non_finite_causes: impl FnOnce() -> Vec<&'static str>,
        wrong_cause: impl FnOnce() -> Option<String>,
    ) -> Self {
        let count = |test: fn(&Trial) -> bool| trials.iter().filter(|it| test(it)).count() as u64;
        let (non_finite, wrong) = (count(|trial| !trial.is_finite()), count(Trial::is_wrong));
        let mut causes: Vec<String> = Vec::new();
        if trials.iter().all(|trial| trial.allowed[0].low.is_infinite()) {
            causes.push("The domain leaves no input whose value can be judged.".into());
        }
        if count(|trial| trial.met_negative_base && trial.fails()) > 0 {
            causes.push(NEGATIVE_BASE.into());
        }
        if non_finite > 0 {
            causes.extend(non_finite_causes().into_iter().map(Into::into));
        }
        if count(|trial| trial.is_wrong() && !trial.met_negative_base) > 0 {
            causes.extend(wrong_cause());
        }
        causes.dedup();
        Self {
            samples: trials.len() as u64,
            non_finite,
            wrong,
            worst: worst(trials).map(|index| Worst::of(term, &trials[index])),
            cause: (!causes.is_empty()).then(|| causes.join(" ")),
            ..Self::default()
        }
    }
}

const NEGATIVE_BASE: &str = "`pow` gets a negative base, which is NaN on most hardware even if \
    this adapter hides it. A cosine such as v·h can round to a step above 1: clamp the base with \
    `saturate`, or multiply.";

impl Worst {
    fn of(term: Term, trial: &Trial) -> Self {
        let mut arguments = trial.arguments.iter().copied();
        let scope = Signature::of(term).scope.into_iter().filter(|(_, kind)| kind.width() > 0);
        Self {
            inputs: scope
                .map(|(name, kind)| (name, arguments.by_ref().take(kind.width()).collect()))
                .collect(),
            expected: trial.allowed.iter().map(|band| band.expected as f32).collect(),
            actual: trial.actual.clone(),
        }
    }
}
