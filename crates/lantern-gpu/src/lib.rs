//! Draws a [`Scene`](lantern_core::Scene) through wgpu, and reads it back. It judges nothing.
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

mod bindings;
mod draw;
mod error;
mod evaluate;
mod gpu;
mod pipeline;
mod probe;
mod program;
mod target;
mod uniforms;
mod upload;

pub use draw::Drawn;
pub use error::Error;
pub use evaluate::{Evaluated, Evaluator};
pub use gpu::Gpu;
pub use probe::Step;
pub use program::{OwnTerm, Program, Term};
