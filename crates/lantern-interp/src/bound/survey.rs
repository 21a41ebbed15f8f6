//! One run of the ranged machine over all invocations, or over some parties.

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

use fixedbitset::FixedBitSet;
use lantern_sampling::Interval;
use lantern_verdict::{Bound, Class};
use rayon::prelude::*;

use crate::Options;
use crate::code::OperationId;
use crate::grid::members;
use crate::paged::Paged;
use crate::partial::Partial;
use crate::plain::{Progress, Screening};
use crate::ranged::{Census, Contested, Flaw, Gaps, Log, Machine, Setting, Shared};
use crate::run::{Run, Sink};

/// A cell is ten times the size of a plain value, so fewer lanes fit the cache.
const LANES: usize = 64;
/// Tapes are long, and this many of them fit it.
pub(super) const TAPED_LANES: usize = 16;
/// Some parties are cut into so many parts, each of which needs a machine.
const PARTS: usize = 8;

/// What is known of one value of an output.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Outcome {
    pub(super) range: Interval,
    pub(super) flaw: Flaw,
    /// A correct GPU may write it.
    pub(super) is_touched: bool,
    pub(super) gaps: Gaps,
}

impl Outcome {
    /// Its range in the reference's order, if it has one. Whether that is narrow is left open.
    pub(super) fn bound(self, expected: f64) -> Bound {
        let Self { range: Interval { low, high }, gaps: Gaps(gaps), .. } = self;
        match self.flaw {
            flaw if flaw.event().is_some() => Bound::undefined(expected),
            flaw if flaw.spoils() => Bound::open(expected),
            Flaw::NONE if !self.is_touched => {
                Bound { expected, low, high, gaps, class: Class::Untouched }
            }
            _ => Bound { expected, low, high, gaps, class: Class::Narrow },
        }
    }
}

/// Which invocations are run.
#[derive(Clone, Copy)]
pub(super) enum Scope<'a> {
    /// With a screening, if the parties could be run apart.
    All(Option<&'a Screening>),
    /// They are rising.
    Parties(&'a Screening, &'a [u32]),
}

pub(super) struct Survey {
    /// By output.
    pub(super) outcomes: Vec<Partial<Outcome>>,
    pub(super) shared: Shared,
    /// By stretch of statements.
    pub(super) reached: Vec<bool>,
    /// Whether a GPU may write a value of a party that has not been run.
    pub(super) leaks: bool,
}

/// Gives `then` a survey whose races and indices are settled, and the setting that it was made in.
pub(super) fn with_survey<T>(
    run: &Run,
    options: &Options,
    (scope, log): (Scope, Log),
    then: impl FnOnce(Setting, Survey) -> T,
) -> T {
    let (uncontested, code) = (Contested::default(), run.program.ranged());
    let census = &Census::new(run.program);
    let setting =
        Setting { run, code, options, log: &log, contested: &uncontested, census, is_taped: false };
    let mut found = survey(setting, scope);
    let contested = std::mem::take(&mut found.shared.contested);
    let setting = Setting { contested: &contested, ..setting };
    if census.close() || !contested.is_empty() {
        found = survey(setting, scope);
    }
    then(setting, found)
}

pub(super) fn survey(setting: Setting, scope: Scope) -> Survey {
    let Setting { run, options, log, is_taped, .. } = setting;
    run.prepare(options.profile);
    let (numbers, size, per_batch, per_part) = match scope {
        Scope::All(_) => {
            let units = run.grid.units(1);
            let per_part = run.part_units(units.len());
            (Cow::Owned(units), run.grid.unit_size, run.units_per_batch(LANES), per_part)
        }
        Scope::Parties(_, parties) => {
            let lanes = if is_taped { TAPED_LANES } else { LANES };
            let per_batch = (lanes / run.party_size as usize).max(1);
            let per_part = parties.len().div_ceil(PARTS).next_multiple_of(per_batch).max(per_batch);
            (Cow::Borrowed(parties), run.party_size, per_batch, per_part)
        }
    };
    let blank = |sink: &Sink| {
        let (mut present, width) = (FixedBitSet::with_capacity(sink.layout.count()), sink.per_site);
        let invocations = numbers.iter().flat_map(|it| it * size..(it + 1) * size);
        for (site, width) in invocations.map_while(|it| Some((run.grid.site(it), width?))) {
            site.into_iter()
                .for_each(|site| present.insert_range(site * width..(site + 1) * width));
        }
        Partial::from_fn(present, |_| Outcome::default())
    };
    let outcomes = Mutex::new(run.sinks.iter().map(blank).collect::<Vec<_>>());
    let progress = Progress::new(options, numbers.len());

    let part = |numbers: &[u32]| {
        let mut machine = Machine::new(setting, per_batch * size as usize);
        for batch in numbers.chunks(per_batch) {
            let invocations = members(batch, size);
            machine.run_batch(invocations.clone(), Vec::new());
            let mut found = Vec::new();
            for (lane, &invocation) in invocations.iter().enumerate() {
                each_result(setting, &mut machine, lane, invocation, |at, it| found.push((at, it)));
            }
            machine.retire();
            let mut outcomes = outcomes.lock().unwrap_or_else(PoisonError::into_inner);
            for ((output, index), outcome) in found {
                outcomes[output].get_mut(index).into_iter().for_each(|it| *it = outcome);
            }
            progress.add(batch.len());
        }
        (machine.shared, machine.reached)
    };
    let merged =
        numbers.par_chunks(per_part).map(part).reduce_with(|(shared, reached), (later, also)| {
            (
                shared.absorb(later, log),
                reached.iter().zip(also).map(|(one, other)| one | other).collect(),
            )
        });
    let (shared, reached) = merged.unwrap_or_default();

    let mut outcomes = outcomes.into_inner().unwrap_or_else(PoisonError::into_inner);
    let mut leaks = !shared.smears.is_empty();
    for (output, sink) in run.sinks.iter().enumerate().filter(|(_, it)| it.per_site.is_none()) {
        let mut present = FixedBitSet::with_capacity(sink.layout.count());
        match scope {
            Scope::All(_) => present.insert_range(..),
            Scope::Parties(screening, parties) => {
                let slots =
                    shared.slots.get(sink.variable.index()).into_iter().flat_map(Paged::iter);
                for (index, _) in slots.filter(|(_, slot)| slot.cell.is_some()) {
                    let owner = screening.party(run, (output, index));
                    let is_own = owner.is_none_or(|it| parties.binary_search(&it).is_ok());
                    present.set(index, is_own);
                    leaks |= !is_own;
                }
            }
        }
        outcomes[output] = Partial::from_fn(present, |index| in_memory(run, sink, &shared, index));
    }
    Survey { outcomes, shared, reached, leaks }
}

/// Visits a lane's pixel or result, value by value, each with its output and its index there.
pub(super) fn each_result(
    Setting { run, options, .. }: Setting,
    machine: &mut Machine,
    lane: usize,
    invocation: u32,
    mut visit: impl FnMut((usize, usize), Outcome),
) {
    let Some(site) = run.grid.site(invocation) else { return };
    let alive = run.symbols.alive.map(|alive| machine.private(alive, 0, lane));
    let is_pipeline = run.symbols.is_pipeline;
    let (is_surely_drawn, is_touched) =
        alive.map_or((true, true), |it| (it.range.low > 0.0, it.range.high > 0.0));
    for (output, sink) in run.sinks.iter().enumerate() {
        let (width, cleared) = (sink.per_site.unwrap_or(0), Interval::point(sink.cleared()));
        for index in 0..width {
            let mut outcome = Outcome { range: cleared, is_touched, ..Outcome::default() };
            if (is_touched || is_pipeline) && index < run.memory[sink.variable.index()].cells {
                let cell = machine.settled(machine.private(sink.variable, index, lane));
                let model = options.profile.sampler();
                let kept =
                    sink.format.map_or(cell.range, |it| it.stored_range(model, index, cell.range));
                outcome.range =
                    if is_surely_drawn || is_pipeline { kept } else { kept.hull(cleared) };
                outcome.gaps = if outcome.range == cell.range { cell.gaps } else { Gaps::NONE };
                let is_shown = is_pipeline || alive.is_none_or(|alive| alive.value != 0);
                let hidden = cell.flaw.unwitnessed(OperationId::default());
                outcome.flaw = if is_shown { cell.flaw } else { hidden };
            }
            outcome.flaw = outcome.flaw.max(alive.map_or(Flaw::NONE, |alive| alive.flaw));
            visit((output, site * width + index), outcome);
        }
    }
}

fn in_memory(run: &Run, sink: &Sink, shared: &Shared, index: usize) -> Outcome {
    let variable = sink.variable.index();
    let cell = shared.slots.get(variable).and_then(|slots| slots.get(index).cell);
    let initial = sink.scalar(index).number(run.memory[variable].initial[index]);
    let range = match cell.map_or(Interval::point(initial), |cell| cell.range) {
        range if range.is_finite() => range.map(|end| sink.kept(index, end)),
        range if range.low.is_nan() => Interval::EVERYTHING,
        range => range,
    };
    let flaw = shared.smeared(sink.variable, index as u32).max(cell.unwrap_or_default().flaw);
    let gaps = cell.filter(|it| it.range == range).unwrap_or_default().gaps;
    Outcome { range, flaw, is_touched: cell.is_some(), gaps }
}
