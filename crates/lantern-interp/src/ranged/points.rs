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
