//! What `report.json` holds.

mod result;
mod run;
mod selection;
mod sweep;

pub use result::{
    Before, Bias, CaseResult, Cause, Centre, Change, Negative, Timing, Unseen, Verdict, WorstPixel,
};
pub(crate) use run::FORMAT;
pub use run::{Adapter, Problem, Report, Score, Status};
pub use selection::{Selection, Shard};
pub use sweep::{Number, Sweep, SweepSample};
