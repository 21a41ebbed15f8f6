//! The true image and the true slopes of each float operation over a box of operands.

use std::f64::consts::{FRAC_PI_2, LN_2, PI, TAU};

use lantern_sampling::Interval;

use crate::ops::FloatOp;

const ZERO: Interval = Interval::point(0.0);
const ONE: Interval = Interval::point(1.0);

/// The operands lie in the operation's domain.
#[inline(always)]
pub(super) fn image(op: FloatOp, [a, b, c]: [Interval; 3]) -> Interval {
    match op {
        FloatOp::Add => sum(a, b),
        FloatOp::Sub => sum(a, Interval::new(-b.high, -b.low)),
        FloatOp::Mul => a.times(b),
        FloatOp::Square | FloatOp::Abs | FloatOp::Cosh | FloatOp::Exponent => {
            let ends = ends(op, Interval::new(a.least_magnitude(), a.magnitude()));
            // The exponent of 0 is 0, and that of its neighbours is far below.
            let nears_zero = op == FloatOp::Exponent && a.contains(0.0) && a != ZERO;
            if nears_zero { ends.hull(Interval::point(-149.0)) } else { ends }
        }
        FloatOp::Nearest => Interval::new(-nearest_above(-a.low), nearest_above(a.high)),
        FloatOp::Sin => wave(ends(op, a), a, FRAC_PI_2),
        FloatOp::Cos => wave(ends(op, a), a, 0.0),
        FloatOp::Atan2 if a.contains(0.0) && b.low < 0.0 => Interval::new(-PI, PI),
        FloatOp::Div | FloatOp::Min | FloatOp::Max | FloatOp::Pow | FloatOp::Atan2 => {
            let at_low = ends_with(op, a, b.low);
            if b.low == b.high { at_low } else { at_low.hull(ends_with(op, a, b.high)) }
        }
        FloatOp::Mix => {
            let at = |t: f64| a.scaled(1.0 - t).plus(b.scaled(t));
            at(c.low).hull(at(c.high))
        }
        _ => ends(op, a),
    }
}

#[inline(always)]
fn ends(op: FloatOp, x: Interval) -> Interval {
    ends_with(op, x, 0.0)
}

/// With `y` for the second operand.
#[inline(always)]
fn ends_with(op: FloatOp, x: Interval, y: f64) -> Interval {
    let low = Interval::point(op.ideal([x.low, y, 0.0]));
    if x.low == x.high { low } else { low.hull(Interval::point(op.ideal([x.high, y, 0.0]))) }
}

/// Rounded outward, since an f64 cannot hold every sum of two f32.
#[inline(always)]
fn sum(a: Interval, b: Interval) -> Interval {
    let down = |x: f64, y: f64| {
        let sum = x + y;
        let lost = (x - (sum - (sum - x))) + (y - (sum - x));
        if lost < 0.0 { sum - sum.abs() * f64::EPSILON } else { sum }
    };
    Interval::new(down(a.low, b.low), -down(-a.high, -b.high))
}

/// The nearest whole number, and the greater one in a tie.
fn nearest_above(x: f64) -> f64 {
    if x - x.floor() >= 0.5 { x.ceil() } else { x.floor() }
}

/// With the peaks and troughs between the ends.
fn wave(ends: Interval, x: Interval, peak: f64) -> Interval {
    let passes = |phase: f64| ((x.low - phase) / TAU).floor() != ((x.high - phase) / TAU).floor();
    Interval::new(
        if passes(peak + PI) { -1.0 } else { ends.low },
        if passes(peak) { 1.0 } else { ends.high },
    )
}

#[inline(always)]
fn reciprocal(x: Interval) -> Interval {
    if x.contains(0.0) {
        Interval::EVERYTHING
    } else {
        Interval::new(x.high.recip(), x.low.recip())
    }
}

#[inline(always)]
fn of(op: FloatOp, x: Interval) -> Interval {
    image(op, [x, ZERO, ZERO])
}

/// Every partial derivative in the box, by operand. None where the operation jumps.
#[inline(always)]
pub(super) fn slopes(op: FloatOp, operands: [Interval; 3]) -> Option<[Interval; 3]> {
    let [a, b, c] = operands;
    let minus = |x: Interval| x.scaled(-1.0);
    let either = Interval::new(0.0, 1.0);
    let first = match op {
        FloatOp::Add => return Some([ONE, ONE, ZERO]),
        FloatOp::Sub => return Some([ONE, minus(ONE), ZERO]),
        FloatOp::Mul => return Some([b, a, ZERO]),
        FloatOp::Div => {
            let inverse = reciprocal(b);
            return Some([inverse, minus(a).times(of(FloatOp::Square, inverse)), ZERO]);
        }
        FloatOp::Min | FloatOp::Max => return Some([either, either, ZERO]),
        FloatOp::Mix => return Some([ONE.plus(minus(c)), c, b.plus(minus(a))]),
        FloatOp::Pow if a.low > 0.0 => {
            let power = image(op, operands);
            return Some([
                power.times(b).times(reciprocal(a)),
                power.times(of(FloatOp::Log, a)),
                ZERO,
            ]);
        }
        FloatOp::Atan2 if !a.contains(0.0) || b.low > 0.0 => {
            let inverse = reciprocal(of(FloatOp::Square, a).plus(of(FloatOp::Square, b)));
            return Some([b.times(inverse), minus(a).times(inverse), ZERO]);
        }
        FloatOp::Square => a.scaled(2.0),
        FloatOp::Neg => minus(ONE),
        FloatOp::Blur => ONE,
        FloatOp::Abs => a.map(f64::signum),
        FloatOp::Sqrt if a.low > 0.0 => reciprocal(of(op, a)).scaled(0.5),
        FloatOp::InverseSqrt if a.low > 0.0 => of(op, a).times(reciprocal(a)).scaled(-0.5),
        FloatOp::Exp => of(op, a),
        FloatOp::Exp2 => of(op, a).scaled(LN_2),
        FloatOp::Log if a.low > 0.0 => reciprocal(a),
        FloatOp::Log2 if a.low > 0.0 => reciprocal(a.scaled(LN_2)),
        FloatOp::Sin => of(FloatOp::Cos, a),
        FloatOp::Cos => minus(of(FloatOp::Sin, a)),
        FloatOp::Asin | FloatOp::Acos if a.magnitude() < 1.0 => {
            let slope = of(FloatOp::InverseSqrt, ONE.plus(minus(of(FloatOp::Square, a))));
            if op == FloatOp::Asin { slope } else { minus(slope) }
        }
        FloatOp::Atan => reciprocal(ONE.plus(of(FloatOp::Square, a))),
        FloatOp::Sinh => of(FloatOp::Cosh, a),
        FloatOp::Cosh => of(FloatOp::Sinh, a),
        FloatOp::Tanh => ONE.plus(minus(of(FloatOp::Square, of(op, a)))),
        _ => return None,
    };
    Some([first, ZERO, ZERO])
}

/// The operands for which a stepped operation gives `result`.
pub(super) fn preimage(op: FloatOp, result: f64) -> Interval {
    match op {
        FloatOp::Floor => Interval::new(result, result + 1.0),
        FloatOp::Ceil => Interval::new(result - 1.0, result),
        FloatOp::Round | FloatOp::Nearest => Interval::point(result).widened(0.5),
        FloatOp::Trunc => {
            Interval::new(result - f64::from(result <= 0.0), result + f64::from(result >= 0.0))
        }
        _ => Interval::EVERYTHING,
    }
}
