//! How a result compares with the baseline.

use lantern_image::Metrics;
use serde::{Deserialize, Serialize};

use super::{ValueCounts, Verdict};

/// How a result compares with the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Change {
    /// It fails anew, or has got worse in a way that its verdict does not show.
    Regressed,
    /// The baseline has it and this run does not.
    Missing,
    /// It did not pass, and now does.
    Improved,
    /// Something changed, but it neither regressed nor improved.
    Drifted,
    /// The baseline does not have it.
    New,
    /// The same verdict on the same pictures.
    Identical,
}

/// What the baseline said about a case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Before {
    /// The adapter's id then.
    pub adapter: String,
    /// The verdict then.
    pub verdict: Verdict,
    /// The metrics then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metrics: Option<Metrics>,
    /// A shader's values then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<ValueCounts>,
    /// What has changed since, in words.
    #[serde(default)]
    pub differences: Vec<String>,
}
