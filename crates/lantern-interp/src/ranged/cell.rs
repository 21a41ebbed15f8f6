//! What the ranged machine knows of one scalar.

use lantern_sampling::Interval;

use super::packed::Gaps;
use super::tape::Entry;
use crate::Scalar;
use crate::code::OperationId;

/// Why a range does not tell the whole story. Of two flaws, the greater is the graver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Flaw(u32);

impl Flaw {
    pub(crate) const NONE: Self = Self(0);
    /// The value depends on the order of atomics. Its range holds for the reference's order.
    pub(crate) const ORDER: Self = Self(1);
    /// A variable has not been written.
    pub(super) const UNSET: Self = Self(1 << 30);

    /// It may be anything since this operation, though the plain run met no hazard. The earlier
    /// operation is the graver, as the likelier cause.
    pub(super) fn unbounded(operation: OperationId) -> Self {
        Self(Self::UNSET.0 - 1 - operation.0)
    }

    /// An earlier event is the graver, since a later one may only follow from it.
    pub(super) fn hazard(event: usize) -> Self {
        Self(u32::MAX - event as u32)
    }

    pub(crate) fn event(self) -> Option<usize> {
        (self > Self::UNSET).then(|| (u32::MAX - self.0) as usize)
    }

    pub(crate) fn unbounded_at(self) -> Option<OperationId> {
        (self.spoils() && self < Self::UNSET).then(|| OperationId(Self::UNSET.0 - 1 - self.0))
    }

    /// Whether the value may be anything.
    #[inline(always)]
    pub(crate) fn spoils(self) -> bool {
        self > Self::ORDER
    }

    /// For a value that a GPU may take, and the plain run does not: no hazard has been seen.
    #[inline]
    pub(crate) fn unwitnessed(self, operation: OperationId) -> Self {
        if self >= Self::UNSET { Self::unbounded(operation) } else { self }
    }
}

/// The expression that gave a value, as far as a compiler may rearrange it with the next operation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Form {
    /// Two or more for a sum, and one for a product. If a factor of that is a sum, the other fields
    /// are those of the product multiplied out.
    pub(super) terms: u16,
    /// How many sums from earlier turns of a loop it has taken in.
    pub(super) carried: u8,
    /// Of a sum: one of its terms is a product, as in a remainder.
    pub(super) has_product: bool,
    /// A power of two of which each term is a multiple.
    pub(super) grain: f32,
    /// The sum of the terms' magnitudes.
    pub(super) size: f32,
}

impl Form {
    pub(super) const SINGLE: Self =
        Self { terms: 0, carried: 0, has_product: false, grain: 0.0, size: 0.0 };
    pub(super) const PRODUCT: Self = Self { terms: 1, ..Self::SINGLE };
    /// Terms are counted no further.
    pub(super) const MOST_TERMS: u16 = 255;

    #[inline(always)]
    pub(super) fn sum(terms: u32, grain: f64, size: f64) -> Self {
        let terms = terms.min(Self::MOST_TERMS.into()) as u16;
        Self { terms, grain: grain as f32, size: (size as f32).min(f32::MAX), ..Self::SINGLE }
    }

    #[inline(always)]
    pub(super) fn product(grain: f64, size: f64) -> Self {
        Self::sum(1, grain, size)
    }

    #[inline(always)]
    pub(super) fn is_product(self) -> bool {
        self.terms == 1
    }

    #[inline(always)]
    pub(super) fn is_sum(self) -> bool {
        self.terms > 1
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cell {
    /// On a tape, the entry's range is the later word.
    ///
    /// If the flaw spoils it, this is everything, with two exceptions that only their makers read: the one
    /// end that `min` or `max` has given it, and what other courses than the plain one left in an unset cell.
    pub(crate) range: Interval,
    /// The bits of the plain value.
    pub(crate) value: u32,
    pub(crate) flaw: Flaw,
    pub(super) entry: Option<Entry>,
    pub(super) form: Form,
    /// Of an integer, and true of this very `range`.
    pub(crate) gaps: Gaps,
}

impl Cell {
    #[inline(always)]
    pub(super) fn new(range: Interval, value: u32, flaw: Flaw) -> Self {
        Self { range, value, flaw, entry: None, form: Form::SINGLE, gaps: Gaps::NONE }
    }

    /// A value that is given. A NaN has no range.
    #[inline(always)]
    pub(super) fn exact(scalar: Scalar, value: u32, operation: OperationId) -> Self {
        match scalar.number(value) {
            number if number.is_nan() => Self::spoilt(value, Flaw::unbounded(operation)),
            number => Self::new(Interval::point(number), value, Flaw::NONE),
        }
    }

    #[inline(always)]
    pub(super) fn truth(truth: bool, flaw: Flaw) -> Self {
        Self::new(Interval::point(if truth { 1.0 } else { 0.0 }), truth.into(), flaw)
    }

    #[inline(always)]
    pub(super) fn spoilt(value: u32, flaw: Flaw) -> Self {
        Self::new(Interval::EVERYTHING, value, flaw)
    }

    #[inline(always)]
    pub(crate) fn is_exact(&self) -> bool {
        self.range.low == self.range.high
    }

    #[inline(always)]
    pub(super) fn is_certain(&self) -> bool {
        self.is_exact() && self.flaw == Flaw::NONE
    }

    /// Where no compiler sees how it was computed. A zero's sign stays in doubt.
    #[inline(always)]
    pub(super) fn sealed(self) -> Self {
        let is_zero_product = self.form.is_product() && self.range.contains(0.0);
        Self { form: if is_zero_product { Form::PRODUCT } else { Form::SINGLE }, ..self }
    }

    /// Of an unset cell: what it holds on the courses that have written it, if any has.
    pub(super) fn left_by_others(self) -> Option<Self> {
        self.range.is_finite().then_some(Self { flaw: Flaw::NONE, ..self })
    }

    /// A range does not hold a zero's sign, and only the plain value can vouch for it. That of a product
    /// depends on how a compiler writes it, and on a forked path the value is taken from the range.
    pub(super) fn may_be_negative_zero(&self, is_forked: bool) -> bool {
        let is_positive =
            self.value == 0 && self.is_exact() && !self.form.is_product() && !is_forked;
        self.range.contains(0.0) && !is_positive
    }

    #[inline(always)]
    pub(super) fn with_flaw(self, flaw: Flaw) -> Self {
        let flaw = self.flaw.max(flaw);
        if flaw.spoils() { Self::spoilt(self.value, flaw) } else { Self { flaw, ..self } }
    }
}

impl Scalar {
    /// All the values of an integer type.
    pub(crate) fn limits(self) -> Interval {
        match self {
            Self::Bool => Interval::new(0.0, 1.0),
            Self::I32 => Interval::new(i32::MIN.into(), i32::MAX.into()),
            Self::U32 => Interval::new(0.0, u32::MAX.into()),
            Self::F16 | Self::F32 => Interval::EVERYTHING,
        }
    }
}
