//! The hazards that reach an output.

use std::collections::BTreeMap;

use super::survey::Survey;
use super::wording::{self, Words};
use crate::code::{OperationId, Space};
use crate::plain::{Endless, Screening};
use crate::ranged::{Act, Detail, Event, Log, Race, Setting};
use crate::run::Run;
use crate::{At, Hazard, HazardKind, Scalar};

pub(super) fn hazard(run: &Run, kind: HazardKind, operation: OperationId, words: Words) -> Hazard {
    let Words { message, example, cure, related } = words;
    let (span, function) =
        (run.symbols[operation].span, run.symbols[operation].function.to_string());
    Hazard {
        operation: Some(operation),
        related,
        message,
        example,
        cure,
        ..Hazard::new(kind, span, function)
    }
}

/// The pixel or the call that a value belongs to, or else the value itself.
fn owner(run: &Run, output: usize, index: usize) -> (usize, usize) {
    let sink = &run.sinks[output];
    match sink.per_site {
        Some(width) => (0, index / width),
        None => (output + 1, index / sink.format.map_or(1, |format| format.channels())),
    }
}

pub(super) fn count_owners(run: &Run, values: impl Iterator<Item = At>) -> usize {
    weigh_owners(run, values, |_| 1)
}

/// Each owner counts as many times as its first value does.
pub(super) fn weigh_owners(
    run: &Run,
    values: impl Iterator<Item = At>,
    weight: impl Fn(At) -> u64,
) -> usize {
    let mut owners: Vec<_> = values.map(|at| (owner(run, at.0, at.1), weight(at))).collect();
    owners.sort_by_key(|&(owner, _)| owner);
    owners.dedup_by_key(|&mut (owner, _)| owner);
    owners.into_iter().map(|(_, weight)| weight as usize).sum()
}

pub(crate) fn endless(run: &Run, Endless { operation, invocation, steps }: Endless) -> Hazard {
    let words = wording::endless(&run.grid.name(invocation), steps);
    Hazard { count: 1, ..hazard(run, HazardKind::EndlessLoop, operation, words) }
}

/// Of an operation that the plain machine has seen go wrong on these first `operands`.
pub(crate) fn suspected(
    run: &Run,
    kind: HazardKind,
    operation: OperationId,
    operands: [f32; 2],
) -> Hazard {
    let detail = Detail::Arguments(operands.map(|it| (Scalar::F32, vec![it.into()])).into());
    let words = wording::event(run, &Event { kind, operation, invocation: 0, detail });
    hazard(run, kind, operation, Words { example: String::new(), ..words })
}

/// A loop that spins until another invocation acts. No GPU promises to run that one meanwhile.
pub(super) fn waiting(run: &Run, log: &Log) -> Option<Hazard> {
    let events = log.events();
    let waits = events.iter().filter(|event| event.kind == HazardKind::EndlessLoop);
    let event = waits.min_by_key(|event| (event.invocation, event.operation))?;
    let words = wording::waiting(&run.grid.name(event.invocation));
    Some(Hazard { count: 1, ..hazard(run, event.kind, event.operation, words) })
}

fn is_of_a_barrier(run: &Run, event: &Event) -> bool {
    match event.detail {
        Detail::Race(Race { variable, act, other, is_harmless, .. }) => {
            run.space(variable) == Space::Workgroup
                && !(act != Act::Read && (is_harmless || other.operation == event.operation))
        }
        _ => event.kind == HazardKind::DivergentBarrier,
    }
}

pub(super) fn witnessed(run: &Run, log: &Log, found: &Survey) -> Vec<Hazard> {
    let (events, mut spoilt) = (log.events(), BTreeMap::<_, (_, Vec<_>)>::new());
    // A guard that may be removed is no cure, so what made its NaN is a hazard still.
    let origin = |event: &Event| match event.detail {
        Detail::Guard { origin } => origin.map(|origin| &events[origin]),
        _ => None,
    };
    for (output, outcomes) in found.outcomes.iter().enumerate() {
        for (index, outcome) in outcomes.iter() {
            let last = outcome.flaw.event().map(|event| &events[event]);
            for event in last.into_iter().chain(last.and_then(origin)) {
                spoilt
                    .entry((event.operation, event.kind))
                    .or_insert((event, Vec::new()))
                    .1
                    .push((output, index));
            }
        }
    }
    for event in &found.shared.harmless {
        spoilt.entry((event.operation, event.kind)).or_insert((event, Vec::new()));
    }
    let report = |(event, values): (&Event, Vec<_>)| Hazard {
        unset: match event.detail {
            Detail::Variable(variable) => Some(run.symbols[variable].name.to_string()),
            _ => None,
        },
        advisory: values.is_empty(),
        is_latent: matches!(event.detail, Detail::Race(Race { act: Act::ReadIncoherent, .. })),
        is_of_a_barrier: is_of_a_barrier(run, event),
        count: count_owners(run, values.iter().copied()),
        spoilt: values,
        ..hazard(run, event.kind, event.operation, wording::event(run, event))
    };
    // The first index out of bounds hides those that would have spoilt the same values.
    let shows_an_index = spoilt.keys().any(|&(_, kind)| kind == HazardKind::OutOfBounds);
    let strays = if shows_an_index { Vec::new() } else { strays(run, &events, found) };
    spoilt.into_values().map(report).chain(strays).collect()
}

/// Whether the plain run has flagged the party of each event that counts. A sample relies on that.
pub(super) fn are_all_suspected(
    Setting { run, log, .. }: Setting,
    found: &Survey,
    screening: &Screening,
) -> bool {
    let (events, outcomes) = (log.events(), found.outcomes.iter().flat_map(|all| all.iter()));
    let shown =
        outcomes.filter_map(|(_, it)| it.flaw.event()).chain(found.shared.strays.iter().copied());
    let mut all = shown.map(|event| &events[event]).chain(&found.shared.harmless);
    all.all(|event| screening.suspects.contains((event.invocation / run.party_size) as usize))
}

/// The accesses out of bounds. A GPU makes them even if their values are thrown away.
fn strays(run: &Run, events: &[Event], found: &Survey) -> Vec<Hazard> {
    let is_of_an_index =
        |it: &&Event| it.kind == HazardKind::OutOfBounds && run.symbols[it.operation].name == "[]";
    let mut all: Vec<_> =
        found.shared.strays.iter().map(|&event| &events[event]).filter(is_of_an_index).collect();
    all.sort_by_key(|event| (event.operation, event.invocation));
    all.dedup_by_key(|event| event.operation);
    let report = |event: &Event| Hazard {
        advisory: true,
        is_latent: true,
        ..hazard(run, event.kind, event.operation, wording::stray(run, event))
    };
    all.into_iter().map(report).collect()
}
