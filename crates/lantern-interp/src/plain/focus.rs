//! The pixels of a draw that a glance is after.
//!
//! Their quads must run along, but only as far as derivatives need them.

use fixedbitset::FixedBitSet;

use crate::code::{Action, Code, Node};
use crate::dependence::Dependence;
use crate::mask::Mask;
use crate::ops::Op;
use crate::raster::Cursor;

pub(super) struct Focus<'a> {
    /// See [`needless_in_helpers`].
    needless: &'a FixedBitSet,
    pub(super) pixels: Mask,
    /// Those of them that do not merely help with the fragment at hand.
    heeded: Mask,
}

impl<'a> Focus<'a> {
    pub(super) fn new(needless: &'a FixedBitSet, pixels: Mask) -> Self {
        Self { needless, pixels, heeded: pixels }
    }

    /// Those of the `active` lanes that need a node, unless all do.
    #[inline]
    pub(super) fn narrowed(&self, node: &Node, active: &Mask) -> Option<Mask> {
        self.needless.contains(node.number as usize).then(|| *active & self.heeded)
    }

    /// Once the `active` lanes have asked for their next fragments, and learnt how many were `left`.
    pub(super) fn advance(&mut self, cursor: &Cursor, active: Mask, left: &[u32]) {
        for lane in (active & self.pixels).lanes() {
            self.heeded.set(lane, left[lane] == 0 || cursor.is_covered(lane));
        }
    }
}

/// By number, the nodes that make floats or compare them, and on which no derivative and no branch depends.
pub(crate) fn needless_in_helpers(code: &Code) -> FixedBitSet {
    let code = Dependence::new(code);
    let is_root =
        |&at: &usize| matches!(code.node(at).action, Action::Quad { .. } | Action::If(..));
    let needed = code.behind(code.all().filter(is_root), code.all(), |_| true);
    let is_of_floats = |node: &Node| match &node.action {
        Action::Compute(Op::Float(_) | Op::Compare(_) | Op::Bitcast(_) | Op::Keep(..), scalar)
        | Action::Input(_, scalar) => scalar.is_float(),
        Action::Image(image) => image.scalar.is_float(),
        _ => false,
    };
    code.all().filter(|at| !needed.contains(at) && is_of_floats(code.node(*at))).collect()
}
