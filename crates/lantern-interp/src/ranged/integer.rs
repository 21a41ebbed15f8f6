//! Integer operations on ranges, for integers that come from inexact floats.

use lantern_sampling::Interval;

use super::packed::filled;
use crate::ops::IntOp;
use crate::{Rules, Scalar};

/// WGSL defines a division by zero and a shift by 32 or more, but adapters differ on them. GLSL and
/// Vulkan also leave `%` of a negative number undefined, and NVIDIA's drivers take it as unsigned.
#[inline(always)]
pub(super) fn is_portable(op: IntOp, rules: Rules, left: Interval, right: Interval) -> bool {
    match op {
        IntOp::Rem if rules == Rules::Glsl => left.low >= 0.0 && right.low > 0.0,
        IntOp::Div | IntOp::Rem => !right.contains(0.0),
        IntOp::ShiftLeft | IntOp::ShiftRight => right.low >= 0.0 && right.high < 32.0,
        _ => true,
    }
}

/// The operand that is the result, whatever the other is.
pub(super) fn settling(op: IntOp, scalar: Scalar) -> Option<u32> {
    match op {
        IntOp::And | IntOp::Mul => Some(0),
        IntOp::Or if scalar == Scalar::Bool => Some(1),
        _ => None,
    }
}

pub(super) fn image(op: IntOp, scalar: Scalar, a: Interval, b: Interval) -> Interval {
    let corners = |op: fn(f64, f64) -> f64| {
        let along_a = |b: f64| Interval::point(op(a.low, b)).hull(Interval::point(op(a.high, b)));
        along_a(b.low).hull(along_a(b.high))
    };
    let is_mask = b.low == b.high && b.low >= 0.0 && (b.low as u64 + 1).is_power_of_two();
    let range = match op {
        IntOp::Add => corners(|a, b| a + b),
        IntOp::Sub => corners(|a, b| a - b),
        IntOp::Mul => corners(|a, b| a * b),
        IntOp::Div => corners(|a, b| (a / b).trunc()),
        IntOp::Min => corners(f64::min),
        IntOp::Max => corners(f64::max),
        IntOp::And if scalar == Scalar::Bool => corners(f64::min),
        IntOp::Or if scalar == Scalar::Bool => corners(f64::max),
        IntOp::ShiftLeft => corners(|a, b| a * libm::exp2(b)),
        IntOp::ShiftRight => corners(|a, b| (a / libm::exp2(b)).floor()),
        IntOp::Rem if a.low >= 0.0 && b.low == b.high => modulo(a, b.low.abs()),
        IntOp::Rem => {
            a.hull(Interval::point(0.0)).clamped(Interval::point(0.0).widened(b.magnitude() - 1.0))
        }
        IntOp::And if is_mask => modulo(a, b.low + 1.0),
        IntOp::And | IntOp::Or | IntOp::Xor if is_monotone(op, a, b) => {
            let apply =
                |end: f64| Interval::point(op.apply(false, end as u32, b.low as u32).into());
            apply(a.low).hull(apply(a.high))
        }
        IntOp::And if a.low >= 0.0 && b.low >= 0.0 => Interval::new(0.0, a.high.min(b.high)),
        IntOp::LeadingZeros | IntOp::TrailingZeros | IntOp::Ones => Interval::new(0.0, 32.0),
        IntOp::And | IntOp::Or | IntOp::Xor | IntOp::Reverse => Interval::EVERYTHING,
    };
    let wraps = range.clamped(scalar.limits()) != range;
    if wraps { scalar.limits() } else { range }
}

/// Whether a bitwise operation with a known `mask` keeps or reverses the order of all in `x`. It does
/// if it treats alike all the bits that vary there, or only clears the lowest of them.
fn is_monotone(op: IntOp, x: Interval, mask: Interval) -> bool {
    let varying = filled(x.low as u32 ^ x.high as u32);
    let (set, clear) = (varying & mask.low as u32, varying & !(mask.low as u32));
    let rounds_down = op == IntOp::And && clear & clear.wrapping_add(1) == 0;
    x.low >= 0.0
        && mask.low >= 0.0
        && mask.low == mask.high
        && (set == 0 || clear == 0 || rounds_down)
}

fn modulo(x: Interval, period: f64) -> Interval {
    let start = (x.low / period).floor() * period;
    if x.high < start + period {
        x.map(|end| end - start)
    } else {
        Interval::new(0.0, period - 1.0)
    }
}
