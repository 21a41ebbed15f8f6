//! Decides whether a picture is right, proves that a wrong one would have been caught, and names
//! what is wrong with one that is not.
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

mod diagnose;
mod fault;
mod gate;
mod sight;
mod slack;
mod spread;
mod tolerance;

pub use fault::{Edit, Fault, fault_names, spoiled};
pub use gate::{Gate, Judgement, Tolerance};
pub use sight::{Sight, Witness};
pub use tolerance::{Bias, Precision, Range};
