//! Runs a shader on the CPU, and bounds what a correct GPU may give.
//!
//! [`Program::compile`] turns naga's IR into scalar instructions with structured control flow. Two
//! machines run them, each on a batch of invocations at a time:
//!
//! - the *plain* machine computes values, which are the same bytes everywhere;
//! - the *ranged* machine computes an interval beside each value, and carries every hazard along
//!   with the values that it spoils.
//!
//! The plain machine runs every invocation, and looks out for those that may meet a hazard. The ranged
//! one runs those, and a sample of the rest. Any other value gets a range only if someone disputes it,
//! and plain runs that err on purpose do not vouch for it first.
//!
//! Where an interval comes out too wide, the ranged machine runs that invocation again with a
//! tape, for a first-order bound, and follows each side of what is still undecided.

mod bound;
mod code;
mod columns;
mod compile;
mod dependence;
mod error;
mod excerpt;
mod explain;
mod goals;
mod grid;
mod hazard;
mod image;
mod inputs;
mod layout;
mod mask;
mod ops;
mod outputs;
mod paged;
mod partial;
mod plain;
mod program;
mod protocol;
mod ranged;
mod ranges;
mod raster;
mod run;
mod sets;
mod spot_check;
mod subgroups;

pub use bound::{Component, Components, Demand};
pub use code::OperationId;
pub use compile::Relaxation;
pub use error::Error;
pub use excerpt::{Excerpt, Extent};
pub use explain::{Blame, Explanation, Fragment, Passage, Step};
pub use goals::{Aim, Goal, Goals, Source};
pub use hazard::{Hazard, HazardKind};
pub use inputs::{Argument, Inputs, Options, Resource, Work};
pub use lantern_verdict::{Bound, Bounded, Class, Numbers, Profile};
pub use layout::{Layout, Member, Scalar};
pub use outputs::{Bounds, Output, Overrun, Sketch, Target, Values};
pub use partial::{At, Selection};
pub use plain::{Loss, Misfit, Reading, Readings};
pub use program::{Entry, Merger, Program, Rules};
pub use ranges::Ranges;
pub use raster::{Canvas, Drawing, Raster, Site, Varying, Vertices};
