//! The column of each value of a layout, in a table that is no longer than one element.

use crate::{Layout, Scalar};

/// The scalars of a column differ only in their arrays' indices.
#[derive(Clone, Debug)]
pub(crate) struct Columns {
    /// For each value before the last array and in its first element, its column and its type.
    table: Vec<(u32, Scalar)>,
    start: u32,
    period: u32,
}

impl Columns {
    pub(crate) fn new(layout: &Layout) -> Self {
        let (start, period) = repeating(layout);
        let entry = |index| (layout.column(index) as u32, layout.scalar(index).0);
        let table = (0..layout.count().min(start + period)).map(entry).collect();
        Self { table, start: start as u32, period: period.max(1) as u32 }
    }

    #[inline]
    fn entry(&self, index: usize) -> (u32, Scalar) {
        let within = match (index as u32).checked_sub(self.start) {
            Some(rest) if self.period.is_power_of_two() => self.start + (rest & (self.period - 1)),
            Some(rest) => self.start + rest % self.period,
            None => index as u32,
        };
        self.table[within as usize]
    }

    #[inline]
    pub(crate) fn of(&self, index: usize) -> usize {
        self.entry(index).0 as usize
    }

    #[inline]
    pub(crate) fn scalar(&self, index: usize) -> Scalar {
        self.entry(index).1
    }

    /// The index of a column's first value.
    pub(crate) fn first(&self, column: usize) -> Option<usize> {
        self.table.iter().position(|entry| entry.0 as usize == column)
    }
}

/// From which value on the columns repeat, and after how many.
fn repeating(layout: &Layout) -> (usize, usize) {
    match layout {
        Layout::Array { element, .. } => match repeating(element) {
            whole @ (0, _) => whole,
            _ => (0, element.count()),
        },
        Layout::Struct(members) if let Some(last) = members.last() => {
            let (start, period) = repeating(&last.layout);
            (layout.count() - last.layout.count() + start, period)
        }
        _ => (0, layout.count()),
    }
}
