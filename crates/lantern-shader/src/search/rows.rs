//! Rows that are long enough to give every invocation of a workgroup some work.
//!
//! A write that changes nothing is no race. So a missing barrier stays hidden while the invocations that it should
//! wait for have only zeros to add.

use itertools::Itertools;
use lantern_interp::{Hazard, HazardKind};

use super::counts::Count;
use super::{Grade, Search};
use crate::dials::Changes;

/// An invocation may take a scalar of a row, or a vector.
const SHARES: [u32; 2] = [1, 4];

impl Search<'_> {
    pub(super) fn try_full_rows(&mut self) {
        if !self.trials.code.program.has_barriers() {
            return;
        }
        let (dials, size) = (&self.trials.dials.all, self.trials.code.workgroup_size());
        let steers = |dial: &usize| {
            let mut goals = self.trials.goals.all().iter().zip(&self.wires);
            dials[*dial].is_uniform()
                && goals.any(|(goal, wires)| goal.aim.is_side() && wires.data.contains_key(dial))
        };
        let counts = self.other_integers(&[], 0..dials.len()).filter(steers).flat_map(|dial| {
            (0..dials[dial].calm.len()).map(move |at| Count { dial, at, axis: None })
        });
        let lengths = SHARES.map(|share| share * size.iter().product::<u32>());
        let is_longer = |&(count, length): &(Count, u32)| {
            dials[count.dial].calm[count.at][0] < f64::from(length)
        };
        for (count, length) in counts.cartesian_product(lengths).filter(is_longer).collect_vec() {
            self.look_at_a_row(count, length);
        }
    }

    fn look_at_a_row(&mut self, count: Count, length: u32) -> Option<()> {
        let own = self.with_count(count, length);
        let mut trial = self.run_with(&own)?;
        if let Some(changes) = self.lengthened(&trial) {
            trial = self.run_with(&changes)?;
        }
        let mut hazards = self.hazards_of(&trial, 0)?;
        hazards.retain(Hazard::can_fail);
        // The row is then longer than the kernel was written for.
        hazards.iter().all(|it| it.kind != HazardKind::OutOfBounds).then_some(())?;
        let when =
            self.trials.dials.words(&Changes::from([(count.dial, own[&count.dial].clone())]));
        for hazard in hazards.into_iter().filter(|it| it.is_of_a_barrier) {
            self.report(hazard, Grade::Warning, &trial.changes, when.clone());
        }
        None
    }
}
