//! Which cases a run was asked for, and its share of them.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};

use crate::Error;

/// What a run was asked for. Merging needs it to tell a whole set of shards, and a baseline to
/// tell a result that is missing from one that was left out on purpose.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    /// The names of the cases selected, in all shards together.
    pub cases: BTreeSet<String>,
    /// The cases that were found, but that the filter left out.
    pub filtered_out: BTreeSet<String>,
    /// This run's share of `cases`.
    pub shard: Shard,
    /// Whether every adapter found was used, rather than some that were named.
    pub every_adapter: bool,
}

impl Selection {
    /// The cases that fall to this shard.
    ///
    /// They are dealt in the order of their names, so that every machine agrees, and cases with
    /// like names, which tend to cost alike, are spread evenly.
    pub fn cases_in_shard(&self) -> BTreeSet<&str> {
        let Shard { number, count } = self.shard;
        self.cases.iter().skip(number - 1).step_by(count).map(String::as_str).collect()
    }
}

/// One of several equal parts of a suite, written `I/N` and counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub struct Shard {
    pub(crate) number: usize,
    pub(crate) count: usize,
}

impl Shard {
    /// The only part of a suite that is not split.
    pub(crate) const WHOLE: Self = Self { number: 1, count: 1 };
}

impl Default for Shard {
    fn default() -> Self {
        Self::WHOLE
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let (number, count) = text.split_once('/')?;
            Some(Self { number: number.parse().ok()?, count: count.parse().ok()? })
        };
        parse().filter(|shard| (1..=shard.count).contains(&shard.number)).ok_or_else(|| {
            Error::bad_input(format!(
                "{text:?} is not a shard: write I/N with I from 1 to N, such as 2/3"
            ))
        })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
