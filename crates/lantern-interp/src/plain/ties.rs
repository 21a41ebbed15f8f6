//! Finds invocations that round a number which lies on a whole one, as in `u32(log2(8.0))`.
//!
//! A handful of those can be a hazard, and a sample would miss them. Most are exact and harmless, which
//! only a range shows, so each operation has some of its own looked at.

use std::collections::BTreeMap;

use fearless_simd::Level;
use lantern_verdict::sample;

use super::batch::Batch;
use super::kernels::matching;
use crate::code::{Node, OperationId};
use crate::mask::Mask;

/// As a share of the number, and at least of 1: a few times the error of the plain run.
const NEAR: f32 = 1.0 / (1 << 20) as f32;
/// Where a batch has more than these at one operation, they are no handful, and one will do.
const HANDFUL: usize = 32;
/// For each operation, so many invocations are looked at, in at least so many parties.
const INVOCATIONS: usize = 256;
const FEWEST_PARTIES: usize = 8;

#[derive(Default)]
pub(super) struct Ties {
    /// In the batch that is running.
    lanes: BTreeMap<OperationId, Mask>,
    invocations: BTreeMap<OperationId, Vec<u32>>,
}

impl Ties {
    /// `node` rounds its first operand up or down.
    pub(super) fn look(&mut self, level: Level, node: &Node, active: &Mask, batch: &Batch) {
        let tied = matching(level, active, [batch.operand(node, 0); 2], |bits, _| {
            let number = f32::from_bits(bits);
            (number - number.round_ties_even()).abs() <= NEAR * number.abs().max(1.0)
        });
        if !tied.is_empty() {
            *self.lanes.entry(node.operation).or_default() |= tied;
        }
    }

    pub(super) fn finish(&mut self, batch: &Batch) {
        for (operation, tied) in &mut self.lanes {
            let lanes = std::mem::take(tied).lanes();
            let kept = if lanes.clone().nth(HANDFUL).is_some() { 1 } else { HANDFUL };
            let invocations = lanes.take(kept).map(|lane| batch.invocations[lane]);
            self.invocations.entry(*operation).or_default().extend(invocations);
        }
    }

    pub(super) fn append(&mut self, other: Self) {
        for (operation, more) in other.invocations {
            self.invocations.entry(operation).or_default().extend(more);
        }
    }

    /// Those that are to be looked at.
    pub(super) fn parties(self, party_size: u32) -> impl Iterator<Item = u32> {
        self.invocations.into_values().flat_map(move |mut parties| {
            parties.iter_mut().for_each(|it| *it /= party_size);
            parties.sort_unstable();
            parties.dedup();
            sample(&parties, FEWEST_PARTIES.max(INVOCATIONS / party_size as usize))
        })
    }
}
