//! The outcome of trying a user's function over its whole domain.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::PicturePath;

/// A user's function, compared with the reference over many inputs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sweep {
    /// How many inputs were tried.
    pub samples: u64,
    /// How many gave NaN or infinity.
    pub non_finite: u64,
    /// How many gave a finite value that is wrong.
    #[serde(default)]
    pub wrong: u64,
    /// The input whose value was furthest off.
    pub worst: Option<SweepSample>,
    /// A plot of both lobes, from [`store_plot`](crate::store_plot).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plot: Option<PicturePath>,
}

/// One input of a sweep, and what came of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SweepSample {
    /// The components of each name in scope.
    pub inputs: BTreeMap<String, Vec<Number>>,
    /// The reference's value.
    pub expected: Vec<Number>,
    /// The function's.
    pub actual: Vec<Number>,
}

/// A shader's float. JSON lacks three of them, which become `"NaN"`, `"inf"` and `"-inf"`.
#[derive(Clone, Copy, Debug)]
pub struct Number(pub f32);

impl From<f32> for Number {
    fn from(value: f32) -> Self {
        Self(value)
    }
}

/// NaN equals NaN here, so that a result equals its own copy.
impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || (self.0.is_nan() && other.0.is_nan())
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Unlike `Display`, `Debug` gives very small and very large values an exponent.
        write!(f, "{:?}", self.0)
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_finite() {
            serializer.serialize_f32(self.0)
        } else {
            serializer.collect_str(self)
        }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = r#"a number, "NaN", "inf" or "-inf""#)]
        enum Written {
            Finite(f32),
            Named(String),
        }
        match Written::deserialize(deserializer)? {
            Written::Finite(value) => Ok(Self(value)),
            Written::Named(name) => name.parse().map(Self).map_err(de::Error::custom),
        }
    }
}
