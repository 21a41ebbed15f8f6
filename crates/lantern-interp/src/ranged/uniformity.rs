//! Indices that must be *dynamically uniform*: the same in all the invocations of a draw or of a workgroup
//! that come to them in the same turn of each loop.
//!
//! A draw is run in many batches, so a first run only takes a [`Census`]. If that finds a disagreement, a
//! second run raises it in every invocation that takes part.
//!
//! <https://registry.khronos.org/SPIR-V/specs/unified1/SPIRV.html#UniformControlFlow>

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::flow::Lanes;
use super::log::Detail;
use super::machine::Machine;
use crate::code::Node;
use crate::{HazardKind, Program, Work};

/// One execution of a node, by the invocations that must agree.
#[derive(PartialEq, Eq, Hash)]
struct Instance {
    site: usize,
    turns: Vec<usize>,
    /// The first of those invocations.
    group: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Choice {
    pub(crate) index: i32,
    pub(crate) invocation: u32,
}

/// The least and the greatest index, each of the first invocation that has it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extremes(pub(crate) [Choice; 2]);

impl Extremes {
    fn with(self, Self([low, high]): Self) -> Self {
        Self([
            std::cmp::min_by_key(self.0[0], low, |it| (it.index, it.invocation)),
            std::cmp::min_by_key(self.0[1], high, |it| (Reverse(it.index), it.invocation)),
        ])
    }

    fn differ(&self) -> bool {
        self.0[0].index != self.0[1].index
    }
}

/// The indices of one run.
pub(crate) struct Census {
    /// Vulkan asks only that a subgroup agrees, which a kernel can see to if it knows of subgroups.
    is_by_subgroup: bool,
    taken: Mutex<HashMap<Instance, Extremes>>,
    disagreements: OnceLock<HashMap<Instance, Extremes>>,
}

impl Census {
    pub(crate) fn new(program: &Program) -> Self {
        let (taken, disagreements) = Default::default();
        Self { is_by_subgroup: program.uses_subgroups(), taken, disagreements }
    }

    fn taken(&self) -> MutexGuard<'_, HashMap<Instance, Extremes>> {
        self.taken.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends it, once every invocation has run. True if they must all run again.
    pub(crate) fn close(&self) -> bool {
        let found: HashMap<_, _> = self.taken().drain().filter(|(_, it)| it.differ()).collect();
        let has_any = !found.is_empty();
        self.disagreements.set(found).is_ok() && has_any
    }
}

impl Machine<'_> {
    pub(super) fn uniform_index(
        &mut self,
        node: &Node,
        site: usize,
        array: &Arc<str>,
        lanes: &Lanes,
    ) {
        let census = self.census;
        let all: Vec<_> = lanes.possible.lanes().map(|lane| (self.group_of(lane), lane)).collect();
        for members in all.chunk_by(|one, other| one.0 == other.0) {
            let instance = Instance { site, turns: self.turns.clone(), group: members[0].0 };
            let members = members.iter().map(|&(_, lane)| lane);
            let disagreement = match census.disagreements.get() {
                Some(known) => known.get(&instance).copied(),
                None => {
                    let is_shaded = |it| self.fragments.as_ref().is_none_or(|all| all.is_plain(it));
                    self.count(
                        instance,
                        node,
                        members.clone().filter(|&it| lanes.real.has(it) && is_shaded(it)),
                    );
                    None
                }
            };
            for lane in members {
                let mut index = self.operand(node, 0, lane);
                if let Some(extremes) = disagreement {
                    self.enter(lanes, lane);
                    let detail = Detail::Indices(array.clone(), extremes);
                    index = index.with_flaw(self.arithmetic.raise(HazardKind::NonUniform, detail));
                }
                self.registers[node.results[0].index()].set(lane, index);
            }
        }
    }

    fn is_dispatch(&self) -> bool {
        matches!(self.run.grid.work, Work::Dispatch { .. })
    }

    fn group_of(&self, lane: usize) -> u32 {
        let (grid, invocations) = (&self.run.grid, &self.arithmetic.invocations);
        match self.is_dispatch() {
            true if self.census.is_by_subgroup => invocations[grid.subgroup(lane).start],
            true => invocations[lane] - invocations[lane] % grid.group_size(),
            false => 0,
        }
    }

    fn count(&self, instance: Instance, node: &Node, lanes: impl Iterator<Item = usize>) {
        let own = |lane: usize| {
            let (index, invocation) =
                (self.operand(node, 0, lane), self.arithmetic.invocations[lane]);
            // An index that another hazard has spoilt proves nothing.
            let choice = Choice { index: index.value.cast_signed(), invocation };
            index.flaw.event().is_none().then_some(Extremes([choice; 2]))
        };
        // A workgroup lies in one batch, so one that agrees need not be remembered.
        let found = lanes.filter_map(own).reduce(Extremes::with);
        if let Some(found) = found.filter(|it| it.differ() || !self.is_dispatch()) {
            let mut taken = self.census.taken();
            taken.entry(instance).and_modify(|all| *all = all.with(found)).or_insert(found);
        }
    }
}
