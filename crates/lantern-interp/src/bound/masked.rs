//! Hazards that spoil only values which another spoils too.
//!
//! A value carries one flaw, the earliest. So where other events were met beside a hazard's, those units are
//! run again with the known hazards pardoned, until no more come to light.

use itertools::Itertools;
use lantern_verdict::sample;

use super::hazards::witnessed;
use super::survey::Survey;
use crate::ranged::{Event, Setting};
use crate::run::Run;
use crate::{Hazard, HazardKind, OperationId};

/// About so many are run again for each operation.
const INVOCATIONS: usize = 256;

/// The hazards that have been `found`, and the ones that they hide.
pub(super) fn and_those_behind(
    Setting { run, options, log, .. }: Setting,
    found: &Survey,
) -> Vec<Hazard> {
    let mut hazards = witnessed(run, log, found);
    let (events, options) = (log.events().clone(), crate::Options { progress: None, ..*options });
    // What follows from a barrier that only some reach is no hazard of its own.
    while !options.is_rough && hazards.iter().all(|it| it.kind != HazardKind::DivergentBarrier) {
        let (known, others): (Vec<_>, Vec<_>) =
            events.iter().partition(|it| is_explained(run, (it.kind, it.operation), &hazards));
        let (units, is_all) = shared_units(run, &known, &others);
        if units.is_empty() {
            break;
        }
        let again = Run::new(run.program, run.inputs).expect("these inputs have been run once");
        let pardoned = known.iter().map(|it| it.operation).sorted_unstable().dedup().collect();
        let mut more = super::witness(&again.among(&units), &options, pardoned);
        more.retain(|new| {
            !new.advisory
                && !new.operation.is_some_and(|it| is_explained(run, (new.kind, it), &hazards))
        });
        if more.is_empty() {
            break;
        }
        hazards.retain(|old| more.iter().all(|new| !new.is_like(old)));
        hazards.extend(
            more.into_iter().map(|it| Hazard { count: if is_all { it.count } else { 0 }, ..it }),
        );
    }
    hazards
}

/// Some of the units that have events of both lists, for each operation of the second, and whether that is all.
fn shared_units(run: &Run, known: &[&Event], others: &[&Event]) -> (Vec<u32>, bool) {
    let unit = |event: &&Event| event.invocation / run.grid.unit_size;
    let spoilt: Vec<_> = known.iter().map(unit).sorted_unstable().dedup().collect();
    let shared = others
        .iter()
        .map(|it| (it.operation, unit(it)))
        .filter(|it| spoilt.binary_search(&it.1).is_ok());
    let shared: Vec<_> = shared.sorted_unstable().dedup().collect();
    if !shared.is_empty() && run.program.needs_all_units(run.inputs) {
        return (run.grid.units(1), true);
    }
    let most = (INVOCATIONS / run.grid.unit_size as usize).max(1);
    let of_each = || shared.chunk_by(|a, b| a.0 == b.0);
    let units = of_each().flat_map(|all| sample(all, most)).map(|(_, unit)| unit);
    (units.sorted_unstable().dedup().collect(), of_each().all(|all| all.len() <= most))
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
