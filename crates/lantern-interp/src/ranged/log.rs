//! Every time that the plain run met a hazard. Most never reach an output.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::cell::Flaw;
use super::races::Access;
use super::uniformity::Extremes;
use crate::code::{OperationId, VariableId};
use crate::{HazardKind, Scalar};

#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub(crate) kind: HazardKind,
    pub(crate) operation: OperationId,
    pub(crate) invocation: u32,
    pub(crate) detail: Detail,
}

#[derive(Clone, Debug)]
pub(crate) enum Detail {
    None,
    /// What the operation of the source was given.
    Arguments(Vec<(Scalar, Vec<f64>)>),
    /// A variable that had not been written.
    Variable(VariableId),
    /// So many of the workgroup came to the barrier.
    Arrivals(usize),
    Race(Race),
    /// The indices into an array of bindings that should have been one.
    Indices(Arc<str>, Extremes),
    /// A NaN came to a test for it, from the inputs or from the event `origin`.
    Guard {
        origin: Option<usize>,
    },
}

/// An access to a cell that `other` writes, with nothing to order the two.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Race {
    pub(crate) variable: VariableId,
    pub(crate) cell: u32,
    pub(crate) act: Act,
    pub(crate) other: Access,
    pub(crate) is_harmless: bool,
    /// Both accesses are atomics.
    pub(crate) is_atomic: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Act {
    Read,
    /// Of a write that a barrier orders, but that need not have left its cache.
    ReadIncoherent,
    Write,
    /// Of another component of the cell's vector. WGSL lets that load and store the whole vector.
    WriteBeside,
}

/// Past this, an operation's events are taken for an earlier one.
const MOST_EVENTS: usize = 1 << 21;

#[derive(Default)]
pub(crate) struct Log {
    events: Mutex<Vec<Event>>,
    /// The operations whose hazards are not asked for, rising. They only leave a value without a range.
    pardoned: Vec<OperationId>,
}

impl Log {
    pub(crate) fn pardoning(pardoned: Vec<OperationId>) -> Self {
        Self { pardoned, ..Self::default() }
    }

    pub(crate) fn events(&self) -> MutexGuard<'_, Vec<Event>> {
        self.events.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn add(&self, event: Event) -> Flaw {
        if self.pardoned.binary_search(&event.operation).is_ok() {
            return Flaw::unbounded(event.operation);
        }
        let mut events = self.events();
        let is_like =
            |other: &Event| (other.operation, other.kind) == (event.operation, event.kind);
        if events.len() >= MOST_EVENTS
            && let Some(earlier) = events.iter().rposition(is_like)
        {
            return Flaw::hazard(earlier);
        }
        events.push(event);
        Flaw::hazard(events.len() - 1)
    }
}
