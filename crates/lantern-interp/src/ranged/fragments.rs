//! What a raster tells the ranged machine.

use std::collections::HashMap;

use lantern_sampling::Interval;

use super::arithmetic::Arithmetic;
use super::cell::{Cell, Form};
use super::precision::Precision;
use crate::code::{Input, Question};
use crate::ops::{FloatOp, Op};
use crate::raster::{Cursor, Estimate, Identity};
use crate::{Scalar, Varying};

pub(super) struct Fragments<'a> {
    cursor: Cursor<'a>,
    /// By path and sample, the way that is followed, if one is. No pixel's way bears on another's, so one choice serves
    /// a whole quad.
    chosen: HashMap<(usize, usize), Option<u8>>,
    /// By path and fragment: how much of its slack each corner uses along each axis, from -1 to 1.
    moves: HashMap<(usize, Identity), [Cell; 6]>,
}

impl<'a> Fragments<'a> {
    pub(super) fn new(cursor: Cursor<'a>) -> Self {
        Self { cursor, chosen: HashMap::new(), moves: HashMap::new() }
    }

    pub(super) fn start(&mut self, pixels: impl ExactSizeIterator<Item = [u32; 2]>) {
        self.cursor.start(pixels);
        self.chosen.clear();
        self.moves.clear();
    }

    /// Whether the plain run has a lane's fragment in its pixel.
    pub(super) fn is_plain(&self, lane: usize) -> bool {
        self.cursor.is_covered(lane)
    }

    /// For the lane at hand. None if the input is not a raster's.
    pub(super) fn answer(
        &mut self,
        arithmetic: &mut Arithmetic,
        (input, varying): (Input, Option<Varying>),
        scalar: Scalar,
    ) -> Option<Cell> {
        let (lane, exact) = (arithmetic.at.lane, |value| Estimate::around(value, 0.0));
        let estimate = match (varying, input) {
            (Some(varying), _) => self.cursor.estimate(lane, varying),
            (None, Input::Raster(question)) => match question {
                Question::Next => {
                    // A hazard's example must be of the fragment that is seen.
                    arithmetic.raised.retain(|&(_, other), _| other != lane);
                    exact(self.cursor.advance(lane).into())
                }
                Question::Primitive => exact(self.cursor.primitive(lane).into()),
                Question::Covers(sample) => return Some(self.covers(arithmetic, sample)),
                Question::Depth(sample) => self.cursor.depth(lane, sample),
                Question::ColorBefore(location, channel) => {
                    exact(self.cursor.color_before(lane, location, channel))
                }
                Question::DepthBefore => exact(self.cursor.depth_before(lane)),
                Question::Astray => {
                    Estimate::around(0.0, if self.cursor.is_astray() { f64::INFINITY } else { 0.0 })
                }
                Question::Leeway => Estimate::around(0.0, 1.0),
            },
            (None, _) => return None,
        };
        Some(self.cell(arithmetic, estimate, scalar))
    }

    fn covers(&mut self, arithmetic: &mut Arithmetic, sample: usize) -> Cell {
        let (lane, size) = (arithmetic.at.lane, arithmetic.lanes_per_path);
        let ways = self.cursor.covers(lane, sample);
        if ways == 0 || ways == u8::MAX {
            return Cell::exact(Scalar::Bool, (ways & 1).into(), arithmetic.at.operation);
        }
        let choose = || {
            let lanes = lane / size * size..(lane / size + 1) * size;
            let count = lanes.filter_map(|it| self.cursor.ways(it, sample)).max()?;
            let way =
                arithmetic.discrete(Scalar::U32, Interval::new(0.0, (count - 1).into()), 0, &[]);
            way.is_exact().then_some(way.value as u8)
        };
        let way = self
            .cursor
            .ways(lane, sample)
            .and_then(|_| *self.chosen.entry((lane / size, sample)).or_insert_with(choose));
        let range =
            way.map_or(Scalar::Bool.limits(), |way| Interval::point((ways >> way & 1).into()));
        arithmetic.opaque(range, (ways >> way.unwrap_or(0) & 1).into(), &[])
    }

    fn cell(
        &mut self,
        arithmetic: &mut Arithmetic,
        mut estimate: Estimate,
        scalar: Scalar,
    ) -> Cell {
        let (bits, value) = (scalar.bits(estimate.value), Interval::point(estimate.value));
        if estimate.spread() == 0.0 {
            return Cell::exact(scalar, bits, arithmetic.at.operation);
        }
        if !value.widened(estimate.spread()).is_finite() {
            return arithmetic.lost(bits);
        }
        if !scalar.is_float() {
            return arithmetic.opaque(
                value.widened(estimate.spread().ceil()).clamped(scalar.limits()),
                bits,
                &[],
            );
        }
        let precision = Precision::of(scalar);
        estimate.rest +=
            if scalar == Scalar::F16 { 2.0 * precision.ulp(estimate.value) } else { 0.0 };
        if arithmetic.tape.is_none() || scalar == Scalar::F16 {
            return arithmetic.opaque(
                precision.outward(value.widened(estimate.spread())),
                bits,
                &[],
            );
        }
        // On a tape, the varyings of a quad err together, so most of that cancels in a derivative.
        let (lane, operation) = (arithmetic.at.lane, arithmetic.at.operation);
        let key = (lane / arithmetic.lanes_per_path, self.cursor.identity(lane));
        let mut cell =
            arithmetic.opaque(precision.outward(value.widened(estimate.rest)), bits, &[]);
        for (at, slope) in estimate.slopes.into_iter().enumerate().filter(|it| it.1 != 0.0) {
            let unknown =
                || std::array::from_fn(|_| arithmetic.opaque(Interval::new(-1.0, 1.0), 0, &[]));
            let used = self.moves.entry(key).or_insert_with(unknown)[at];
            let slope = Cell::exact(scalar, scalar.bits(slope), operation);
            let error = arithmetic.compute(Op::Float(FloatOp::Mul), scalar, [used, slope, slope]);
            let error = Cell { form: Form::SINGLE, ..error };
            cell = Cell {
                form: Form::SINGLE,
                ..arithmetic.compute(Op::Float(FloatOp::Add), scalar, [cell, error, error])
            };
        }
        Cell { value: bits, ..cell }
    }
}
