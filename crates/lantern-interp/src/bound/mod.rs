//! From runs of the ranged machine to bounds and hazards.

mod hazards;
mod refine;
mod scale;
mod survey;
mod trace;
mod wording;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lantern_sampling::Interval;
use naga::Span;

use self::scale::Scale;
use self::survey::{Outcome, Survey, survey};
pub(crate) use self::trace::explain;
use crate::plain::{self, Schedule};
use crate::ranged::{Contested, Flaw, Log, Setting};
use crate::run::Run;
use crate::{Bounds, Class, Options, Ranges, sets};

pub(crate) fn bounds(run: &Run, options: &Options) -> Bounds {
    let (values, endless) =
        plain::values(run, &Options { progress: None, ..*options }, Schedule::InOrder);
    if let Some(endless) = endless {
        return Bounds::of_unfinished(values, hazards::endless(run, endless, options));
    }

    let (log, uncontested, code) = (Log::default(), Contested::default(), run.program.ranged());
    let setting =
        Setting { run, code, options, log: &log, contested: &uncontested, is_taped: false };
    let mut found = survey(setting);
    let contested = std::mem::take(&mut found.shared.contested);
    let setting = Setting { contested: &contested, ..setting };
    if !contested.is_empty() {
        found = survey(setting);
    }

    if let Some(waits) = hazards::waiting(run, &log) {
        return Bounds::of_unfinished(values, waits);
    }

    let scales: Vec<_> = run
        .sinks
        .iter()
        .zip(&values.outputs)
        .zip(&found.outcomes)
        .map(|((sink, output), outcomes)| Scale::new(sink, &output.values, outcomes))
        .collect();
    let pieces = refine::refine(setting, &scales, &mut found.outcomes);
    let sets = sets::find(run, options, &values, &found.shared.smears);

    let mut ranges = Vec::new();
    for (((outcomes, scale), pieces), set) in
        found.outcomes.iter_mut().zip(&scales).zip(pieces).zip(sets)
    {
        for (index, outcome) in outcomes.iter_mut().enumerate() {
            if outcome.flaw == Flaw::ORDER && set.as_ref().is_some_and(|set| set.holds(index)) {
                outcome.flaw = Flaw::NONE;
            }
        }
        let hull =
            |it: &Outcome| if it.flaw == Flaw::NONE { it.range } else { Interval::EVERYTHING };
        ranges.push(Ranges {
            hulls: outcomes.iter().map(hull).collect(),
            classes: outcomes
                .iter()
                .enumerate()
                .map(|(index, it)| class(it, scale, index))
                .collect(),
            pieces,
            set,
        });
    }

    let mut hazards = hazards::witnessed(run, &log, &found);
    hazards.extend(hazards::unstable(setting, &found, &scales, &ranges));
    hazards.sort_by_key(|hazard| (hazard.advisory, Reverse(hazard.count)));
    let depends_on_order = found.outcomes.iter().flatten().any(|it| it.flaw == Flaw::ORDER);
    Bounds { values, ranges, hazards, unreached: unreached(run, &found), depends_on_order }
}

fn class(outcome: &Outcome, scale: &Scale, index: usize) -> Class {
    match outcome.flaw {
        Flaw::NONE if !outcome.is_touched => Class::Untouched,
        Flaw::NONE if scale.width(index, outcome.range) <= 1.0 => Class::Narrow,
        flaw if flaw.event().is_some() => Class::Undefined,
        _ => Class::Wide,
    }
}

/// A function that is called twice has its statements twice, and one run of them is enough.
fn unreached(run: &Run, found: &Survey) -> Vec<Span> {
    let mut statements = BTreeMap::new();
    for (spans, &is_reached) in run.symbols.stretches.iter().zip(&found.reached) {
        for (span, range) in spans.iter().filter_map(|&span| Some((span, span.to_range()?))) {
            statements.entry((range.start, range.end)).or_insert((span, false)).1 |= is_reached;
        }
    }
    statements.into_values().filter(|(_, is_reached)| !is_reached).map(|(span, _)| span).collect()
}
