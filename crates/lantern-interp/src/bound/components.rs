//! The components of an output. Each has its own scale: a position is not measured against an age.

use std::collections::HashMap;
use std::ops::Range;

use fixedbitset::FixedBitSet;
use lantern_verdict::{Bound, Class, Reading, Scale};

use super::fields::Packing;
use crate::code::VariableId;
use crate::columns::Columns;
use crate::run::Sink;

/// One channel of a target, one member of a buffer's elements, or one field of a packed word.
#[derive(Clone, Copy, Debug)]
pub struct Component {
    /// The index of its first value.
    pub first: usize,
    /// What its ranges are measured against.
    pub scale: Scale,
}

impl Component {
    /// Whether its part of a value is narrow. One field of a wide word may be.
    #[inline]
    pub fn is_narrow(&self, bound: Bound) -> bool {
        bound.class <= Class::Narrow || self.scale.width(bound) <= 1.0
    }
}

/// Those of one output.
#[derive(Clone, Debug)]
pub struct Components {
    all: Vec<Component>,
    /// For each column, its part of `all`.
    by_column: Vec<Range<usize>>,
    columns: Columns,
}

impl Components {
    /// The values at the indices that are `known` set the scales.
    pub(super) fn new(
        sink: &Sink,
        packings: &HashMap<(VariableId, usize), Packing>,
        known: &FixedBitSet,
        bound: impl Fn(usize) -> Bound,
    ) -> Self {
        let (columns, mut members) =
            (sink.columns.clone(), vec![Vec::new(); sink.layout.columns()]);
        known.ones().for_each(|index| members[columns.of(index)].push(index as u32));

        let (mut all, mut by_column) = (Vec::new(), Vec::new());
        for (column, members) in members.iter().enumerate() {
            let (start, packing) = (all.len(), packings.get(&(sink.variable, column)));
            let bounds = members.iter().map(|&index| bound(index as usize));
            for reading in readings(sink, column, packing.copied().unwrap_or_default()) {
                let scale = Scale::new(reading, bounds.clone());
                all.extend(columns.first(column).map(|first| Component { first, scale }));
            }
            by_column.push(start..all.len());
        }
        Self { all, by_column, columns }.with_shared_scales(sink)
    }

    /// With one [rough](Scale::rough) scale for all lanes of a vector, and all fields of a word.
    pub(super) fn rough(sink: &Sink, known: &FixedBitSet, bound: impl Fn(usize) -> Bound) -> Self {
        let mut own = Self::new(sink, &HashMap::new(), &FixedBitSet::new(), &bound);
        for Component { first, scale } in
            own.all.iter_mut().filter(|it| it.scale.reading == Reading::Number)
        {
            let lanes = sink.layout.vector_around(*first);
            let lanes = own.columns.of(lanes.start)..=own.columns.of(lanes.end - 1);
            let members = known.ones().filter(|&index| lanes.contains(&own.columns.of(index)));
            *scale = Scale::rough(members.map(&bound));
        }
        own
    }

    /// In the order of their first values.
    pub fn all(&self) -> &[Component] {
        &self.all
    }

    /// Those among [`Self::all`] that the value at `index` belongs to. Only a packed word has several.
    #[inline]
    pub fn of(&self, index: usize) -> Range<usize> {
        self.by_column[self.columns.of(index)].clone()
    }

    /// How wide `bound` would be at `index`, in its widest field. 1 is the widest that is narrow.
    #[inline]
    pub fn width(&self, index: usize, bound: Bound) -> f64 {
        self.all[self.of(index)].iter().map(|it| it.scale.width(bound)).fold(0.0, f64::max)
    }

    /// Measures the component `at` against `most` or less, however large its values are.
    pub(super) fn limit_scale(&mut self, at: usize, most: f64) {
        self.all[at].scale = self.all[at].scale.at_most(most);
    }

    /// Red, green and blue are seen together, and so are x, y and z. Alpha and w stand alone.
    fn with_shared_scales(self, sink: &Sink) -> Self {
        let shared = |&Component { first, scale }: &Component| {
            let lanes = sink.layout.vector_around(first).take(3);
            let others = lanes.clone().filter(|_| lanes.clone().any(|lane| lane == first));
            let others = others.map(|lane| self.all[self.of(lane).start].scale);
            Component { first, scale: others.fold(scale, Scale::beside) }
        };
        Self { all: self.all.iter().map(shared).collect(), ..self }
    }
}

fn readings(sink: &Sink, column: usize, packing: Packing) -> Vec<Reading> {
    match (sink.format, packing.fields()) {
        (Some(format), _) if format.is_srgb() && column < 3 => vec![Reading::Srgb],
        (Some(format), _) if format.normalized() => vec![Reading::Unit],
        (_, fields) if fields.is_empty() => vec![Reading::Number],
        (_, fields) => fields.into_iter().map(Reading::Field).collect(),
    }
}
