//! Why a term of the BRDF failed. A cause is named only if the reference, changed by it, would pass
//! the function's values.
//!
//! The plainest story wins: a choice that the case does not declare, then a fault of the catalogue,
//! a known slip or a constant gain, then one factor that is off in any way. Each is tried with all
//! choices before the next, since a looser story would take an undeclared choice for part of the fault.

use lantern_core::{Conventions, Diffuse, Fresnel, Q30, Visibility};
use lantern_gpu::Term;
use lantern_scene::Fault;

use super::allowed::{Brdf, Parts};
use super::input::Input;
use super::locate::Search;
use crate::sweep::Diagnosis;
use crate::sweep::function::{Float, Function};
use crate::sweep::swept::{Swept, pick};

pub(super) const HALF_PRECISION: &str = "The highlight does not survive f16: 1 − (n·h)² cancels, \
    and the peak of D passes 65,504. Take the sine from `cross(n, h)`, and clamp roughness at 0.089.";

/// What engines clamp roughness to.
const CLAMPS: [f64; 10] = [0.05, 0.0525, 0.06, 0.07, 0.08, 0.089, 0.1, 0.12, 0.15, 0.2];

/// The edge of the domain at which the values are not finite, if they are so nowhere else.
pub(super) fn edge_of_non_finite(
    brdf: &Brdf,
    inputs: &[Input],
    swept: &Swept,
) -> Option<&'static str> {
    let broken = &swept.broken;
    let only = |test: fn(&Input) -> bool| broken.iter().all(|&input| test(&inputs[input]));
    let is_half = brdf.float == Float::Half && brdf.term.has(Term::Distribution);
    Some(match () {
        () if broken.is_empty() => return None,
        () if is_half && broken.iter().any(|&input| inputs[input].is_in_highlight()) => {
            HALF_PRECISION
        }
        () if only(Input::is_opposite) => "That is only where l = −v, so that l + v is zero.",
        () if only(|it| it.n_dot_l() == 0.0 && it.n_dot_v() == 0.0) => {
            "That is only where both cosines are 0. If your engine clamps n·v first, set \
             `n_dot_v = [1e-4, 1]` under `[shader.domain]`."
        }
        () if only(Input::is_on_horizon) => {
            "That is only where n·l or n·v reaches 0, and a quotient such as G / (4·n·l·n·v) is 0/0."
        }
        () if only(|it| it.v_dot_h() > 1.0 - 1e-6) => {
            "That is only where v·h is 1, or rounds to a step above it."
        }
        () => return None,
    })
}

/// A slip that shows in a function's values, but that no scene can make.
#[derive(Clone, Copy)]
enum Slip {
    Clamp(f64),
    SquaredTwice,
    FresnelPower(i32),
    TimesCosine,
    Undivided,
}

#[derive(Clone, Copy)]
pub(super) struct Failure<'a> {
    pub(super) brdf: Brdf,
    pub(super) inputs: &'a [Input],
    pub(super) swept: &'a Swept,
    pub(super) function: &'a Function,
}

impl Failure<'_> {
    pub(super) fn explain(&self, diagnosis: &mut Diagnosis) {
        let choices = choices(self.brdf.term, self.brdf.conventions);
        let with = |conventions| Self { brdf: Brdf { conventions, ..self.brdf }, ..*self };
        let faults = Fault::of_scenes();
        let alone = self.fitting(&choices[1..], |(conventions, _), inputs| {
            with(*conventions).brdf.parts(inputs)
        });
        if let Some((_, lines)) = alone.first() {
            diagnosis.faults.extend(self.fitting_faults(&faults).iter().map(|fault| fault.name));
            return diagnosis.causes.push(format!("It follows another published choice. If that is meant, add {lines} under `[material]`."));
        }

        // Under each choice, only what that leaves wrong is to be explained.
        let held = |(conventions, _): &(Conventions, String)| {
            self.swept.held_to(with(*conventions).brdf.bounds(self.inputs))
        };
        let others: Vec<_> = choices[1..].iter().map(held).collect();
        let failures: Vec<_> = std::iter::once(self.swept)
            .chain(&others)
            .zip(&choices)
            .filter(|(swept, _)| !swept.wrong.is_empty())
            .map(|(swept, (conventions, lines))| (Failure { swept, ..with(*conventions) }, lines))
            .collect();
        let (probes, told) = (self.probes(), diagnosis.causes.len());
        for search in Search::PLAINEST_FIRST {
            for (failure, lines) in &failures {
                if search == Search::Gain {
                    diagnosis.blame(&failure.fitting_faults(&faults));
                    if diagnosis.causes.len() == told {
                        diagnosis.causes.extend(failure.slip());
                    }
                }
                if diagnosis.causes.len() == told {
                    diagnosis
                        .causes
                        .extend(probes.iter().flat_map(|it| failure.locate(it, search)));
                }
                if diagnosis.causes.len() > told {
                    let also = format!(
                        "Apart from that, it follows a choice that the case lacks: {lines} under `[material]`."
                    );
                    return diagnosis.causes.extend((!lines.is_empty()).then_some(also));
                }
            }
        }
        diagnosis.causes.push(self.describe_whole());
    }

    fn fitting_faults<'c>(&self, faults: &'c [Fault]) -> Vec<&'c Fault> {
        self.fitting(faults, |fault, inputs| {
            let conventions = fault.applied_to(self.brdf.conventions);
            Brdf { conventions, ..self.brdf }.parts(inputs)
        })
    }

    /// Those of `candidates` whose `parts` account for the function's values.
    fn fitting<'c, C: Sync>(
        &self,
        candidates: &'c [C],
        parts: impl Fn(&C, &[Input]) -> Vec<Parts> + Sync,
    ) -> Vec<&'c C> {
        let bounds = |it: &C, at: &[usize]| self.brdf.bounds_of(parts(it, &pick(self.inputs, at)));
        self.swept.fitting(candidates, bounds)
    }

    /// The right parts at some inputs.
    pub(super) fn parts_at(&self, at: &[usize]) -> Vec<Parts> {
        self.brdf.parts(&pick(self.inputs, at))
    }

    fn slip(&self) -> Option<String> {
        let mut slips = vec![Slip::SquaredTwice, Slip::TimesCosine, Slip::Undivided];
        slips.extend(
            CLAMPS.map(Slip::Clamp).into_iter().chain([2, 3, 4, 6].map(Slip::FresnelPower)),
        );
        Some(match self.fitting(&slips, |slip, inputs| slip.parts(self.brdf, inputs)).first()? {
            Slip::Clamp(clamp) => format!(
                "It clamps roughness at {clamp}. If that is meant, set `roughness = [{clamp}, 1]` under `[shader.domain]`."
            ),
            Slip::SquaredTwice => "It squares α once too often: it may expect `roughness`.".into(),
            Slip::FresnelPower(power) => {
                format!("F raises 1 − v·h to the power {power}; Schlick's is 5.")
            }
            Slip::TimesCosine => {
                "It is multiplied by n·l already, which the pass does itself.".into()
            }
            Slip::Undivided => "V is not divided by 4·n·l·n·v: this is G where V is due.".into(),
        })
    }
}

impl Slip {
    fn parts(self, brdf: Brdf, inputs: &[Input]) -> Vec<Parts> {
        let with = |conventions| Brdf { conventions, ..brdf }.parts(inputs);
        let each = |edit: &dyn Fn(&Input, Parts) -> Parts| {
            inputs.iter().zip(brdf.parts(inputs)).map(|(input, parts)| edit(input, parts)).collect()
        };
        match self {
            Self::Clamp(clamp) => {
                with(Conventions { least_roughness: Q30::from_num(clamp), ..brdf.conventions })
            }
            Self::SquaredTwice => {
                let squared = inputs
                    .iter()
                    .map(|it| it.with(|surface| surface.roughness *= surface.roughness));
                brdf.parts(&squared.collect::<Vec<_>>())
            }
            Self::TimesCosine => each(&|input, parts| parts.scaled(input.n_dot_l())),
            Self::Undivided => each(&|input, parts| Parts {
                lobe: parts.scaled(4.0 * input.n_dot_l() * input.n_dot_v()).lobe,
                ..parts
            }),
            // Every part is linear in Schlick's weight, so the values without it give those for any other.
            Self::FresnelPower(power) => {
                let flat = with(Conventions { fresnel_weight: Q30::ZERO, ..brdf.conventions });
                let blend = |((input, usual), flat): ((&Input, Parts), Parts)| {
                    let complement = 1.0 - input.v_dot_h();
                    let weight = complement.powi(power - 5);
                    let blend = |flat: [f64; 3], usual: [f64; 3]| {
                        std::array::from_fn(|c| flat[c] + (usual[c] - flat[c]) * weight)
                    };
                    // Nearer head-on, the reference has too few bits of the weight to scale.
                    let error =
                        if complement < 0.1 { f64::INFINITY } else { usual.error * (1.0 + weight) };
                    Parts {
                        diffuse: blend(flat.diffuse, usual.diffuse),
                        fresnel: blend(flat.fresnel, usual.fresnel),
                        error,
                        ..usual
                    }
                };
                inputs.iter().zip(brdf.parts(inputs)).zip(flat).map(blend).collect()
            }
        }
    }
}

/// Every set of choices that bears on `term`, each with the lines that declare it. The declared one
/// comes first, and then those with the fewest lines.
fn choices(term: Term, declared: Conventions) -> Vec<(Conventions, String)> {
    let mut all = vec![(declared, Vec::new())];
    let mut offer = |key: &str, name: &str, edit: &dyn Fn(&mut Conventions)| {
        for (mut conventions, mut lines) in all.clone() {
            let (before, has_key) =
                (conventions, lines.iter().any(|line: &String| line.contains(key)));
            edit(&mut conventions);
            lines.push(format!("`{key} = \"{name}\"`"));
            all.extend((conventions != before && !has_key).then_some((conventions, lines)));
        }
    };
    for (name, diffuse) in Diffuse::NAMED.into_iter().filter(|_| term == Term::Brdf) {
        offer("diffuse", name, &|it| it.diffuse = diffuse);
    }
    for (name, fresnel) in Fresnel::NAMED.into_iter().filter(|_| term.has(Term::Fresnel)) {
        offer("fresnel", name, &|it| it.fresnel = fresnel);
    }
    for (name, visibility) in Visibility::NAMED.into_iter().filter(|_| term.has(Term::Visibility)) {
        offer("visibility", name, &|it| it.visibility = visibility);
    }
    all.sort_by_key(|(_, lines)| lines.len());
    all.into_iter().map(|(conventions, lines)| (conventions, lines.join(" and "))).collect()
}
