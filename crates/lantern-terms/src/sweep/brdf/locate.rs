//! Which factor of a whole BRDF is off, where no known fault fits.
//!
//! Each factor depends on a few variables only: D on n·h and roughness, V on n·l, n·v and roughness,
//! F and the diffuse part on v·h and the material. So every input has a *partner* that shares one
//! factor's variables and differs in the rest. If only that factor is off, the function's value at
//! the partner measures it, and predicts the value at the input. A factor is blamed only if all
//! those predictions hold.

use glam::DVec3;
use itertools::{Itertools, iproduct};
use lantern_gpu::Term;
use lantern_verdict::{ValueGate, sample};

use super::allowed::{Brdf, Factor, Parts};
use super::cause::Failure;
use super::describe::Part;
use super::input::Input;
use crate::sweep::formula::UNSEEN;
use crate::sweep::swept::pick;

/// The function's value at one partner of each input.
struct Probe {
    inputs: Vec<Input>,
    values: Vec<[f64; 3]>,
}

pub(super) struct Probes {
    /// A white metal has no diffuse part and an F of 1. These keep n·h, both cosines, and all angles.
    distribution: Probe,
    visibility: Probe,
    white: Probe,
    /// With n = h at two roughnesses, which tells F from the diffuse part.
    facing: [Probe; 2],
    /// The same angles with no diffuse part.
    metal: Probe,
    black: Probe,
}

/// That one part alone is off, and how it is measured.
#[derive(Clone, Copy)]
enum Suspicion {
    Whole(f64),
    Specular(f64),
    Measured(Part),
    /// glTF's diffuse part holds F too, so a fault in F may change both.
    FresnelAndDiffuse,
}

/// A kind of story about one part.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Search {
    Gain,
    /// D, V or the diffuse part.
    Factor,
    Fresnel,
    FresnelAndDiffuse,
    Lobe,
    /// For a diffuse part or an F that depends on other angles than it should.
    DiffuseByElimination,
    FresnelByElimination,
}

impl Search {
    pub(super) const PLAINEST_FIRST: [Self; 7] = [
        Self::Gain,
        Self::Factor,
        Self::Fresnel,
        Self::FresnelAndDiffuse,
        Self::Lobe,
        Self::DiffuseByElimination,
        Self::FresnelByElimination,
    ];
}

impl Failure<'_> {
    /// None unless the term has several factors.
    pub(super) fn probes(&self) -> Option<Probes> {
        let term =
            Some(self.brdf.term).filter(|term| matches!(term, Term::Specular | Term::Brdf))?;
        let probe = |partner: &dyn Fn(&Input) -> Input| {
            let inputs = self.inputs.iter().map(partner).collect_vec();
            let values =
                self.function.values(&inputs.iter().map(|it| it.arguments(term)).collect_vec())?;
            Some(Probe { inputs, values: values.as_chunks().0.into() })
        };
        let white = |input: Input| input.with(|it| (it.color, it.metallic) = (DVec3::ONE, 1.0));
        let facing = |roughness| {
            probe(&|input| Input { n: input.h, ..input.with(|it| it.roughness = roughness) })
        };
        Some(Probes {
            distribution: probe(&|it| white(Input::new(it.n, it.h, it.h, it.surface)))?,
            visibility: probe(&|it| white(it.with_light_beside_view()))?,
            white: probe(&|it| white(*it))?,
            facing: [facing(0.4)?, facing(1.0)?],
            metal: probe(&|input| input.with(|it| it.metallic = 1.0))?,
            black: probe(&|input| input.with(|it| it.color = DVec3::ZERO))?,
        })
    }

    /// Says which part is off and how, if one accounts for the failure.
    pub(super) fn locate(&self, probes: &Probes, search: Search) -> Option<String> {
        let fits = |suspicion: Suspicion| {
            let bounds =
                |&it: &Suspicion, at: &[usize]| self.brdf.bounds_of(self.assuming(it, probes, at));
            !self.swept.fitting(&[suspicion], bounds).is_empty()
        };
        let told = |part, suspicion| self.describe(part, |at| self.assuming(suspicion, probes, at));
        let tried = |part, suspicion| fits(suspicion).then(|| told(part, suspicion));
        let measured = |part| tried(part, Suspicion::Measured(part));
        let is_right = |probe| self.is_right(probe);
        match search {
            Search::Gain => {
                let gain = self.median_gain(&probes.white)?;
                let specular = Suspicion::Specular(gain);
                fits(specular)
                    .then(|| told(self.traced(probes).unwrap_or(Part::Specular), specular))
                    .or_else(|| tried(Part::Whole, Suspicion::Whole(gain)))
            }
            Search::Factor => match [Part::Distribution, Part::Visibility].map(measured) {
                // Both depend on roughness.
                [Some(_), Some(_)] => {
                    let part = self.traced(probes).unwrap_or(Part::Lobe);
                    Some(told(part, Suspicion::Measured(part)))
                }
                [first, second] => first.or(second).or_else(|| measured(Part::Diffuse)),
            },
            Search::Fresnel => measured(Part::Fresnel),
            Search::FresnelAndDiffuse => tried(Part::Fresnel, Suspicion::FresnelAndDiffuse),
            Search::Lobe => measured(Part::Lobe),
            Search::DiffuseByElimination => [&probes.white, &probes.metal, &probes.black]
                .into_iter()
                .all(is_right)
                .then(|| self.describe(Part::Diffuse, |at| self.remainder_as_diffuse(at))),
            Search::FresnelByElimination => (is_right(&probes.white) && !is_right(&probes.metal))
                .then(|| self.describe(Part::Fresnel, |_| Vec::new())),
        }
    }

    fn is_right(&self, probe: &Probe) -> bool {
        let gate = ValueGate { bounds: self.brdf.bounds(&probe.inputs), ..self.swept.gate };
        let values = probe.values.as_flattened();
        gate.outside(values).into_iter().all(|site| !values[site].is_finite())
    }

    fn remainder_as_diffuse(&self, at: &[usize]) -> Vec<Parts> {
        let remainder = |(parts, &input): (Parts, &usize)| {
            let values = &self.swept.values[self.swept.sites(input)];
            // Under a highlight, too little of the value is diffuse to tell.
            let lobe = if parts.lobe.value < 1.0 { parts.lobe.value } else { f64::NAN };
            Parts { diffuse: std::array::from_fn(|c| values[c] - lobe * parts.fresnel[c]), ..parts }
        };
        self.parts_at(at).into_iter().zip(at).map(remainder).collect()
    }

    fn median_gain(&self, white: &Probe) -> Option<f64> {
        let few = sample(&Vec::from_iter(0..white.inputs.len()), 255);
        let gains = white.gains(&self.brdf, &few).map(|it| it.value).filter(|it| it.is_finite());
        let gains = gains.sorted_by(f64::total_cmp).collect_vec();
        gains.get(gains.len() / 2).copied()
    }

    /// The parts at some inputs, if `suspicion` is right.
    fn assuming(&self, suspicion: Suspicion, probes: &Probes, at: &[usize]) -> Vec<Parts> {
        let usual = self.parts_at(at).into_iter();
        let with_gain = |parts: Parts, gain: Factor| Parts {
            lobe: parts.lobe.times(gain),
            error: parts.error * (1.0 + gain.value.abs()),
            ..parts
        };
        let probe = match suspicion {
            Suspicion::Whole(gain) => return usual.map(|parts| parts.scaled(gain)).collect(),
            Suspicion::Specular(gain) => {
                return usual.map(|parts| with_gain(parts, Factor::exactly(gain))).collect();
            }
            Suspicion::Measured(Part::Distribution) => &probes.distribution,
            Suspicion::Measured(Part::Visibility) => &probes.visibility,
            Suspicion::Measured(Part::Fresnel | Part::Diffuse) | Suspicion::FresnelAndDiffuse => {
                let [smooth, rough] =
                    probes.facing.each_ref().map(|probe| probe.at(&self.brdf, at));
                let solve = |(parts, (smooth, rough))| solved(parts, smooth, rough, suspicion);
                return usual.zip(smooth.zip(rough)).map(solve).collect();
            }
            Suspicion::Measured(_) => &probes.white,
        };
        usual.zip(probe.gains(&self.brdf, at)).map(|(parts, gain)| with_gain(parts, gain)).collect()
    }

    /// Values alone cannot tell which factor a gain belongs to, but the function's variables may:
    /// two factors are among them as they should be, and the third only with the gain.
    fn traced(&self, Probes { white, .. }: &Probes) -> Option<Part> {
        let is_plain = |input: &Input| {
            let variables = [input.n_dot_l(), input.n_dot_v(), input.surface.roughness];
            variables.iter().all(|it| (0.31..0.69).contains(it))
        };
        let wrong = self.swept.wrong.iter().copied().map(|site| site / 3);
        let index = wrong.rev().find(|&index| is_plain(&self.inputs[index]))?;
        let (input, gain) = (self.inputs[index], white.gains(&self.brdf, &[index]).next()?.value);
        let named = self.function.named_values(input.arguments(self.brdf.term));
        let of = |term| Brdf { term, ..self.brdf }.parts(&[input])[0];
        let (visibility, cosines) =
            (of(Term::Visibility).lobe.value, 4.0 * input.n_dot_l() * input.n_dot_v());
        let forms = [
            (Part::Distribution, [of(Term::Distribution).lobe.value; 2]),
            (Part::Visibility, [visibility, visibility * cosines]),
            (Part::Fresnel, [of(self.brdf.term).fresnel[0], of(Term::Fresnel).fresnel[0]]),
        ];
        let is_named = |forms: [f64; 2], gain: f64| {
            iproduct!(forms, &named).any(|(form, value)| (value / (form * gain) - 1.0).abs() < 2e-4)
        };
        let unnamed = forms.into_iter().filter(|&(_, forms)| !is_named(forms, 1.0));
        let (part, forms) = unnamed.collect_array().map(|[only]| only)?;
        is_named(forms, gain).then_some(part)
    }
}

impl Probe {
    /// The reference's parts and the function's value, at the partners of some inputs.
    fn at(&self, brdf: &Brdf, at: &[usize]) -> impl Iterator<Item = (Parts, [f64; 3])> + use<> {
        brdf.parts(&pick(&self.inputs, at)).into_iter().zip(pick(&self.values, at))
    }

    /// The function's lobe over the reference's. It is NaN where the partner is not judged.
    fn gains(&self, brdf: &Brdf, at: &[usize]) -> impl Iterator<Item = Factor> + use<> {
        self.at(brdf, at).map(|(Parts { lobe, error, .. }, [red, ..])| Factor {
            value: if error.is_finite() { red / lobe.value } else { f64::NAN },
            low: (1.0 - UNSEEN) / lobe.high,
            high: (1.0 + UNSEEN) / lobe.low,
        })
    }
}

/// `parts` with what `suspicion` frees of the F and the diffuse part that give both values.
fn solved(
    parts: Parts,
    (smooth, high): (Parts, [f64; 3]),
    (rough, low): (Parts, [f64; 3]),
    suspicion: Suspicion,
) -> Parts {
    let frees_fresnel = !matches!(suspicion, Suspicion::Measured(Part::Diffuse));
    let frees_diffuse = !matches!(suspicion, Suspicion::Measured(Part::Fresnel));
    let fresnel: [f64; 3] =
        std::array::from_fn(|c| (high[c] - low[c]) / (smooth.lobe.value - rough.lobe.value));
    let diffuse = std::array::from_fn(|c| low[c] - fresnel[c] * rough.lobe.value);
    let spread = (smooth.lobe.high - smooth.lobe.low)
        * fresnel.iter().fold(0.0, |most, it| it.abs().max(most));
    let reach = 2.0 * rough.lobe.value + if frees_fresnel { 2.0 * parts.lobe.value } else { 0.0 };
    let error = parts.error + rough.error + spread * reach;
    Parts {
        diffuse: if frees_diffuse { diffuse } else { parts.diffuse },
        fresnel: if frees_fresnel { fresnel } else { parts.fresnel },
        error,
        ..parts
    }
}
