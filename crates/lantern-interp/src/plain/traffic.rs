//! Notes who touches each cell of shared memory, to tell where there may be a race.
//!
//! It knows of only one way to order two invocations: a barrier for workgroup memory. All else is left
//! to the ranged machine.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use naga::Barrier;

use super::batch::Batch;
use crate::Rules;
use crate::code::{Place, Space, VariableId};
use crate::mask::Mask;
use crate::run::Run;

/// A stamp is a lane, below the number of barriers that it has passed. This is one of those.
const EPOCH: u32 = 1 << 11;
/// In the place of a lane.
const SEVERAL: u32 = EPOCH - 1;

/// Who has touched a cell of a buffer. The same accesses give the same one in any order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch(u32);

impl Touch {
    const WRITTEN: u32 = 1 << 31;
    /// By several invocations.
    const SHARED: u32 = 1 << 30;
    /// By several parties.
    const PUBLIC: u32 = 1 << 29;

    /// The first invocation that has.
    #[inline]
    fn first(self) -> Option<u32> {
        (self.0 % Self::PUBLIC).checked_sub(1)
    }

    #[inline]
    fn by(self, invocation: u32, written: u32, party_size: u32) -> Self {
        let (first, flags) = (self.first().unwrap_or(invocation), self.0 & !(Self::PUBLIC - 1));
        let company = match first == invocation || flags & Self::PUBLIC != 0 {
            true => 0,
            false if first / party_size == invocation / party_size => Self::SHARED,
            false => Self::SHARED | Self::PUBLIC,
        };
        Self(flags | company | written | (first.min(invocation) + 1))
    }

    /// An invocation of the party that has written it, unless it is public.
    #[inline]
    pub(crate) fn writer(self) -> Option<u32> {
        self.first().filter(|_| self.0 & Self::WRITTEN != 0)
    }

    pub(super) fn is_shared(self) -> bool {
        self.0 & Self::SHARED != 0
    }

    pub(super) fn is_public(self) -> bool {
        self.0 & Self::PUBLIC != 0
    }
}

/// For each bound variable that is written, the [`Touch`] of each cell. All threads share it.
pub(super) struct Touches(Vec<Vec<AtomicU32>>);

impl Touches {
    pub(super) fn new(run: &Run) -> Self {
        let cells = run.memory.iter().map(|it| if it.is_written { it.initial.len() } else { 0 });
        Self(cells.map(|count| (0..count).map(|_| AtomicU32::new(0)).collect()).collect())
    }

    pub(super) fn has_shared_write(&self) -> bool {
        let mut all = self.0.iter().flatten().map(|cell| Touch(cell.load(Relaxed)));
        all.any(|it| it.writer().is_some() && it.is_shared())
    }

    pub(super) fn take(&mut self, variable: VariableId) -> Vec<Touch> {
        let cells = std::mem::take(&mut self.0[variable.index()]);
        cells.into_iter().map(|cell| Touch(cell.into_inner())).collect()
    }
}

/// The stamps of the last write to a cell of workgroup memory, and of the reads since the last barrier.
#[derive(Clone, Copy, Default)]
struct Stamps {
    write: u32,
    read: u32,
}

/// Whether two lanes have made them, with no barrier between.
#[inline(always)]
fn clash(one: u32, other: u32) -> bool {
    (one ^ other).wrapping_sub(1) < SEVERAL
}

pub(super) struct Traffic<'a> {
    run: &'a Run<'a>,
    touches: &'a Touches,
    /// For each lane.
    stamps: Vec<u32>,
    /// By variable, laid out as the machine's own cells are.
    workgroups: Vec<Vec<Stamps>>,
}

impl<'a> Traffic<'a> {
    pub(super) fn new(run: &'a Run<'a>, touches: &'a Touches) -> Self {
        let copies = run.lanes().div_ceil(run.grid.group_size() as usize);
        let workgroups = run.symbols.variables.iter().zip(&run.memory).map(|(variable, memory)| {
            let cells = if variable.space == Space::Workgroup { memory.cells } else { 0 };
            vec![Stamps::default(); cells * copies]
        });
        Self { run, touches, stamps: vec![0; run.lanes()], workgroups: workgroups.collect() }
    }

    pub(super) fn start(&mut self) {
        self.stamps.iter_mut().zip(EPOCH..).for_each(|(stamp, first)| *stamp = first);
        self.workgroups.iter_mut().for_each(|cells| cells.fill(Stamps::default()));
    }

    pub(super) fn barrier(&mut self, barrier: Barrier, active: &Mask) {
        if barrier.contains(Barrier::WORK_GROUP) {
            active.lanes().for_each(|it| self.stamps[it] = self.stamps[it].wrapping_add(EPOCH));
        }
    }

    /// Gives the lanes that may race in workgroup memory, or find nothing there.
    pub(super) fn read(
        &mut self,
        place: Place,
        offsets: &[u32],
        active: &Mask,
        batch: &Batch,
    ) -> Mask {
        if self.run.space(place.variable) != Space::Workgroup {
            return self.touch(place, offsets, active, (batch, 0));
        }
        let starts_unset = self.run.program.rules == Rules::Glsl;
        self.stamp(place, offsets, active, batch, |cell, own| {
            cell.read = if clash(cell.read, own) { own | SEVERAL } else { own };
            clash(cell.write, own) | (starts_unset & (cell.write == 0))
        })
    }

    /// The same for a write.
    pub(super) fn write(
        &mut self,
        place: Place,
        offsets: &[u32],
        active: &Mask,
        batch: &Batch,
    ) -> Mask {
        let mut racing = Mask::default();
        // WGSL lets the write of a component load the whole vector.
        if place.is_component && self.run.program.rules == Rules::Wgsl {
            let layout = &self.run.memory[place.variable.index()].layout;
            let vector = |lane: usize| layout.vector_around((place.base + offsets[lane]) as usize);
            let mut firsts = vec![0; offsets.len()];
            active.lanes().for_each(|lane| firsts[lane] = vector(lane).start as u32);
            for base in 0..active.lanes().next().map_or(0, |lane| vector(lane).len() as u32) {
                racing |= self.read(Place { base, ..place }, &firsts, active, batch);
            }
        }
        if self.run.space(place.variable) != Space::Workgroup {
            return self.touch(place, offsets, active, (batch, Touch::WRITTEN));
        }
        racing
            | self.stamp(place, offsets, active, batch, |cell, own| {
                clash(std::mem::replace(&mut cell.write, own), own) | clash(cell.read, own)
            })
    }

    /// Lets each lane `visit` its cell of workgroup memory with its stamp, and gives those that may race.
    #[inline]
    fn stamp(
        &mut self,
        place: Place,
        offsets: &[u32],
        active: &Mask,
        batch: &Batch,
        visit: impl Fn(&mut Stamps, u32) -> bool,
    ) -> Mask {
        let (cells, stamps) = (&mut self.workgroups[place.variable.index()][..], &self.stamps[..]);
        let starts = batch.starts(place.variable);
        active.filtered(|lane| {
            visit(&mut cells[(starts[lane] + place.base + offsets[lane]) as usize], stamps[lane])
        })
    }

    /// What races on a buffer shows only once all have run, so this gives no lanes.
    fn touch(
        &self,
        place: Place,
        offsets: &[u32],
        active: &Mask,
        (batch, written): (&Batch, u32),
    ) -> Mask {
        let (cells, party_size) = (&self.touches.0[place.variable.index()], self.run.party_size);
        for lane in active.lanes().take_while(|_| !cells.is_empty()) {
            _ = cells[(place.base + offsets[lane]) as usize].fetch_update(
                Relaxed,
                Relaxed,
                |old| {
                    let Touch(new) = Touch(old).by(batch.invocations[lane], written, party_size);
                    (new != old).then_some(new)
                },
            );
        }
        Mask::default()
    }
}
