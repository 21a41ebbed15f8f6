//! The number type of every formula.
//!
//! Vector units have no 64-bit integer product, quotient or root, so each integer rides in an `f64`
//! lane as a whole multiple of the last fraction bit. Each operation here gives exactly the integer
//! result, which the tests check against `i128`.
//!
//! | | classic | precise |
//! | --- | --- | --- |
//! | fraction bits | 16 | 30 |
//! | product | rounds down | to nearest, halves to even |
//! | quotient, root | toward zero | toward zero |
//! | overflow | saturates at ±2¹⁵ | a quotient saturates at ±2²¹; a larger sum or product keeps its leading bits |
//!
//! Only an optimised build inlines the operations. Any other gives each inlined temporary its own
//! place on the stack, which comes to 4 MiB for one stage.

use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8, u64x8};

use super::{LANES, Machine, Wide};
use crate::{Q16, Q30};

/// Eight fixed-point numbers.
#[derive(Clone, Copy)]
pub struct Fx<M: Machine>(pub(super) f64x8<M::Simd>);

/// One answer for each lane.
pub(crate) type Mask<M> = mask64x8<<M as Machine>::Simd>;

/// What may stand beside an [`Fx`] in a formula. A scalar is rounded down to the machine's bits.
pub trait Operand<M: Machine>: Copy {
    fn spread(self, machine: M) -> Fx<M>;
}

impl<M: Machine> Operand<M> for Fx<M> {
    #[inline(always)]
    fn spread(self, _: M) -> Self {
        self
    }
}

impl<M: Machine> Operand<M> for Q30 {
    #[inline(always)]
    fn spread(self, machine: M) -> Fx<M> {
        let bits = self.to_bits() >> (Q30::FRAC_NBITS - M::FRACTION_BITS);
        Fx(f64x8::splat(machine.simd(), bits as f64 * Fx::<M>::STEP))
    }
}

impl<M: Machine> Operand<M> for Q16 {
    #[inline(always)]
    fn spread(self, machine: M) -> Fx<M> {
        Q30::from(self).spread(machine)
    }
}

impl<M: Machine> Operand<M> for i32 {
    #[inline(always)]
    fn spread(self, machine: M) -> Fx<M> {
        Fx(f64x8::splat(machine.simd(), f64::from(self)))
    }
}

/// Added to a whole number below it, this leaves that number in the low bits of the `f64`.
pub(super) const TWO_TO_52: f64 = (1u64 << 52) as f64;

/// `a * b + c`, rounded once.
///
/// Before AVX2 that takes hundreds of instructions. Inlined into every product, they would add many
/// minutes to the build.
#[inline(always)]
fn fused<S: Simd>(a: f64x8<S>, b: f64x8<S>, c: f64x8<S>) -> f64x8<S> {
    #[inline(never)]
    fn emulated<S: Simd>(a: f64x8<S>, b: f64x8<S>, c: f64x8<S>) -> f64x8<S> {
        a.simd.vectorize(
            #[inline(always)]
            || a.mul_add_precise(b, c),
        )
    }
    if const { cfg!(not(target_arch = "aarch64")) && size_of::<S::f64s>() < 32 } {
        emulated(a, b, c)
    } else {
        a.mul_add_precise(b, c)
    }
}

impl<M: Machine> Fx<M> {
    const ONE: f64 = (1u64 << M::FRACTION_BITS) as f64;
    pub(super) const STEP: f64 = 1.0 / Self::ONE;
    pub(super) const LIMIT: f64 = if M::CLASSIC { 32_768.0 } else { 2_097_152.0 };
    /// A sum with this has no bits left below `STEP`, so it rounds there.
    pub(super) const ROUNDER: f64 = 1.5 * TWO_TO_52 * Self::STEP;

    /// The same number in every lane.
    #[cfg_attr(optimised, inline(always))]
    pub fn new(machine: M, value: impl Operand<M>) -> Self {
        value.spread(machine)
    }

    /// Takes each lane from `bits`, a number with `fraction_bits` (no more than the machine has).
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn from_bits(machine: M, bits: [i32; LANES], fraction_bits: u32) -> Self {
        let mut lanes = [0.0; LANES];
        for lane in 0..LANES {
            lanes[lane] = f64::from(bits[lane]);
        }
        Self(f64x8::load_array(machine.simd(), lanes) * (1.0 / (1u64 << fraction_bits) as f64))
    }

    /// Asks `value` for each lane, and rounds it down.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn from_fn(machine: M, value: impl Fn(usize) -> Q30) -> Self {
        let mut lanes = [0.0; LANES];
        for (index, lane) in lanes.iter_mut().enumerate() {
            *lane = (value(index).to_bits() >> (Q30::FRAC_NBITS - M::FRACTION_BITS)) as f64;
        }
        Self(f64x8::load_array(machine.simd(), lanes) * Self::STEP)
    }

    /// Whole numbers below 2⁵².
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn from_wholes(wholes: u64x8<M::Simd>) -> Self {
        Self((wholes | TWO_TO_52.to_bits()).bitcast::<f64x8<M::Simd>>() - TWO_TO_52)
    }

    /// Numbers with `fraction_bits` (no more than the machine has), whose bits are below 2⁵².
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn from_unsigned(bits: u64x8<M::Simd>, fraction_bits: u32) -> Self {
        Self(Self::from_wholes(bits).0 * (1.0 / (1u64 << fraction_bits) as f64))
    }

    /// The lanes times 2^`fraction_bits`, rounded down. They must lie from 0 to 2³².
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn to_bits(self, fraction_bits: u32) -> u64x8<M::Simd> {
        Self((self.0 * (1u64 << fraction_bits) as f64).floor()).to_wholes()
    }

    /// The inverse of [`Self::from_wholes`].
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn to_wholes(self) -> u64x8<M::Simd> {
        (self.0 + TWO_TO_52).bitcast::<u64x8<M::Simd>>() ^ TWO_TO_52.to_bits()
    }

    /// The number in one lane.
    #[cfg_attr(optimised, inline(always))]
    pub fn lane(self, lane: usize) -> Q30 {
        Q30::from_bits((self.0[lane] * Fx::<Wide<M>>::ONE) as i64)
    }

    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn machine(self) -> M {
        M::new(self.0.simd)
    }

    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn widen(self) -> Fx<Wide<M>> {
        Fx(self.0)
    }

    /// Rounds a precise value down to this machine's bits.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn narrow(wide: Fx<Wide<M>>) -> Self {
        Self::overflow(if M::CLASSIC { (wide.0 * Self::ONE).floor() * Self::STEP } else { wide.0 })
    }

    /// Times 2^`exponent`, rounded down.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn shift(self, exponent: i32) -> Self {
        let factor = f64::from_bits(((1023 + exponent) as u64) << 52);
        match exponent < 0 {
            true => Self((self.0 * (factor * Self::ONE)).floor() * Self::STEP),
            false => Self::overflow(self.0 * factor),
        }
    }

    /// 1 − x.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn complement(self) -> Self {
        Self::new(self.machine(), 1) - self
    }

    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn squared(self) -> Self {
        self * self
    }

    /// `a[0] * b[0] + a[1] * b[1]`, in fewer steps.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn dot(a: [Self; 2], b: [Self; 2]) -> Self {
        match M::CLASSIC {
            true => a[0] * b[0] + a[1] * b[1],
            false => Self(a[0].offset_product(b[0], 1.0) + a[1].offset_product(b[1], -1.0)),
        }
    }

    /// `a[0] * b[0] - a[1] * b[1]`, in fewer steps.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn dot_difference(a: [Self; 2], b: [Self; 2]) -> Self {
        match M::CLASSIC {
            true => a[0] * b[0] - a[1] * b[1],
            false => Self(a[0].offset_product(b[0], 1.0) - a[1].offset_product(b[1], 1.0)),
        }
    }

    /// `self * factor + term`, in fewer steps if `term` is a constant.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn mul_add(self, factor: impl Operand<M>, term: impl Operand<M>) -> Self {
        let factor = factor.spread(self.machine());
        match M::CLASSIC {
            true => self * factor + term,
            false => Self(self.offset_product(factor, 1.0) + (self.operand(term) - Self::ROUNDER)),
        }
    }

    /// `self / whole` where that is at most 1, and so cannot saturate.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn share_of(self, whole: Self) -> Self {
        Self(self.quotient(whole))
    }

    /// The root of a negative number is 0.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn sqrt(self) -> Self {
        let square = self.0.max(0.0) * (Self::ONE * Self::ONE);
        let mut root = square.sqrt().floor();
        if !M::CLASSIC {
            // The `f64` root may have rounded up to a whole number; the exact remainder tells.
            root = fused(-root, root, square).simd_lt(0.0).select(root - 1.0, root);
        }
        Self(root * Self::STEP)
    }

    /// From `self` at a weight of 0 to `end` at 1, with one rounding.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn lerp(self, end: Self, weight: Self) -> Self {
        match M::CLASSIC {
            true => Self(self.0 + Self::product(end.0 - self.0, weight.0)),
            false => (end - self).mul_add(weight, self),
        }
    }

    /// The b and m for which a positive x is 2^b · m, with m from 1 up to 2.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn split_exponent(self) -> (Self, Self) {
        let bits: u64x8<M::Simd> = self.0.bitcast();
        let mantissa = (bits & ((1 << 52) - (1 << (52 - M::FRACTION_BITS)))) | 1f64.to_bits();
        (Self(Self::from_wholes(bits >> 52).0 - 1023.0), Self(mantissa.bitcast()))
    }

    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn floor(self) -> Self {
        Self(self.0.floor())
    }

    /// What `floor` drops.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn fract(self) -> Self {
        Self(self.0 - self.0.floor())
    }

    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn abs(self) -> Self {
        Self::overflow(self.0.abs())
    }

    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn min(self, other: impl Operand<M>) -> Self {
        Self(self.0.min(self.operand(other)))
    }

    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn max(self, other: impl Operand<M>) -> Self {
        Self(self.0.max(self.operand(other)))
    }

    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn clamp(self, low: impl Operand<M>, high: impl Operand<M>) -> Self {
        self.max(low).min(high)
    }

    /// The least and the greatest lane, as whole numbers.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn extremes(self) -> (i32, i32) {
        (self.0.reduce_min() as i32, self.0.reduce_max() as i32)
    }

    /// The whole number that every lane holds, if they agree.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn common(self) -> Option<i32> {
        self.0.simd_eq(self.0[0]).all_true().then_some(self.0[0] as i32)
    }

    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn below(self, other: impl Operand<M>) -> Mask<M> {
        self.0.simd_lt(self.operand(other))
    }

    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn above(self, other: impl Operand<M>) -> Mask<M> {
        self.0.simd_gt(self.operand(other))
    }

    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn equals(self, other: impl Operand<M>) -> Mask<M> {
        self.0.simd_eq(self.operand(other))
    }

    /// `self` in the lanes of `mask`, and `otherwise` in the rest.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn only(self, mask: Mask<M>, otherwise: impl Operand<M>) -> Self {
        Self(mask.select(self.0, self.operand(otherwise)))
    }

    #[cfg_attr(optimised, inline(always))]
    pub(super) fn operand(self, other: impl Operand<M>) -> f64x8<M::Simd> {
        other.spread(self.machine()).0
    }

    #[cfg_attr(optimised, inline(always))]
    fn product(a: f64x8<M::Simd>, b: f64x8<M::Simd>) -> f64x8<M::Simd> {
        if M::CLASSIC {
            // Any product in range is exact. Just under half a step less turns nearest into down.
            (a.mul_add(b, 0.5 * Self::STEP * (Self::STEP - 1.0)) + Self::ROUNDER) - Self::ROUNDER
        } else {
            Self(a).offset_product(Self(b), 1.0) - Self::ROUNDER
        }
    }

    /// Not yet saturated.
    #[cfg_attr(optimised, inline(always))]
    fn quotient(self, divisor: Self) -> f64x8<M::Simd> {
        // Too small to change any divisor but zero.
        const TINY: f64 = 1e-40;
        // The divisor is the one to scale, since quotients often share it.
        let (dividend, divisor) = (self.0, divisor.0.mul_add(Self::STEP, TINY * Self::STEP));
        let ratio = dividend / divisor;
        let mut quotient = ratio.trunc();
        if !M::CLASSIC && quotient.simd_eq(ratio).any_true() {
            // The `f64` quotient may have rounded out to a whole number; the exact remainder tells.
            let remainder = fused(-quotient, divisor, dividend);
            let inward = quotient - f64x8::splat(quotient.simd, 1.0).copysign(quotient);
            quotient = (remainder * dividend).simd_lt(0.0).select(inward, quotient);
        }
        quotient * Self::STEP
    }

    /// A precise product plus or minus [`Self::ROUNDER`]. In a sum, two such offsets can cancel.
    #[cfg_attr(optimised, inline(always))]
    pub(super) fn offset_product(self, other: Self, sign: f64) -> f64x8<M::Simd> {
        fused(self.0, other.0, f64x8::splat(self.0.simd, sign * Self::ROUNDER))
    }

    #[cfg_attr(optimised, inline(always))]
    fn overflow(value: f64x8<M::Simd>) -> Self {
        if M::CLASSIC { Self::saturate(value) } else { Self(value) }
    }

    #[cfg_attr(optimised, inline(always))]
    pub(super) fn saturate(value: f64x8<M::Simd>) -> Self {
        Self(value.max(-Self::LIMIT).min(Self::LIMIT - Self::STEP))
    }
}

impl<M: Machine, R: Operand<M>> Add<R> for Fx<M> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn add(self, other: R) -> Self {
        Self::overflow(self.0 + self.operand(other))
    }
}

impl<M: Machine, R: Operand<M>> Sub<R> for Fx<M> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn sub(self, other: R) -> Self {
        Self::overflow(self.0 - self.operand(other))
    }
}

impl<M: Machine, R: Operand<M>> Mul<R> for Fx<M> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn mul(self, other: R) -> Self {
        Self::overflow(Self::product(self.0, self.operand(other)))
    }
}

impl<M: Machine, R: Operand<M>> Div<R> for Fx<M> {
    type Output = Self;

    /// x / 0 saturates with the sign of x, and 0 / 0 is 0.
    #[cfg_attr(optimised, inline(always))]
    fn div(self, other: R) -> Self {
        Self::saturate(self.quotient(other.spread(self.machine())))
    }
}

impl<M: Machine> Neg for Fx<M> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn neg(self) -> Self {
        Self::overflow(-self.0)
    }
}
