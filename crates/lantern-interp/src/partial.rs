//! Lists of which only some places are filled, and sets of a run's values.

use std::ops::Index;

use fixedbitset::{Block, FixedBitSet};

const WORD: usize = Block::BITS as usize;

/// An output, and an index in it.
pub type At = (usize, usize);

/// An item for some of the indices below a length. An empty place costs less than two bits.
#[derive(Clone, Debug, Default)]
pub(crate) struct Partial<T> {
    present: FixedBitSet,
    /// For each word of `present`, how many items come before it.
    ranks: Vec<u32>,
    items: Vec<T>,
}

impl<T> Partial<T> {
    pub(crate) fn from_fn(present: FixedBitSet, item: impl FnMut(usize) -> T) -> Self {
        let mut items = Vec::with_capacity(present.count_ones(..));
        items.extend(present.ones().map(item));
        let counts = present.as_slice().iter().map(|word| word.count_ones());
        let ranks = counts.scan(0, |all, count| Some(std::mem::replace(all, *all + count)));
        Self { ranks: ranks.collect(), present, items }
    }

    /// How many places there are, filled or not.
    pub(crate) fn length(&self) -> usize {
        self.present.len()
    }

    pub(crate) fn present(&self) -> &FixedBitSet {
        &self.present
    }

    #[inline]
    fn rank(&self, index: usize) -> Option<usize> {
        let word = self.present.as_slice()[index / WORD];
        let bit = 1 << (index % WORD);
        (word & bit != 0).then(|| (self.ranks[index / WORD] + (word & (bit - 1)).count_ones()) as _)
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<&T> {
        self.rank(index).map(|rank| &self.items[rank])
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.rank(index).map(|rank| &mut self.items[rank])
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        self.present.ones().zip(&self.items)
    }

    pub(crate) fn map<U>(&self, change: impl Fn(usize, &T) -> U) -> Partial<U> {
        let items = self.iter().map(|(index, item)| change(index, item)).collect();
        Partial { present: self.present.clone(), ranks: self.ranks.clone(), items }
    }
}

impl<T: Copy> Partial<T> {
    /// With the items of `other` too, which take the place of its own.
    pub(crate) fn with(&self, other: &Self) -> Self {
        let either = |index| *other.get(index).unwrap_or_else(|| &self[index]);
        Self::from_fn(&self.present | &other.present, either)
    }
}

impl<T> Index<usize> for Partial<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        self.get(index).expect("only a place that is filled is asked for")
    }
}

/// Some of the values of a run's outputs.
#[derive(Clone, Debug, Default)]
pub struct Selection(pub(crate) Vec<FixedBitSet>);

impl Selection {
    /// Adds a value.
    #[inline]
    pub fn insert(&mut self, (output, index): At) {
        if self.0.len() <= output {
            self.0.resize(output + 1, FixedBitSet::new());
        }
        self.0[output].grow_and_insert(index);
    }

    /// Whether it has a value.
    #[inline]
    pub fn contains(&self, (output, index): At) -> bool {
        self.0.get(output).is_some_and(|indices| indices.contains(index))
    }

    /// Its values, rising.
    pub fn iter(&self) -> impl Iterator<Item = At> {
        let outputs = self.0.iter().enumerate();
        outputs.flat_map(|(output, indices)| indices.ones().map(move |index| (output, index)))
    }

    /// The indices of those in one output, rising.
    pub fn of(&self, output: usize) -> impl Iterator<Item = usize> {
        self.0.get(output).into_iter().flat_map(FixedBitSet::ones)
    }

    /// How many it has.
    pub fn count(&self) -> usize {
        self.0.iter().map(|indices| indices.count_ones(..)).sum()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(FixedBitSet::is_clear)
    }
}

impl Extend<At> for Selection {
    fn extend<I: IntoIterator<Item = At>>(&mut self, values: I) {
        values.into_iter().for_each(|at| self.insert(at));
    }
}

impl FromIterator<At> for Selection {
    fn from_iter<I: IntoIterator<Item = At>>(values: I) -> Self {
        let mut selection = Self::default();
        selection.extend(values);
        selection
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_item_is_found_at_its_index() {
        let at = |indices: &[usize]| {
            let mut present = FixedBitSet::with_capacity(1000);
            present.extend(indices.iter().copied());
            present
        };
        let squares =
            Partial::from_fn(at(&Vec::from_iter((0..32).map(|it| it * it))), usize::isqrt);
        let both = squares.with(&Partial::from_fn(at(&[2, 64]), |index| index + 500));
        for index in 0..1000_usize {
            let root = Some(index.isqrt()).filter(|root| root * root == index);
            assert_eq!(squares.get(index).copied(), root);
            let other = [2, 64].contains(&index).then_some(index + 500);
            assert_eq!(both.get(index).copied(), other.or(root));
        }
    }
}
