//! What this machine's rules say of plain values, for the plain machine to ask.

use lantern_ir::Qualifier;
use lantern_sampling::Interval;

use super::accuracy::{Trouble, estimate, estimate_inside};
use super::precision::Precision;
use super::{integer, relaxed};
use crate::ops::{FloatOp, IntOp};
use crate::{HazardKind, Profile, Rules, Scalar};

/// For any other operation, a finite result shows that all is well.
pub(crate) fn hides_trouble(op: FloatOp) -> bool {
    use FloatOp::{Atan2, Cosh, Mix, Pow, Sinh, Tanh};
    matches!(op, Pow | Atan2 | Sinh | Cosh | Tanh | Mix)
}

/// The hazard that a float operation meets, where it gives `value`.
pub(crate) fn float_hazard(
    op: FloatOp,
    scalar: Scalar,
    operands: [u32; 3],
    value: u32,
) -> Option<HazardKind> {
    if f32::from_bits(value).is_finite() && !hides_trouble(op) {
        return None;
    }
    let points = operands.map(|bits| Interval::point(Scalar::F32.number(bits)));
    match estimate(op, &Precision::of(scalar), Profile::Typical, points, 0.0) {
        Err(Trouble::Domain) => Some(HazardKind::Domain),
        Err(Trouble::Overflow) => Some(HazardKind::Overflow),
        Err(Trouble::Unbounded) | Ok(_) => None,
    }
}

/// Whether GLSL leaves an integer operation undefined.
#[inline(always)]
pub(crate) fn is_undefined(op: IntOp, scalar: Scalar, [a, b]: [u32; 2]) -> bool {
    let [a, b] = [Interval::point(scalar.number(a)), Interval::point(scalar.number(b))];
    !integer::is_portable(op, Rules::Glsl, a, b)
}

/// Whether a number lies past what an integer of this precision, or a `lowp` float, can hold.
pub(crate) fn overflows_at(qualifier: Qualifier, scalar: Scalar, bits: u32) -> bool {
    !relaxed::limits(qualifier, scalar).contains(scalar.number(bits))
}

/// The least or the greatest result that a correct GPU may give, if the table has one.
#[inline(always)]
pub(crate) fn extreme(
    (op, scalar, profile): (FloatOp, Scalar, Profile),
    [a, b, c]: [u32; 3],
    is_greatest: bool,
) -> Option<u32> {
    let point = |bits| Interval::point(Scalar::F32.number(bits));
    let (precision, operands) = (&Precision::of(scalar), [point(a), point(b), point(c)]);
    let (estimate, is_inside) = estimate_inside(op, precision, profile, operands, 0.0);
    let Interval { low, high } = estimate.range;
    // Rounded inward, an end is a number of the type.
    let Interval { low: greatest, high: least } = precision.outward(Interval::new(high, low));
    let end = if is_greatest { greatest } else { least };
    (is_inside && least <= greatest).then_some((end as f32).to_bits())
}

/// The same for the commonest operations on `f32`, from their plain `result`, in a few instructions. It may
/// stop short of the extreme, and leaves a result as it is near the ends of the type.
#[inline(always)]
pub(crate) fn nudged(op: FloatOp, [a, b]: [f32; 2], result: f32, is_greatest: bool) -> f32 {
    const EXPONENT: u32 = 0x7f80_0000;
    let is_ordinary = |x: f32| (x.abs() > 1e-15) & (x.abs() < 1e15);
    let side = if is_greatest { 1.0 } else { -1.0 };
    let by_ulps = |ulps: f32| {
        let ulp = f32::from_bits(result.to_bits().wrapping_sub(1) & EXPONENT) * f32::EPSILON;
        result + side * ulps * ulp
    };
    // What the nearest result has lost tells on which side the other neighbour lies.
    let rounded = |lost: f32| {
        let step = if (lost > 0.0) == (result > 0.0) { 1 } else { u32::MAX };
        if lost * side > 0.0 { f32::from_bits(result.to_bits().wrapping_add(step)) } else { result }
    };
    let of_sum = |b: f32| rounded((a - (result - (result - a))) + (b - (result - a)));
    let of_product = |b: f32| rounded(a.mul_add(b, -result));
    let moved = match op {
        FloatOp::Add => of_sum(b),
        FloatOp::Sub => of_sum(-b),
        FloatOp::Mul => of_product(b),
        FloatOp::Square => of_product(a),
        FloatOp::Div if (b.to_bits() << 9 != 0) & is_ordinary(b) => by_ulps(2.0),
        FloatOp::Sqrt => by_ulps(5.0),
        FloatOp::InverseSqrt => by_ulps(1.0),
        _ => result,
    };
    if is_ordinary(result) { moved } else { result }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::Op;

    #[test]
    fn no_nudge_goes_past_the_table() {
        use FloatOp::{Add, Div, InverseSqrt, Mul, Sqrt, Square, Sub};
        let (mut random, mut moved) = (fastrand::Rng::with_seed(0), 0);
        // Half of them lie next to a power of two, where the size of a ULP changes.
        let mut number = || {
            let mantissa =
                if random.bool() { random.u32(..1 << 23) } else { random.i32(-6..6) as u32 };
            f32::from_bits(
                (random.u32(..2) << 31 | random.u32(110..140) << 23).wrapping_add(mantissa),
            )
        };
        for turn in 0..700_000 {
            let (op, [a, b]) =
                ([Add, Sub, Mul, Square, Div, Sqrt, InverseSqrt][turn % 7], [number(), number()]);
            let operands = [a.to_bits(), b.to_bits(), b.to_bits()];
            let plain = Op::Float(op).apply(Scalar::F32, operands);
            let end =
                |is_greatest| extreme((op, Scalar::F32, Profile::Typical), operands, is_greatest);
            let [least, greatest] =
                [false, true].map(|it| f32::from_bits(end(it).unwrap_or(plain)));
            let [low, high] = [false, true].map(|it| nudged(op, [a, b], f32::from_bits(plain), it));
            assert!(least <= low && high <= greatest || low.is_nan(), "{op:?} of {a:e} and {b:e}");
            moved += usize::from(low < high);
        }
        assert!(moved > 450_000, "{moved}");
    }
}
