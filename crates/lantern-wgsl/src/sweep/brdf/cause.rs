//! Why a term of the BRDF failed, where its values tell.

use std::f64::consts::PI;

use lantern_core::{Conventions, MIN_ROUGHNESS, Q30, Visibility};
use lantern_gpu::Term;

use super::allowed::Judge;
use super::input::Input;
use crate::sweep::bench::Precision;
use crate::sweep::trial::{Band, Trial, explained, worst};

const HALF_PRECISION: &str = "The highlight does not survive f16: 1 − (n·h)² cancels, and the \
    peak of D passes 65,504. Take the sine from `cross(n, h)`, and clamp roughness at 0.089.";

/// One sentence for each edge of the domain at which a value is not finite.
pub(super) fn of_non_finite(
    judge: &Judge,
    inputs: &[Input],
    trials: &[Trial],
) -> Vec<&'static str> {
    let edge = |input: &Input| {
        if judge.precision == Precision::Half && judge.has_distribution() && input.is_in_highlight()
        {
            Some(HALF_PRECISION)
        } else if input.is_opposite() {
            Some(
                "Where l = −v, l + v is zero and `normalize` gives NaN: return early, or guard it.",
            )
        } else if input.is_on_horizon() {
            Some(
                "At grazing angles n·l or n·v reaches 0, and a quotient such as G / (4·n·l·n·v) \
                 is 0/0: cancel the cosines, or keep the divisor above 0.",
            )
        } else if input.v_dot_h() > 1.0 || input.is_in_highlight() && input.n_dot_h() > 1.0 - 1e-6 {
            Some(
                "A cosine can round to 1 or a step above, so that 1 − cos is not positive: clamp it.",
            )
        } else {
            None
        }
    };
    let broken =
        inputs.iter().zip(trials).filter(|(_, it)| !it.is_finite() && !it.met_negative_base);
    let edges: Vec<_> = broken.map(|(input, _)| edge(input)).collect();
    // An edge explains nothing if the fault also shows away from it. f16 fails near the peak too.
    if edges.contains(&Some(HALF_PRECISION)) {
        return vec![HALF_PRECISION];
    }
    let mut causes = edges.into_iter().collect::<Option<Vec<_>>>().unwrap_or_default();
    causes.sort_unstable();
    causes.dedup();
    // l = −v lies on the horizon as well.
    causes.truncate(1);
    causes
}

pub(super) fn of_wrong(judge: &Judge, inputs: &[Input], trials: &[Trial]) -> Option<String> {
    let evidence = Evidence { judge, inputs, trials };
    (evidence.other_convention().map(Into::into))
        .or_else(|| evidence.other_roughness())
        .or_else(|| evidence.other_fresnel_power())
        .or_else(|| evidence.other_diffuse().map(Into::into))
        .or_else(|| evidence.one_factor())
        .or_else(|| evidence.region().map(Into::into))
}

struct Evidence<'a> {
    judge: &'a Judge,
    inputs: &'a [Input],
    trials: &'a [Trial],
}

impl Evidence<'_> {
    fn allowed_with(&self, edit: impl Fn(&mut Conventions)) -> Vec<Vec<Band>> {
        let mut judge = *self.judge;
        edit(&mut judge.conventions);
        judge.allowed(self.inputs)
    }

    /// Whether every value is right once its band is scaled by `factor`, given its input and channel.
    fn fits_scaled(&self, factor: impl Fn(usize, usize) -> f64) -> bool {
        let scaled = |(index, trial): (usize, &Trial)| {
            let scaled = |(channel, band): (usize, &Band)| {
                let factor = factor(index, channel);
                // The factor comes from the reference's rounded values.
                let room = 1e-4 + 1e-3 * band.expected * factor;
                match band.low.is_finite() && factor.is_finite() {
                    true => Band {
                        low: band.low * factor - room,
                        high: band.high * factor + room,
                        ..*band
                    },
                    false => Band::around(band.expected, f64::INFINITY),
                }
            };
            trial.allowed.iter().enumerate().map(scaled).collect()
        };
        explained(self.trials, self.trials.iter().enumerate().map(scaled).collect())
    }

    fn other_convention(&self) -> Option<&'static str> {
        type Edit = fn(&mut Conventions);
        let edits: [(Edit, &str); 10] = [
            (|it| it.distribution_divisor = Q30::ONE, "D is not divided by π."),
            (|it| it.diffuse_divisor = Q30::ONE, "The diffuse term is not divided by π."),
            (|it| it.square_roughness = false, "It takes roughness for α, which is its square."),
            (
                |it| it.fresnel_weight = Q30::ZERO,
                "F stays at f0, and does not rise at grazing angles.",
            ),
            (|it| it.dielectric_f0 = Q30::lit("0.08"), "A dielectric's f0 is 0.08, not 0.04."),
            (|it| it.visibility = Visibility::Unmasked, "There is no masking: G is 1."),
            (
                |it| it.visibility = Visibility::Separable,
                "This is the separable visibility term. If that is meant, set \
                 `visibility = \"separable\"` under `[material]`.",
            ),
            (
                |it| it.visibility = Visibility::HeightCorrelated,
                "This is the height-correlated visibility term. If that is meant, set \
                 `visibility = \"height-correlated\"` under `[material]`.",
            ),
            (
                |it| it.visibility = Visibility::Schlick,
                "This is Schlick's approximation of the visibility term, with k = α/2.",
            ),
            (
                |it| it.visibility = Visibility::SchlickRemapped,
                "This is Schlick's approximation of the visibility term, with k = (roughness + 1)²/8.",
            ),
        ];
        let fits = |(edit, _): &(Edit, _)| explained(self.trials, self.allowed_with(edit));
        edits.into_iter().find(fits).map(|(_, cause)| cause)
    }

    fn other_roughness(&self) -> Option<String> {
        let fits = |edit: &dyn Fn(f64) -> f64| {
            let mut inputs = self.inputs.to_vec();
            inputs.iter_mut().for_each(|it| it.surface.roughness = edit(it.surface.roughness));
            let mut checked = (self.trials.iter().zip(self.judge.allowed(&inputs)).zip(&inputs))
                .filter(|(_, input)| input.surface.roughness >= MIN_ROUGHNESS.to_num::<f64>())
                .map(|(pair, _)| pair);
            checked.clone().any(|(trial, _)| trial.is_wrong())
                && checked.all(|(trial, bands)| !trial.lies_outside(&bands))
        };
        if fits(&|roughness| roughness * roughness) {
            return Some("It squares α once too often: it may expect `roughness`.".into());
        }
        let clamps = [0.05, 0.0525, 0.06, 0.07, 0.08, 0.089, 0.1, 0.12, 0.15, 0.2];
        let clamp = clamps.into_iter().find(|&clamp| fits(&|roughness| roughness.max(clamp)))?;
        Some(format!(
            "It clamps roughness at {clamp}. If that is meant, set `roughness = [{clamp}, 1]` \
             under `[shader.domain]`."
        ))
    }

    /// Every term is linear in Schlick's weight, so the values without it give those for any other.
    fn other_fresnel_power(&self) -> Option<String> {
        let flat = self.allowed_with(|it| it.fresnel_weight = Q30::ZERO);
        let power = [2, 3, 4, 6].into_iter().find(|power| {
            self.fits_scaled(|index, channel| {
                let (usual, flat) = (self.trials[index].allowed[channel], flat[index][channel]);
                let complement = 1.0 - self.inputs[index].v_dot_h();
                // Nearer head-on, the reference has too few bits of the weight to scale.
                let weight = if complement < 0.2 { f64::NAN } else { complement.powi(power - 5) };
                (flat.expected + (usual.expected - flat.expected) * weight) / usual.expected
            })
        });
        let power = power.filter(|_| self.judge.has_fresnel())?;
        Some(format!("Fresnel raises 1 − v·h to the power {power}; Schlick's is 5."))
    }

    fn other_diffuse(&self) -> Option<&'static str> {
        let fits = self.judge.term == Term::Brdf
            && self.fits_scaled(|index, channel| {
                let (input, usual) = (&self.inputs[index], self.trials[index].allowed[channel]);
                let fresnel = 0.04 + 0.96 * (1.0 - input.v_dot_h()).powi(5);
                let lambert = (1.0 - input.surface.metallic) * input.surface.color[channel] / PI;
                1.0 + fresnel * lambert / usual.expected
            });
        fits.then_some(
            "The diffuse term is plain Lambert, where glTF weights it by 1 − F. If that is meant, \
             test the `specular` term alone.",
        )
    }

    fn one_factor(&self) -> Option<String> {
        let judged =
            self.trials.iter().filter(|trial| trial.is_wrong()).flat_map(Trial::components);
        let mut factors: Vec<_> = judged.map(|(band, actual)| actual / band.expected).collect();
        factors.sort_by(f64::total_cmp);
        let factor = *factors.get(factors.len() / 2)?;
        if factor > 0.0 && factor.is_finite() && self.fits_scaled(|_, _| factor) {
            return Some(format!("Every value is {factor:.3} times the right one."));
        }
        if self.fits_scaled(|index, _| self.inputs[index].n_dot_l()) {
            return Some("It is multiplied by n·l already, which the pass does itself.".into());
        }
        let cosines =
            |index: usize| 4.0 * self.inputs[index].n_dot_l() * self.inputs[index].n_dot_v();
        self.fits_scaled(|index, _| cosines(index))
            .then(|| "It is not divided by 4·n·l·n·v: this is G where V is due.".into())
    }

    /// What the place of the wrong values suggests.
    fn region(&self) -> Option<&'static str> {
        let pairs = || self.inputs.iter().zip(self.trials).filter(|(_, trial)| trial.is_wrong());
        let only = |test: fn(&Input) -> bool| pairs().all(|(input, _)| test(input));
        let too_low = |trial: &Trial| trial.components().all(|(band, actual)| actual <= band.high);
        let is_close = |trial: &Trial| {
            trial.components().all(|(band, actual)| (actual - band.expected).abs() < 0.01)
        };
        let lost_peak = |(input, trial): (&Input, &Trial)| {
            input.is_head_on()
                && trial.components().any(|(band, actual)| actual < 0.9 * band.expected)
        };
        let (judge, darker) = (self.judge, pairs().all(|(_, trial)| too_low(trial)));
        let grazing = |input: &Input| input.n_dot_l() * input.n_dot_v() < 0.1;
        if judge.term == Term::Brdf && only(|it| it.surface.metallic.fract() != 0.0) {
            Some(
                "Metals and dielectrics are right, but not their blend: glTF mixes the two whole \
                 BRDFs, which mixing f0 and the diffuse colour only approximates.",
            )
        } else if judge.has_fresnel() && only(|it| it.surface.color.element_sum() < 0.07) {
            Some(
                "It is wrong only where f0 is below about 0.02, which some engines treat as \
                 shadow. If that is meant, set `f0 = [0.021, 1]` under `[shader.domain]`.",
            )
        } else if judge.term == Term::Fresnel && pairs().all(|(_, trial)| is_close(trial)) {
            Some("It is within 0.01 of Schlick's formula, like the `exp2` approximation of that.")
        } else if judge.has_distribution() && darker && pairs().any(lost_peak) {
            Some(
                "The highlight of a smooth surface is flattened, as by an epsilon or a clamp in D. \
                 Its divisor π·t² is rightly as small as 5e-11, and needs none.",
            )
        } else if judge.has_distribution() && judge.precision == Precision::Half {
            self.inputs[worst(self.trials)?].is_in_highlight().then_some(HALF_PRECISION)
        } else {
            (judge.has_visibility() && darker && pairs().all(|(input, _)| grazing(input)))
                .then_some(
                    "It is too dark at grazing angles, as with a large epsilon in V's divisor or a \
                 clamp on a cosine. Up to 1e-5 and 1e-4 are allowed.",
                )
        }
    }
}
