//! What running a shader on the CPU found in its source: hazards, and what its inputs leave untested.

use lantern_verdict::Place;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use serde_with::serde_as;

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
    /// The inputs that trigger it, nested as `[inputs]` would have them.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub needs: Map<String, Value>,
    /// The same in words that follow "when", such as "`mode` = 3".
    #[serde(skip_serializing_if = "String::is_empty")]
    pub when: String,
    /// A case that repeats it, kept by [`store_case`](crate::store_case).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case: Option<PicturePath>,
    /// A value that it spoils, as adapters gave it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed: Option<Observed>,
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

/// One value of a shader, as each adapter gave it.
#[serde_as]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Observed {
    /// Which value, such as `color[3,4].r`.
    pub value: String,
    /// Each adapter's id, and what it gave. In JSON this is an object.
    #[serde_as(as = "serde_with::Map<_, _>")]
    pub adapters: Vec<(String, String)>,
}

/// What a shader needs its host to rule out. It is no hazard, and bears on no verdict.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Assumption {
    /// The operation that rests on it.
    #[serde(flatten)]
    pub place: Place,
    /// The kind of hazard that it would be.
    pub kind: String,
    /// The whole statement, in one line.
    pub message: String,
    /// The inputs that break it, nested as `[inputs]` would have them.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub needs: Map<String, Value>,
}

/// How much of a shader was run, and how much of it was searched for hazards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Coverage {
    /// The lines that could run.
    pub lines: u64,
    /// Those that ran with the inputs that the adapter got.
    pub judged: u64,
    /// Those that ran with these inputs, or in the search.
    pub reached: u64,
    /// The operations that could be a hazard.
    pub risks: u64,
    /// Those of them that ran, and were searched.
    pub tried: u64,
    /// The runs of the search, or 0 if there was none.
    pub trials: u64,
    /// Whether the search's budget ran out.
    pub is_cut_short: bool,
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
