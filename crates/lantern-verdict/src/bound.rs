//! What a reference says of one number.

use std::fmt;

use lantern_sampling::Interval;
use serde::{Deserialize, Serialize};

use crate::Range;

/// How closely the range of a value pins it down. The greater class says less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    /// The shader does not write it, so it must stay as it was. It is not counted as judged.
    Untouched,
    /// Every correct GPU gives nearly the same value.
    Narrow,
    /// Correct GPUs may differ visibly.
    Wide,
    /// A correct GPU may give anything.
    Undefined,
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The reference's value, and the range in which a correct GPU's lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound {
    /// The reference's own value.
    pub expected: f64,
    /// The least.
    pub low: f64,
    /// The greatest.
    pub high: f64,
    /// How much that says.
    pub class: Class,
}

impl Bound {
    /// `expected`, give or take `error`.
    pub fn around(expected: f64, error: f64) -> Self {
        Self { expected, low: expected - error, high: expected + error, class: Class::Narrow }
    }

    /// `expected` and nothing else.
    pub fn exactly(expected: f64) -> Self {
        Self { expected, low: expected, high: expected, class: Class::Narrow }
    }

    /// Anything at all.
    pub fn undefined(expected: f64) -> Self {
        Self { expected, low: f64::NEG_INFINITY, high: f64::INFINITY, class: Class::Undefined }
    }

    /// With the user's margin on both sides. What is never written gets none.
    #[must_use]
    pub fn widened(self, Margin { relative, absolute }: Margin) -> Self {
        let room = absolute + relative * self.expected.abs();
        match self.class != Class::Untouched && room.is_finite() {
            true => Self { low: self.low - room, high: self.high + room, ..self },
            false => self,
        }
    }

    fn allows_anything(self) -> bool {
        self.class == Class::Undefined
            || (self.low, self.high) == (f64::NEG_INFINITY, f64::INFINITY)
    }
}

impl Range for Bound {
    type Value = f64;

    fn distance(self, value: f64) -> f64 {
        let is_within = (self.low..=self.high).contains(&value);
        if is_within || self.allows_anything() || value.is_nan() && self.expected.is_nan() {
            return 0.0;
        }
        let distance = (self.low - value).max(value - self.high);
        if distance > 0.0 { distance } else { f64::INFINITY }
    }

    fn overlaps(self, other: Self) -> bool {
        self.low <= other.high && other.low <= self.high
            || self.allows_anything()
            || other.allows_anything()
            || self.expected.is_nan() && other.expected.is_nan()
    }
}

/// What the user allows on top of a derived range: `absolute`, plus `relative` times the value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Margin {
    /// As a share of the reference's value.
    pub relative: f64,
    /// In the value's own units.
    pub absolute: f64,
}

/// A list of numbers, each with its bound.
pub trait Bounded: Sync {
    /// How many there are.
    fn count(&self) -> usize;

    /// The bound of one.
    fn bound(&self, index: usize) -> Bound;

    /// The parts of that bound in which it may lie, if there are gaps between them.
    fn pieces(&self, _index: usize) -> Option<&[Interval]> {
        None
    }
}

impl Bounded for Vec<Bound> {
    fn count(&self) -> usize {
        self.len()
    }

    fn bound(&self, index: usize) -> Bound {
        self[index]
    }
}
