//! What a GPU would draw if it had some faults, and was otherwise correct.

use lantern_compare::PictureFault;
use lantern_core::{Picture, Pixel, Reference, Rgba};

use super::{Edit, Fault};
use crate::slack::Slack;
use crate::tolerance::{Allowed, Model};
use crate::{Precision, Range};

/// A scene with faults in it, and the faults that then befall its picture.
pub(crate) struct Hypothesis {
    reference: Reference,
    pub(crate) model: Model,
    edits_scene: bool,
    afterward: Vec<PictureFault>,
}

impl Hypothesis {
    pub(crate) fn new(reference: &Reference, precision: Precision, faults: &[&Fault]) -> Self {
        let mut afterward = Vec::new();
        let reference = reference.edited(|scene| {
            for fault in faults {
                match fault.edit {
                    Edit::Scene(edit) => edit(scene),
                    Edit::Picture(fault) => afterward.push(fault),
                }
            }
        });
        let edits_scene = afterward.len() < faults.len();
        Self { model: Model::new(&reference, precision), reference, edits_scene, afterward }
    }

    /// Its exact picture. `right` is that of the scene without faults.
    pub(crate) fn picture(&self, right: &Picture) -> Picture {
        let drawn = if self.edits_scene { self.reference.render() } else { right.clone() };
        self.afterward.iter().fold(drawn, |picture, &fault| spoiled(&picture, fault))
    }

    /// What `pixels` may hold. A range stops growing once `enough` accepts it for its pixel's index.
    pub(crate) fn allowed(
        &self,
        pixels: &[Pixel],
        enough: impl Fn(usize, Range) -> bool,
    ) -> Allowed {
        if self.afterward.is_empty() {
            return self.model.allowed(pixels, enough);
        }
        let origins: Vec<_> = pixels.iter().map(|&pixel| self.origin(pixel)).collect();
        let recolorings: Vec<_> = self
            .afterward
            .iter()
            .filter(|fault| !fault.moves_pixels())
            .map(|fault| (fault.recolor(), matches!(fault, PictureFault::Gain { .. })))
            .collect();
        let recolored = |range| {
            recolorings.iter().fold(range, |Range { low, high }, (recolor, is_gain)| {
                // An exposure comes before the clipping, so what was white may stay so.
                let mapped = recolor(high);
                let high =
                    std::array::from_fn(
                        |c| if *is_gain && high[c] == 255 { 255 } else { mapped[c] },
                    );
                // A recoloured value is rounded once more.
                Slack::ROUNDING.around(Range { low: recolor(low), high })
            })
        };

        let drawn: Vec<_> = origins.iter().map(|origin| origin.unwrap_or_default()).collect();
        let before = self.model.allowed(&drawn, |index, range| {
            origins[index].is_err() || enough(index, recolored(range))
        });
        let mut allowed = Allowed::with_capacity(pixels.len());
        for (origin, ranges) in origins.iter().zip(before.iter()) {
            match origin {
                Ok(_) => allowed.push(ranges.iter().copied().map(recolored)),
                Err(filler) => allowed.push([*filler]),
            }
        }
        allowed
    }

    /// The shaded pixel that ends up at `pixel`, or else what may fill that place.
    fn origin(&self, pixel: Pixel) -> Result<Pixel, Range> {
        let size = self.reference.scene().size;
        self.afterward.iter().rev().try_fold(pixel, |Pixel { x, y }, &fault| {
            if let PictureFault::Shifted { dx, dy } = fault {
                // What a shift brings in at the edge was never in the picture, and may be anything.
                let from = Pixel { x: x.wrapping_add_signed(-dx), y: y.wrapping_add_signed(-dy) };
                return if size.contains(from) { Ok(from) } else { Err(Range::ANYTHING) };
            }
            let (x, y) = fault.source(x, y, size.width, size.height).ok_or(Range::BACKGROUND)?;
            Ok(Pixel { x, y })
        })
    }

    /// The exact colours of `pixels`, to within a level.
    pub(crate) fn colors(&self, pixels: &[Pixel]) -> Vec<Rgba> {
        self.allowed(pixels, |_, _| true).iter().map(|ranges| ranges[0].middle()).collect()
    }

    /// For each of `pixels`, the allowed range that lies nearest to its value in `actual`.
    pub(crate) fn nearest_ranges(&self, pixels: &[Pixel], actual: &Picture) -> Vec<Range> {
        let values: Vec<_> = pixels.iter().map(|&pixel| actual[pixel]).collect();
        let allowed = self.allowed(pixels, |index, range| range.excess(values[index]) == 0);
        let nearest = |(ranges, &value): (&[Range], &Rgba)| {
            ranges.iter().copied().min_by_key(|range| range.excess(value))
        };
        allowed.iter().zip(&values).filter_map(nearest).collect()
    }

    /// Whether `actual` is as near to its exact `picture` in the mean as a GPU's must be.
    /// That is not known once the finished picture is changed.
    pub(crate) fn allows_mean(&self, picture: &Picture, actual: &Picture) -> bool {
        !self.afterward.is_empty() || self.model.bias(picture, actual, true).is_allowed()
    }

    /// How many of `pixels` may not hold what they do in `actual`.
    pub(crate) fn refusals(&self, pixels: &[Pixel], actual: &Picture) -> usize {
        self.nearest_ranges(pixels, actual)
            .iter()
            .zip(pixels)
            .filter(|&(range, &pixel)| range.excess(actual[pixel]) > 0)
            .count()
    }
}

/// What `fault` makes of a picture.
pub fn spoiled(picture: &Picture, fault: PictureFault) -> Picture {
    let (size, mut spoiled) = (picture.size(), picture.clone());
    spoiled.pixels_mut().copy_from_slice(&fault.apply_rgba8(
        picture.pixels(),
        size.width,
        size.height,
    ));
    spoiled
}
