//! Following each outcome of what a range cannot decide, one run for each.

/// The most paths that are followed for one pixel or call. What is left then gets a hull.
const MOST_PATHS: usize = 32;
/// A choice among more outcomes than this is not followed.
const MOST_OUTCOMES: f64 = 4.0;

/// The choices of one run. Past those that it was given, it takes the first outcome of each.
#[derive(Clone, Debug, Default)]
pub(crate) struct Path {
    given: Vec<u8>,
    /// How many outcomes each choice had.
    met: Vec<u8>,
    is_unforked: bool,
}

impl Path {
    /// One that follows no choice.
    pub(crate) fn unforked() -> Self {
        Self { is_unforked: true, ..Self::default() }
    }

    pub(crate) fn forks(&self) -> bool {
        !self.is_unforked
    }

    /// How many paths there would be if all met the choices that it has.
    pub(crate) fn ways(&self) -> usize {
        self.met.iter().map(|&outcomes| usize::from(outcomes)).product()
    }

    /// Which outcome to take, if there is room to follow them all.
    pub(super) fn choose(&mut self, outcomes: f64) -> Option<f64> {
        if self.is_unforked
            || outcomes > MOST_OUTCOMES
            || self.ways() * outcomes as usize > MOST_PATHS
        {
            return None;
        }
        self.met.push(outcomes as u8);
        let given = self.given.get(self.met.len() - 1).copied().unwrap_or(0);
        Some(f64::from(given).min(outcomes - 1.0))
    }

    /// The paths that leave this one at a choice which it was not given.
    pub(crate) fn branches(&self) -> impl Iterator<Item = Self> {
        (self.given.len()..self.met.len()).flat_map(move |at| {
            (1..self.met[at]).map(move |outcome| {
                let mut given = self.given.clone();
                given.resize(at, 0);
                given.push(outcome);
                Self { given, ..Self::default() }
            })
        })
    }
}
