//! One run of the ranged machine over all invocations.

use std::sync::{Mutex, PoisonError};

use lantern_sampling::Interval;
use lantern_verdict::{Bound, Class};
use rayon::prelude::*;

use crate::code::OperationId;
use crate::plain::Progress;
use crate::ranged::{Flaw, Gaps, Machine, Setting, Shared};
use crate::run::{Run, Sink};

/// A cell is ten times the size of a plain value, so fewer lanes fit the cache.
pub(super) const LANES: usize = 64;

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

pub(super) struct Survey {
    /// By output.
    pub(super) outcomes: Vec<Vec<Outcome>>,
    pub(super) shared: Shared,
    /// By stretch of statements.
    pub(super) reached: Vec<bool>,
}

pub(super) fn survey(setting: Setting) -> Survey {
    let Setting { run, options, log, .. } = setting;
    let (units, per_batch) = (run.grid.units(options.every), run.units_per_batch(LANES));
    let blank = |sink: &Sink| vec![Outcome::default(); sink.layout.count()];
    let outcomes = Mutex::new(run.sinks.iter().map(blank).collect::<Vec<_>>());
    let progress = Progress::new(options, units.len());

    let part = |units: &[u32]| {
        let mut machine = Machine::new(setting, per_batch * run.grid.unit_size as usize);
        for batch in units.chunks(per_batch) {
            let invocations = run.grid.invocations(batch);
            machine.run_batch(invocations.clone(), Vec::new());
            let mut found = Vec::new();
            for (lane, &invocation) in invocations.iter().enumerate() {
                each_result(setting, &mut machine, lane, invocation, |at, it| found.push((at, it)));
            }
            machine.retire();
            let mut outcomes = outcomes.lock().unwrap_or_else(PoisonError::into_inner);
            found.into_iter().for_each(|((output, index), it)| outcomes[output][index] = it);
            progress.add(batch.len());
        }
        (machine.shared, machine.reached)
    };
    let parts = units.par_chunks(run.part_units(units.len())).map(part);
    let merged = parts.reduce_with(|(shared, reached), (later, also)| {
        (
            shared.absorb(later, log),
            reached.iter().zip(also).map(|(one, other)| one | other).collect(),
        )
    });
    let (shared, reached) = merged.unwrap_or_default();

    let mut outcomes = outcomes.into_inner().unwrap_or_else(PoisonError::into_inner);
    for (sink, outcomes) in
        run.sinks.iter().zip(&mut outcomes).filter(|(it, _)| it.per_site.is_none())
    {
        read_memory(run, sink, &shared, outcomes);
    }
    Survey { outcomes, shared, reached }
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
    let (is_surely_drawn, is_touched) =
        alive.map_or((true, true), |it| (it.range.low > 0.0, it.range.high > 0.0));
    for (output, sink) in run.sinks.iter().enumerate() {
        let (width, cleared) = (sink.per_site.unwrap_or(0), Interval::point(sink.cleared()));
        for index in 0..width {
            let mut outcome = Outcome { range: cleared, is_touched, ..Outcome::default() };
            if is_touched && index < run.memory[sink.variable.index()].cells {
                let cell = machine.settled(machine.private(sink.variable, index, lane));
                let model = options.profile.sampler();
                let kept =
                    sink.format.map_or(cell.range, |it| it.stored_range(model, index, cell.range));
                outcome.range = if is_surely_drawn { kept } else { kept.hull(cleared) };
                outcome.gaps = if outcome.range == cell.range { cell.gaps } else { Gaps::NONE };
                let is_shown = alive.is_none_or(|alive| alive.value != 0);
                let hidden = cell.flaw.unwitnessed(OperationId::default());
                outcome.flaw = if is_shown { cell.flaw } else { hidden };
            }
            outcome.flaw = outcome.flaw.max(alive.map_or(Flaw::NONE, |alive| alive.flaw));
            visit((output, site * width + index), outcome);
        }
    }
}

fn read_memory(run: &Run, sink: &Sink, shared: &Shared, outcomes: &mut [Outcome]) {
    let (variable, mut index) = (sink.variable.index(), 0);
    sink.layout.scalars(&mut |scalar, _| {
        let cell = shared.slots.get(variable).and_then(|slots| slots.get(index).cell);
        let initial = scalar.number(run.memory[variable].initial[index]);
        let range = match cell.map_or(Interval::point(initial), |cell| cell.range) {
            range if range.is_finite() => range.map(|end| sink.kept(index, end)),
            range if range.low.is_nan() => Interval::EVERYTHING,
            range => range,
        };
        let flaw = shared.smeared(sink.variable, index as u32).max(cell.unwrap_or_default().flaw);
        let gaps = cell.filter(|it| it.range == range).unwrap_or_default().gaps;
        outcomes[index] = Outcome { range, flaw, is_touched: cell.is_some(), gaps };
        index += 1;
    });
}
