//! Turns verdicts into reports: `report.json`, a page, JUnit XML, Markdown, SARIF and terminal text.
//! It also merges shards and compares a run with a baseline.
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

mod baseline;
mod diff;
mod docket;
mod files;
mod folder;
mod formats;
mod lock;
mod merge;
mod model;
mod output;
mod pictures;
mod staged;

pub use docket::Docket;
pub use files::{MAX_ASSET_BYTES, read_whole};
pub use folder::prepare_folder;
pub use formats::{Table, annotations, details, printable, summary};
use lantern_verdict::Error;
pub use lock::{Turn, lock_folder};
pub use model::{
    Adapter, Assumption, Before, Bias, CaseResult, Cause, Centre, Change, Class, Coverage, Entry,
    Hazard, LargestDifference, Mutation, Negative, Number, Observed, Origin, Output, Place,
    Problem, Remark, Report, Score, Selection, Shard, Side, Source, Status, Step, Sweep,
    SweepSample, Timing, Unseen, ValueCounts, Verdict, WorstPixel,
};
pub use output::{Arrangement, Grid, OutputValues};
pub use pictures::{
    PicturePath, Pictures, Pixels, store_case, store_pictures, store_plot, store_source,
};
pub use staged::write_whole;
