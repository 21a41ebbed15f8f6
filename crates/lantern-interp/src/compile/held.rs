//! Which register still holds a scalar of a variable.
//!
//! Nothing is searched or copied to forget it: each entry has the time at which it was made, and is
//! void if that is too early. So the work does not grow with all that is held.

use std::collections::HashMap;

use crate::code::{Register, VariableId};

/// A variable, and one of its scalars.
type Cell = (VariableId, u32);
type Time = usize;

#[derive(Default)]
pub(super) struct Held {
    now: Time,
    entries: HashMap<Cell, (Register, Time)>,
    /// What each change of `entries` replaced, oldest first.
    replaced: Vec<(Cell, Option<(Register, Time)>)>,
    forgotten_at: HashMap<VariableId, Time>,
    /// The variables that were written, oldest first.
    written: Vec<VariableId>,
    /// Of the innermost loop.
    turn_began_at: Time,
}

/// The start of a body that some invocations skip.
pub(super) struct Mark {
    replaced: usize,
    written: usize,
    turn_began_at: Time,
}

impl Held {
    /// `is_own` says that the variable is the invocation's, which a loop's earlier turn may have changed.
    pub(super) fn get(&self, cell: Cell, is_own: bool) -> Option<Register> {
        let &(register, made_at) = self.entries.get(&cell)?;
        let is_void = self.forgotten_at.get(&cell.0).is_some_and(|&at| made_at < at)
            || is_own && made_at < self.turn_began_at;
        (!is_void).then_some(register)
    }

    pub(super) fn keep(&mut self, cell: Cell, register: Register) {
        self.replaced.push((cell, self.entries.insert(cell, (register, self.now))));
    }

    pub(super) fn note_write(&mut self, variable: VariableId) {
        self.written.push(variable);
    }

    pub(super) fn forget(&mut self, variable: VariableId) {
        self.now += 1;
        self.forgotten_at.insert(variable, self.now);
    }

    pub(super) fn begin_turn(&mut self) {
        self.now += 1;
        self.turn_began_at = self.now;
    }

    pub(super) fn mark(&self) -> Mark {
        let (replaced, written) = (self.replaced.len(), self.written.len());
        Mark { replaced, written, turn_began_at: self.turn_began_at }
    }

    /// Goes back to what was held at `mark`, apart from the variables that were written since.
    pub(super) fn leave(&mut self, mark: Mark) {
        for (cell, entry) in self.replaced.drain(mark.replaced..).rev() {
            match entry {
                Some(entry) => self.entries.insert(cell, entry),
                None => self.entries.remove(&cell),
            };
        }
        let mut written = self.written.split_off(mark.written);
        written.sort_unstable();
        written.dedup();
        written.iter().for_each(|&variable| self.forget(variable));
        self.written.extend(written);
        self.turn_began_at = mark.turn_began_at;
    }
}
