//! What a raster tells the plain machine.

use super::lean::{self, Lean};
use crate::code::{Input, Node, Question};
use crate::mask::Mask;
use crate::raster::{Cursor, Estimate};
use crate::{Scalar, Varying};

/// A run that leans uses this much of an error, and so stays within it once it is rounded.
const LEANING: f64 = 0.875;

/// A node that asks for a varying, or has a [`Question`].
pub(super) struct Asked<'a> {
    pub(super) node: &'a Node,
    pub(super) input: Input,
    pub(super) varying: Option<Varying>,
    pub(super) scalar: Scalar,
    pub(super) lean: Option<Lean>,
}

impl Asked<'_> {
    pub(super) fn answer(&self, cursor: &mut Cursor, active: &Mask, results: &mut [u32]) {
        let Self { node, input, varying, scalar, lean } = *self;
        let lean =
            lean.filter(|_| scalar == Scalar::F32).map(|it| (it, it.errs_up(lean::site(node), 0)));
        let leaning = |it: Estimate| lean.map_or(it.value, |(lean, is_up)| leaned(it, lean, is_up));
        let mut fill = |value: &mut dyn FnMut(usize) -> f64| {
            active.lanes().for_each(|lane| results[lane] = scalar.bits(value(lane)));
        };
        match (varying, input) {
            (Some(varying), _) if lean.is_none() => fill(&mut |lane| cursor.value(lane, varying)),
            (Some(varying), _) => fill(&mut |lane| leaning(cursor.estimate(lane, varying))),
            (None, Input::Raster(question)) => fill(&mut |lane| match question {
                Question::Next => cursor.advance(lane).into(),
                Question::Primitive => cursor.primitive(lane).into(),
                Question::Covers(sample) => (cursor.covers(lane, sample) & 1).into(),
                Question::Depth(sample) => leaning(cursor.depth(lane, sample)),
                Question::ColorBefore(location, channel) => {
                    cursor.color_before(lane, location, channel)
                }
                Question::DepthBefore => cursor.depth_before(lane),
                Question::Astray => 0.0,
                Question::Leeway => leaning(Estimate::around(0.0, 1.0)),
            }),
            (None, _) => {}
        }
    }
}

/// All corners are moved the same way, as snapping may move them.
fn leaned(Estimate { value, slopes, rest }: Estimate, lean: Lean, is_up: bool) -> f64 {
    let signed = |size: f64, is_up| if is_up { size } else { -size };
    let shifts =
        slopes.into_iter().enumerate().map(|(at, slope)| signed(slope, lean.shifts_up(at % 2)));
    let error = shifts.sum::<f64>() + signed(rest, is_up);
    if error.is_finite() { value + LEANING * error } else { value }
}
