//! A user's function on an adapter, against the reference, over its whole domain.

mod bench;
mod brdf;
mod domain;
mod normal;
mod plot;
mod sample;
mod trial;

use lantern_core::Scene;
use lantern_gpu::{Error, Gpu, OwnTerm, Term};

use self::bench::{Bench, Precision};
pub use self::domain::Domain;

/// What a sweep found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sweep {
    /// How many inputs were tried.
    pub samples: u64,
    /// How many gave NaN or infinity.
    pub non_finite: u64,
    /// How many gave a finite value that is wrong.
    pub wrong: u64,
    /// The input whose value was furthest off.
    pub worst: Option<Worst>,
    /// Why it failed, where that can be told.
    pub cause: Option<String>,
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
        self.samples > 0 && self.non_finite == 0 && self.wrong == 0 && self.cause.is_none()
    }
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

/// Tries `own` over `domain`. `scene` gives the conventions and, for `sample`, the maps.
///
/// # Errors
///
/// If the adapter refuses the WGSL or a map, or its driver fails.
pub fn sweep(gpu: &mut Gpu, own: &OwnTerm, scene: &Scene, domain: &Domain) -> Result<Sweep, Error> {
    let bench = &mut Bench::new(gpu, own)?;
    let mut sweep = match own.term {
        Term::Normal => normal::sweep(bench, scene, domain),
        Term::Sample => sample::sweep(bench, scene, domain),
        _ => brdf::sweep(bench, scene, domain),
    }?;
    if bench.precision == Precision::Half {
        sweep
            .warnings
            .push("The function uses f16, so all of it is judged at that precision.".into());
    }
    Ok(sweep)
}
