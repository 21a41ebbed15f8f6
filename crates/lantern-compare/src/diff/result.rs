use crate::{Diagnosis, Metrics, Rgba8};

/// How a pair of images fared. The worse verdict is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The images are equal, or within the limits.
    Pass,
    /// They differ, or one is missing.
    Fail,
    /// One could not be read.
    Error,
}

/// What comparing one pair of images found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PairResult {
    /// The path below the two folders, with `/` between its parts; or the second file's name.
    pub name: String,
    /// The verdict.
    pub verdict: Verdict,
    /// `None` unless both images were read and have one size.
    pub metrics: Option<Metrics>,
    /// The fault, or the two faults, that explain a failure. Empty if nothing fits.
    pub diagnosis: Vec<Diagnosis>,
    /// Why the verdict is not a pass.
    pub message: Option<String>,
    /// What is worth knowing and does not bear on the verdict, such as differing colour tags.
    pub notes: Vec<String>,
}

/// 8-bit pictures of a pair. An EXR is shown clamped and encoded as sRGB.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Previews {
    /// The reference image, if it could be read.
    pub reference: Option<Rgba8>,
    /// The actual image, if it could be read.
    pub actual: Option<Rgba8>,
    /// Each pixel's entry in the histogram, if there are metrics. It is measured at full precision,
    /// so a heat map of it shows differences that the two previews hide.
    pub differences: Option<Vec<u8>>,
}
