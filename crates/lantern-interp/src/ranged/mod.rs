//! The ranged machine: beside each plain value, all that a correct GPU may have in its place.
//!
//! An operation whose operands may lie outside its domain has no range. It is a hazard only if the
//! plain values themselves lie outside, so that every hazard comes with a real input. A hazard then
//! travels with the values that it spoils, and counts if it arrives at an output.

mod accuracy;
mod arithmetic;
mod calculus;
mod causes;
mod cell;
mod choice;
mod column;
mod exchange;
mod float;
mod flow;
mod forks;
mod fragments;
mod guards;
mod integer;
mod kernels;
mod linear;
mod log;
mod machine;
mod memory;
mod order;
mod packed;
pub(crate) mod points;
mod precision;
mod races;
mod regrouping;
mod relaxed;
mod remarks;
mod shared;
mod tape;
mod texture;
mod trail;
mod turns;
mod uniformity;

pub(crate) use self::cell::{Cell, Flaw};
pub(crate) use self::forks::Path;
pub(crate) use self::log::{Act, Detail, Event, Log, Race};
pub(crate) use self::machine::{Machine, Setting};
pub(crate) use self::packed::Gaps;
pub(crate) use self::races::Contested;
pub(crate) use self::shared::{Shared, Smear};
pub(crate) use self::tape::Share;
pub(crate) use self::trail::{Decision, Link};
pub(crate) use self::uniformity::{Census, Extremes};
