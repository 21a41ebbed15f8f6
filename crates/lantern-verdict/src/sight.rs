//! Which faults a case can see. This is decided from the reference alone, never from a GPU's result.

use std::cmp::Reverse;

use lantern_compare::Metrics;
use lantern_core::{Pixel, Rgba};
use rayon::prelude::*;

use crate::fault::Hypothesis;
use crate::spread::{sample, spread};
use crate::{Edit, Fault, Gate, Range, Tolerance, fault_names};

/// Pixels that are tried before a faulty picture is drawn whole. Most faults show in one of them.
const GLANCE: usize = 128;

/// Changed pixels that are tried at once, and in all, before a fault is called faint.
const TRIES: [usize; 3] = [8, 128, 2048];

/// The catalogue, split by what one case makes of each fault.
#[derive(Debug, Default)]
pub struct Sight {
    /// Faults that the gate must reject, from any adapter that is otherwise correct.
    pub visible: Vec<Witness>,
    /// Faults that change the picture, but not surely beyond the tolerance.
    pub faint: Vec<&'static str>,
    /// Faults that leave it as it is.
    pub unchanged: Vec<&'static str>,
}

/// A visible fault, and a pixel that shows it.
#[derive(Clone, Debug)]
pub struct Witness {
    /// The fault.
    pub fault: Fault,
    /// Nothing that the faulty scene may give here is allowed of the right one.
    pub pixel: Pixel,
}

enum Seen {
    Unchanged,
    Faintly,
    At(Pixel),
}

impl Sight {
    /// Whether a wrong colour would be noticed, and not just a picture in the wrong place.
    pub fn sees_colors(&self) -> bool {
        let moves =
            |fault: &Fault| matches!(fault.edit, Edit::Picture(fault) if fault.moves_pixels());
        self.visible.iter().any(|witness| !moves(&witness.fault))
    }
}

impl Gate {
    /// Sorts the whole catalogue.
    pub fn sight(&self) -> Sight {
        let faults = Fault::all(self.reference.scene());
        let look_for = |name| {
            let mut changes = false;
            for fault in faults.iter().filter(|fault| fault.name == name && !fault.is_rare) {
                match self.look_for(fault) {
                    Seen::At(pixel) => return Ok(Witness { fault: fault.clone(), pixel }),
                    Seen::Faintly => changes = true,
                    Seen::Unchanged => {}
                }
            }
            Err((name, changes))
        };
        let mut sight = Sight::default();
        for outcome in fault_names().into_par_iter().map(look_for).collect::<Vec<_>>() {
            match outcome {
                Ok(witness) => sight.visible.push(witness),
                Err((name, true)) => sight.faint.push(name),
                Err((name, false)) => sight.unchanged.push(name),
            }
        }
        sight
    }

    fn look_for(&self, fault: &Fault) -> Seen {
        let (faulty, size) =
            (Hypothesis::new(&self.reference, self.precision, &[fault]), self.picture.size());
        if self.tolerance != Tolerance::Exact {
            let pixels: Vec<_> =
                spread(size.area(), GLANCE).map(|index| size.pixel_at(index)).collect();
            let colors = faulty.colors(&pixels);
            if let Some(pixel) =
                self.witness(&faulty, &self.most_changed(pixels.into_iter().zip(colors)))
            {
                return Seen::At(pixel);
            }
        }

        let picture = faulty.picture(&self.picture);
        if picture == self.picture {
            return Seen::Unchanged;
        }
        let changed = self.slack().suspects(&self.picture, &picture);
        let witness = match self.tolerance {
            Tolerance::Exact => changed.first().copied(),
            // The largest changes are often ties, where anything goes, so fair samples follow them.
            _ => self
                .witness(
                    &faulty,
                    &self.most_changed(changed.iter().map(|&pixel| (pixel, picture[pixel]))),
                )
                .or_else(|| {
                    TRIES[1..]
                        .iter()
                        .find_map(|&count| self.witness(&faulty, &sample(&changed, count)))
                }),
        };
        // An adapter within the limit of the faulty picture is then beyond it from the right one.
        // The level on top is for an adapter's rounding, which a strict limit may not cover.
        let shows_in_mean = |limit: f64| {
            Metrics::of_rgba8(self.picture.pixels(), picture.pixels()).mae > 2.0 * limit + 1.0
        };
        match (witness, self.tolerance) {
            (Some(pixel), _) => Seen::At(pixel),
            (None, Tolerance::Fixed { mae: Some(limit), .. }) if shows_in_mean(limit) => {
                Seen::At(Pixel::default())
            }
            (None, _) => Seen::Faintly,
        }
    }

    fn most_changed(&self, colors: impl Iterator<Item = (Pixel, Rgba)>) -> Vec<Pixel> {
        let change = |(pixel, color)| {
            (Reverse(self.always_allowed(self.picture[pixel]).excess(color)), pixel)
        };
        let mut changes: Vec<_> = colors.map(change).filter(|(change, _)| change.0 > 0).collect();
        changes.sort_by_key(|&(change, _)| change);
        changes.into_iter().take(TRIES[0]).map(|(_, pixel)| pixel).collect()
    }

    /// The first of `pixels` at which the faulty and the right scene have no value in common.
    fn witness(&self, faulty: &Hypothesis, pixels: &[Pixel]) -> Option<Pixel> {
        let right = self.ranges(pixels);
        let overlaps =
            |index: usize, range: Range| right[index].iter().any(|right| right.gap(range) == 0);
        let faulty = faulty.allowed(pixels, overlaps);
        let apart = |(index, ranges): (usize, &[Range])| {
            !ranges.iter().any(|&range| overlaps(index, range))
        };
        faulty.iter().enumerate().position(apart).map(|index| pixels[index])
    }
}
