//! Any shader as the subject of a trial.
//!
//! The CPU finds the hazards and the range of each value, compares those with each reference, and
//! scores the mutants. These [`Findings`] need no adapter, and serve all of them.

mod check;
mod coverage;
pub(crate) mod evidence;
mod findings;
pub(crate) mod hazards;
mod negatives;
mod score;
mod show;
mod sizes;
mod subject;
mod witnesses;

pub use check::{Submission, check};
pub use findings::Findings;
pub use score::MutantCount;
pub use show::store_sources;
pub use subject::ShaderSubject;
pub use witnesses::Witnesses;
