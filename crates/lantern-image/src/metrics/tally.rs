//! The sums behind [`Metrics`]. Parts of a picture are tallied apart and then added.

use fearless_simd::{Level, dispatch};

use super::Metrics;
use crate::channel::Channel;

/// What a NaN or an infinity against another value counts as, so that the metrics stay numbers.
pub(crate) const NON_FINITE_LEVELS: f64 = 255.0;

/// Pixels summed in 32 bits at a time: 3·255² for each of them fits with room to spare.
const BLOCK: usize = 512;

pub(crate) struct Tally {
    /// The sum of the differences in R, G and B.
    pub(crate) absolute: f64,
    /// The sum of their squares.
    pub(crate) squared: f64,
    pub(crate) max: f64,
    histogram: [u64; 256],
    drawn: u64,
    pub(crate) significant: u64,
    coverage_mismatch: u64,
    non_finite: u64,
}

impl Tally {
    pub(crate) const EMPTY: Self = Self {
        absolute: 0.0,
        squared: 0.0,
        max: 0.0,
        histogram: [0; 256],
        drawn: 0,
        significant: 0,
        coverage_mismatch: 0,
        non_finite: 0,
    };

    /// The definition, for any precision.
    pub(crate) fn of<C: Channel>(reference: &[[C; 4]], actual: &[[C; 4]], max: f64) -> Self {
        let mut tally = Self::EMPTY;
        for (a, b) in reference.iter().zip(actual) {
            let drawn = a[3].unit() > 0.0;
            tally.drawn += u64::from(drawn);
            if a == b {
                tally.histogram[0] += 1;
                continue;
            }
            let differences = [0, 1, 2, 3].map(|channel| a[channel].difference(b[channel]));
            let non_finite = differences.iter().filter(|levels| levels.is_none()).count();
            for levels in &differences[..3] {
                let levels = levels.unwrap_or(NON_FINITE_LEVELS);
                tally.absolute += levels;
                tally.squared += levels * levels;
            }
            let largest = largest_difference(a, b);
            tally.max = tally.max.max(largest);
            tally.histogram[usize::from(bucket(largest))] += 1;
            tally.significant += u64::from(largest > max || non_finite > 0);
            tally.coverage_mismatch += u64::from(drawn != (b[3].unit() > 0.0));
            tally.non_finite += non_finite as u64;
        }
        tally
    }

    /// The same as [`Self::of`], in integers and with vector instructions.
    pub(crate) fn of_rgba8(reference: &[[u8; 4]], actual: &[[u8; 4]], max: f64) -> Self {
        let mut tally = Self::EMPTY;
        // Neighbours mostly share a bucket. With one histogram each would wait for the last.
        let mut histograms = [[0_u64; 256]; 4];
        let mut largest = [0; BLOCK];
        let level = Level::new();
        for (a, b) in reference.chunks(BLOCK).zip(actual.chunks(BLOCK)) {
            if a == b {
                tally.drawn += u64::from(dispatch!(level, _ => count_drawn(a)));
                tally.histogram[0] += a.len() as u64;
                continue;
            }
            dispatch!(level, _ => tally.add_block(a, b, &mut largest));
            let (groups, rest) = largest[..a.len()].as_chunks::<4>();
            for group in groups {
                for (histogram, &levels) in histograms.iter_mut().zip(group) {
                    histogram[usize::from(levels)] += 1;
                }
            }
            rest.iter().for_each(|&levels| tally.histogram[usize::from(levels)] += 1);
        }
        for (levels, count) in tally.histogram.iter_mut().enumerate() {
            *count += histograms.iter().map(|histogram| histogram[levels]).sum::<u64>();
            if *count > 0 {
                tally.max = levels as f64;
                tally.significant += if tally.max > max { *count } else { 0 };
            }
        }
        tally
    }

    /// Adds all but the histogram, and gives each pixel's largest difference. A pixel is one
    /// 32-bit word and nothing branches, so the compiler turns the loop into vector code.
    #[inline(always)]
    fn add_block(&mut self, reference: &[[u8; 4]], actual: &[[u8; 4]], largest: &mut [u8; BLOCK]) {
        let mut differences = [[0; 4]; BLOCK];
        let values = reference.as_flattened().iter().zip(actual.as_flattened());
        for (difference, (a, b)) in differences.as_flattened_mut().iter_mut().zip(values) {
            *difference = a.abs_diff(*b);
        }
        let (mut absolute, mut squared, mut mismatch) = (0, 0, 0);
        for (difference, largest) in differences.iter().zip(largest) {
            let word = u32::from_le_bytes(*difference);
            let (r, g, b, a) = (word & 255, word >> 8 & 255, word >> 16 & 255, word >> 24);
            absolute += r + g + b;
            squared += r * r + g * g + b * b;
            *largest = r.max(g).max(b.max(a)) as u8;
        }
        for (a, b) in reference.iter().zip(actual) {
            mismatch += u32::from(is_drawn(a) != is_drawn(b));
        }
        self.absolute += f64::from(absolute);
        self.squared += f64::from(squared);
        self.drawn += u64::from(count_drawn(reference));
        self.coverage_mismatch += u64::from(mismatch);
    }

    pub(crate) fn add(self, other: &Self) -> Self {
        Self {
            absolute: self.absolute + other.absolute,
            squared: self.squared + other.squared,
            max: self.max.max(other.max),
            histogram: std::array::from_fn(|at| self.histogram[at] + other.histogram[at]),
            drawn: self.drawn + other.drawn,
            significant: self.significant + other.significant,
            coverage_mismatch: self.coverage_mismatch + other.coverage_mismatch,
            non_finite: self.non_finite + other.non_finite,
        }
    }

    pub(crate) fn differing(&self) -> u64 {
        self.histogram[1..].iter().sum()
    }

    pub(crate) fn pixels(&self) -> u64 {
        self.histogram.iter().sum()
    }

    pub(crate) fn metrics(&self) -> Metrics {
        let values = (3 * self.pixels()).max(1) as f64;
        let mse = self.squared / values;
        Metrics {
            mae: self.absolute / values,
            psnr: (mse > 0.0).then(|| 10.0 * libm::log10(255.0 * 255.0 / mse)),
            max: self.max,
            histogram: self.histogram.to_vec(),
            drawn_pixels: self.drawn,
            differing_pixels: self.differing(),
            significant_pixels: self.significant,
            coverage_mismatch: self.coverage_mismatch,
            non_finite: self.non_finite,
        }
    }
}

#[inline(always)]
fn is_drawn(pixel: &[u8; 4]) -> bool {
    u32::from_le_bytes(*pixel) >= 1 << 24
}

#[inline(always)]
fn count_drawn(pixels: &[[u8; 4]]) -> u32 {
    pixels.iter().map(|pixel| u32::from(is_drawn(pixel))).sum()
}

pub(crate) fn largest_difference<C: Channel>(a: &[C; 4], b: &[C; 4]) -> f64 {
    let differences = a.iter().zip(b).map(|(a, &b)| a.difference(b).unwrap_or(NON_FINITE_LEVELS));
    differences.fold(0.0, f64::max)
}

/// Rounds up, so that the histogram's first entry holds equal pixels only.
pub(crate) fn bucket(levels: f64) -> u8 {
    let whole = levels as u8;
    whole.saturating_add(u8::from(f64::from(whole) < levels))
}
