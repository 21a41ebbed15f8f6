//! A reference says that the result does not depend on the order of atomics. So every run is held
//! to it, also where that order leaves the shader's own range open.

use lantern_verdict::{Bound, Error, Margin, Range};

use super::{Comparison, Meeting};
use crate::view::number;
use crate::{Actual, Prediction, ShaderCase};

/// Whether the order of atomics leaves open any value that the reference speaks of.
pub(super) fn matters(meetings: &[Meeting], own: &Prediction) -> bool {
    meetings.iter().any(|it| !own.bounds.ranges[it.claim.output].in_order.is_empty())
}

impl Comparison {
    /// Says where `actual`, which `run` gave, leaves the reference in such a value.
    pub(crate) fn stray(&self, own: &Prediction, actual: &Actual, run: &str) -> Option<String> {
        let (output, index, due) = self.meetings.iter().find_map(|meeting| {
            let (output, margin) = (meeting.claim.output, own.gate(meeting.claim.output).margin);
            let strays = |&(&index, ours): &(&usize, &Bound)| {
                let absolute = margin.absolute + (ours.high - ours.low) / 2.0;
                let due = meeting.claim.bounds[index].widened(Margin { absolute, ..margin });
                due.distance(actual.0[output].at(index)) > 0.0
            };
            // A shader that differs in its own order has been told so already.
            let held =
                own.bounds.ranges[output].in_order.iter().filter(|_| meeting.outside.is_empty());
            let (&index, _) = held.into_iter().find(strays)?;
            Some((output, index, meeting.claim.bounds[index].expected))
        })?;
        let (place, [gave, due]) =
            (own.views()[output].label(index), [actual.0[output].at(index), due].map(number));
        Some(format!(
            "{place} depends on the order of atomics: {run} gives {gave}, where {} has {due}",
            self.name()
        ))
    }

    /// The same for the CPU's runs in other orders.
    pub(super) fn stray_on_cpu(
        &self,
        case: &ShaderCase,
        own: &Prediction,
    ) -> Result<Option<String>, Error> {
        if !matters(&self.meetings, own) {
            return Ok(None);
        }
        // A wait for an earlier workgroup never ends if that comes later, and such a run is dropped.
        let runs = own.launch.reordered(&case.impatient_options(&own.bounds.values));
        let runs = runs.map_err(|error| error.in_shader(&case.shader))?;
        Ok(runs
            .iter()
            .find_map(|it| self.stray(own, &own.arranged(Actual::plain(it)), "another order")))
    }
}
