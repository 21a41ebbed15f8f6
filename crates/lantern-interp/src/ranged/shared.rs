//! What one thread has learnt of the memory that invocations share.

use std::collections::{BTreeSet, HashMap};

use super::cell::{Cell, Flaw};
use super::log::{Act, Detail, Event, Log, Race};
use super::races::{Access, Address, Contested, Recent};
use crate::HazardKind;
use crate::code::{Atomic, Place, VariableId};
use crate::paged::Paged;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slot {
    /// None until it may have been written.
    pub(crate) cell: Option<Cell>,
    pub(super) reads: Recent,
    pub(super) writes: Recent,
}

impl Slot {
    pub(crate) fn writer(&self) -> Option<Access> {
        self.writes.iter().last()
    }
}

/// A write whose place is in doubt, so that any cell it can reach has its flaw.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Smear {
    pub(crate) variable: VariableId,
    /// None for the whole variable.
    pub(crate) place: Option<Place>,
    pub(crate) flaw: Flaw,
}

/// What one atomic gave to one invocation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ticket {
    pub(crate) counter: Address,
    /// The invocation, and how many it had before.
    pub(crate) number: (u32, u32),
    /// Whether it has not been written on yet.
    pub(super) is_fresh: bool,
    /// False if the invocation holds an earlier one too, so that a write could be on either.
    pub(super) is_alone: bool,
}

/// A write at an index that depends on the order of atomics.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Append {
    pub(crate) variable: VariableId,
    pub(crate) cell: u32,
    /// None if it is not known where the index comes from.
    pub(crate) ticket: Option<Ticket>,
    /// The value depends on that order too, as the result of a job from a queue does.
    pub(crate) follows_ticket: bool,
}

#[derive(Default)]
pub(crate) struct Shared {
    /// By variable. Slots are large, and those of a sample lie far apart, so their pages are small.
    pub(crate) slots: Vec<Paged<Slot, 16>>,
    pub(crate) smears: Vec<Smear>,
    pub(crate) appends: Vec<Append>,
    pub(crate) contested: Contested,
    /// The plain write or blind store that atomics have followed. It races with atomics, so they cannot stand for it.
    pub(super) resets: HashMap<Address, Access>,
    /// Of writes that race but store the same value, and of reads that lack only `coherent`.
    pub(crate) harmless: Vec<Event>,
    /// The events that have spoilt the place of an access.
    pub(crate) strays: BTreeSet<usize>,
}

impl Shared {
    pub(super) fn smear(&mut self, smear: Smear) {
        let is_same = |it: &&mut Smear| (it.variable, it.place) == (smear.variable, smear.place);
        match self.smears.iter_mut().find(is_same) {
            Some(known) => known.flaw = known.flaw.max(smear.flaw),
            None => self.smears.push(smear),
        }
    }

    #[inline]
    pub(crate) fn smeared(&self, variable: VariableId, cell: u32) -> Flaw {
        let reaches =
            |it: &&Smear| it.variable == variable && it.place.is_none_or(|it| it.covers(cell));
        self.smears.iter().filter(reaches).map(|smear| smear.flaw).max().unwrap_or_default()
    }

    /// Takes in a later part of the run. Nothing orders an access of one part with one of another.
    pub(crate) fn absorb(mut self, later: Self, log: &Log) -> Self {
        later.smears.into_iter().for_each(|smear| self.smear(smear));
        self.contested.absorb(later.contested);
        self.appends.extend(later.appends);
        self.harmless.extend(later.harmless);
        self.strays.extend(later.strays);
        let Self { slots, contested, harmless, resets, .. } = &mut self;
        slots.resize_with(slots.len().max(later.slots.len()), Paged::default);
        for (variable, (ours, theirs)) in
            (0..).map(VariableId).zip(slots.iter_mut().zip(later.slots))
        {
            ours.absorb(theirs, |cell, ours, theirs| {
                let address = (variable, 0, cell as u32);
                for (writes, reads) in [(ours.writes, theirs.reads), (theirs.writes, ours.reads)] {
                    if reads.iter().next().is_some() {
                        writes.iter().for_each(|write| contested.add(address, write));
                    }
                }
                let first = resets.get(&address).copied().or(ours.writer());
                let second = later.resets.get(&address).copied().or(theirs.writer());
                ours.cell = match (ours.cell, theirs.cell, first.zip(second)) {
                    (Some(old), Some(new), Some((first, second))) => {
                        Some(collide(address, (first, old), (second, new), log, harmless))
                    }
                    (Some(old), Some(new), None) => Some(hull(old, new)),
                    (old, new, _) => old.or(new),
                };
                theirs.reads.iter().for_each(|read| ours.reads.add(read, &contested.absences));
                theirs.writes.iter().for_each(|write| ours.writes.add(write, &contested.absences));
            });
        }
        self.resets.extend(later.resets);
        self
    }
}

fn hull(old: Cell, new: Cell) -> Cell {
    Cell::new(old.range.hull(new.range), new.value, new.flaw).with_flaw(old.flaw)
}

/// What a cell holds after two writes that nothing orders. Neither value is tied to a tape.
pub(super) fn collide(
    (variable, _, cell): Address,
    (first, old): (Access, Cell),
    (second, new): (Access, Cell),
    log: &Log,
    harmless: &mut Vec<Event>,
) -> Cell {
    // What an atomic makes of a cell depends on what it finds there.
    let combines =
        |access: Access| access.atomic.is_some_and(|it| matches!(it.op, Atomic::Combine(_)));
    let (atomics, is_same) = (first.atomic.zip(second.atomic), old.value == new.value);
    let (is_harmless, is_atomic) =
        (is_same && !combines(first) && !combines(second), atomics.is_some());
    let race = Race { variable, cell, act: Act::Write, other: first, is_harmless, is_atomic };
    let Access { operation, invocation, .. } = second;
    let event = Event { kind: HazardKind::Race, operation, invocation, detail: Detail::Race(race) };
    match atomics {
        Some((one, other)) if one.op == other.op && combines(first) => new,
        Some((one, other)) if [one.op, other.op] == [Atomic::Exchange; 2] && is_same => {
            hull(old, new)
        }
        Some((one, other)) if is_same || !one.needs_order(other) => {
            new.with_flaw(Flaw::ORDER.max(old.flaw))
        }
        _ if old.flaw.event().is_some() => hull(old, new),
        None if is_harmless => {
            if harmless.iter().all(|known| known.operation != operation) {
                harmless.push(event);
            }
            hull(old, new)
        }
        _ => new.with_flaw(log.add(event)),
    }
}
