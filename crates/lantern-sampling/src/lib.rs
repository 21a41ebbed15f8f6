//! What a correct GPU may return for a texture read.
//!
//! [`sample`] gives the ideal result of a read. [`allowed`] gives everything that a legal sampler
//! may return in its place, and [`SamplerModel`] is the one statement of what is legal. Both give
//! the same bits on every machine, and neither allocates.

mod allowed;
mod channel;
mod cube;
mod filter;
mod fixed_function;
mod format;
mod ideal;
mod interval;
mod lod;
mod model;
mod read;
pub mod srgb;
mod texels;
mod texture;

pub use allowed::allowed;
pub use fixed_function::{
    Blend, DepthBias, DepthTest, Face, Factor, FixedFunction, Mix, Operation, Primitive,
    SAMPLE_OFFSETS,
};
pub use format::{Format, Kind};
pub use ideal::sample;
pub use interval::{Interval, greater, lesser};
pub use model::{LodRule, SamplerModel};
pub use read::{Compare, Filter, Level, Read, Sampler, Wrap};
pub use texture::{Dimension, Texture};
