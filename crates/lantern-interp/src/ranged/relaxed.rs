//! A value that a GPU may hold in fewer bits, or in all of them.

use lantern_ir::Qualifier;
use lantern_sampling::Interval;

use super::arithmetic::Arithmetic;
use super::cell::Cell;
use super::log::Detail;
use crate::ops::{LOWP_LIMIT, LOWP_STEP, Op, integer_bits};
use crate::{HazardKind, Scalar};

impl Arithmetic<'_> {
    /// The range holds the value at any precision from `qualifier` up.
    pub(super) fn relax(
        &mut self,
        qualifier: Qualifier,
        from: Scalar,
        cell: Cell,
        value: u32,
    ) -> Cell {
        match (from, qualifier) {
            (Scalar::F16, Qualifier::Mediump) => Cell { value, ..cell },
            (Scalar::F32, Qualifier::Mediump) => {
                let half = self.compute(Op::Convert(Scalar::F16), from, [cell; 3]);
                // The shader has no conversion here that would keep a compiler from regrouping.
                Cell { value, form: cell.form, ..half }
            }
            _ if !self.fits(&cell, limits(qualifier, from)) => {
                match limits(qualifier, from).contains(from.number(cell.value)) {
                    true => self.lost(value),
                    false => Cell::spoilt(value, self.raise(HazardKind::Overflow, Detail::None)),
                }
            }
            _ if from.is_float() => {
                let (range, step) = (self.settled(cell).range, f64::from(LOWP_STEP));
                let [low, high] = [(range.low / step).floor(), (range.high / step).ceil()];
                self.opaque(Interval::new(low * step, high * step), value, &[cell])
            }
            _ => Cell { value, ..cell },
        }
    }

    fn fits(&mut self, cell: &Cell, limits: Interval) -> bool {
        let range = self.settled(*cell).range;
        range.clamped(limits) == range
    }
}

/// Of an integer, or of a `lowp` float.
pub(super) fn limits(qualifier: Qualifier, scalar: Scalar) -> Interval {
    let count = f64::from(1u32 << integer_bits(qualifier));
    match scalar {
        Scalar::I32 => Interval::new(-count / 2.0, count / 2.0 - 1.0),
        Scalar::U32 | Scalar::Bool => Interval::new(0.0, count - 1.0),
        Scalar::F16 | Scalar::F32 => Interval::point(0.0).widened((LOWP_LIMIT - LOWP_STEP).into()),
    }
}
