//! What a run is given.

use std::collections::BTreeMap;
use std::sync::Arc;

use lantern_sampling::{Format, Sampler, Texture};
use lantern_verdict::{Evidence, Profile};
use naga::{GlobalVariable, Handle};

use crate::{Raster, Values, Varying};

/// Everything that a shader reads, and the invocations to run.
#[derive(Clone, Debug)]
pub struct Inputs {
    /// For each binding and immediate that the entry uses.
    pub resources: BTreeMap<Handle<GlobalVariable>, Resource>,
    /// The invocations.
    pub work: Work,
}

/// What is bound to a global variable.
#[derive(Clone, Debug)]
pub enum Resource {
    /// Bytes in WGSL's layout. Their length sets that of a runtime-sized array.
    Buffer(Arc<Vec<u8>>),
    /// A sampled, depth or storage texture.
    Texture(Arc<Texture>),
    /// A sampler.
    Sampler(Sampler),
    /// A binding array of textures or of samplers.
    Array(Vec<Resource>),
}

/// The invocations of a run.
///
/// `arguments` has one item for each scalar of the parameters, builtins included, in the order of
/// [`Layout::scalars`](crate::Layout::scalars). A pointer counts as what it points to.
#[derive(Clone, Debug)]
pub enum Work {
    /// Of a compute entry point.
    Dispatch {
        /// Along x, y and z.
        workgroups: [u32; 3],
        /// A power of two from 4 to 128.
        subgroup_size: u32,
    },
    /// A fragment entry point, run for every pixel of targets that start at 0 and a depth of 1.
    Draw {
        /// Width and height.
        size: [u32; 2],
        /// The position's x and y are [`Argument::Plane`]s like any other.
        arguments: Vec<Argument>,
        /// By location. Locations past the end have the last format.
        targets: Vec<Format>,
        /// The primitives of an [`Entry::Pipeline`](crate::Entry::Pipeline), whose canvas takes the place of
        /// those targets.
        raster: Option<Arc<Raster>>,
    },
    /// A vertex entry point or a plain function, called a number of times. For derivatives, each
    /// four calls in a row are a quad.
    Calls {
        /// How many times.
        count: u32,
        /// What each call is given.
        arguments: Vec<Argument>,
    },
}

impl Work {
    /// Of a draw that has a vertex shader.
    pub fn raster(&self) -> Option<&Arc<Raster>> {
        match self {
            Self::Draw { raster, .. } => raster.as_ref(),
            Self::Dispatch { .. } | Self::Calls { .. } => None,
        }
    }
}

/// One scalar of a parameter, in every invocation. A boolean is 0 or 1.
#[derive(Clone, Debug)]
pub enum Argument {
    /// The same in all.
    Constant(f64),
    /// By call, or by pixel row after row.
    Listed(Vec<f64>),
    /// `origin + slope[0] * x + slope[1] * y` at the pixel in column x and row y, or in call x.
    Plane {
        /// The value at the first pixel.
        origin: f64,
        /// The change from one column, and from one row, to the next.
        slope: [f64; 2],
        /// How far a GPU's interpolation may be off.
        error: f64,
    },
    /// What a raster gives.
    Varying(Varying),
}

/// How a run is made.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Of the bounds.
    pub profile: Profile,
    /// Plain values are computed for one in this many pixels, calls or workgroups, in groups.
    /// [`Output::computed`](crate::Output::computed) says which. Bounds take no notice of it.
    pub every: u32,
    /// Derives a range for every value, and not only for a sample.
    pub is_exhaustive: bool,
    /// The shares of narrow values on which a verdict turns. A sample grows while it is too near one.
    pub critical_shares: [f64; 2],
    /// The pixels that are judged, in row order, if not all are. They get a sample of their own.
    pub mask: Option<&'a [bool]>,
    /// Measures ranges against the largest values of their vectors, so that more are narrow, and does not
    /// tighten those of a kernel.
    pub is_rough: bool,
    /// A range that is wider than this is made as tight as it can be, even if it is narrow.
    pub max_error: Option<f64>,
    /// A run is given up once an invocation has had this many instructions.
    pub step_limit: u64,
    /// Is told the share of the work that is done, from any thread.
    pub progress: Option<&'a (dyn Fn(f64) + Sync)>,
}

/// A loop gets at least so many steps before it can be taken never to end.
const LEAST_PATIENCE: u64 = 1 << 22;

impl Options<'_> {
    /// The steps after which a loop that does not count to an end is taken to have none.
    pub(crate) fn patience(&self) -> u64 {
        (self.step_limit / 32).max(LEAST_PATIENCE)
    }

    /// For a run that should take about as long as the one that gave `plain`, but may never end.
    #[must_use]
    pub fn paced_by(self, plain: &Values) -> Self {
        let steps = plain.steps.saturating_mul(2).max(LEAST_PATIENCE);
        Self { step_limit: self.step_limit.min(steps), ..self }
    }
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            profile: Profile::Typical,
            every: 1,
            is_exhaustive: true,
            critical_shares: [false, true].map(Evidence::usual_share),
            mask: None,
            is_rough: false,
            max_error: None,
            step_limit: 1 << 27,
            progress: None,
        }
    }
}
