//! Finds races from the accesses to each cell, whatever order they happened to run in.
//!
//! Two accesses are ordered only if one invocation makes both, or a barrier of their workgroup or their
//! subgroup lies between them. A read may have run before the write that it races with, so reads are judged in a
//! second run, which is told the contested writes that the first one found.

use std::collections::HashMap;

use crate::code::{Atomic, OperationId, VariableId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Access {
    pub(crate) invocation: u32,
    pub(crate) operation: OperationId,
    pub(super) group: u32,
    /// How many barriers for this kind of memory its workgroup has passed.
    pub(super) epoch: u32,
    pub(super) end: End,
    /// Its subgroup, and how many barriers that has passed. Both are 0 if the shader has none.
    pub(super) subgroup: (u8, u16),
    pub(super) atomic: Option<Atomic>,
    /// Of a write: the cell held something else before.
    pub(super) changes: bool,
}

/// Until when an access may still be under way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum End {
    Epoch(u32),
    /// Of a write: until the barrier after its invocation's fence of this number.
    Fence(u32),
}

impl Access {
    /// Whether a barrier lies between it and a `later` access of its workgroup.
    #[inline]
    fn is_before(&self, later: &Self) -> bool {
        matches!(self.end, End::Epoch(end) if end < later.epoch)
            || self.subgroup.0 == later.subgroup.0 && self.subgroup.1 != later.subgroup.1
    }

    #[inline]
    pub(super) fn is_unordered_with(&self, other: &Self) -> bool {
        self.invocation != other.invocation
            && (self.group != other.group || !(self.is_before(other) || other.is_before(self)))
    }

    /// What is the same for accesses that no barrier tells apart.
    #[inline]
    fn time(&self) -> (u32, u32, (u8, u16)) {
        (self.group, self.epoch, self.subgroup)
    }
}

/// Two accesses that stand for all: if any access is unordered with a later one, one of these is.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Recent([Option<Access>; 2]);

impl Recent {
    #[inline]
    pub(super) fn add(&mut self, access: Access) {
        if self.0.iter().all(|kept| kept.is_some_and(|it| it.time() == access.time())) {
            return;
        }
        let is_past = |it: &Access| it.group == access.group && it.is_before(&access);
        self.0 = match self.0.map(|kept| kept.filter(|it| !is_past(it))) {
            [None, None] => [Some(access), None],
            [Some(kept), None] | [None, Some(kept)] if kept.invocation == access.invocation => {
                [Some(Access { changes: kept.changes || access.changes, ..access }), None]
            }
            [Some(kept), None] | [None, Some(kept)] => [Some(kept), Some(access)],
            [Some(first), Some(second)]
                if first.group == second.group
                    && (first.group != access.group
                        || first.subgroup.0 == second.subgroup.0
                            && first.subgroup.0 != access.subgroup.0) =>
            {
                [Some(first), Some(access)]
            }
            both => both,
        };
    }

    #[inline]
    pub(super) fn map(self, change: impl Fn(Access) -> Access) -> Self {
        Self(self.0.map(|kept| kept.map(&change)))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Access> + use<> {
        self.0.into_iter().flatten()
    }

    #[inline]
    pub(super) fn rivals(&self, access: Access) -> impl Iterator<Item = Access> + use<> {
        self.iter().filter(move |kept| kept.is_unordered_with(&access))
    }
}

/// A cell: its variable, its workgroup if it is in workgroup memory, and its index.
pub(crate) type Address = (VariableId, u32, u32);

/// The writes that race with a read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Contested(HashMap<Address, Vec<Access>>);

impl Contested {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn add(&mut self, address: Address, write: Access) {
        if !write.changes {
            return;
        }
        let writes = self.0.entry(address).or_default();
        let alike = writes.iter().filter(|it| it.time() == write.time());
        let is_known =
            alike.clone().count() > 1 || alike.clone().any(|it| it.invocation == write.invocation);
        // Any read at all is unordered with one of two workgroups.
        let is_complete = writes.first().map(|it| it.group) != writes.last().map(|it| it.group);
        if !is_known && !is_complete {
            writes.push(write);
        }
    }

    pub(super) fn absorb(&mut self, other: Self) {
        for (address, writes) in other.0 {
            writes.into_iter().for_each(|write| self.add(address, write));
        }
    }

    #[inline]
    pub(super) fn at(&self, address: Address) -> &[Access] {
        if self.is_empty() { &[] } else { self.0.get(&address).map_or(&[], Vec::as_slice) }
    }
}
