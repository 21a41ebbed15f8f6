//! Finds the factor between two pictures.
//!
//! A rounded or clipped value does not give a factor but a range of them. Each value votes for its
//! range, and the factor with the most votes wins, so outliers and clipped areas do not pull it.

use std::ops::RangeInclusive;

use lantern_sampling::srgb;

use super::PictureFault;

/// Beyond these a picture is black or white, whatever the cause.
const FACTORS: RangeInclusive<f64> = 1.0 / 64.0..=64.0;

/// What a gain multiplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GainOn {
    /// Linear light, before the sRGB encoding: an exposure.
    Light,
    /// The values as they are stored.
    Codes,
}

impl GainOn {
    pub(super) fn quantity(self, code: f64) -> f64 {
        match self {
            Self::Light => srgb::decode(code),
            Self::Codes => code,
        }
    }

    pub(super) fn code(self, quantity: f64) -> f64 {
        match self {
            Self::Light => srgb::encode(quantity),
            Self::Codes => quantity,
        }
    }
}

/// A channel's value in both pictures, on the scale from 0 to 1.
#[derive(Clone, Copy)]
pub(crate) struct Observation {
    pub(crate) right: f64,
    pub(crate) actual: f64,
    /// The width of the range that rounding leaves around `actual`.
    pub(crate) step: f64,
    /// Whether `actual` is the largest value that could have been stored.
    pub(crate) clipped: bool,
    pub(crate) count: u32,
}

impl PictureFault {
    /// The gains that best turn the right pixels into the actual ones: at most one on linear light
    /// and one on the codes. Whether either explains the difference is for the caller to test.
    pub fn fit_gains(pairs: impl IntoIterator<Item = ([u8; 4], [u8; 4])>) -> Vec<Self> {
        let mut counts = vec![[0_u32; 256]; 256];
        for (right, actual) in pairs {
            for channel in 0..3 {
                let count = &mut counts[usize::from(right[channel])][usize::from(actual[channel])];
                *count = count.saturating_add(1);
            }
        }
        let mut observations = Vec::new();
        for (right, row) in counts.iter().enumerate() {
            let seen = row.iter().enumerate().filter(|&(_, &count)| count > 0);
            observations.extend(seen.map(|(actual, &count)| Observation {
                right: right as f64 / 255.0,
                actual: actual as f64 / 255.0,
                step: 1.0 / 255.0,
                clipped: actual == 255,
                count,
            }));
        }
        [GainOn::Light, GainOn::Codes]
            .into_iter()
            .filter_map(|on| fit_gain(&observations, on))
            .collect()
    }
}

/// The gain with the most votes, unless that is 1 or the pictures do not pin one down.
pub(crate) fn fit_gain(observations: &[Observation], on: GainOn) -> Option<PictureFault> {
    // Being within a step counts for more than any number of exact hits, so that a large flat
    // area that was rounded the other way cannot drag the factor away from the rest.
    const VOTES: [(f64, i128); 2] = [(1.49, 1 << 48), (0.5, 1)];

    let telling = observations.iter().filter(|seen| seen.right > 0.0 && seen.actual >= 0.0);
    if telling.clone().all(|seen| seen.clipped || seen.actual == 0.0) {
        return None;
    }
    let mut edges = Vec::new();
    for seen in telling {
        let right = on.quantity(seen.right);
        let factor_at = |steps: f64| on.quantity(seen.actual + steps * seen.step) / right;
        for (steps, weight) in VOTES {
            let votes = weight * i128::from(seen.count);
            edges.push((factor_at(-steps), votes));
            edges.push((if seen.clipped { f64::INFINITY } else { factor_at(steps) }, -votes));
        }
    }
    edges.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));

    let (mut votes, mut most, mut best) = (0, 0, None);
    for pair in edges.windows(2) {
        votes += pair[0].1;
        if votes > most {
            (most, best) = (votes, Some((pair[0].0, pair[1].0)));
        }
    }
    let (low, high) = best?;
    let factor = shortest_decimal(low, high);
    (factor != 1.0 && FACTORS.contains(&factor)).then_some(PictureFault::Gain { factor, on })
}

/// The number with the fewest decimals from `low` to `high`: 1.25 reads better than 1.25031.
fn shortest_decimal(low: f64, high: f64) -> f64 {
    let middle = low.midpoint(high);
    (0..9)
        .map(|decimals| f64::from(10_u32.pow(decimals)))
        .map(|scale| libm::round(middle * scale) / scale)
        .find(|rounded| (low - 1e-9..=high + 1e-9).contains(rounded))
        .unwrap_or(middle)
}
