//! A result's place in a case that has several steps.

use serde::{Deserialize, Serialize};

/// One draw or dispatch of a case that has several, which are run in order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// The case's name, shared by its steps.
    pub chain: String,
    /// The step's own name.
    pub name: String,
    /// Its place in the chain, from 0.
    pub index: u32,
    /// How many steps the chain has.
    pub count: u32,
    /// Whether it was skipped because its indirect counts are 0.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_idle: bool,
}
