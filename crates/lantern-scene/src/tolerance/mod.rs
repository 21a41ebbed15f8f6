//! The tolerance, derived for each pixel by shading it again as a correct GPU might.

mod bias;
mod extent;
mod precision;
mod range;
mod surfaces;

use lantern_core::{Arithmetic, Fragment, Pixel, Q30, Reference, Variation};
use lantern_verdict::Bound;

use crate::slack::Slack;

pub use precision::Precision;
use precision::{Cause, Source};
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
pub(crate) type Allowed = lantern_verdict::Allowed<Range>;

/// What a legal sampler may return for each of some fragments of a filter pass, before it is stored.
pub fn texel_bounds(
    reference: &Reference,
    precision: Precision,
    fragments: &[Fragment],
) -> Vec<Bound> {
    let extents = Model::new(reference, precision).extents(
        fragments,
        |cause| cause != Cause::Position,
        |_, _| false,
    );
    extents.iter().flat_map(extent::Extent::texel_bounds).collect()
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
        let enough = |index: usize, range| enough(surfaces.owners[index], range);
        let mut ranges =
            self.ranges(&surfaces.fragments, enough).into_iter().zip(&surfaces.owners).peekable();

        let mut allowed = Allowed::with_capacity(pixels.len());
        for (pixel, may_be_empty) in surfaces.may_be_empty.iter().enumerate() {
            let drawn = std::iter::from_fn(|| ranges.next_if(|&(_, &owner)| owner == pixel));
            allowed.push(
                drawn.map(|(range, _)| range).chain(may_be_empty.then_some(Range::BACKGROUND)),
            );
        }
        allowed
    }

    /// The likeliest source is enough for most fragments. It has nothing to be added to, so its
    /// extremes can be taken as codes, and only the other fragments need an extent.
    fn ranges(&self, fragments: &[Fragment], enough: impl Fn(usize, Range) -> bool) -> Vec<Range> {
        let mut ranges = vec![Range::NOTHING; fragments.len()];
        let (mut indices, mut open): (Vec<_>, _) =
            ((0..fragments.len()).collect(), fragments.to_vec());
        for variation in [&Variation::NONE].into_iter().chain(&self.sources[0].extremes) {
            let mut kept = 0;
            for (at, color) in self.ideal.colors(&open, variation).into_iter().enumerate() {
                let index = indices[at];
                ranges[index] = ranges[index].hull(Slack::ROUNDING.around(Range::only(color)));
                (indices[kept], open[kept]) = (index, open[at]);
                kept += usize::from(!enough(index, ranges[index]));
            }
            indices.truncate(kept);
            open.truncate(kept);
        }
        let extents = self.extents(&open, |_| true, |at, it| enough(indices[at], it.range()));
        indices.iter().zip(extents).for_each(|(&index, extent)| ranges[index] = extent.range());
        ranges
    }
}
