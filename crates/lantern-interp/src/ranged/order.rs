//! Barriers and fences: what orders the accesses of a workgroup's invocations.
//!
//! In WGSL, a barrier orders all accesses to the memory that it names, and no others. In GLSL, any barrier
//! orders what has happened before it, but a write has happened only once its invocation has run a fence.
//!
//! <https://docs.vulkan.org/spec/latest/appendices/memorymodel.html#memory-model-synchronizes-with>

use naga::Barrier;

use super::flow::Lanes;
use super::log::Detail;
use super::machine::Machine;
use super::races::{Access, Address, End};
use super::shared::Smear;
use crate::code::{Atomic, Space, VariableId};
use crate::{HazardKind, Rules};

/// The kinds of memory, each of which has its own barriers.
const MEMORIES: [Barrier; 3] = [Barrier::WORK_GROUP, Barrier::STORAGE, Barrier::TEXTURE];

/// How far one invocation has come.
#[derive(Clone, Default)]
pub(super) struct Clock {
    memories: [MemoryClock; 3],
    subgroup_barriers: u16,
}

#[derive(Clone, Default)]
struct MemoryClock {
    /// How many barriers have ordered it.
    epoch: u32,
    /// How many fences it has run with a write before them.
    fences: u32,
    is_written: bool,
    /// For each of those that a barrier has followed, the epoch that the barrier ended.
    handed_over: Vec<u32>,
}

impl MemoryClock {
    fn fence(&mut self) {
        self.fences += u32::from(std::mem::take(&mut self.is_written));
    }
}

impl Machine<'_> {
    #[inline]
    fn memory_of(&self, variable: VariableId) -> usize {
        match self.run.space(variable) {
            Space::Workgroup | Space::Invocation => 0,
            Space::Buffer(_) => 1,
            Space::Texture(..) => 2,
        }
    }

    /// A read by the lane at hand.
    #[inline]
    pub(super) fn access(&self, variable: VariableId, atomic: Option<Atomic>) -> Access {
        let (at, program) = (self.arithmetic.at, self.run.program);
        let (clock, invocation) = (&self.clocks[at.lane], self.arithmetic.invocations[at.lane]);
        let epoch = clock.memories[self.memory_of(variable)].epoch;
        let subgroup = match program.has_subgroup_barriers {
            true => invocation % self.run.grid.group_size() / self.run.grid.subgroup_size(),
            false => 0,
        };
        Access {
            invocation,
            operation: at.operation,
            group: self.groups[at.lane].0,
            epoch,
            end: End::Epoch(epoch),
            subgroup: (subgroup as u8, clock.subgroup_barriers),
            atomic,
            changes: true,
        }
    }

    /// A write by the lane at hand.
    #[inline]
    pub(super) fn write_access(&mut self, variable: VariableId, atomic: Option<Atomic>) -> Access {
        let (access, memory) = (self.access(variable, atomic), self.memory_of(variable));
        if !self.run.program.needs_fences.contains(MEMORIES[memory]) {
            return access;
        }
        let clock = &mut self.clocks[self.arithmetic.at.lane].memories[memory];
        clock.is_written = true;
        Access { end: End::Fence(clock.fences), ..access }
    }

    /// A write, with the epoch in which it has ended if the workgroup at hand has since handed it over.
    #[inline]
    pub(super) fn ended(&self, variable: VariableId, write: Access) -> Access {
        let ((group, copy), size) =
            (self.groups[self.arithmetic.at.lane], self.run.grid.group_size());
        let (End::Fence(fence), true) = (write.end, write.group == group) else { return write };
        let clock = &self.clocks[copy * size as usize + (write.invocation % size) as usize];
        let epoch = clock.memories[self.memory_of(variable)].handed_over.get(fence as usize);
        Access { end: epoch.map_or(write.end, |&epoch| End::Epoch(epoch)), ..write }
    }

    /// A write that an earlier run has found, and that nothing orders with a read.
    #[inline]
    pub(super) fn rival(&self, address: Address, read: &Access) -> Option<Access> {
        let mut writes =
            self.contested.at(address).iter().map(|&write| self.ended(address.0, write));
        writes.find(|write| write.is_unordered_with(read))
    }

    pub(super) fn fence(&mut self, named: Barrier, lanes: &Lanes) {
        for lane in lanes.real.lanes() {
            let clocks = self.clocks[lane].memories.iter_mut().zip(MEMORIES);
            clocks
                .filter(|(_, memory)| named.contains(*memory))
                .for_each(|(clock, _)| clock.fence());
        }
    }

    pub(super) fn barrier(&mut self, barrier: Barrier, lanes: &Lanes) {
        if barrier == Barrier::SUB_GROUP {
            return self.subgroup_barrier(lanes);
        }
        self.fence(barrier, lanes);
        let (size, orders_all) =
            (self.run.grid.group_size() as usize, self.arithmetic.rules == Rules::Glsl);
        for first in (0..self.groups.len()).step_by(size) {
            let arrived: Vec<_> =
                (first..first + size).filter(|&lane| lanes.real.has(lane)).collect();
            let Some(&lane) = arrived.first() else { continue };
            let clocks = self.clocks[first..first + size]
                .iter_mut()
                .flat_map(|it| it.memories.iter_mut().zip(MEMORIES));
            for (clock, _) in clocks.filter(|(_, memory)| orders_all || barrier.contains(*memory)) {
                clock.handed_over.resize(clock.fences as usize, clock.epoch);
                clock.epoch += 1;
            }
            if arrived.len() < size {
                self.enter(lanes, lane);
                let flaw = self
                    .arithmetic
                    .raise(HazardKind::DivergentBarrier, Detail::Arrivals(arrived.len()));
                for sink in &self.run.sinks {
                    self.shared.smear(Smear { variable: sink.variable, place: None, flaw });
                }
            }
        }
    }

    /// It orders the accesses of one subgroup, and not those of the workgroup.
    fn subgroup_barrier(&mut self, lanes: &Lanes) {
        let mut first = 0;
        while first < self.groups.len() {
            let subgroup = self.run.grid.subgroup(first);
            let passed = u16::from(subgroup.clone().any(|lane| lanes.real.has(lane)));
            first = subgroup.end;
            for clock in &mut self.clocks[subgroup] {
                clock.subgroup_barriers = clock.subgroup_barriers.wrapping_add(passed);
            }
        }
    }
}
