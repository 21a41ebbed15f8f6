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
        let target = (scalar, active, results);
        match (varying, input) {
            (Some(varying), _) if lean.is_none() => {
                fill(target, |lane| cursor.value(lane, varying));
            }
            (Some(varying), _) => fill(target, |lane| leaning(cursor.estimate(lane, varying))),
            (None, Input::Raster(question)) => fill(target, |lane| match question {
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

fn fill(
    (scalar, active, results): (Scalar, &Mask, &mut [u32]),
    mut value: impl FnMut(usize) -> f64,
) {
    active.lanes().for_each(|lane| results[lane] = scalar.bits(value(lane)));
}

/// All corners are moved the same way, as snapping may move them.
#[inline]
fn leaned(Estimate { value, slopes, rest }: Estimate, lean: Lean, is_up: bool) -> f64 {
    let signed = |size: f64, is_up| if is_up { size } else { -size };
    let shift = |axis: usize| {
        signed(slopes[axis] + slopes[axis + 2] + slopes[axis + 4], lean.shifts_up(axis))
    };
    let error = shift(0) + shift(1) + signed(rest, is_up);
    if error.is_finite() { value + LEANING * error } else { value }
}
