//! Integers that pack several inexact fields.
//!
//! As one range, a word whose upper field has two values would allow anything in the lower fields.

use super::cell::Cell;
use crate::ops::IntOp;

/// The bits that are 0 in the distance of any possible value from the least one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Gaps(pub(crate) u32);

impl Gaps {
    pub(crate) const NONE: Self = Self(0);

    /// Of a result that has not wrapped around.
    pub(super) fn of(op: IntOp, [a, b]: [Cell; 2]) -> Self {
        let spread = match op {
            _ if !is_unsigned(&a) || !is_unsigned(&b) => None,
            IntOp::Add => (spread(&a) & spread(&b) == 0).then(|| spread(&a) | spread(&b)),
            IntOp::ShiftLeft if b.is_exact() => spread(&a).checked_shl(b.value),
            IntOp::Mul => [(a, b), (b, a)].into_iter().find_map(|(field, factor)| {
                let is_shift = factor.is_exact() && factor.value.is_power_of_two();
                is_shift.then(|| spread(&field) << factor.value.ilog2())
            }),
            _ => None,
        };
        spread.map_or(Self::NONE, |spread| Self(!spread & filled(spread)))
    }
}

/// Whether no bit can be set in both, so that `|` and `^` add them.
pub(super) fn are_apart([a, b]: [Cell; 2]) -> bool {
    let lies_above = |upper: &Cell, lower: &Cell| {
        (upper.range.low as u32 | spread(upper)) & filled(lower.range.high as u32) == 0
    };
    is_unsigned(&a) && is_unsigned(&b) && (lies_above(&a, &b) || lies_above(&b, &a))
}

fn is_unsigned(cell: &Cell) -> bool {
    cell.range.low >= 0.0 && cell.range.is_finite()
}

/// The bits that may be set in the distance from its least value.
fn spread(cell: &Cell) -> u32 {
    filled(cell.range.width() as u32) & !cell.gaps.0
}

/// With every bit below the highest set too.
pub(super) fn filled(bits: u32) -> u32 {
    u32::MAX.checked_shr(bits.leading_zeros()).unwrap_or(0)
}
