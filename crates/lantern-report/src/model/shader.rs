//! What running a shader on the CPU found in its source: hazards, and what its inputs leave untested.

use lantern_verdict::Place;
use serde::{Deserialize, Serialize};

use crate::PicturePath;

/// A few words about a place.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    /// Where.
    #[serde(flatten)]
    pub place: Place,
    /// What is said.
    pub message: String,
}

/// An operation whose result may differ between correct GPUs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hazard {
    /// Such as `domain` or `race`.
    pub kind: String,
    /// Where the operation is.
    #[serde(flatten)]
    pub place: Place,
    /// How many it spoils, of what [`Self::unit`] names.
    pub count: u64,
    /// `pixel`, `call` or `value`.
    pub unit: String,
    /// Whether it fails the case. Otherwise it is a warning.
    pub fails: bool,
    /// What is wrong, in one line.
    pub message: String,
    /// One input that triggers it.
    pub example: String,
    /// What usually removes it.
    pub cure: String,
    /// The reason for which the case allows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowed: Option<String>,
    /// Whether the baseline lacks it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub new: bool,
    /// Other places that take part, such as the store that a load races with.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<Remark>,
    /// The operation's own source text, by which it is known again when lines have moved.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub code: String,
    /// All of this as a compiler would print it, with the source lines and [`Hazard::notes`].
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
}

/// How well the inputs tell the shader from small edits of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mutation {
    /// The mutants that change the result.
    pub tried: u64,
    /// Those of them that would fail.
    pub caught: u64,
    /// The others, each with its edit.
    #[serde(default)]
    pub survivors: Vec<Remark>,
}

/// One of the user's files, kept for the page by [`store_source`](crate::store_source).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// Its path, spelt as in a [`Place`].
    pub file: String,
    /// Its text.
    pub text: PicturePath,
}
