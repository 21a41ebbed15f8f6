//! What a GPU would draw if it had some faults, and was otherwise correct.

use std::borrow::Cow;

use lantern_core::{Picture, Pixel, Reference, Rgba};
use lantern_image::{PictureFault, Scope};
use lantern_report::Bias;
use lantern_verdict::Expectation;

use super::{Edit, Fault};
use crate::slack::Slack;
use crate::tolerance::{Allowed, Model};
use crate::{Precision, Range};

/// A scene with faults in it, and the faults that then befall its picture.
pub(crate) struct Hypothesis {
    reference: Reference,
    model: Model,
    scope: Scope,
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
        let model = Model::new(&reference, precision);
        Self { reference, model, scope: Scope::default(), edits_scene, afterward }
    }

    /// Allows anything in what `scope` leaves out.
    pub(crate) fn within(self, scope: &Scope) -> Self {
        Self { scope: scope.clone(), ..self }
    }

    /// Its exact picture. `right` is that of the scene without faults.
    pub(crate) fn picture(&self, right: &Picture) -> Picture {
        self.spoiled_by(&self.afterward, right)
    }

    /// The same, but where a last gain leaves a choice, the value nearest to that in `actual`.
    pub(crate) fn picture_near(&self, right: &Picture, actual: &Picture) -> Picture {
        let Some((&gain @ PictureFault::Gain { .. }, before)) = self.afterward.split_last() else {
            return self.picture(right);
        };
        let (mut picture, recolor) = (self.spoiled_by(before, right), recoloring(gain));
        for (pixel, actual) in picture.pixels_mut().iter_mut().zip(actual.pixels()) {
            let Range { low, high } = recolor(Range::only(*pixel));
            *pixel = std::array::from_fn(|c| actual[c].clamp(low[c], high[c]));
        }
        picture
    }

    fn spoiled_by(&self, faults: &[PictureFault], right: &Picture) -> Picture {
        let drawn = if self.edits_scene { self.reference.render() } else { right.clone() };
        faults.iter().fold(drawn, |picture, &fault| spoiled(&picture, fault))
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
        self.ranges(pixels, |_, _| true).iter().map(|ranges| ranges[0].middle()).collect()
    }

    /// Whether `actual` is as near to its exact `picture` in the mean as a GPU's must be.
    /// That is not known once the finished picture is changed.
    pub(crate) fn allows_mean(&self, picture: &Picture, actual: &Picture) -> bool {
        !self.afterward.is_empty() || self.bias(picture, actual, true).is_allowed()
    }

    /// The mean error of `actual` against the exact `picture`, where both draw and are judged.
    pub(crate) fn bias(&self, picture: &Picture, actual: &Picture, decides: bool) -> Bias {
        let mut actual = Cow::Borrowed(actual);
        if !self.scope.judges_alpha() {
            // Without alpha, only its black shows that a pixel on an edge fell to the background.
            for (pixel, expected) in actual.to_mut().pixels_mut().iter_mut().zip(picture.pixels()) {
                let is_lost = pixel[..3] == [0; 3] && expected[..3].iter().any(|&code| code > 1);
                pixel[3] = if is_lost { 0 } else { u8::MAX };
            }
        }
        self.model.bias(&self.scope.crop(picture), &actual, decides)
    }

    /// What `pixels` may hold, whatever the scope.
    fn ranges(&self, pixels: &[Pixel], enough: impl Fn(usize, Range) -> bool) -> Allowed {
        if self.afterward.is_empty() {
            return self.model.allowed(pixels, enough);
        }
        let origins: Vec<_> = pixels.iter().map(|&pixel| self.origin(pixel)).collect();
        let recolors = self.afterward.iter().filter(|fault| !fault.moves_pixels());
        let recolors: Vec<_> = recolors.map(|&fault| recoloring(fault)).collect();
        // A recoloured value is rounded once more.
        let recolored = |range| {
            recolors.iter().fold(range, |range, recolor| Slack::ROUNDING.around(recolor(range)))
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
}

impl Expectation for Hypothesis {
    type Site = Pixel;
    type Range = Range;

    fn allowed(&self, pixels: &[Pixel], enough: impl Fn(usize, Range) -> bool) -> Allowed {
        let size = self.reference.scene().size;
        let widened =
            |at: usize, range: Range| range.within(&self.scope, size.index_of(pixels[at]));
        let own = self.ranges(pixels, |at, range| enough(at, widened(at, range)));
        if self.scope.is_whole() {
            return own;
        }
        let mut allowed = Allowed::with_capacity(pixels.len());
        for (at, ranges) in own.iter().enumerate() {
            allowed.push(ranges.iter().map(|&range| widened(at, range)));
        }
        allowed
    }
}

/// What a fault that moves no pixel makes of a range.
fn recoloring(fault: PictureFault) -> impl Fn(Range) -> Range {
    let (recolor, is_gain) = (fault.recolor(), matches!(fault, PictureFault::Gain { .. }));
    move |Range { low, high }| {
        // An exposure comes before the clipping, so what was white may stay so.
        let mapped = recolor(high);
        let high = std::array::from_fn(|c| if is_gain && high[c] == 255 { 255 } else { mapped[c] });
        Range { low: recolor(low), high }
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
