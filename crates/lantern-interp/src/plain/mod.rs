//! The plain machine: values without errors, as fast as they can be had.
//!
//! The lanes of a batch run in step, so a barrier has nothing to wait for. Each thread sees the
//! buffers as they were bound, and its own writes.

mod batch;
mod focus;
mod forecast;
mod fragments;
mod gauge;
mod glance;
mod kernels;
mod lag;
mod lean;
mod lookout;
mod losses;
mod machine;
mod screen;
mod ties;
mod traffic;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use self::batch::Batch;
pub(crate) use self::focus::needless_in_helpers;
pub(crate) use self::gauge::gauge;
pub use self::gauge::{Reading, Readings};
pub(crate) use self::glance::{Glance, Wanted};
pub(crate) use self::lean::Lean;
use self::lookout::Sightings;
pub(crate) use self::losses::losses;
pub use self::losses::{Loss, Misfit};
use self::machine::{Duty, Machine, Writes};
pub(crate) use self::screen::{Screening, screen};
use crate::code::OperationId;
use crate::run::{Run, Sink};
use crate::{Numbers, Options, Output, Overrun, Program, Values};

/// The order in which invocations meet an atomic.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Schedule {
    InOrder,
    Reversed,
    Shuffled(u64),
    /// In order, but a look-back finds the last workgroups still at work.
    Lagging,
}

impl Schedule {
    /// Very different from the reference's, and from each other.
    pub(crate) fn others(program: &Program) -> Vec<Self> {
        let lagging = (!program.protocol.look_backs.is_empty()).then_some(Self::Lagging);
        [Self::Reversed].into_iter().chain((1..=4).map(Self::Shuffled)).chain(lagging).collect()
    }

    fn arrange<T>(self, items: &mut [T]) {
        match self {
            Self::InOrder | Self::Lagging => {}
            Self::Reversed => items.reverse(),
            Self::Shuffled(seed) => {
                // `shuffle` draws `usize`s, whose width differs between machines.
                let mut random = fastrand::Rng::with_seed(seed);
                (1..items.len()).for_each(|at| items.swap(at, random.u32(..=at as u32) as usize));
            }
        }
    }
}

/// Why a run is given up.
#[derive(Clone, Copy)]
enum Stop {
    Endless(Endless),
    Overrun(Overrun),
}

/// A loop that does not count to an end, and is still running after so many steps.
#[derive(Clone, Copy)]
pub(crate) struct Endless {
    pub(crate) operation: OperationId,
    pub(crate) invocation: u32,
    pub(crate) steps: u64,
}

/// Counts finished units for the progress bar.
pub(crate) struct Progress<'a> {
    tell: Option<&'a (dyn Fn(f64) + Sync)>,
    done: AtomicUsize,
    total: usize,
}

impl<'a> Progress<'a> {
    pub(crate) fn new(options: &Options<'a>, total: usize) -> Self {
        Self { tell: options.progress, done: AtomicUsize::new(0), total }
    }

    pub(crate) fn add(&self, units: usize) {
        let done = self.done.fetch_add(units, Relaxed) + units;
        self.tell.inspect(|tell| tell(done as f64 / self.total as f64));
    }
}

pub(crate) fn values(
    run: &Run,
    options: &Options,
    schedule: Schedule,
) -> (Values, Option<Endless>) {
    let (values, endless, _) = run_all(run, options, schedule, || Duty::None);
    (values, endless)
}

fn run_all<'a>(
    run: &'a Run<'a>,
    options: &Options,
    schedule: Schedule,
    duty: impl Fn() -> Duty<'a> + Sync,
) -> (Values, Option<Endless>, Sightings) {
    let mut units = run.grid.units(options.every);
    schedule.arrange(&mut units);
    let is_partial = options.every > 1;
    let blank = |sink: &Sink| {
        let count = sink.layout.count();
        sink.output(Numbers::zeros(count), is_partial.then(|| vec![false; count]))
    };
    let outputs = Mutex::new(run.sinks.iter().map(blank).collect::<Vec<_>>());
    let ([turns, steps], progress) =
        ([0; 2].map(AtomicU64::new), Progress::new(options, units.len()));
    // Parts after one that hangs are given up, so the first that hangs is the one reported.
    let first_stopped = AtomicUsize::new(usize::MAX);
    let has_split = AtomicBool::new(false);

    let part = |(index, units): (usize, &[u32])| {
        let mut machine = Machine::new(run, options, schedule, duty());
        for batch in units.chunks(run.batch_units()) {
            if first_stopped.load(Relaxed) < index {
                break;
            }
            if let Err(stop) = machine.run_batch(run.grid.invocations(batch)) {
                first_stopped.fetch_min(index, Relaxed);
                return (Writes::new(), Some(stop), Sightings::default());
            }
            turns.fetch_max(machine.turns, Relaxed);
            steps.fetch_max(machine.steps, Relaxed);
            collect(run, &machine.batch, &outputs);
            progress.add(batch.len());
        }
        has_split.fetch_or(machine.has_split, Relaxed);
        let sightings = match machine.duty {
            Duty::Look(lookout) => lookout.sightings,
            _ => Sightings::default(),
        };
        (machine.writes, None, sightings)
    };
    let parts = units.par_chunks(run.part_units(units.len())).enumerate().map(part);
    let (writes, stop, sightings) =
        parts.reduce(Default::default, |(mut all, first, seen), (later, second, more)| {
            all.resize_with(all.len().max(later.len()), Default::default);
            for (all, later) in all.iter_mut().zip(later) {
                all.absorb(later, |_, ours, theirs| *ours = theirs.or(*ours));
            }
            (all, first.or(second), seen.and(more))
        });

    let mut outputs = outputs.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
    for (sink, output) in run.sinks.iter().zip(&mut outputs).filter(|(it, _)| it.per_site.is_none())
    {
        let (initial, writes) =
            (&run.memory[sink.variable.index()].initial, writes.get(sink.variable.index()));
        for (index, &initial) in initial.iter().enumerate() {
            let written = writes.and_then(|writes| writes.get(index));
            output.values.set(
                index,
                sink.kept(index, sink.scalar(index).number(written.unwrap_or(initial))),
            );
            output.computed.iter_mut().for_each(|computed| computed[index] = written.is_some());
        }
    }
    let (endless, overrun) = match stop {
        Some(Stop::Endless(endless)) => (Some(endless), None),
        Some(Stop::Overrun(overrun)) => (None, Some(overrun)),
        None => (None, None),
    };
    let (loop_turns, steps) = (turns.into_inner(), steps.into_inner());
    let (finished, splits_at_barrier) = (stop.is_none(), has_split.into_inner());
    (
        Values { outputs, finished, overrun, splits_at_barrier, steps, loop_turns },
        endless,
        sightings,
    )
}

/// Copies the pixels or the results of a batch to the outputs.
fn collect(run: &Run, batch: &Batch, outputs: &Mutex<Vec<Output>>) {
    let lanes = batch.invocations.iter().enumerate();
    let sites: Vec<_> = lanes.filter_map(|(lane, &it)| Some((lane, run.grid.site(it)?))).collect();
    for (index, sink) in run.sinks.iter().enumerate() {
        let Some(width) = sink.per_site else { continue };
        let types = run.memory[sink.variable.index()].layout.types();
        let mut values = Vec::with_capacity(sites.len() * width);
        for &(lane, _) in &sites {
            let is_drawn = batch.has_values(run.symbols, lane);
            values.extend((0..width).map(|cell| match types.get(cell) {
                Some(scalar) if is_drawn => {
                    sink.kept(cell, scalar.number(batch.private(sink.variable, cell, lane)))
                }
                _ => sink.cleared(),
            }));
        }
        let Ok(mut outputs) = outputs.lock() else { return };
        let Output { values: all, computed, .. } = &mut outputs[index];
        for (&(_, site), values) in sites.iter().zip(values.chunks_exact(width)) {
            (site * width..).zip(values).for_each(|(index, &value)| all.set(index, value));
            computed.iter_mut().for_each(|computed| computed[site * width..][..width].fill(true));
        }
    }
}
