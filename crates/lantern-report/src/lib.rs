//! Turns verdicts into reports: `report.json`, a page, JUnit XML, Markdown and terminal text.
//! It also merges shards and compares a run with a baseline.
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

mod baseline;
mod diff;
mod error;
mod folder;
mod formats;
mod merge;
mod model;
mod pictures;
mod staged;

pub use error::Error;
pub use folder::prepare_folder;
pub use formats::{Table, details, printable, summary};
pub use model::{
    Adapter, Before, Bias, CaseResult, Cause, Centre, Change, Negative, Number, Problem, Report,
    Score, Selection, Shard, Status, Sweep, SweepSample, Timing, Unseen, Verdict, WorstPixel,
};
pub use pictures::{PicturePath, Pictures, Pixels, store_pictures, store_plot};
pub use staged::write_whole;
