//! Loads and stores.

mod accesses;
mod atomics;
pub(super) mod handover;

use std::mem;

use super::cell::{Cell, Flaw, Form};
use super::kernels;
use super::log::{Act, Detail};
use super::machine::Machine;
use super::races::{Access, Address, AtomicUse};
use super::shared::{Slot, Smear};
use crate::code::{Node, Place, Space, VariableId};
use crate::mask::Mask;
use crate::{HazardKind, Rules};

/// An offset that may reach more cells than this is taken to reach any.
const MOST_CANDIDATES: usize = 256;

/// The cells that an offset may lead to, if it is known well enough.
pub(super) fn candidates(place: Place, offset: &Cell) -> Option<impl Iterator<Item = u32> + use<>> {
    let step = place.within.map_or(1, |array| array.step);
    let is_few = offset.range.width() < (MOST_CANDIDATES as f64) * f64::from(step);
    let offsets = (offset.range.low as u32..=offset.range.high as u32).step_by(step as usize);
    is_few.then(|| offsets.map(move |offset| place.base + offset))
}

impl Machine<'_> {
    #[inline]
    pub(super) fn address(&self, variable: VariableId, cell: u32) -> Address {
        let is_local = self.run.space(variable) == Space::Workgroup;
        (variable, if is_local { self.groups[self.arithmetic.at.lane].0 } else { 0 }, cell)
    }

    #[inline]
    pub(super) fn slot_index(&self, variable: VariableId, cell: u32) -> usize {
        let copy = match self.run.space(variable) {
            Space::Workgroup => self.groups[self.arithmetic.at.lane].1,
            _ => 0,
        };
        copy * self.run.memory[variable.index()].cells + cell as usize
    }

    #[inline]
    pub(super) fn slot(&mut self, variable: VariableId, cell: u32) -> &mut Slot {
        let index = self.slot_index(variable, cell);
        self.shared.slots[variable.index()].entry(index)
    }

    /// Whether it is a fixed place of an invocation's variable.
    #[inline]
    pub(super) fn is_own(&self, place: Place) -> bool {
        place.within.is_none() && self.run.space(place.variable) == Space::Invocation
    }

    /// Whether a compiler may know what a cell of shared memory holds: the lane has written it itself, and
    /// no barrier has come since.
    fn is_forwarded(&mut self, variable: VariableId, cell: u32) -> bool {
        let Access { invocation, epoch, .. } = self.access(variable, None);
        let writer = self.slot(variable, cell).writer();
        writer.is_some_and(|it| (it.invocation, it.epoch) == (invocation, epoch))
    }

    /// What a cell holds, without counting as an access.
    #[inline]
    pub(super) fn peek(&mut self, Place { variable, scalar, .. }: Place, cell: u32) -> Cell {
        let (memory, at) = (&self.run.memory[variable.index()], self.arithmetic.at);
        let written = match self.run.space(variable) {
            Space::Invocation => return self.private(variable, cell as usize, at.lane),
            _ if memory.is_written => self.slot(variable, cell).cell,
            _ => None,
        };
        written.unwrap_or_else(|| match memory.initial.get(cell as usize) {
            None if self.arithmetic.rules == Rules::Glsl => Cell::spoilt(0, Flaw::UNSET),
            initial => Cell::exact(scalar, initial.copied().unwrap_or(0), at.operation),
        })
    }

    /// Loads whole blocks from a fixed place of an invocation's variable, or from a buffer that
    /// nothing writes. Gives the lanes that are left to do.
    pub(super) fn load_blocks(&mut self, place: Place, node: &Node, lanes: &Mask) -> Mask {
        let (memory, mut left) = (&self.run.memory[place.variable.index()], Mask::default());
        let is_own = self.is_own(place);
        if !is_own && memory.is_written {
            return *lanes;
        }
        let mut results = mem::take(&mut self.registers[node.results[0].index()]);
        for (block, active) in lanes.blocks(self.blocks) {
            let result = &mut results.0[block];
            let done = if is_own {
                let column = &self.variables[place.variable.index()][place.base as usize];
                result.clone_from(&column.0[block]);
                kernels::matching(self.level, result, |cell| cell.flaw != Flaw::UNSET)
            } else {
                let offsets = &self.registers[node.operands[0].index()].0[block];
                kernels::gather(self.level, (&memory.initial, place), offsets, result)
            };
            left.add_block(block, active - done);
        }
        self.registers[node.results[0].index()] = results;
        left
    }

    /// Stores to a fixed place of an invocation's variable, for lanes that have no use for the old value.
    pub(super) fn store_own(&mut self, place: Place, node: &Node, lanes: &Mask) {
        let values = &self.registers[node.operands[1].index()];
        let column = &mut self.variables[place.variable.index()][place.base as usize];
        for (block, active) in lanes.blocks(self.blocks) {
            kernels::store(self.level, active, &values.0[block], &mut column.0[block]);
            if let Some(tape) = &mut self.arithmetic.tape {
                let entries = active.filter_map(|lane| values.0[block].entries[lane]);
                entries.for_each(|entry| tape.checkpoint(entry));
            }
        }
    }

    #[inline]
    pub(super) fn load(&mut self, place: Place, offset: &Cell, atomic: Option<AtomicUse>) -> Cell {
        self.note_stray(offset);
        let (variable, at) = (place.variable, place.base + offset.value);
        let mut cell = self.peek(place, at);
        if self.run.space(variable) != Space::Invocation
            && self.run.memory[variable.index()].is_written
        {
            if cell.form != Form::SINGLE && !self.is_forwarded(variable, at) {
                cell = cell.sealed();
            }
            cell = cell.with_flaw(self.shared.smeared(variable, at));
            if self.arithmetic.at.is_real && !offset.flaw.spoils() {
                cell = cell.with_flaw(self.note_read(variable, at, Act::Read, atomic));
            } else if atomic.is_some() {
                let read = self.access(variable, atomic);
                let rival = self.rivals(self.address(variable, at), read).next();
                cell = cell.with_flaw(rival.map_or(Flaw::NONE, |_| Flaw::ORDER));
            }
        }
        if cell.flaw == Flaw::UNSET && offset.flaw.event().is_none() {
            cell = cell.left_by_others().filter(|_| !self.arithmetic.at.is_real).unwrap_or_else(
                || {
                    let detail = Detail::Variable(variable);
                    Cell::spoilt(
                        cell.value,
                        self.arithmetic.raise(HazardKind::Uninitialised, detail),
                    )
                },
            );
        }
        if !offset.is_exact() && !offset.flaw.spoils() {
            let Some(cells) = candidates(place, offset) else {
                return self.arithmetic.lost(cell.value);
            };
            for other in cells {
                let other = self.peek(place, other);
                cell = self.arithmetic.either(cell, other);
            }
            cell = self.arithmetic.chosen_by(offset, cell);
        }
        cell.with_flaw(offset.flaw)
    }

    /// Keeps the hazard of an offset, for the case that no output shows it.
    #[inline]
    pub(super) fn note_stray(&mut self, offset: &Cell) {
        // A pipeline's fragment may be one that nothing sees.
        let counts = self.arithmetic.at.is_real && self.fragments.is_none();
        if let Some(event) = offset.flaw.event().filter(|_| counts) {
            self.shared.strays.insert(event);
        }
    }

    #[inline]
    pub(super) fn store(
        &mut self,
        place: Place,
        offset: &Cell,
        value: Cell,
        atomic: Option<AtomicUse>,
    ) {
        self.note_stray(offset);
        let is_sure = self.is_sure;
        let (at, is_real) = (place.base + offset.value, self.arithmetic.at.is_real);
        let value =
            if self.is_own(place) { value } else { self.carried_in_memory(place, at, value) };
        let doubt = self.doubts[self.arithmetic.at.lane];
        // A ticket that is past the end is turned away. In another order it would be another ticket.
        if !is_real && offset.flaw.spoils() && doubt.is_only_order && doubt.flaw == Flaw::ORDER {
            return self.smear(place, Flaw::ORDER);
        }
        if offset.flaw != Flaw::NONE {
            let flaw = if is_real {
                offset.flaw
            } else {
                offset.flaw.unwitnessed(self.arithmetic.at.operation)
            };
            self.smear(place, flaw);
            self.note_append(place.variable, at, &value);
        }
        if offset.is_exact() {
            let cell = if is_sure { value } else { self.perhaps(place, at, value, is_real, true) };
            return self.put(place, at, cell, is_real.then_some(atomic));
        }
        let Some(cells) = candidates(place, offset) else {
            self.put(place, at, value, None);
            return self.smear(place, self.arithmetic.unbounded());
        };
        for other in cells {
            let is_taken = is_real && other == at;
            let cell = self.perhaps(place, other, value, is_taken, false);
            let doubt =
                if is_sure { Flaw::NONE } else { self.doubts[self.arithmetic.at.lane].flaw };
            self.put(place, other, cell.with_flaw(doubt), is_taken.then_some(atomic));
        }
    }

    /// What a cell holds after a store that a GPU may skip: for a branch, or else for its offset.
    pub(super) fn perhaps(
        &mut self,
        place: Place,
        cell: u32,
        new: Cell,
        is_taken: bool,
        by_branch: bool,
    ) -> Cell {
        let (old, doubt) = (self.peek(place, cell), self.doubts[self.arithmetic.at.lane]);
        let (taken, other) = if is_taken { (new, old) } else { (old, new) };
        match by_branch {
            true if old.flaw == Flaw::UNSET => self.first(old, new, is_taken),
            _ if old.flaw == Flaw::UNSET => self.arithmetic.lost(taken.value),
            true if doubt.is_only_order => taken.with_flaw(doubt.flaw),
            true => self.arithmetic.either(taken, other).with_flaw(doubt.flaw),
            false => self.arithmetic.either(taken, other),
        }
    }

    /// What an `unset` cell holds after a store in a branch that is in doubt. If the plain run is not
    /// there, the cell stays unset for it, and keeps the range for the store on the other side.
    fn first(&mut self, unset: Cell, new: Cell, is_taken: bool) -> Cell {
        let flaw = self.doubts[self.arithmetic.at.lane].flaw;
        let new = unset.left_by_others().map_or(new, |left| self.arithmetic.either(new, left));
        if is_taken || self.arithmetic.rules == Rules::Wgsl {
            new.with_flaw(flaw)
        } else if new.flaw == Flaw::NONE && !flaw.spoils() && new.range.is_finite() {
            Cell { flaw: Flaw::UNSET, ..new }
        } else {
            self.arithmetic.lost(unset.value)
        }
    }

    /// `access` is None for a write that the plain run does not make.
    #[inline]
    pub(super) fn put(
        &mut self,
        place: Place,
        at: u32,
        mut cell: Cell,
        access: Option<Option<AtomicUse>>,
    ) {
        let (variable, lane) = (place.variable, self.arithmetic.at.lane);
        if self.run.space(variable) == Space::Invocation {
            self.variables[variable.index()][at as usize].set(lane, cell);
            return;
        }
        if let Some(atomic) = access {
            cell = self.note_write(place, at, cell, atomic);
        }
        if cell.entry.is_some() && self.run.space(variable) != Space::Workgroup {
            self.taped.push((variable, at));
        }
        self.slot(variable, at).cell = Some(cell);
    }

    /// Gives a flaw to every cell that a place can lead to.
    pub(super) fn smear(&mut self, place: Place, flaw: Flaw) {
        let variable = place.variable;
        // A write that is out of bounds may land anywhere in its variable.
        let place = (flaw.event().is_none() || place.within.is_none()).then_some(place);
        if self.run.space(variable) != Space::Invocation {
            return self.shared.smear(Smear { variable, place, flaw });
        }
        let (lane, columns) = (self.arithmetic.at.lane, &mut self.variables[variable.index()]);
        let (start, end, step) = match place {
            Some(Place { base, within: Some(array), .. }) => (base, array.end, array.step),
            Some(Place { base, .. }) => (base, base + 1, 1),
            None => (0, u32::MAX, 1),
        };
        for column in
            columns.iter_mut().take(end as usize).skip(start as usize).step_by(step as usize)
        {
            // A loop smears the same cells in every turn.
            if !column.is_lost_to(flaw, lane) {
                let cell = column.get(lane);
                let old = if cell.flaw == Flaw::UNSET { Flaw::NONE } else { cell.flaw };
                column.set(lane, Cell { flaw: old, ..cell }.with_flaw(flaw));
            }
        }
    }
}
