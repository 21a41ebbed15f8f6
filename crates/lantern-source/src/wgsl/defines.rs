//! The preprocessor's values, as they are on each line. Names are resolved long after a file was
//! read, when a `#define` further down may have changed them.

use std::collections::{BTreeMap, HashMap};

use super::macros::is_syntax;
use crate::map::Place;

pub(super) struct Define {
    pub value: String,
    /// Whether the request gave it, and no `#define`.
    pub is_given: bool,
    /// Whether its plain name is expanded before parsing.
    pub is_syntax: bool,
}

impl Define {
    fn new(value: String, is_given: bool) -> Self {
        Self { is_syntax: is_syntax(&value, is_given), value, is_given }
    }
}

#[derive(Default)]
pub(super) struct Defines {
    /// How many changes there have been.
    now: usize,
    /// Each value of a name, and the moment from which it held.
    values: HashMap<String, Vec<(usize, Option<Define>)>>,
    /// The moment at which each line was read, by its file and its start.
    lines: BTreeMap<(usize, usize), usize>,
}

impl Defines {
    pub(super) fn new(given: &BTreeMap<String, String>) -> Self {
        let values = given
            .iter()
            .map(|(name, value)| (name.clone(), vec![(0, Some(Define::new(value.clone(), true)))]));
        Self { values: values.collect(), ..Self::default() }
    }

    pub(super) fn set(&mut self, name: &str, value: Option<String>) {
        self.now += 1;
        let define = value.map(|value| Define::new(value, false));
        self.values.entry(name.into()).or_default().push((self.now, define));
    }

    /// Notes that the line that starts here is being read.
    pub(super) fn reach(&mut self, line: Place) {
        self.lines.insert((line.file, line.start), self.now);
    }

    /// Whether any define may have to be expanded before parsing.
    pub(super) fn has_macros(&self) -> bool {
        let mut all = self.values.values().flatten().filter_map(|(_, define)| define.as_ref());
        all.any(|define| define.is_syntax || !define.is_given)
    }

    pub(super) fn latest(&self, name: &str) -> Option<&str> {
        Some(&self.values.get(name)?.last()?.1.as_ref()?.value)
    }

    pub(super) fn at(&self, name: &str, place: Place) -> Option<&Define> {
        let values = self.values.get(name)?;
        let (_, moment) = self.lines.range(..=(place.file, place.start)).next_back()?;
        values[..values.partition_point(|(from, _)| from <= moment)].last()?.1.as_ref()
    }

    /// Whether `#ifdef` holds there. A request says `false` of what its engine leaves undefined.
    pub(super) fn is_on(&self, name: &str, place: Place) -> bool {
        self.at(name, place).is_some_and(|it| !(it.is_given && it.value == "false"))
    }
}
