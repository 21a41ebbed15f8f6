//! The range in which a right function's value lies, from the ways in which floats round.

use lantern_core::{Conventions, MIN_N_DOT_V, Q30, Terms, brdf_terms};
use lantern_gpu::Term;

use super::input::Input;
use crate::sweep::bench::Precision;
use crate::sweep::trial::{Band, UNSEEN};

/// G / (4·n·l·n·v) is finite only with a guard in its divisor. This one is 1e-5 in a fused V's.
const DIVISOR_GUARD: f64 = 2e-5;
/// The reference's own last bit.
const REFERENCE_STEP: f64 = 1.0 / (1u64 << Q30::FRAC_NBITS) as f64;

#[derive(Clone, Copy)]
pub(super) struct Judge {
    pub(super) term: Term,
    pub(super) precision: Precision,
    pub(super) conventions: Conventions,
    /// Whether D may take 1 − (n·h)² from the cosine, in f32.
    pub(super) may_cancel: bool,
}

/// A factor of the specular lobe, and what rounding may multiply it by.
#[derive(Clone, Copy)]
struct Factor {
    value: f64,
    low: f64,
    high: f64,
}

impl Factor {
    const ABSENT: Self = Self { value: 1.0, low: 1.0, high: 1.0 };
}

impl Judge {
    pub(super) fn has_distribution(&self) -> bool {
        matches!(self.term, Term::Distribution | Term::Specular | Term::Brdf)
    }

    pub(super) fn has_visibility(&self) -> bool {
        matches!(self.term, Term::Visibility | Term::Specular | Term::Brdf)
    }

    pub(super) fn has_fresnel(&self) -> bool {
        matches!(self.term, Term::Fresnel | Term::Specular | Term::Brdf)
    }

    pub(super) fn allowed(&self, inputs: &[Input]) -> Vec<Vec<Band>> {
        let fixed: Vec<_> = inputs.iter().map(Input::for_reference).collect();
        let terms = brdf_terms(&self.conventions, &fixed);
        inputs.iter().zip(&terms).map(|(input, terms)| self.bands(input, terms)).collect()
    }

    fn bands(&self, input: &Input, terms: &Terms) -> Vec<Band> {
        let expected: &[Q30] = match self.term {
            Term::Distribution => &[terms.distribution],
            Term::Visibility => &[terms.visibility],
            Term::Fresnel => &terms.metal_fresnel,
            Term::Specular => &terms.metal_specular,
            _ => &terms.brdf,
        };
        let expected = expected.iter().map(|value| value.to_num::<f64>());
        if input.is_on_horizon() || input.is_nearly_opposite() {
            return expected.map(|expected| Band::around(expected, f64::INFINITY)).collect();
        }
        let (d, v) = (self.distribution(input, terms), self.visibility(input, terms));
        let (lobe, step) = (d.value * v.value, self.precision.step());
        let underflow = (4.0 * REFERENCE_STEP).max(self.precision.least()) * (1.0 + v.value);
        let band = |(channel, expected): (usize, f64)| {
            let specular = match self.term {
                Term::Brdf => {
                    let (metal, metallic) = (terms.metal_fresnel[channel], input.surface.metallic);
                    let dielectric: f64 = terms.dielectric_fresnel.to_num();
                    lobe * (dielectric + (metal.to_num::<f64>() - dielectric) * metallic)
                }
                _ => expected,
            };
            let error = expected * (UNSEEN + 16.0 * step)
                + (1.0 + lobe) * self.fresnel_error(input)
                + underflow;
            Band {
                expected,
                low: expected - specular * (1.0 - d.low * v.low) - error,
                high: expected + specular * (d.high * v.high - 1.0) + error,
            }
        };
        expected.enumerate().map(band).collect()
    }

    /// How far h may turn, in radians. A function may build it anew, from a short l + v.
    fn halfway_error(&self, input: &Input) -> f64 {
        let steps = if input.is_head_on() { 0.0 } else { 4.0 + 4.0 / (input.l + input.v).length() };
        steps * self.precision.step()
    }

    /// D is α²/(π·t²), where t = sin² + α²·cos² is as small as 4e-6. An error in t counts twice.
    fn distribution(&self, input: &Input, terms: &Terms) -> Factor {
        if !self.has_distribution() {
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
            error += (2.0 + 2.0 * cosine_steps) * Precision::Single.step();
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
        if !self.has_visibility() {
            return Factor::ABSENT;
        }
        let (value, n_dot_l, n_dot_v) =
            (terms.visibility.to_num(), input.n_dot_l(), input.n_dot_v());
        let rounding = 4.0 * self.precision.step() * (1.0 / n_dot_l + 1.0 / n_dot_v);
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
        let steps = 4.0 * self.precision.step();
        let slope = 5.0 * (1.0 - input.v_dot_h()).powi(4);
        if self.has_fresnel() { slope * (self.halfway_error(input) + steps) + steps } else { 0.0 }
    }
}
