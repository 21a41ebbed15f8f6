//! What a shader wrote, and how much of it could be judged.

use std::ops::Add;

use lantern_verdict::Class;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Number;
use crate::{PicturePath, Pictures};

/// The values that a shader writes, by class.
#[skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ValueCounts {
    /// The sum of the three classes.
    pub total: u64,
    /// See [`Class::Narrow`].
    pub narrow: u64,
    /// See [`Class::Wide`].
    pub wide: u64,
    /// See [`Class::Undefined`].
    pub undefined: u64,
    /// The adapter's values that lie outside their ranges.
    pub outside: u64,
    /// How many got a range. If not all did, `narrow` and `wide` are scaled from a sample. A report
    /// that does not say had one for all.
    pub ranged: Option<u64>,
}

impl ValueCounts {
    /// From 0 to 1.
    pub fn narrow_share(&self) -> f64 {
        self.narrow as f64 / self.total.max(1) as f64
    }

    /// How many got a range, if not all did.
    pub fn sampled(&self) -> Option<u64> {
        self.ranged.filter(|&ranged| ranged < self.total)
    }

    /// Adds one value, whose class stands for `weight` of them.
    pub(crate) fn count(&mut self, class: Class, weight: u64, is_ranged: bool, is_outside: bool) {
        let of = |wanted: Class| if class == wanted { weight } else { 0 };
        self.total += weight - of(Class::Untouched);
        self.narrow += of(Class::Narrow);
        self.wide += of(Class::Wide);
        self.undefined += of(Class::Undefined);
        self.outside += u64::from(is_outside);
        *self.ranged.get_or_insert(0) += u64::from(is_ranged && class != Class::Untouched);
    }
}

impl Add for ValueCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            total: self.total + other.total,
            narrow: self.narrow + other.narrow,
            wide: self.wide + other.wide,
            undefined: self.undefined + other.undefined,
            outside: self.outside + other.outside,
            ranged: Some(self.ranged.unwrap_or(self.total) + other.ranged.unwrap_or(other.total)),
        }
    }
}

/// A target, a buffer, a storage texture or a function's result.
/// [`CaseResult::add_output`](crate::CaseResult::add_output) makes one.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Output {
    /// The shader's own name for it.
    pub name: String,
    /// Its share of the result's values.
    pub values: ValueCounts,
    /// The values to look at first, worst first: those furthest outside their ranges, then the
    /// undefined and the widest, then those that come nearest to the ends of their ranges.
    pub worst: Vec<Entry>,
    /// For a picture.
    pub pictures: Option<Pictures>,
    /// For anything else: entries from all over it, for the page.
    pub plot: Option<PicturePath>,
}

/// One value of an output.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Its place among the output's scalars.
    pub index: usize,
    /// Such as `particles[3].position.x` or `color.r at 20,40`.
    pub name: String,
    /// Its column and row, in a picture.
    pub pixel: Option<[u32; 2]>,
    /// What the CPU gives.
    pub reference: Number<f64>,
    /// What the adapter gave, if one ran.
    pub actual: Option<Number<f64>>,
    /// The least that is allowed.
    pub low: Number<f64>,
    /// The greatest.
    pub high: Number<f64>,
    /// Whether those four are 255ths, from an 8-bit picture, and are best shown as levels.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unorm8: bool,
    /// How much that range says.
    pub class: Class,
    /// Whether `actual` is refused.
    pub outside: bool,
    /// For a function, the arguments of this call.
    pub inputs: Option<String>,
}
