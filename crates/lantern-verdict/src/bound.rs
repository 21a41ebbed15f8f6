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
    /// Of a packed word, the bits that are 0 in the distance of any allowed value from the least.
    /// Without them, two values in an upper field would allow anything in the lower ones.
    pub gaps: u32,
    /// How much that says.
    pub class: Class,
}

impl Bound {
    /// `expected`, give or take `error`.
    pub fn around(expected: f64, error: f64) -> Self {
        Self { low: expected - error, high: expected + error, ..Self::exactly(expected) }
    }

    /// `expected` and nothing else.
    pub fn exactly(expected: f64) -> Self {
        Self { expected, low: expected, high: expected, gaps: 0, class: Class::Narrow }
    }

    /// Anything at all.
    pub fn undefined(expected: f64) -> Self {
        let Interval { low, high } = Interval::EVERYTHING;
        Self { expected, low, high, gaps: 0, class: Class::Undefined }
    }

    /// Anything too, though nothing undefined was done.
    pub fn open(expected: f64) -> Self {
        Self { class: Class::Wide, ..Self::undefined(expected) }
    }

    /// With the user's margin on both sides. What is never written gets none.
    #[must_use]
    pub fn widened(self, Margin { relative, absolute }: Margin) -> Self {
        let room = absolute + relative * self.expected.abs();
        match self.class != Class::Untouched && room.is_finite() && room > 0.0 {
            true => Self { low: self.low - room, high: self.high + room, gaps: 0, ..self },
            false => self,
        }
    }

    /// Of an integer, the bits that may be set in the distance of an allowed value from the least.
    pub fn spread(self) -> u32 {
        let width = (self.high - self.low) as u32;
        u32::MAX.checked_shr(width.leading_zeros()).unwrap_or(0) & !self.gaps
    }

    /// Whether the gaps of two integers leave room for a value in both. That is so if some bits of
    /// one's spread, less some of the other's, make up the distance between their least values.
    fn meshes_with(self, other: Self) -> bool {
        let mut remainders = vec![(other.low - self.low) as i64];
        for bit in 0..32 {
            let [up, down] = [self, other].map(|it| i64::from(it.spread() >> bit & 1));
            let less = remainders.iter().flat_map(|rest| (-down..=up).map(move |it| rest - it));
            remainders = less.filter(|rest| rest % 2 == 0).map(|rest| rest / 2).collect();
            remainders.sort_unstable();
            remainders.dedup();
        }
        remainders.contains(&0)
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
        if is_within {
            return f64::from((value - self.low) as u32 & self.gaps);
        }
        if self.allows_anything() || value.is_nan() && self.expected.is_nan() {
            return 0.0;
        }
        let distance = (self.low - value).max(value - self.high);
        if distance > 0.0 { distance } else { f64::INFINITY }
    }

    fn overlaps(self, other: Self) -> bool {
        let is_solid = self.gaps | other.gaps == 0 || self.low == other.low;
        self.low <= other.high && other.low <= self.high && (is_solid || self.meshes_with(other))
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

    /// The parts of that bound in which it may lie, if it may be the result of either side of a
    /// branch. Otherwise there are none.
    fn pieces(&self, _index: usize) -> &[Interval] {
        &[]
    }
}

impl<B: Bounded> Bounded for &B {
    fn count(&self) -> usize {
        B::count(self)
    }

    fn bound(&self, index: usize) -> Bound {
        B::bound(self, index)
    }

    fn pieces(&self, index: usize) -> &[Interval] {
        B::pieces(self, index)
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
