//! The bounds of one output, as far as they have been derived.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use lantern_sampling::Interval;
use lantern_verdict::{Bound, Bounded, Class, Margin, ValueGate};

use crate::partial::Partial;
use crate::plain::Screening;
use crate::{Components, Target, Values};

/// A value with no range has no hazard. Its bound is its plain value alone, which is surely legal.
#[derive(Clone, Debug)]
pub struct Ranges {
    /// What they are measured against.
    pub components: Components,
    /// The values that only the order of atomics leaves open, each with the bound that it has if
    /// the order does not matter.
    pub in_order: BTreeMap<usize, Bound>,
    pub(crate) bounds: Arc<Partial<Bound>>,
    /// Where a value may be the result of either side of a branch.
    pub(crate) pieces: HashMap<usize, Vec<Interval>>,
    /// Unless all were derived at once.
    pub(crate) sampling: Option<Arc<Sampling>>,
}

/// How the first ranges of an output stand for all.
#[derive(Debug)]
pub(crate) struct Sampling {
    pub(crate) output: usize,
    pub(crate) plain: Arc<Values>,
    pub(crate) screening: Arc<Screening>,
    pub(crate) weights: Partial<u32>,
}

impl Sampling {
    #[inline]
    fn is_written(&self, index: usize) -> bool {
        self.screening.written.contains((self.output, index))
    }

    #[inline]
    fn plain(&self, index: usize) -> Bound {
        let class = if self.is_written(index) { Class::Narrow } else { Class::Untouched };
        Bound { class, ..Bound::exactly(self.plain.outputs[self.output].values.at(index)) }
    }
}

impl Bounded for Ranges {
    fn count(&self) -> usize {
        self.bounds.length()
    }

    #[inline]
    fn bound(&self, index: usize) -> Bound {
        match &self.sampling {
            Some(sampling) if !self.is_ranged(index) => sampling.plain(index),
            _ => self.bounds[index],
        }
    }

    #[inline]
    fn pieces(&self, index: usize) -> &[Interval] {
        let may_have = !self.pieces.is_empty() && self.is_ranged(index);
        may_have.then(|| self.pieces.get(&index)).flatten().map_or(&[], Vec::as_slice)
    }
}

impl Ranges {
    /// Whether the value at `index` has a range.
    #[inline]
    pub fn is_ranged(&self, index: usize) -> bool {
        self.bounds.present().contains(index)
    }

    /// Whether it has none, and could get one. What no invocation writes in memory cannot.
    #[inline]
    pub fn awaits_range(&self, index: usize) -> bool {
        self.sampling.as_ref().is_some_and(|sampling| {
            let is_memory =
                matches!(sampling.plain.outputs[sampling.output].target, Target::Variable(_));
            !self.is_ranged(index) && (!is_memory || sampling.is_written(index))
        })
    }

    /// How many values it stands for in a count. One of a sample stands for others, and those for none.
    #[inline]
    pub fn weight(&self, index: usize) -> u64 {
        let Some(sampling) = &self.sampling else { return 1 };
        sampling
            .weights
            .get(index)
            .map_or_else(|| (!sampling.is_written(index)).into(), |&it| it.into())
    }

    /// The values that have a range, rising.
    pub fn ranged(&self) -> impl Iterator<Item = (usize, Bound)> {
        self.bounds.iter().map(|(index, &bound)| (index, bound))
    }

    /// The bound at `index` if the result does not depend on the order of atomics.
    #[inline]
    pub fn bound_in_order(&self, index: usize) -> Bound {
        self.in_order.get(&index).copied().unwrap_or_else(|| self.bound(index))
    }

    /// Whether a correct GPU may give `value` at `index`, as far as that is known.
    #[inline]
    pub fn allows(&self, index: usize, value: f64) -> bool {
        ValueGate { bounds: self, margin: Margin::default() }.allows(index, value)
    }
}
