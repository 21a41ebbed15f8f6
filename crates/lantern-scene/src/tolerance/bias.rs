//! The bound on the mean error, which keeps a small bias from hiding inside the ranges.

use fearless_simd::{Level, dispatch};
use lantern_core::{Encoding, Fragment, Picture, Rgba, Variation};
use lantern_report::Bias;
use rayon::prelude::*;

use super::Model;
use super::precision::{Cause, Source};
use lantern_verdict::spread;

/// An error counts for this many levels at most, so that a few ties cannot outweigh the rest.
const CLIP: i32 = 3;

/// The mean error that is allowed without asking why.
const FLOOR: f64 = 0.125;

/// Pixels from which the effect of each variation on the mean is taken.
const SAMPLE: usize = 4096;

/// Red, green and blue of some fragments, in levels, not yet rounded.
type Codes = Vec<[f64; 3]>;

/// Clipped errors, and how many pixels could have erred each way.
#[derive(Clone, Copy, Default)]
struct Tally {
    sum: [i32; 3],
    could_rise: [i32; 3],
    could_fall: [i32; 3],
}

impl Tally {
    /// Pixels in one task.
    const CHUNK: usize = 1 << 17;

    fn of(reference: &[Rgba], actual: &[Rgba]) -> Self {
        let chunks = reference.par_chunks(Self::CHUNK).zip(actual.par_chunks(Self::CHUNK));
        chunks
            .map(|(reference, actual)| dispatch!(Level::new(), _ => Self::of_chunk(reference, actual)))
            .reduce(Self::default, Self::plus)
    }

    /// Each pixel is one word and nothing branches, so it vectorises.
    #[inline(always)]
    fn of_chunk(reference: &[Rgba], actual: &[Rgba]) -> Self {
        let mut tally = Self::default();
        for (reference, actual) in reference.iter().zip(actual) {
            let (reference, actual) = (u32::from_le_bytes(*reference), u32::from_le_bytes(*actual));
            let both_drawn = (reference & actual) >> 24 == 255;
            for c in 0..3 {
                let code = |pixel: u32| (pixel >> (8 * c) & 255) as i32;
                let error = (code(actual) - code(reference)).clamp(-CLIP, CLIP);
                tally.sum[c] += if both_drawn { error } else { 0 };
                tally.could_rise[c] += i32::from(both_drawn & (code(reference) < 255));
                tally.could_fall[c] += i32::from(both_drawn & (code(reference) > 0));
            }
        }
        tally
    }

    fn plus(self, other: Self) -> Self {
        let add = |a: [i32; 3], b: [i32; 3]| std::array::from_fn(|c| a[c] + b[c]);
        Self {
            sum: add(self.sum, other.sum),
            could_rise: add(self.could_rise, other.could_rise),
            could_fall: add(self.could_fall, other.could_fall),
        }
    }

    /// Black cannot darken nor white brighten, so they do not water the mean down.
    fn count(&self, channel: usize) -> f64 {
        let counts = if self.sum[channel] < 0 { self.could_fall } else { self.could_rise };
        counts[channel].max(1).into()
    }

    fn mean(&self) -> [f64; 3] {
        std::array::from_fn(|c| f64::from(self.sum[c]) / self.count(c))
    }
}

impl Model {
    /// Unless the mean `decides` the verdict, its bounds are not sought to the last.
    pub(crate) fn bias(&self, reference: &Picture, actual: &Picture, decides: bool) -> Bias {
        let tally = Tally::of(reference.pixels(), actual.pixels());
        // The mean of a few pixels is noisy, whatever the adapter.
        let high = std::array::from_fn(|c| FLOOR + f64::from(CLIP) / tally.count(c).sqrt());
        let least = Bias { mean: tally.mean(), low: high.map(|bound| -bound), high };
        let widened = |tries_between| {
            let [low, high] = self.systematic_errors(reference, tries_between);
            let low = std::array::from_fn(|c| least.low[c] + low[c].min(0.0));
            let high = std::array::from_fn(|c| least.high[c] + high[c].max(0.0));
            Bias { low, high, ..least }
        };
        // Errors are clipped, so a lesser one can move the mean further than an extreme one.
        Some(least)
            .filter(Bias::is_allowed)
            .or_else(|| Some(widened(false)).filter(|bias| bias.is_allowed() || !decides))
            .unwrap_or_else(|| widened(true))
    }

    /// The mean error when every source pulls down, and when every source pulls up.
    fn systematic_errors(&self, reference: &Picture, tries_between: bool) -> [[f64; 3]; 2] {
        let size = reference.size();
        let drawn: Vec<_> =
            (0..size.area()).filter(|&index| reference.pixels()[index][3] == 255).collect();
        let pixels: Vec<_> =
            spread(drawn.len(), SAMPLE).map(|index| size.pixel_at(drawn[index])).collect();
        let mut fragments = self.surfaces(&pixels).fragments;
        fragments.dedup_by_key(|fragment| fragment.pixel);
        let expected: Vec<_> = fragments.iter().map(|fragment| reference[fragment.pixel]).collect();

        let exact = self.unrounded_codes(&fragments, &Variation::NONE);
        let shade = |variation: &Variation| self.unrounded_codes(&fragments, variation);
        let shade_all = |source: &Source| -> Vec<Codes> {
            let between = if tries_between { &source.between[..] } else { &[] };
            source.extremes.par_iter().chain(between).map(shade).collect()
        };
        let erring: Vec<_> =
            self.precision.texel_biases(self.ideal.scene()).iter().map(shade_all).collect();
        let moves = |source: &&Source| matches!(source.cause, Cause::Sampling | Cause::Position);
        let moved: Vec<_> = self.sources.iter().filter(moves).map(shade_all).collect();
        // A value that is a code already is kept, even by an adapter that truncates.
        let past_a_tie = (self.precision.sampler.store_rounding - 0.5).min(0.499);
        [-1.0, 1.0].map(|sign| {
            let drift = furthest(sign, &erring, |codes| mean_change(&exact, codes));
            let pull = drift.map(|drift| sign * past_a_tie + drift);
            // Rounding comes last: a picture of one colour can move by a whole level, a varied one cannot.
            let bias_of = |codes: &Codes| {
                let pulled = |codes: &[f64; 3]| {
                    let [r, g, b] = std::array::from_fn(|c| (codes[c] + pull[c]).round() as u8);
                    [r, g, b, 255]
                };
                Tally::of(&expected, &codes.iter().map(pulled).collect::<Vec<_>>()).mean()
            };
            let at_rest = bias_of(&exact);
            let more = furthest(sign, &moved, |codes| {
                let bias = bias_of(codes);
                std::array::from_fn(|c| bias[c] - at_rest[c])
            });
            std::array::from_fn(|c| at_rest[c] + more[c])
        })
    }

    fn unrounded_codes(&self, fragments: &[Fragment], variation: &Variation) -> Codes {
        let scene = self.ideal.scene();
        let shaded = self.ideal.shade(fragments, variation);
        let encoding =
            |fragment: &Fragment| Encoding::of(scene.pass, scene.material_of(fragment.triangle));
        fragments
            .iter()
            .zip(shaded)
            .map(|(fragment, shaded)| {
                shaded.color.map(|value| encoding(fragment).unrounded_code(value).to_num())
            })
            .collect()
    }
}

/// The sum, over the sources, of the `effect` that goes furthest in the direction of `sign`.
fn furthest(sign: f64, sources: &[Vec<Codes>], effect: impl Fn(&Codes) -> [f64; 3]) -> [f64; 3] {
    let mut total = [0.0; 3];
    for source in sources {
        let effects: Vec<_> = source.iter().map(&effect).collect();
        for (c, total) in total.iter_mut().enumerate() {
            *total += sign * effects.iter().map(|effect| sign * effect[c]).fold(0.0, f64::max);
        }
    }
    total
}

fn mean_change(from: &[[f64; 3]], to: &[[f64; 3]]) -> [f64; 3] {
    let clip = f64::from(CLIP);
    let total = |c: usize| {
        from.iter().zip(to).map(|(from, to)| (to[c] - from[c]).clamp(-clip, clip)).sum::<f64>()
    };
    std::array::from_fn(|c| total(c) / from.len().max(1) as f64)
}
