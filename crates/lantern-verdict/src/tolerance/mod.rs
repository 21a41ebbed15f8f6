//! The tolerance, derived for each pixel by shading it again as a correct GPU might.

mod bias;
mod extent;
mod precision;
mod range;
mod surfaces;

use lantern_core::{Arithmetic, Pixel, Q30, Reference};

pub use bias::Bias;
pub use precision::Precision;
use precision::Source;
pub use range::Range;

/// What a correct GPU may make of one scene.
pub(crate) struct Model {
    /// The scene in precise arithmetic: a GPU computes the real formulas, whatever the reference does.
    ideal: Reference,
    precision: Precision,
    reach: Q30,
    sources: Vec<Source>,
}

/// For each of some pixels, one range for each surface that it may show.
///
/// They are kept apart: a pixel on an edge may show either side, but nothing in between.
pub(crate) struct Allowed {
    ranges: Vec<Range>,
    ends: Vec<usize>,
}

impl Allowed {
    pub(crate) fn with_capacity(pixels: usize) -> Self {
        Self { ranges: Vec::with_capacity(pixels), ends: Vec::with_capacity(pixels) }
    }

    /// Adds the next pixel.
    pub(crate) fn push(&mut self, ranges: impl IntoIterator<Item = Range>) {
        self.ranges.extend(ranges);
        self.ends.push(self.ranges.len());
    }

    /// Each pixel's ranges, the likeliest first. There is always one.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &[Range]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| &self.ranges[start..end])
    }
}

impl Model {
    pub(crate) fn new(reference: &Reference, precision: Precision) -> Self {
        let ideal = reference.edited(|scene| scene.arithmetic = Arithmetic::Precise);
        let reach = precision.reach(ideal.scene());
        Self { sources: precision.sources(ideal.scene(), reach), ideal, precision, reach }
    }

    /// What `pixels` may hold. A range stops growing once `enough` accepts it for its pixel's index.
    pub(crate) fn allowed(
        &self,
        pixels: &[Pixel],
        enough: impl Fn(usize, Range) -> bool,
    ) -> Allowed {
        let surfaces = self.surfaces(pixels);
        let enough =
            |index: usize, extent: &extent::Extent| enough(surfaces.owners[index], extent.range());
        let mut extents = self
            .extents(&surfaces.fragments, |_| true, enough)
            .into_iter()
            .zip(&surfaces.owners)
            .peekable();

        let mut allowed = Allowed::with_capacity(pixels.len());
        for (pixel, may_be_empty) in surfaces.may_be_empty.iter().enumerate() {
            let drawn = std::iter::from_fn(|| extents.next_if(|&(_, &owner)| owner == pixel));
            allowed.push(
                drawn
                    .map(|(extent, _)| extent.range())
                    .chain(may_be_empty.then_some(Range::BACKGROUND)),
            );
        }
        allowed
    }
}
