//! The mutants that an adapter runs, and must be rejected on.
//!
//! A mutant that the CPU has caught may still give legal values on a correct GPU. To rule that out takes
//! its own ranges, so those are derived only if an adapter's run of it has not been rejected.

use std::sync::OnceLock;

use lantern_interp::{Demand, HazardKind, Options};

use crate::{Launch, Prediction};

#[derive(Default)]
pub(super) struct Negatives {
    /// Those that the CPU has caught.
    pub(super) candidates: Vec<Candidate>,
    /// How many of them count.
    pub(super) wanted: usize,
}

pub(super) struct Candidate {
    /// Among the launch's mutants.
    pub(super) index: usize,
    /// Its place, and what it does there.
    pub(super) edit: String,
    pub(super) launch: Launch,
    options: Options<'static>,
    is_safe: OnceLock<bool>,
    must_fail: OnceLock<bool>,
}

impl Candidate {
    pub(super) fn new(index: usize, edit: String, launch: Launch, options: Options<'static>) -> Self {
        Self { index, edit, launch, options, is_safe: OnceLock::new(), must_fail: OnceLock::new() }
    }

    /// Whether an adapter will end its run.
    pub(super) fn is_safe(&self, right: &Prediction) -> bool {
        *self.is_safe.get_or_init(|| match self.launch.program() {
            program if program.polls() => self.must_fail(right),
            program if program.may_hang() => {
                self.launch.values(&self.options).is_ok_and(|it| it.finished && !it.splits_at_barrier)
            }
            _ => true,
        })
    }

    /// Whether any correct adapter gives a value that is rejected.
    pub(super) fn must_fail(&self, right: &Prediction) -> bool {
        *self.must_fail.get_or_init(|| self.is_apart_from(right).unwrap_or(false))
    }

    fn is_apart_from(&self, right: &Prediction) -> Option<bool> {
        let (Launch { code, inputs, .. }, ranged) = (&self.launch, right.bounds.ranged());
        let mut bounds = self.launch.bounds(&self.options).ok()?;
        let hangs = bounds.hazards.iter().any(|hazard| hazard.kind == HazardKind::DivergentBarrier);
        (bounds.values.finished && !hangs && !right.is_provisional()).then_some(())?;
        let demand = if code.program.has_firm_places() { Demand::Each(&ranged) } else { Demand::All };
        code.program.derive(inputs, &self.options, &mut bounds, demand).ok()?;
        // Values that are appended in any order cannot be compared place by place.
        let is_ordered = |output| !bounds.is_unordered(output) && !right.bounds.is_unordered(output);
        Some((0..bounds.ranges.len()).filter(|&output| is_ordered(output)).any(|output| {
            ranged.of(output).any(|index| !right.gate(output).meets(index, &bounds.ranges[output]))
        }))
    }
}
