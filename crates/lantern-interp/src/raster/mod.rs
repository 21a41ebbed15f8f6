//! What lies between a vertex shader and a fragment shader: which primitives come to each pixel, and with which
//! varyings.
//!
//! The plain answer is that of an ideal rasteriser, which snaps nothing. A real one moves each vertex a little, and
//! all that it may do otherwise follows from that one [slack](doubt): an edge may pass a sample on the other side,
//! and a [varying](varying) is the ideal one of a point nearby.
//!
//! Nothing is clipped but to find a primitive's pixels. Edges and weights are linear in homogeneous coordinates,
//! even where a corner lies behind the eye (Olano and Greer 1997).

mod bias;
mod bins;
mod coverage;
mod cursor;
mod doubt;
mod figure;
mod ties;
mod varying;

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use lantern_sampling::{FixedFunction, SAMPLE_OFFSETS, Texture};

use self::coverage::Coverage;
pub(crate) use self::cursor::{Cursor, Detail, Identity};
use self::doubt::Doubts;
pub(crate) use self::varying::Estimate;
pub use self::varying::{Site, Varying};
use crate::{Error, Profile};

/// The side of the raster on which made-up inputs are tried.
const THUMBNAIL: u32 = 32;
/// How far one of four samples lies from its pixel's centre, along an axis.
const SAMPLE_REACH: f64 = 0.375;

/// What a vertex shader has given.
pub struct Vertices {
    /// Vertex after vertex.
    pub values: Vec<f64>,
    /// How many each has.
    pub stride: usize,
    /// Where among those its position starts, in WebGPU's clip space.
    pub position: usize,
    /// Where its size is, as a point.
    pub point_size: Option<usize>,
    /// Where its clip distances are.
    pub clip_distances: Range<usize>,
    /// How far a correct GPU's may be from each value. Only ranges need that, so it is worked out on demand.
    pub errors: Box<dyn Fn(Profile) -> Vec<f64> + Send + Sync>,
}

impl Vertices {
    /// Each one's position.
    pub fn positions(&self) -> impl Iterator<Item = [f64; 4]> {
        self.values
            .chunks_exact(self.stride)
            .map(|own| std::array::from_fn(|at| own[self.position + at]))
    }
}

/// All that decides a raster.
#[derive(Clone)]
pub struct Drawing {
    /// Of the targets.
    pub size: [u32; 2],
    /// How it is drawn.
    pub state: FixedFunction,
    /// Those of all instances.
    pub vertices: Arc<Vertices>,
    /// For each primitive in turn, the indices of its corners. A flat varying is the first one's.
    pub corners: Arc<Vec<u32>>,
    /// How many instances those make.
    pub instances: u32,
    /// What it is drawn over.
    pub canvas: Canvas,
    /// Whether the fragment shader may discard, mask samples or set the depth.
    pub has_late_tests: bool,
    /// Whether it runs once for each sample.
    pub is_per_sample: bool,
}

/// What the targets hold before a draw.
#[derive(Clone, Debug, Default)]
pub struct Canvas {
    /// By location. One that is not there is cleared.
    pub colors: Vec<Option<Arc<Texture>>>,
    /// What that clears it to.
    pub clear_color: [f64; 4],
    /// Likewise.
    pub depth: Option<Arc<Texture>>,
    /// Likewise.
    pub clear_depth: f64,
    /// The draws that have left those depths.
    pub earlier: Vec<Arc<Raster>>,
}

/// A drawing, sorted by pixel.
pub struct Raster {
    drawing: Drawing,
    coverage: Coverage,
    /// See [`Self::repeats_earlier`].
    has_ties: bool,
    /// By profile.
    doubts: [OnceLock<Doubts>; 2],
    thumbnail: OnceLock<Option<Arc<Self>>>,
}

impl Raster {
    /// # Errors
    ///
    /// If its primitives cover the target too many times.
    pub fn new(drawing: Drawing) -> Result<Self, Error> {
        let coverage = Coverage::new(&drawing)?;
        let (doubts, thumbnail) = Default::default();
        let mut raster = Self { drawing, coverage, has_ties: false, doubts, thumbnail };
        raster.has_ties = raster.drawing.may_tie() && raster.meets_earlier_depths();
        Ok(raster)
    }

    /// What it was made from.
    pub fn drawing(&self) -> &Drawing {
        &self.drawing
    }

    /// The share of the target's quads in which something is drawn.
    pub fn covered_share(&self) -> f64 {
        let [across, down] = self.drawing.size.map(|side| f64::from(side.div_ceil(2)));
        self.covered_quads().len() as f64 / (across * down)
    }

    /// Whether it tests for the very depths that an earlier draw of the same surfaces has left. They are then taken
    /// to be equal on every GPU, which only `invariant` promises.
    pub fn repeats_earlier(&self) -> bool {
        self.has_ties
    }

    /// Whether some primitive may be anywhere, so that no pixel has a range.
    pub fn is_astray(&self, profile: Profile) -> bool {
        self.doubts(profile).is_astray
    }

    /// The same on a few pixels, and on cleared targets.
    pub fn thumbnail(&self) -> Option<Arc<Self>> {
        let make = || {
            let Canvas { clear_color, clear_depth, .. } = self.drawing.canvas;
            let canvas = Canvas { clear_color, clear_depth, ..Canvas::default() };
            let size = self.drawing.size.map(|side| side.min(THUMBNAIL));
            Self::new(Drawing { size, canvas, ..self.drawing.clone() }).ok().map(Arc::new)
        };
        self.thumbnail.get_or_init(make).clone()
    }

    /// Row after row.
    pub(crate) fn covered_quads(&self) -> &[u32] {
        &self.coverage.quads
    }

    /// Works out what ranges need. That uses all threads, so none of them may be waiting for it.
    pub(crate) fn prepare(&self, profile: Profile) {
        self.doubts(profile);
        self.drawing.canvas.earlier.iter().for_each(|it| it.prepare(profile));
    }

    fn doubts(&self, profile: Profile) -> &Doubts {
        self.doubts[profile as usize].get_or_init(|| Doubts::new(&self.drawing, profile))
    }
}

impl fmt::Debug for Raster {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "a raster of {} primitives", self.drawing.primitives())
    }
}

impl Drawing {
    fn primitives(&self) -> u32 {
        (self.corners.len() / self.state.primitive as usize) as u32
    }

    /// A line or a point has its last corner again.
    #[inline]
    fn corners_of(&self, primitive: u32) -> [usize; 3] {
        let count = self.state.primitive as usize;
        [0, 1, 2].map(|at| self.corners[primitive as usize * count + at.min(count - 1)] as usize)
    }

    #[inline]
    fn value(&self, vertex: usize, scalar: usize) -> f64 {
        self.vertices.values[vertex * self.vertices.stride + scalar]
    }

    /// Half the target's sides.
    #[inline]
    fn half(&self) -> [f64; 2] {
        self.size.map(|side| f64::from(side) / 2.0)
    }

    /// A pixel's centre, from the middle of the target.
    #[inline]
    fn centre(&self, pixel: [u32; 2]) -> [f64; 2] {
        [0, 1].map(|axis| f64::from(pixel[axis]) + 0.5 - self.half()[axis])
    }

    #[inline]
    fn sample_point(&self, pixel: [u32; 2], sample: usize) -> [f64; 2] {
        let offset = if self.state.samples > 1 { SAMPLE_OFFSETS[sample] } else { [0.0; 2] };
        [0, 1].map(|axis| self.centre(pixel)[axis] + offset[axis])
    }

    fn samples(&self) -> Range<usize> {
        0..self.state.samples as usize
    }
}

impl Canvas {
    #[inline]
    fn color_at(&self, location: usize, [x, y]: [u32; 2]) -> [f64; 4] {
        let texture = self.colors.get(location).and_then(Option::as_ref);
        texture.and_then(|it| it.load([x, y, 0], 0, 0)).unwrap_or(self.clear_color)
    }

    #[inline]
    fn depth_at(&self, [x, y]: [u32; 2]) -> f64 {
        let texel = self.depth.as_ref().and_then(|it| it.load([x, y, 0], 0, 0));
        texel.map_or(self.clear_depth, |it| it[0])
    }
}
