//! One float operation on the cells of one lane.

use lantern_sampling::Interval;

use super::accuracy::{Estimate, estimate};
use super::arithmetic::Arithmetic;
use super::calculus::preimage;
use super::cell::{Cell, Form};
use super::log::Detail;
use super::points::float_hazard;
use super::precision::Precision;
use super::regrouping::{fusing, regrouping};
use crate::Scalar;
use crate::ops::FloatOp;

impl Arithmetic<'_> {
    pub(super) fn float(
        &mut self,
        op: FloatOp,
        scalar: Scalar,
        cells: [&Cell; 3],
        value: u32,
    ) -> Cell {
        let ([a, b, c], precision) = (cells, &Precision::of(scalar));
        let flaw = a.flaw.max(b.flaw).max(c.flaw);
        // The table has no bound where y is 0, and SwiftShader's atan2(-0, 1) is π.
        if flaw.spoils() || op == FloatOp::Atan2 && a.may_be_negative_zero(!self.paths.is_empty()) {
            return self.trouble(op, scalar, cells, value);
        }
        loop {
            let mut ranges = [Interval::point(0.0); 3];
            for at in 0..op.arity() {
                ranges[at] = precision.flushed(self.range(cells[at]));
            }
            if let Some(at) = passed_on(op, ranges).iter().position(|&is_result| is_result) {
                return Cell { range: ranges[at], value, flaw, form: Form::SINGLE, ..*cells[at] };
            }
            let (form, regrouping) = regrouping(op, precision, cells, ranges);
            let estimate = estimate(op, precision, self.profile, ranges, regrouping);
            let is_undecided =
                estimate.map_or(true, |it| op.is_stepped() && it.range.low < it.range.high);
            if is_undecided && self.tighten(&[*a, *b, *c]) {
                continue;
            }
            let Ok(estimate) = estimate else { return self.trouble(op, scalar, cells, value) };
            if is_undecided {
                let step = self.discrete(scalar, estimate.range, value, &[*a]);
                if step.is_exact() {
                    self.narrow(a, preimage(op, step.range.low));
                }
                return step;
            }
            let cell = Cell { form, ..Cell::new(estimate.range, value, flaw) };
            let Some(tape) = &mut self.tape else { return cell };
            if cell.is_exact() {
                // On another path than the plain run's, the value must follow the range.
                let value = if self.paths.is_empty() { value } else { scalar.bits(cell.range.low) };
                return Cell { value, ..cell };
            }
            let error = estimate.error + fusing(op, precision, cells, ranges);
            if let Ok(entry) =
                tape.record(op, (cells, ranges), Estimate { error, ..estimate }, self.at.operation)
            {
                return Cell { entry, ..cell };
            }
        }
    }

    /// An operation without a range is a hazard only if the plain values show it to be one.
    #[inline(never)]
    fn trouble(&mut self, op: FloatOp, scalar: Scalar, cells: [&Cell; 3], value: u32) -> Cell {
        let flaw = cells.iter().map(|cell| cell.flaw).max().filter(|flaw| flaw.spoils());
        let flaw = flaw.unwrap_or(self.unbounded());
        if matches!(op, FloatOp::Min | FloatOp::Max) && flaw.event().is_none() {
            return self.limited(op, scalar, [cells[0], cells[1]], value);
        }
        let is_news = flaw.event().is_none() && self.at.is_real;
        let hazard = is_news.then(|| float_hazard(op, scalar, cells.map(|it| it.value), value));
        Cell::spoilt(value, hazard.flatten().map_or(flaw, |kind| self.raise(kind, Detail::None)))
    }
}

/// For the first two operands, whether it is surely the result.
#[inline(always)]
pub(super) fn passed_on(op: FloatOp, [a, b, _]: [Interval; 3]) -> [bool; 2] {
    match op {
        FloatOp::Min => [a.high <= b.low, b.high <= a.low],
        FloatOp::Max => [a.low >= b.high, b.low >= a.high],
        FloatOp::Abs => [a.low >= 0.0, false],
        _ => [false; 2],
    }
}
