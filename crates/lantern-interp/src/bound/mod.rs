//! From runs of the ranged machine to bounds and hazards.

mod cause;
mod components;
mod demand;
mod fields;
mod hazards;
mod hidden;
mod look_back;
mod masked;
mod races;
mod refine;
mod rounding;
mod sample;
mod survey;
mod trace;
mod unstable;
mod wording;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use lantern_verdict::{Bound, Reading};
use naga::Span;

pub use self::components::{Component, Components};
pub use self::demand::Demand;
pub(crate) use self::demand::{derive, values_beside, vouch};
pub(crate) use self::hazards::{endless, suspected};
use self::sample::Sample;
use self::survey::{Outcome, Scope, Survey, with_survey};
pub(crate) use self::trace::explain;
use self::unstable::{Finding, Widths};
use crate::partial::Partial;
use crate::plain::{self, Screening};
use crate::ranged::{Flaw, Log, Setting};
use crate::ranges::Sampling;
use crate::run::Run;
use crate::sets::{self, Set};
use crate::{Bounds, Class, Hazard, OperationId, Options, Output, Ranges, Values};

/// The part of the work that the plain run is taken to be, for the progress bar.
const SCREENING_SHARE: f64 = 0.5;

pub(crate) fn bounds(run: &Run, options: &Options) -> Bounds {
    let tell = |share: f64| _ = options.progress.inspect(|tell| tell(share));
    let of_screening = |share| tell(SCREENING_SHARE * share);
    let (values, stuck, screening) =
        plain::screen(run, &Options { progress: Some(&of_screening), ..*options });
    if !values.finished {
        return Bounds::of_unfinished(values, stuck.map(|it| endless(run, it)));
    }
    let of_ranges = |share| tell(SCREENING_SHARE + (1.0 - SCREENING_SHARE) * share);
    let options = &Options { progress: Some(&of_ranges), ..options.paced_by(&values) };
    let (values, screening) =
        (&Arc::new(values), Some(Arc::new(screening)).filter(|it| !it.is_entangled));

    if let Some(screening) = screening.as_ref().filter(|_| !options.is_exhaustive) {
        let mut samples = Sample::sizes(run, screening, options)
            .map_while(|size| Sample::new(run, screening, options.mask, size));
        if let ControlFlow::Break(Some(bounds)) =
            samples.try_for_each(|it| of_sample(run, options, values, screening, &it))
        {
            return bounds;
        }
    }
    let scope = Scope::All(screening.as_deref());
    with_survey(run, options, (scope, Log::default()), |setting, mut found| {
        if let Some(waits) = hazards::waiting(run, setting.log) {
            return Bounds::of_unfinished(Values::clone(values), Some(waits));
        }
        debug_assert!(
            screening.as_ref().is_none_or(|it| hazards::are_all_suspected(setting, &found, it))
        );
        let (ranges, sets) = ranges(setting, scope, values, &mut found);
        let widths = Widths::new(run, &found, &ranges);
        Bounds { sets, ..concluded(setting, values, &found, ranges, &widths) }
    })
}

/// The hazards that need no more than a survey.
pub(crate) fn witness(run: &Run, options: &Options, pardoned: Vec<OperationId>) -> Vec<Hazard> {
    with_survey(run, options, (Scope::All(None), Log::pardoning(pardoned)), |setting, found| {
        hazards::witnessed(run, setting.log, &found)
    })
}

/// Goes on if a larger sample is needed, and breaks with nothing if none will do.
fn of_sample(
    run: &Run,
    options: &Options,
    values: &Arc<Values>,
    screening: &Arc<Screening>,
    sample: &Sample,
) -> ControlFlow<Option<Bounds>> {
    let scope = Scope::Parties(screening, &sample.parties);
    with_survey(run, options, (scope, Log::default()), |setting, mut found| {
        if found.leaks {
            return ControlFlow::Break(None);
        }
        found.reached.clone_from(&screening.reached);
        let (mut ranges, _) = ranges(setting, scope, values, &mut found);
        for (output, ranges) in ranges.iter_mut().enumerate() {
            let weights = sample.weights(&found, output);
            let (plain, screening) = (values.clone(), screening.clone());
            ranges.sampling = Some(Arc::new(Sampling { output, plain, screening, weights }));
        }
        let widths = Widths::new(run, &found, &ranges);
        let is_in_doubt =
            widths.shares().into_iter().any(|(share, threshold)| sample.is_near(share, threshold))
                || (0..)
                    .zip(&ranges)
                    .any(|it| sample.leaves_a_pass_in_doubt(it, options.critical_shares));
        if is_in_doubt && !options.is_rough {
            return ControlFlow::Continue(());
        }
        let bounds = concluded(setting, values, &found, ranges, &widths);
        ControlFlow::Break(Some(Bounds { screening: Some(screening.clone()), ..bounds }))
    })
}

/// Tightens what has been `found`, and gives each component its scale.
fn ranges(
    setting: Setting,
    scope: Scope,
    values: &Values,
    found: &mut Survey,
) -> (Vec<Ranges>, Vec<Set>) {
    let Setting { run, options, .. } = setting;
    let packings = (!options.is_rough).then(|| fields::packings(run, &run.program.whole));
    let components = |((sink, output), outcomes): ((_, &Output), &Partial<Outcome>)| {
        let bound = |index: usize| outcomes[index].bound(output.values.at(index));
        match &packings {
            Some(packings) => Components::new(sink, packings, outcomes.present(), bound),
            None => Components::rough(sink, outcomes.present(), bound),
        }
    };
    let outputs = run.sinks.iter().zip(&values.outputs).zip(&found.outcomes);
    let mut components: Vec<_> = outputs.map(components).collect();
    let mut pieces = refine::refine(setting, scope, &components, &mut found.outcomes);
    if !options.is_rough && hidden::lower_scales(setting, found, &mut components) {
        let more = refine::refine(setting, scope, &components, &mut found.outcomes);
        pieces.iter_mut().zip(more).for_each(|(pieces, more)| pieces.extend(more));
    }
    let (sets, settled) = sets::find(run, options, values, &found.shared);
    for (output, index) in settled {
        let outcome = found.outcomes[output].get_mut(index).filter(|it| it.flaw == Flaw::ORDER);
        outcome.into_iter().for_each(|it| it.flaw = Flaw::NONE);
    }

    let ranges =
        components.into_iter().zip(pieces).enumerate().map(|(at, (components, pieces))| {
            let (output, outcomes) = (&values.outputs[at], &found.outcomes[at]);
            let is_swapped = run.program.swaps(run.sinks[at].variable);
            let in_order =
                |(index, &it)| Some((index, in_order(is_swapped, output, &components, index, it)?));
            let in_order = outcomes.iter().filter_map(in_order).collect();
            let bounds = Arc::new(classified(output, &components, outcomes));
            Ranges { bounds, components, in_order, pieces, sampling: None }
        });
    (ranges.collect(), sets)
}

/// With the hazards.
fn concluded(
    setting: Setting,
    values: &Arc<Values>,
    found: &Survey,
    ranges: Vec<Ranges>,
    widths: &Widths,
) -> Bounds {
    let Setting { run, options, .. } = setting;
    let mut hazards = masked::and_those_behind(setting, found);
    hazards.extend(look_back::race(run, options, (values, &ranges)));
    let mut widened_by = None;
    match unstable::find(setting, found, &ranges, widths) {
        Some(Finding::Hazard(hazard)) => hazards.push(*hazard),
        Some(Finding::Remark(blame)) => widened_by = Some(blame),
        None => {}
    }
    hazards.sort_by_key(|hazard| (hazard.advisory, Reverse(hazard.count)));
    let (values, unreached) = (values.clone(), unreached(run, &found.reached));
    Bounds { values, ranges, hazards, widened_by, unreached, sets: Vec::new(), screening: None }
}

fn classified(
    output: &Output,
    components: &Components,
    outcomes: &Partial<Outcome>,
) -> Partial<Bound> {
    outcomes.map(|index, outcome| match outcome.bound(output.values.at(index)) {
        bound if outcome.flaw == Flaw::ORDER => Bound::open(bound.expected),
        bound if bound.class == Class::Narrow && components.width(index, bound) > 1.0 => {
            Bound { class: Class::Wide, ..bound }
        }
        bound => bound,
    })
}

/// The bound of a value that only the order of atomics leaves open, if the order does not matter.
///
/// A sum of floats still rounds differently in each order, so those get half of what is narrow.
/// They are added as bits in a loop of compare-and-exchange, which leaves them without a range.
fn in_order(
    is_swapped: bool,
    output: &Output,
    components: &Components,
    index: usize,
    outcome: Outcome,
) -> Option<Bound> {
    let expected = output.values.at(index);
    let bound = match outcome.flaw {
        Flaw::NONE => return None,
        Flaw::ORDER if components.width(index, outcome.bound(expected)) <= 1.0 => {
            outcome.bound(expected)
        }
        flaw => (is_swapped && flaw.event().is_none()).then(|| Bound::exactly(expected))?,
    };
    let scale = components.all()[components.of(index).start].scale;
    let is_float = output.scalar(index).is_float()
        || matches!(scale.reading, Reading::Field(field) if field.holds_float && field.end == 32);
    let room = scale.widest_at(expected.abs()) / 4.0;
    Some(if is_float && room.is_finite() { Bound::around(expected, room) } else { bound })
}

/// A function that is called twice has its statements twice, and one run of them is enough.
pub(crate) fn unreached(run: &Run, reached: &[bool]) -> Vec<Span> {
    let mut statements = BTreeMap::new();
    for (spans, &is_reached) in run.symbols.stretches.iter().zip(reached) {
        for (span, range) in spans.iter().filter_map(|&span| Some((span, span.to_range()?))) {
            statements.entry((range.start, range.end)).or_insert((span, false)).1 |= is_reached;
        }
    }
    statements.into_values().filter(|(_, is_reached)| !is_reached).map(|(span, _)| span).collect()
}
