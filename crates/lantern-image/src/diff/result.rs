use lantern_core::Picture;
use lantern_verdict::Verdict;
use serde::{Deserialize, Serialize};

use crate::{Diagnosis, Metrics};

/// What comparing one pair of images found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PairResult {
    /// The path below the two folders, with `/` between its parts; or the second file's name.
    pub name: String,
    /// A failure if they differ or one is missing, and an error if one could not be read.
    pub verdict: Verdict,
    /// `None` unless both images were read and have one size.
    pub metrics: Option<Metrics>,
    /// The pixel that differs most, if any that is judged differs.
    pub worst: Option<LargestDifference>,
    /// The only side that has such a file, when two folders are compared.
    pub only_in: Option<Side>,
    /// The fault, or the two faults, that explain a failure. Empty if nothing fits.
    pub diagnosis: Vec<Diagnosis>,
    /// Why the verdict is not a pass.
    pub message: Option<String>,
    /// What is worth knowing and does not bear on the verdict, such as differing colour tags.
    pub notes: Vec<String>,
}

/// One of the two pictures of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    /// What the picture should be.
    Reference,
    /// The picture that is judged.
    Actual,
}

/// The pixel in which two images differ most.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LargestDifference {
    /// Its column.
    pub x: u32,
    /// Its row, from the top.
    pub y: u32,
    /// The difference in its worst channel, in levels and at full precision. It is finite.
    pub by: f64,
}

/// 8-bit pictures of a pair. An EXR is shown clamped and encoded as sRGB.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Previews {
    /// The reference image, if it could be read.
    pub reference: Option<Picture>,
    /// The actual image, if it could be read.
    pub actual: Option<Picture>,
    /// Each pixel's entry in the histogram, if there are metrics. It is measured at full precision,
    /// so a heat map of it shows differences that the two previews hide.
    pub differences: Option<Vec<u8>>,
    /// The indices, in row order, of the pixels that are past the limit at full precision.
    pub significant: Vec<usize>,
    /// The stored values, if there are metrics and a side has more than 8 bits.
    pub exact: Option<Exact>,
}

/// Both sides of a pair, on the scale where white is 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Exact {
    /// The reference's pixels.
    pub reference: Vec<[f32; 4]>,
    /// The actual image's.
    pub actual: Vec<[f32; 4]>,
    /// Whether a side is an EXR, which holds linear light.
    pub is_linear: bool,
}
