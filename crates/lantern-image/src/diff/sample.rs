//! Tries faults on a few pixels, which rules out nearly all of them at no cost to speak of.

use rayon::prelude::*;

use super::pictures::Pictures;
use crate::channel::Channel;
use crate::fault::{Observation, fit_gain};
use crate::metrics::NON_FINITE_LEVELS;
use crate::{GainOn, PictureFault};

/// About how many differing pixels a sample holds, and how many more from all over the picture.
const SAMPLE: usize = 1024;

/// Sums of errors that are closer than this are equal.
pub(super) const TIE: f64 = 1e-9;

/// Some places in a pair of pictures. A fault must explain those that differ, and spare the rest.
pub(super) struct Sample<'a, C> {
    pictures: &'a Pictures<'a, C>,
    differing: Vec<usize>,
    anywhere: Vec<usize>,
}

impl<'a, C: Channel> Sample<'a, C> {
    pub(super) fn new(pictures: &'a Pictures<'a, C>, differing_pixels: u64) -> Self {
        let Pictures { right, actual, .. } = pictures;
        // An odd stride does not fall into step with the usual widths and patterns.
        let stride = (right.len() / SAMPLE) | 1;
        // The rarer differences are, the more are taken from each stretch that has any.
        let quota = (right.len() / differing_pixels.max(1) as usize).min(stride);
        let is_inner = |&place: &usize| pictures.is_inner(place) && pictures.scope.judges(place);
        let stretches = right.par_chunks(stride).zip(actual.par_chunks(stride)).enumerate();
        let differing: Vec<_> = stretches
            .flat_map_iter(|(stretch, (a, b))| {
                let [bytes_a, bytes_b] = [a, b].map(bytemuck::cast_slice::<_, u8>);
                let length = if bytes_a == bytes_b { 0 } else { a.len() };
                let differs = move |&at: &usize| a[at][..3] != b[at][..3];
                let places = (0..length).filter(differs).map(move |at| stretch * stride + at);
                places.filter(is_inner).take(quota)
            })
            .collect();
        let anywhere = (stride / 2..right.len()).step_by(stride).filter(is_inner).collect();
        Self { pictures, differing: spread(&differing, SAMPLE), anywhere }
    }

    /// A smaller sample, with about `count` places of each kind.
    pub(super) fn thinned(&self, count: usize) -> Self {
        let (differing, anywhere) = (spread(&self.differing, count), spread(&self.anywhere, count));
        Self { pictures: self.pictures, differing, anywhere }
    }

    /// Each R, G and B value of the right picture under `faults`, with the actual value.
    fn values(&self, faults: &[PictureFault]) -> Vec<(C, C)> {
        let places = [&self.differing[..], &self.anywhere].concat();
        let (faulty, actual) = self.pictures.at(&places, faults);
        let pairs = faulty.into_iter().zip(actual);
        pairs.flat_map(|(a, b)| a.into_iter().zip(b).take(3)).collect()
    }

    /// The sum of the differences that `faults` leave, in levels.
    pub(super) fn error(&self, faults: &[PictureFault]) -> f64 {
        let values = self.values(faults).into_iter();
        values.map(|(a, b)| a.difference(b).unwrap_or(NON_FINITE_LEVELS)).sum()
    }

    /// The gain that best follows `faults`, unless adding a constant would do as well. Over a
    /// narrow range of values the two cannot be told apart.
    pub(super) fn gain_after(&self, faults: &[PictureFault], on: GainOn) -> Option<PictureFault> {
        let depth = self.pictures.depth;
        let observe = |(right, actual): (C, C)| {
            let (right, actual) = (right.unit(), actual.unit());
            let clipped = actual == 1.0 && !depth.is_float();
            let seen = Observation { right, actual, step: depth.step(actual), clipped, count: 1 };
            (right.is_finite() && actual.is_finite()).then_some(seen)
        };
        let mut observations: Vec<_> =
            self.values(faults).into_iter().filter_map(observe).collect();
        let gain = fit_gain(&observations, on)?;

        observations.retain(|seen| !seen.clipped);
        let gain_errors =
            observations.iter().map(|seen| (gain.tone(seen.right) - seen.actual).abs());
        let offsets = observations.iter().map(|seen| seen.actual - seen.right).collect();
        (gain_errors.sum::<f64>() + TIE < deviation(offsets)).then_some(gain)
    }

    /// The sum of the differences left, in levels, when the best constant is added after `faults`.
    pub(super) fn offset_error(&self, faults: &[PictureFault]) -> f64 {
        let offsets = self.values(faults).into_iter().map(|(right, actual)| {
            let levels = right.difference(actual).unwrap_or(NON_FINITE_LEVELS);
            if actual.unit() < right.unit() { -levels } else { levels }
        });
        deviation(offsets.collect())
    }
}

/// The sum of the distances to the median.
fn deviation(mut values: Vec<f64>) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    values.iter().map(|value| (value - values[values.len() / 2]).abs()).sum()
}

fn spread(places: &[usize], count: usize) -> Vec<usize> {
    places.iter().copied().step_by((places.len() / count) | 1).collect()
}
