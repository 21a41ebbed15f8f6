//! What was measured in a picture, beside its metrics.

use serde::{Deserialize, Serialize};

/// The pixel that lies furthest from what is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorstPixel {
    /// Its column.
    pub x: u32,
    /// Its row, from the top.
    pub y: u32,
    /// Its value in the judged picture.
    pub actual: [u8; 4],
    /// Its value in the reference.
    pub reference: [u8; 4],
    /// The least value allowed in each channel.
    pub low: [u8; 4],
    /// The greatest.
    pub high: [u8; 4],
}

/// The middle pixel of each side, which shows at a glance that something was drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Centre {
    /// In the reference.
    pub reference: [u8; 4],
    /// In the judged picture.
    pub actual: [u8; 4],
}

/// The mean of actual minus reference, in levels, for red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bias {
    /// What was measured.
    pub mean: [f64; 3],
    /// The least allowed. The bounds are widened only as far as needed to accept `mean`.
    pub low: [f64; 3],
    /// The greatest allowed.
    pub high: [f64; 3],
}

impl Bias {
    /// Whether the mean lies within its bounds.
    pub fn is_allowed(&self) -> bool {
        (0..3).all(|c| (self.low[c]..=self.high[c]).contains(&self.mean[c]))
    }
}
