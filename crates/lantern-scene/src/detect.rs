//! Which faults a scene can detect.
//!
//! A fault is detected at a pixel where its ranges and the right ones do not overlap. Ranges are
//! costly, so they are compared only where the fault changes the picture most, and then at fair
//! samples of the other pixels that it changes.

use std::cmp::Reverse;

use lantern_core::{Picture, Pixel, Rgba};
use lantern_verdict::{Detectability, Detection, Expectation, sample, spread};

use crate::{Fault, Gate, Tolerance};

/// Pixels that are tried before a faulty picture is drawn whole. Most faults show in one of them.
const GLANCE: usize = 128;

/// Changed pixels that are tried at once, and in all, before a fault is called faint.
const TRIES: [usize; 3] = [8, 128, 2048];

impl Gate {
    fn detect(&self, fault: &Fault) -> Detection<Pixel> {
        let (faulty, size) = (self.hypothesis(&[fault]), self.picture.size());
        if self.tolerance != Tolerance::Exact {
            let pixels: Vec<_> =
                spread(size.area(), GLANCE).map(|index| size.pixel_at(index)).collect();
            let changed = self.most_changed(pixels.iter().copied().zip(faulty.colors(&pixels)));
            if let Some(pixel) = self.first_apart(&faulty, &changed) {
                return Detection::At(pixel);
            }
        }

        let picture = faulty.picture(&self.picture);
        let picture = self.scope.excuse(&self.picture, &picture);
        if *picture == self.picture {
            return Detection::Unchanged;
        }
        let changed = self.slack.suspects(&self.picture, &picture);
        let apart = match self.tolerance {
            Tolerance::Exact => changed.first().copied(),
            // The largest changes are often ties, where anything goes, so fair samples follow them.
            _ => {
                let largest = self.most_changed(changed.iter().map(|&it| (it, picture[it])));
                let samples = TRIES[1..].iter().map(|&count| sample(&changed, count));
                [largest].into_iter().chain(samples).find_map(|it| self.first_apart(&faulty, &it))
            }
        };
        // An adapter within the limit of the faulty picture is then beyond it from the right one.
        // The level on top is for an adapter's rounding, which a strict limit may not cover.
        let shows_in_mean =
            |limit: f64| self.scope.metrics(&self.picture, &picture).mae > 2.0 * limit + 1.0;
        match (apart, self.tolerance) {
            (Some(pixel), _) => Detection::At(pixel),
            (None, Tolerance::Fixed { mae: Some(limit), .. }) if shows_in_mean(limit) => {
                Detection::At(Pixel::default())
            }
            (None, _) => Detection::Faint,
        }
    }

    /// Whether `actual` fails. `likely` is the best place to look first.
    pub fn rejects(&self, actual: &Picture, likely: Pixel) -> bool {
        !self.admits(&[likely], &|pixel| actual[pixel], 0) || self.judge(actual).objection.is_some()
    }

    /// Sorts the faults of the catalogue that `applies` accepts.
    pub fn detectability(&self, applies: impl Fn(&Fault) -> bool) -> Detectability<Fault, Pixel> {
        let mut faults = Fault::all(self.reference.scene());
        faults.retain(|fault| !fault.is_rare && applies(fault));
        let kinds = faults.chunk_by(|a, b| a.name == b.name).map(<[_]>::to_vec);
        Detectability::of(kinds.collect(), |fault| self.detect(fault))
    }

    fn most_changed(&self, colors: impl Iterator<Item = (Pixel, Rgba)>) -> Vec<Pixel> {
        let change = |(pixel, color)| {
            (Reverse(self.always_allowed(self.picture.size().index_of(pixel)).excess(color)), pixel)
        };
        let mut changes: Vec<_> = colors.map(change).filter(|(change, _)| change.0 > 0).collect();
        changes.sort_by_key(|&(change, _)| change);
        changes.into_iter().take(TRIES[0]).map(|(_, pixel)| pixel).collect()
    }
}
