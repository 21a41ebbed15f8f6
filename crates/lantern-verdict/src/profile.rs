//! How far a correct GPU may stray.

use lantern_sampling::SamplerModel;
use serde::{Deserialize, Serialize};

/// What adapters are held to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Profile {
    /// What real adapters are known to do.
    #[default]
    Typical,
    /// All that the specifications allow.
    Conformant,
}

impl Profile {
    /// Both, with their names in a case.
    pub const NAMED: [(&str, Self); 2] =
        [("typical", Self::Typical), ("conformant", Self::Conformant)];

    /// As a case spells it.
    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    /// What a texture read may give.
    pub fn sampler(self) -> &'static SamplerModel {
        match self {
            Self::Typical => &SamplerModel::TYPICAL,
            Self::Conformant => &SamplerModel::CONFORMANT,
        }
    }
}
