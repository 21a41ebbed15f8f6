//! A look-back must give one result, however far the workgroups before it have come.

use lantern_verdict::Bound;

use super::hazards::{count_owners, hazard};
use super::wording::{Words, place};
use crate::plain::{self, Schedule};
use crate::run::Run;
use crate::{Hazard, HazardKind, Options, Ranges, Values};

/// The race of a look-back that does not. The states themselves may end as they like.
pub(super) fn race(
    run: &Run,
    options: &Options,
    (usual, ranges): (&Values, &[Ranges]),
) -> Option<Hazard> {
    let look_backs = &run.program.protocol.look_backs;
    let &first = look_backs.keys().next()?;
    let (lagging, _) =
        plain::values(run, &Options { progress: None, ..*options }, Schedule::Lagging);
    let states: Vec<_> = look_backs.values().copied().collect();
    let sides =
        |(output, at): (usize, usize)| [usual, &lagging].map(|it| it.outputs[output].values.at(at));
    // A sum of floats is rounded otherwise if it is made of other parts.
    let differs = |&(output, at): &(usize, usize)| {
        let [one, other] = sides((output, at));
        let both = Bound { low: one.min(other), high: one.max(other), ..Bound::exactly(one) };
        ranges[output].components.width(at, both) > 1.0
    };
    let results = run.sinks.iter().enumerate().filter(|(_, it)| !states.contains(&it.variable));
    let values =
        results.flat_map(|(output, it)| (0..it.layout.count()).map(move |at| (output, at)));
    let spoilt: Vec<_> = values.filter(differs).collect();
    let &(output, at) = spoilt.first().filter(|_| lagging.finished)?;

    let (sink, [done, busy]) = (&run.sinks[output], sides((output, at)));
    let place = place(run, sink.variable, &sink.layout, at);
    let words = Words::new(
        "this look-back gives another result if the workgroups before it are still at work",
        format!("{place} is then {busy}, and {done} if they have finished"),
        "Handle each state that it may find: wait while nothing is published, add a partial sum and \
         look further back, and stop only at a whole one.",
    );
    let count = count_owners(run, spoilt.iter().copied());
    Some(Hazard { count, spoilt, ..hazard(run, HazardKind::Race, first, words) })
}
