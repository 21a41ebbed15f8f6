//! What can go wrong while reading, merging and writing reports.

use std::io;
use std::path::{Path, PathBuf};

use crate::Shard;
use crate::model::FORMAT;

/// A report could not be read, merged or written. The input is at fault in every case.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error("cannot read {path:?}: {reason}")]
    Read { path: PathBuf, reason: io::Error },

    #[error("cannot write {path:?}: {reason}")]
    Write { path: PathBuf, reason: io::Error },

    #[error(
        "{path:?} is not Lantern's, and a report would replace it. Name another folder with --out"
    )]
    Foreign { path: PathBuf },

    #[error("{path:?} is damaged, or is not a Lantern report: {reason}")]
    Damaged { path: PathBuf, reason: String },

    #[error(
        "{path:?} has format {format}, and this Lantern reads format {FORMAT}: upgrade Lantern"
    )]
    NewerFormat { path: PathBuf, format: u64 },

    #[error("{text:?} is not a shard: write I/N with I from 1 to N, such as 2/3")]
    BadShard { text: String },

    #[error("shard {shard} of adapter {adapter:?} is missing")]
    MissingShard { adapter: String, shard: Shard },

    #[error("shard {shard} of adapter {adapter:?} is given twice: in {first:?} and in {second:?}")]
    DoubledShard { adapter: String, shard: Shard, first: PathBuf, second: PathBuf },

    #[error("{second:?} is a shard of another run than {first:?}: {difference}")]
    ForeignShard { first: PathBuf, second: PathBuf, difference: String },

    #[error("case {case:?} on adapter {adapter:?} is given twice: in {first:?} and in {second:?}")]
    DoubledResult { case: String, adapter: String, first: PathBuf, second: PathBuf },
}

impl Error {
    pub(crate) fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |reason| Self::Read { path: path.to_owned(), reason }
    }

    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |reason| Self::Write { path: path.to_owned(), reason }
    }
}

impl From<Error> for lantern_verdict::Error {
    fn from(error: Error) -> Self {
        Self::bad_input(error)
    }
}
