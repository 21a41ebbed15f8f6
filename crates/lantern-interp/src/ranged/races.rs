//! Finds races from the accesses to each cell, whatever order they happened to run in.
//!
//! Two accesses are ordered only if one invocation makes both, or a barrier of their workgroup lies
//! between them. A read may have run before the write that it races with, so reads are judged in a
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
    pub(super) atomic: Option<Atomic>,
    /// Of a write: the cell held something else before.
    pub(super) changes: bool,
}

impl Access {
    #[inline]
    pub(super) fn is_unordered_with(&self, other: &Self) -> bool {
        self.invocation != other.invocation
            && (self.group != other.group || self.epoch == other.epoch)
    }
}

/// Two accesses that stand for all: if any access is unordered with a later one, one of these is.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Recent([Option<Access>; 2]);

impl Recent {
    #[inline]
    pub(super) fn add(&mut self, access: Access) {
        let is_alongside = |it: &Access| (it.group, it.epoch) == (access.group, access.epoch);
        if self.0.iter().all(|kept| kept.as_ref().is_some_and(is_alongside)) {
            return;
        }
        let is_past = |it: &Access| it.group == access.group && it.epoch != access.epoch;
        self.0 = match self.0.map(|kept| kept.filter(|it| !is_past(it))) {
            [None, None] => [Some(access), None],
            [Some(kept), None] | [None, Some(kept)] if kept.invocation == access.invocation => {
                [Some(Access { changes: kept.changes || access.changes, ..access }), None]
            }
            [Some(kept), None] | [None, Some(kept)] => [Some(kept), Some(access)],
            [Some(first), Some(second)]
                if first.group == second.group && first.group != access.group =>
            {
                [Some(first), Some(access)]
            }
            both => both,
        };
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
        let alike = writes.iter().filter(|it| (it.group, it.epoch) == (write.group, write.epoch));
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
    pub(super) fn rival(&self, address: Address, read: &Access) -> Option<Access> {
        if self.is_empty() {
            return None;
        }
        self.0.get(&address)?.iter().copied().find(|write| write.is_unordered_with(read))
    }
}
