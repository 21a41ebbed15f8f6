//! How a texel's index wraps along one side of a level.

use crate::Wrap;
use crate::lanes::{Fx, Machine, Mask, Period};

#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub(super) side: u32,
    wrap: Wrap,
    period: Period,
}

impl Axis {
    #[inline(always)]
    pub(super) fn new(side: u32, wrap: Wrap) -> Self {
        Self { side, wrap, period: Period::new(if wrap == Wrap::Mirror { 2 * side } else { side }) }
    }

    /// Takes the whole periods off an index. The other methods start from this.
    #[inline(always)]
    pub(super) fn reduce<M: Machine>(&self, index: Fx<M>) -> Fx<M> {
        if self.wrap == Wrap::Clamp { index } else { index.modulo(self.period) }
    }

    /// Where both an index and the one after it stay as they are.
    #[inline(always)]
    pub(super) fn is_inner<M: Machine>(&self, reduced: Fx<M>) -> Mask<M> {
        let before_last = reduced.below(self.side as i32 - 1);
        if self.wrap == Wrap::Clamp { before_last & reduced.above(-1) } else { before_last }
    }

    /// Where an index lands, and where the one after it does.
    #[inline(always)]
    pub(super) fn pair<M: Machine>(&self, reduced: Fx<M>) -> [Fx<M>; 2] {
        let (last, next) = (self.side as i32 - 1, reduced + 1);
        match self.wrap {
            Wrap::Clamp => [reduced.clamp(0, last), next.clamp(0, last)],
            Wrap::Repeat => [reduced, next.only(reduced.below(last), 0)],
            Wrap::Mirror => {
                let end = Fx::new(reduced.machine(), 2 * last + 1);
                let next = next.only(reduced.below(end), 0);
                [reduced.min(end - reduced), next.min(end - next)]
            }
        }
    }
}
