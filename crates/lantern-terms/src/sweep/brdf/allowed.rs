//! The range in which a right function's value lies, from the ways in which floats round.

use itertools::iproduct;
use lantern_core::{Conventions, MIN_N_DOT_V, Q30, Terms, brdf_terms};
use lantern_gpu::Term;
use lantern_verdict::Bound;

use super::input::Input;
use crate::signature::Signature;
use crate::sweep::formula::{UNSEEN, any_finite};
use crate::sweep::function::Float;

/// G / (4·n·l·n·v) is finite only with a guard in its divisor. This one is 1e-5 in a fused V's.
const DIVISOR_GUARD: f64 = 2e-5;
/// The reference's own last bit.
const REFERENCE_STEP: f64 = 1.0 / (1u64 << Q30::FRAC_NBITS) as f64;
/// Its quotients saturate just above this, which only a V without masking reaches.
const REFERENCE_LIMIT: f64 = 2e6;

/// One term of glTF's BRDF, under some conventions.
#[derive(Clone, Copy)]
pub(super) struct Brdf {
    pub(super) term: Term,
    pub(super) float: Float,
    pub(super) conventions: Conventions,
    /// Whether D may take 1 − (n·h)² from the cosine, in f32.
    pub(super) may_cancel: bool,
}

/// A factor of the specular lobe, and what rounding may multiply it by.
#[derive(Clone, Copy)]
pub(super) struct Factor {
    pub(super) value: f64,
    pub(super) low: f64,
    pub(super) high: f64,
}

impl Factor {
    const ABSENT: Self = Self::exactly(1.0);

    pub(super) const fn exactly(value: f64) -> Self {
        Self { value, low: 1.0, high: 1.0 }
    }

    pub(super) fn times(self, other: Self) -> Self {
        Self {
            value: self.value * other.value,
            low: self.low * other.low,
            high: self.high * other.high,
        }
    }
}

/// A term at one input, as `diffuse + lobe * fresnel`. What the term lacks is 0 or 1.
#[derive(Clone, Copy)]
pub(super) struct Parts {
    pub(super) diffuse: [f64; 3],
    /// D·V.
    pub(super) lobe: Factor,
    pub(super) fresnel: [f64; 3],
    /// What may be added to it. Where the value is not judged, that is infinite.
    pub(super) error: f64,
}

impl Parts {
    pub(super) fn scaled(self, factor: f64) -> Self {
        let (diffuse, lobe) =
            (self.diffuse.map(|it| it * factor), self.lobe.times(Factor::exactly(factor)));
        Self { diffuse, lobe, error: self.error * factor.abs(), ..self }
    }
}

impl Brdf {
    pub(super) fn bounds(&self, inputs: &[Input]) -> Vec<Bound> {
        self.bounds_of(self.parts(inputs))
    }

    pub(super) fn bounds_of(&self, parts: impl IntoIterator<Item = Parts>) -> Vec<Bound> {
        let (width, relative) =
            (Signature::of(self.term).result.width, UNSEEN + 16.0 * self.float.step());
        let bound = |(Parts { diffuse, lobe, fresnel, error }, channel): (Parts, usize)| {
            let specular = lobe.value * fresnel[channel];
            let expected = diffuse[channel] + specular;
            let error = error + relative * (diffuse[channel].abs() + specular.abs());
            let [a, b] = [lobe.low, lobe.high].map(|factor| diffuse[channel] + specular * factor);
            let bound =
                Bound { low: a.min(b) - error, high: a.max(b) + error, ..Bound::exactly(expected) };
            if error.is_finite() { bound } else { any_finite(expected) }
        };
        iproduct!(parts, 0..width).map(bound).collect()
    }

    pub(super) fn parts(&self, inputs: &[Input]) -> Vec<Parts> {
        let fixed: Vec<_> = inputs.iter().map(Input::for_reference).collect();
        let terms = brdf_terms(&self.conventions, &fixed);
        inputs.iter().zip(&terms).map(|(input, terms)| self.parts_at(input, terms)).collect()
    }

    fn parts_at(&self, input: &Input, terms: &Terms) -> Parts {
        let visibility = self.visibility(input, terms);
        let lobe = self.distribution(input, terms).times(visibility);
        let (metal, dielectric) =
            (terms.metal_fresnel.map(Q30::to_num::<f64>), terms.dielectric_fresnel.to_num::<f64>());
        let fresnel = match self.term {
            Term::Brdf => {
                metal.map(|metal| dielectric + (metal - dielectric) * input.surface.metallic)
            }
            Term::Fresnel | Term::Specular => metal,
            _ => [1.0; 3],
        };
        let diffuse = std::array::from_fn(|channel| match self.term {
            Term::Brdf => terms.brdf[channel].to_num::<f64>() - lobe.value * fresnel[channel],
            _ => 0.0,
        });
        let underflow = (4.0 * REFERENCE_STEP).max(self.float.least()) * (1.0 + visibility.value);
        let error = match input.is_judged() && visibility.value < REFERENCE_LIMIT {
            true => (1.0 + lobe.value) * self.fresnel_error(input) + underflow,
            false => f64::INFINITY,
        };
        Parts { diffuse, lobe, fresnel, error }
    }

    /// How far h may turn, in radians. A function may build it anew, from a short l + v.
    fn halfway_error(&self, input: &Input) -> f64 {
        let steps = if input.is_head_on() { 0.0 } else { 4.0 + 4.0 / (input.l + input.v).length() };
        steps * self.float.step()
    }

    /// D is α²/(π·t²), where t = sin² + α²·cos² is as small as 4e-6. An error in t counts twice.
    fn distribution(&self, input: &Input, terms: &Terms) -> Factor {
        if !self.term.has(Term::Distribution) {
            return Factor::ABSENT;
        }
        let (sine, turn) = (input.n.cross(input.h).length(), self.halfway_error(input));
        let alpha2 = input.surface.roughness.powi(4);
        let t = sine * sine + alpha2 * input.n_dot_h().powi(2);
        let mut error = (2.0 * sine + turn) * turn;
        if self.may_cancel {
            // cos²·(α² − 1) + 1 rounds by two steps at the size of 1. The cosine adds twice its
            // own error, which comes from a dot product and the lengths of two vectors.
            let cosine_steps = if input.is_head_on() { 1.0 } else { 6.0 };
            error += (2.0 + 2.0 * cosine_steps) * Float::Single.step();
        }
        let reference = 4.0 * REFERENCE_STEP / alpha2;
        Factor {
            value: terms.distribution.to_num(),
            low: (t / (t + error)).powi(2) * (1.0 - reference),
            high: (t / (t - error).max(t * 1e-6)).powi(2) * (1.0 + reference),
        }
    }

    /// V falls no faster than 1/(n·l · n·v), which bounds what an error in either does.
    fn visibility(&self, input: &Input, terms: &Terms) -> Factor {
        if !self.term.has(Term::Visibility) {
            return Factor::ABSENT;
        }
        let (value, n_dot_l, n_dot_v) =
            (terms.visibility.to_num(), input.n_dot_l(), input.n_dot_v());
        let rounding = 4.0 * self.float.step() * (1.0 / n_dot_l + 1.0 / n_dot_v);
        let reference = REFERENCE_STEP * (4.0 * value + 4.0 / input.surface.roughness.powi(4));
        // Either cosine may be guarded as the reference guards n·v, and so may their product.
        let guarded = |value: f64, guard: f64| value / (value + guard);
        let guards = guarded(n_dot_l, MIN_N_DOT_V.to_num())
            * guarded(n_dot_v, MIN_N_DOT_V.to_num())
            * guarded(4.0 * n_dot_l * n_dot_v, DIVISOR_GUARD);
        let high = 1.0 + rounding + reference;
        Factor { value, low: guards / high, high }
    }

    /// The slope of (1 − v·h)⁵ times the error in v·h, and the rounding of a blend with 1.
    fn fresnel_error(&self, input: &Input) -> f64 {
        let steps = 4.0 * self.float.step();
        let slope = 5.0 * (1.0 - input.v_dot_h()).powi(4);
        if self.term.has(Term::Fresnel) {
            slope * (self.halfway_error(input) + steps) + steps
        } else {
            0.0
        }
    }
}
