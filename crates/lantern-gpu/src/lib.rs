//! Runs a [`Job`] through wgpu, and reads back what it wrote. It judges nothing.
//!
//! A job is a draw or a dispatch of any module, with all that it reads. Its layout comes from the
//! module's own declarations. A [`Scene`](lantern_core::Scene) is drawn as one such job.
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

mod bindings;
mod device;
mod error;
mod fill;
mod formats;
mod gpu;
mod job;
mod layout;
mod outputs;
mod pieces;
mod pipeline;
mod probe;
mod program;
mod readback;
mod run;
mod scene;
mod shader;
mod target;
mod texture;
mod uniforms;
mod upload;
mod wire;

pub use device::Device;
pub use error::{Error, with_causes};
pub use gpu::Gpu;
pub use job::{Batch, Bindings, Draw, Feed, Job, Resource, Stream, Variant, Window, Work};
pub use outputs::{Outputs, Part, Piece};
pub use probe::Step;
pub use program::{OwnTerm, Program, Term};
pub use scene::{Drawn, sampler_of};
pub use shader::{Entry, Shader, cover, validate};
