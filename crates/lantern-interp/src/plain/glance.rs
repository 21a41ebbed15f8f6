//! Some values of a run, from only the parties that give them.

use fixedbitset::FixedBitSet;

use super::focus::Focus;
use super::machine::{Duty, Machine};
use super::{Lean, Schedule, Screening, lean};
use crate::grid::members;
use crate::paged::Paged;
use crate::run::Run;
use crate::{At, Options};

/// A value, and the party that gives it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Wanted {
    pub(crate) party: u32,
    output: u32,
    index: u32,
}

impl Wanted {
    /// Those of `values` that have a party, in the parties' order.
    pub(crate) fn all(
        run: &Run,
        screening: &Screening,
        values: impl Iterator<Item = At>,
    ) -> Vec<Self> {
        let wanted = values.filter_map(|at @ (output, index)| {
            Some(Self {
                party: screening.party(run, at)?,
                output: output as u32,
                index: index as u32,
            })
        });
        let mut all: Vec<_> = wanted.collect();
        all.sort_unstable();
        all
    }

    /// Cuts them into stretches of about so many parties.
    pub(crate) fn stretches(mut all: &[Self], parties: usize) -> impl Iterator<Item = &[Self]> {
        std::iter::from_fn(move || {
            let own = all.chunk_by(|one, other| one.party == other.party).take(parties.max(1));
            all.split_off(..own.map(<[_]>::len).sum()).filter(|stretch| !stretch.is_empty())
        })
    }

    pub(crate) fn at(self) -> At {
        (self.output as usize, self.index as usize)
    }
}

/// Runs parties again and again, each time on the memory as it was bound.
pub(crate) struct Glance<'a> {
    run: &'a Run<'a>,
    machine: Machine<'a>,
}

impl<'a> Glance<'a> {
    pub(crate) fn new(run: &'a Run<'a>, options: &Options, lean: Option<Lean>) -> Self {
        let duty = lean.map_or(Duty::None, |lean| Duty::Lean(lean, Vec::new()));
        Self { run, machine: Machine::new(run, options, Schedule::InOrder, duty) }
    }

    /// For each of `wanted`, what is put there, before any format rounds it, and a hash of its party's
    /// decisions. None if a loop does not end.
    pub(crate) fn values(&mut self, wanted: &[Wanted]) -> Option<Vec<(f64, u32)>> {
        let (size, mut found) = (self.run.party_size as usize, Vec::with_capacity(wanted.len()));
        self.machine.writes.fill(Paged::default());
        let per_batch = self.run.batch_units() * self.run.grid.unit_size as usize / size;
        for stretch in Wanted::stretches(wanted, per_batch) {
            let parties = || stretch.chunk_by(|one, other| one.party == other.party);
            let numbers: Vec<_> = parties().map(|own| own[0].party).collect();
            if let Some(needless) = self.needless_in_helpers() {
                let lanes = (0..).step_by(size).zip(parties());
                let pixels =
                    lanes.flat_map(|(first, own)| own.iter().map(move |it| (first, it.at())));
                let pixels = pixels.map(|(first, at)| first + self.lane_in_party(at)).collect();
                self.machine.focus = Some(Focus::new(needless, pixels));
            }
            self.machine.run_batch(members(&numbers, size as u32)).ok()?;
            for (first, own) in (0..).step_by(size).zip(parties()) {
                let path = match &self.machine.duty {
                    Duty::Lean(_, paths) => {
                        paths[first..][..size].iter().fold(0, |all, &it| lean::mixed(all, it))
                    }
                    _ => 0,
                };
                found.extend(own.iter().map(|it| (self.value(first, it.at()), path)));
            }
        }
        Some(found)
    }

    /// The same values as they are read back.
    pub(crate) fn kept(&mut self, wanted: &[Wanted]) -> Option<Vec<(At, f64)>> {
        let found = wanted.iter().map(|it| it.at()).zip(self.values(wanted)?);
        Some(found.map(|(at, (value, _))| (at, self.run.sinks[at.0].kept(at.1, value))).collect())
    }

    /// Whether an adapter would end these units.
    pub(crate) fn ends(&mut self, units: &[u32]) -> bool {
        let mut batches =
            units.chunks(self.run.batch_units()).map(|it| self.run.grid.invocations(it));
        batches.all(|batch| self.machine.run_batch(batch).is_ok()) && !self.machine.has_split
    }

    /// If it leans, and has no output but its pixels.
    fn needless_in_helpers(&self) -> Option<&'a FixedBitSet> {
        let is_fit = matches!(self.machine.duty, Duty::Lean(..)) && !self.run.writes_memory();
        is_fit.then(|| self.run.leaning().needless_in_helpers.as_ref())?
    }

    /// Of the pixel or the call that has a value.
    fn lane_in_party(&self, (output, index): At) -> usize {
        let site = index / self.run.sinks[output].per_site.unwrap_or(1);
        (self.run.grid.invocation_at(site) % self.run.party_size) as usize
    }

    /// `first` is the first lane of its party.
    fn value(&self, first: usize, (output, index): At) -> f64 {
        let (run, batch, sink) = (self.run, &self.machine.batch, &self.run.sinks[output]);
        let memory = &run.memory[sink.variable.index()];
        let Some(width) = sink.per_site else {
            let written = self.machine.writes[sink.variable.index()].get(index);
            return sink.scalar(index).number(written.unwrap_or(memory.initial[index]));
        };
        let lane = first + self.lane_in_party((output, index));
        match index % width {
            cell if cell < memory.cells && batch.has_values(run.symbols, lane) => {
                sink.scalar(index).number(batch.private(sink.variable, cell, lane))
            }
            _ => sink.cleared(),
        }
    }
}
