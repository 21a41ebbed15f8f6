//! Scenes as a subject of the verdict: what a correct GPU may draw, and the faults that one may have.
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

mod case;
mod check;
mod detect;
mod diagnose;
mod evidence;
mod explain;
mod fault;
mod gate;
mod slack;
mod subject;
mod tolerance;
mod window;

pub use case::SceneCase;
pub use fault::{Edit, Fault, fault_names, spoiled};
pub use gate::{Gate, Judgement, Tolerance};
pub use subject::SceneSubject;
pub use tolerance::{Precision, Range, texel_bounds};
pub use window::Window;
