//! A user's function against the reference, over its whole domain.
//!
//! The function is first run on the CPU, which shows its hazards and whether its formula is right.
//! Only where it is right may an adapter stray as far as the function's own operations allow. The
//! cause of a failure is sought in the CPU's values too, so it is the same on every adapter.

mod against;
mod bench;
mod brdf;
mod cpu;
mod describe;
mod domain;
mod mutants;
mod normal;
mod plot;
mod sample;
mod trials;

use lantern_core::Scene;
use lantern_gpu::{OwnTerm, Term};
use lantern_interp::{Hazard, HazardKind};
use lantern_scene::{Fault, Precision, Within};
use lantern_verdict::Margin;

use self::bench::{Bench, Float};
pub use self::domain::Domain;
pub use self::mutants::TriedMutant;
use crate::Linked;

/// A user's function, and what it is held to.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// The function.
    pub function: &'a Linked,
    /// The same, as the passes take it.
    pub own: &'a OwnTerm,
    /// The user's own reference, in the place of Lantern's.
    pub against: Option<&'a Linked>,
    /// Gives the conventions and, for `sample`, the maps.
    pub scene: &'a Scene,
    /// The inputs.
    pub domain: &'a Domain,
    /// How far a correct GPU may stray.
    pub precision: Precision,
    /// What the user allows on top.
    pub margin: Margin,
}

/// [`Gpu::evaluate`](lantern_gpu::Gpu::evaluate), with the caller's own error.
pub type Evaluate<'a, E> =
    dyn FnMut(&OwnTerm, &Scene, &[Vec<f32>]) -> Result<Vec<[f32; 4]>, E> + 'a;

/// What a sweep found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sweep {
    /// How many inputs were tried.
    pub samples: u64,
    /// How many may give NaN or infinity.
    pub non_finite: u64,
    /// How many gave a finite value that is wrong.
    pub wrong: u64,
    /// The input whose value was furthest off.
    pub worst: Option<Worst>,
    /// What can be told of a failure, in sentences.
    pub causes: Vec<String>,
    /// The faults of the catalogue that account for it.
    pub faults: Vec<&'static str>,
    /// The operations that are undefined for some input.
    pub hazards: Vec<Hazard>,
    /// The negative cases: edits of the function that change its values.
    pub mutants: Vec<TriedMutant>,
    /// What passes but could be better.
    pub warnings: Vec<String>,
    /// Whether D is right only up to the cancellation in 1 − (n·h)², which a picture must allow too.
    pub cancels: bool,
    /// Whether a `normal` function was judged as one that takes z from x and y.
    pub rebuilds_z: bool,
    /// The expected and the actual curve, as SVG.
    pub plot: Option<String>,
}

impl Sweep {
    /// Whether something was judged, and all of it was right.
    pub fn passed(&self) -> bool {
        self.samples > 0 && self.non_finite == 0 && self.wrong == 0 && self.causes.is_empty()
    }

    /// Whether the function has a loop that would hang an adapter.
    pub fn never_ends(&self) -> bool {
        never_ends(&self.hazards)
    }
}

fn never_ends(hazards: &[Hazard]) -> bool {
    hazards.iter().any(|hazard| hazard.kind == HazardKind::EndlessLoop)
}

/// One input of a sweep, and what came of it.
#[derive(Clone, Debug)]
pub struct Worst {
    /// The components of each name in scope.
    pub inputs: Vec<(&'static str, Vec<f32>)>,
    /// The reference's value.
    pub expected: Vec<f32>,
    /// The function's.
    pub actual: Vec<f32>,
}

/// Tries a function over its domain, on the CPU and on one adapter.
///
/// # Errors
///
/// The first that `evaluate` gives.
pub fn sweep<E>(subject: Subject, evaluate: &mut Evaluate<E>) -> Result<Sweep, E> {
    let mut bench = Bench::new(subject, evaluate);
    let mut sweep = match subject.own.term {
        Term::Normal => normal::sweep(&mut bench),
        Term::Sample => sample::sweep(&mut bench),
        _ => brdf::sweep(&mut bench),
    }?;
    sweep.warnings.append(&mut bench.warnings);
    if bench.float == Float::Half {
        sweep
            .warnings
            .push("The function uses f16, so all of it is judged at that precision.".into());
    }
    Ok(sweep)
}

/// Whether a user's function for `term` would take no notice of `fault`, being in charge of that step.
pub fn ignores(term: Term, fault: &Fault) -> bool {
    match fault.within {
        Within::Nothing => false,
        Within::NormalMapping => term == Term::Normal,
        Within::Sampling => term == Term::Sample,
        Within::Distribution => brdf::has(term, Term::Distribution),
        Within::Visibility => brdf::has(term, Term::Visibility),
        Within::Lobe => brdf::has(term, Term::Distribution) || brdf::has(term, Term::Visibility),
        Within::Fresnel => brdf::has(term, Term::Fresnel),
        Within::Brdf => term == Term::Brdf,
    }
}
