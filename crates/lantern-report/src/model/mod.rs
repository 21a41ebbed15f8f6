//! What `report.json` holds.

mod change;
mod number;
mod output;
mod picture;
mod result;
mod run;
mod selection;
mod shader;
mod step;
mod sweep;

pub use change::{Before, Change};
pub use lantern_image::{LargestDifference, Side};
pub use lantern_verdict::{Cause, Class, Place, Verdict};
pub use number::Number;
pub use output::{Entry, Output, ValueCounts};
pub use picture::{Bias, Centre, WorstPixel};
pub use result::{CaseResult, Negative, Origin, Timing, Unseen};
pub(crate) use run::FORMAT;
pub use run::{Adapter, Problem, Report, Score, Status};
pub use selection::{Selection, Shard};
pub use shader::{Assumption, Coverage, Hazard, Mutation, Observed, Remark, Source};
pub use step::Step;
pub use sweep::{Sweep, SweepSample};
