//! The operations of [`Fx`] that only a sampler needs. Their operands are small or whole, so they
//! reach the exact result in fewer steps.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u64x8};

use super::fx::{Operand, TWO_TO_52};
use super::{Fx, Machine};

/// What [`Fx::modulo`] divides by. Its reciprocal is too slow to take for every packet.
#[derive(Clone, Copy)]
pub(crate) struct Period {
    length: f64,
    reciprocal: f64,
}

impl Period {
    #[inline(always)]
    pub(crate) fn new(length: u32) -> Self {
        Self { length: length.into(), reciprocal: 1.0 / f64::from(length) }
    }
}

impl<M: Machine> Fx<M> {
    /// [`Self::mul_add`] by a whole number up to 2¹⁴, where classic has nothing to round.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn mul_whole_add(self, factor: u32, term: impl Operand<M>) -> Self {
        if !M::CLASSIC {
            return self.mul_add(factor as i32, term);
        }
        // The bounds are where the product and then the sum would saturate.
        let (term, limit) = (self.operand(term), f64x8::splat(self.0.simd, Self::LIMIT));
        let (low, high) = (Self::saturate(term - limit), Self::saturate(term + limit - Self::STEP));
        Self(self.0.mul_add(f64::from(factor), term)).clamp(low, high)
    }

    /// The remainder of a whole number, from 0 up to `period`.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn modulo(self, Period { length, reciprocal }: Period) -> Self {
        // The half keeps the product clear of whole numbers, which absorbs the reciprocal's error.
        let turns = self.0.mul_add(reciprocal, 0.5 * reciprocal).floor();
        Self(turns.mul_add(-length, self.0))
    }

    /// Whole numbers x and y as the index y · width + x, which may pass the machine's range.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn index(x: Self, y: Self, width: u32) -> u64x8<M::Simd> {
        Self(y.0.mul_add(f64::from(width), x.0)).to_wholes()
    }

    /// The floor of [`Self::lerp`]. Classic's rounds down anyway, so it need not round twice.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn floor_of_lerp(self, end: Self, weight: Self) -> Self {
        match M::CLASSIC {
            true => Self((end.0 - self.0).mul_add(weight.0, self.0)).floor(),
            false => self.lerp(end, weight).floor(),
        }
    }

    /// [`Self::lerp`] between whole numbers, which needs no rounding.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn lerp_wholes(start: u64x8<M::Simd>, end: u64x8<M::Simd>, weight: Self) -> Self {
        let start = (start | TWO_TO_52.to_bits()).bitcast::<f64x8<M::Simd>>();
        let end = (end | TWO_TO_52.to_bits()).bitcast::<f64x8<M::Simd>>();
        Self((end - start).mul_add(weight.0, start - TWO_TO_52))
    }

    /// Blends one of the four bytes of two rows of two words: across, and then down.
    ///
    /// It equals two [`Self::lerp_wholes`] and a [`Self::lerp`], after which classic takes the floor.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn bilerp_bytes(
        [upper, lower]: [u64x8<M::Simd>; 2],
        byte: usize,
        [Self(across), Self(down)]: [Self; 2],
    ) -> Self {
        // With the exponent that makes its lowest bit worth 1, a byte can stay where it is. All of a
        // word's exponent bits are set, so one mask picks both.
        let (offset, exponents) =
            (TWO_TO_52 / (1u64 << (8 * byte)) as f64, f64::INFINITY.to_bits());
        let mask = offset.to_bits() | 0xff << (8 * byte);
        let upper_left: f64x8<M::Simd> = ((upper | exponents) & mask).bitcast();
        let upper_right: f64x8<M::Simd> = ((upper >> 32 | exponents) & mask).bitcast();
        let lower_left: f64x8<M::Simd> = ((lower | exponents) & mask).bitcast();
        let lower_right: f64x8<M::Simd> = ((lower >> 32 | exponents) & mask).bitcast();

        let step = upper_right - upper_left;
        let fall = (lower_right - lower_left - step).mul_add(across, lower_left - upper_left);
        if M::CLASSIC {
            return Self(fall.mul_add(down, step.mul_add(across, upper_left - offset)).floor());
        }
        let start = step.mul_add(across, upper_left - (offset + Self::ROUNDER));
        Self(Self(fall).offset_product(Self(down), 1.0) + start)
    }
}
