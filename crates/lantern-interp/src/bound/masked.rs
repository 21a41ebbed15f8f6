//! Hazards that spoil only values which another spoils too.
//!
//! A value carries one flaw, the earliest. So where other events were met beside a hazard's, those units are
//! run again with the known hazards pardoned, until no more come to light.

use itertools::Itertools;

use super::hazards::witnessed;
use super::survey::{Scope, Survey, with_survey};
use crate::ranged::{Event, Log, Setting};
use crate::run::Run;
use crate::{Hazard, HazardKind, OperationId};

/// The hazards that have been `found`, and the ones that they hide.
pub(super) fn and_those_behind(
    Setting { run, options, log, .. }: Setting,
    found: &Survey,
) -> Vec<Hazard> {
    let mut hazards = witnessed(run, log, found);
    let (events, options) = (log.events().clone(), crate::Options { progress: None, ..*options });
    loop {
        let (known, others): (Vec<_>, Vec<_>) =
            events.iter().partition(|it| is_explained(run, (it.kind, it.operation), &hazards));
        let unit = |event: &&Event| event.invocation / run.grid.unit_size;
        let spoilt: Vec<_> = known.iter().map(unit).sorted_unstable().dedup().collect();
        let units = others.iter().map(unit).filter(|it| spoilt.binary_search(it).is_ok());
        let mut units: Vec<_> = units.sorted_unstable().dedup().collect();
        // What follows from a barrier that only some reach is no hazard of its own.
        if units.is_empty() || hazards.iter().any(|it| it.kind == HazardKind::DivergentBarrier) {
            return hazards;
        }
        if run.program.needs_all_units(run.inputs) {
            units = run.grid.units(1);
        }
        let again = Run::new(run.program, run.inputs).expect("these inputs have been run once");
        let log =
            Log::pardoning(known.iter().map(|it| it.operation).sorted_unstable().dedup().collect());
        let mut more =
            with_survey(&again.among(&units), &options, (Scope::All(None), log), |it, found| {
                witnessed(it.run, it.log, &found)
            });
        more.retain(|new| {
            !new.advisory
                && !new.operation.is_some_and(|it| is_explained(run, (new.kind, it), &hazards))
        });
        if more.is_empty() {
            return hazards;
        }
        hazards.retain(|old| more.iter().all(|new| !new.is_like(old)));
        hazards.append(&mut more);
    }
}

/// One missing barrier shows at both accesses of its race.
fn is_explained(run: &Run, (kind, operation): (HazardKind, OperationId), known: &[Hazard]) -> bool {
    let is_related = |it: &Hazard| {
        kind == HazardKind::Race && it.related.iter().any(|it| it.0 == run.symbols[operation].span)
    };
    known.iter().any(|it| {
        !it.advisory && it.kind == kind && (it.operation == Some(operation) || is_related(it))
    })
}
