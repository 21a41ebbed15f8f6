//! The rule for a pass: enough of each component must have been judged.

use std::ops::Add;

use crate::{grouped, percent};

/// The share of each component that must be narrow, with no reference.
const ALONE: f64 = 0.25;
/// And with one, on both sides.
const COMPARED: f64 = 0.9;
/// A message names so many components.
const MOST_NAMED: usize = 4;

/// What one value is worth as evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Its range is narrow, on both sides if there are two.
    Narrow,
    /// It is not, and nothing excuses that.
    Wide,
    /// It would be narrow, but for the order of atomics.
    Unordered,
    /// A hazard that the case allows spoils it.
    Allowed,
}

/// How many values there are of each [`Standing`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally([u64; 4]);

impl Tally {
    /// Counts so many more.
    pub fn note(&mut self, standing: Standing, count: u64) {
        self.0[standing as usize] += count;
    }

    /// How many have this standing.
    pub fn count(self, standing: Standing) -> u64 {
        self.0[standing as usize]
    }

    /// How many there are in all.
    pub fn total(self) -> u64 {
        self.0.iter().sum()
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] + other.0[at]))
    }
}

/// How much of a subject was judged, alone or against one reference.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// What it was compared with, if it was.
    pub reference: Option<String>,
    /// The share that the case asks for, in the place of the usual one.
    pub share: Option<f64>,
    /// Each component, as messages name it.
    pub components: Vec<(String, Tally)>,
    /// What keeps the [`Self::weakest`] component from being narrow, and where.
    pub cause: Option<String>,
}

impl Evidence {
    /// The share that a pass needs, unless the case asks for another.
    pub fn usual_share(has_reference: bool) -> f64 {
        if has_reference { COMPARED } else { ALONE }
    }

    /// Of all components together.
    pub fn tally(&self) -> Tally {
        self.components.iter().fold(Tally::default(), |all, (_, tally)| all + *tally)
    }

    /// The index of the component that falls shortest, if any falls short.
    pub fn weakest(&self) -> Option<usize> {
        self.short().min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    }

    /// Why it is too little for a pass, if it is.
    pub fn shortfall(&self) -> Option<String> {
        let weakest = self.weakest()?;
        let (name, tally) = &self.components[weakest];
        let (has, needs) = (percent(self.narrow_share(*tally)?), percent(self.needed()));
        let (verb, sides) = match &self.reference {
            Some(reference) => (format!("compared with {reference}"), " on both sides"),
            None => ("judged".to_owned(), ""),
        };
        let mut words = format!(
            "{name} could not be {verb}: {has} of its values are narrow{sides}, and a pass needs {needs}"
        );
        let others = self.short().filter(|&(index, _)| index != weakest);
        if let Some(others) = listed(others.map(|(index, _)| index), &self.components) {
            words += &format!("\nnor could {others}");
        }
        words.extend(self.cause.iter().map(|cause| format!("\nthe cause is {cause}")));
        Some(words + "\nif that is meant, `narrow` under [tolerance] sets another share")
    }

    /// What was left out of the count.
    pub fn omissions(&self) -> Vec<String> {
        let omission = |(standing, why): (Standing, &str)| {
            let hit =
                (0..self.components.len()).filter(|&at| self.components[at].1.count(standing) > 0);
            let names = listed(hit, &self.components).filter(|_| self.reference.is_none())?;
            let [count, total] = [self.tally().count(standing), self.tally().total()].map(grouped);
            Some(format!(
                "{count} of {total} values were not judged, since {why}. They are in {names}"
            ))
        };
        let reasons = [
            (Standing::Unordered, "they depend on the order of atomics"),
            (Standing::Allowed, "an allowed hazard spoils them"),
        ];
        reasons.into_iter().filter_map(omission).collect()
    }

    fn needed(&self) -> f64 {
        self.share.unwrap_or(Self::usual_share(self.reference.is_some()))
    }

    /// None if no value counts. Against a reference, nothing is left out.
    fn narrow_share(&self, tally: Tally) -> Option<f64> {
        let narrow = tally.count(Standing::Narrow);
        let counted = match self.reference {
            Some(_) => tally.total(),
            None => narrow + tally.count(Standing::Wide),
        };
        (counted > 0).then(|| narrow as f64 / counted as f64)
    }

    /// The components that fall short, each with its share.
    fn short(&self) -> impl Iterator<Item = (usize, f64)> {
        let shares = self.components.iter().map(|&(_, tally)| self.narrow_share(tally));
        shares.enumerate().filter_map(|(at, it)| Some((at, it.filter(|&it| it < self.needed())?)))
    }
}

/// "a, b and c", or None if there are none.
fn listed(indices: impl Iterator<Item = usize>, all: &[(String, Tally)]) -> Option<String> {
    let mut names: Vec<_> = indices.map(|index| all[index].0.clone()).collect();
    if names.len() > MOST_NAMED {
        let more = names.drain(MOST_NAMED - 1..).count();
        names.push(format!("{more} more"));
    }
    let last = names.pop()?;
    Some(if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) })
}
