//! Draws guards evenly over packages and kinds, in an order that only the seed decides.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::entry::Entry;
use super::guard::{Guard, Kind};

pub(super) struct Edit {
    /// Its place in the order of the draw.
    pub number: usize,
    /// An index into the entries.
    pub entry: usize,
    pub guard: Guard,
}

/// The guards of one kind in one package.
#[derive(Default)]
struct Pile {
    left: Vec<(usize, Guard)>,
    taken: usize,
}

pub(super) struct Draw<'a> {
    entries: &'a [Entry],
    piles: BTreeMap<(&'a str, Kind), Pile>,
    drawn: usize,
}

impl<'a> Draw<'a> {
    pub(super) fn new(entries: &'a [Entry], seed: u64) -> Result<Self> {
        let mut all = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            all.extend(
                entry.guards()?.into_iter().map(|(guard, likeness)| (index, guard, likeness)),
            );
        }
        fastrand::Rng::with_seed(seed).shuffle(&mut all);
        let (mut piles, mut seen) = (BTreeMap::<_, Pile>::new(), HashSet::new());
        for (index, guard, likeness) in all {
            if seen.insert(likeness) {
                let key = (entries[index].package.as_str(), guard.kind);
                piles.entry(key).or_default().left.push((index, guard));
            }
        }
        Ok(Self { entries, piles, drawn: 0 })
    }

    pub(super) fn left(&self) -> usize {
        self.piles.values().map(|pile| pile.left.len()).sum()
    }

    /// Lets the pile of an edit that did not count give another.
    pub(super) fn strike(&mut self, edit: &Edit) {
        let key = (self.entries[edit.entry].package.as_str(), edit.guard.kind);
        self.piles.entry(key).and_modify(|pile| pile.taken -= 1);
    }

    fn taken(&self, is_counted: impl Fn(&(&str, Kind)) -> bool) -> usize {
        self.piles.iter().filter(|(key, _)| is_counted(key)).map(|(_, pile)| pile.taken).sum()
    }
}

impl Iterator for Draw<'_> {
    type Item = Edit;

    /// From the pile that has given least, and of those from the package and kind that have.
    fn next(&mut self) -> Option<Edit> {
        let open = self.piles.iter().filter(|(_, pile)| !pile.left.is_empty());
        let (&key, _) = open.min_by_key(|((package, kind), pile)| {
            (pile.taken, self.taken(|it| it.0 == *package) + self.taken(|it| it.1 == *kind))
        })?;
        let pile = self.piles.get_mut(&key)?;
        let (entry, guard) = pile.left.pop()?;
        pile.taken += 1;
        self.drawn += 1;
        Some(Edit { number: self.drawn, entry, guard })
    }
}
