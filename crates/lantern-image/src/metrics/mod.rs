//! How far two pictures are apart.

mod tally;

use serde::{Deserialize, Serialize, Serializer};

pub(crate) use tally::{NON_FINITE_LEVELS, Tally, bucket, largest_difference};

/// How far two pictures are apart, in levels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metrics {
    /// The mean absolute difference over R, G and B of all pixels.
    pub mae: f64,
    /// 10·log₁₀(255²/MSE) over R, G and B; `None` when those are equal.
    pub psnr: Option<f64>,
    /// The largest difference in any channel, alpha included.
    #[serde(serialize_with = "whole_if_possible")]
    pub max: f64,
    /// 256 entries: entry d counts the pixels whose largest channel difference, rounded up, is d.
    pub histogram: Vec<u64>,
    /// The reference's pixels with alpha above 0.
    pub drawn_pixels: u64,
    /// Pixels that differ in any channel.
    pub differing_pixels: u64,
    /// Pixels outside the tolerance. Whoever knows the tolerance sets it.
    pub significant_pixels: u64,
    /// Pixels with alpha above 0 on one side only.
    pub coverage_mismatch: u64,
    /// Values that are NaN or infinite on one side and something else on the other.
    /// Each counts as a difference of 255 levels.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub non_finite: u64,
}

impl Metrics {
    /// Measures two 8-bit pictures.
    ///
    /// # Panics
    /// If their lengths differ.
    pub fn of_rgba8(reference: &[[u8; 4]], actual: &[[u8; 4]]) -> Self {
        assert_eq!(reference.len(), actual.len(), "the pictures have different sizes");
        Tally::of_rgba8(reference, actual, f64::INFINITY).metrics()
    }

    /// Measures two pictures of floats, in which 1 is 255 levels.
    pub fn of_floats(reference: &[[f32; 4]], actual: &[[f32; 4]]) -> Self {
        Tally::of(reference, actual, f64::INFINITY).metrics()
    }
}

fn whole_if_possible<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    match u32::try_from(*value as u64) {
        Ok(whole) if f64::from(whole) == *value => serializer.serialize_u32(whole),
        _ => serializer.serialize_f64(*value),
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}
