//! Lantern's reference renderer.

mod number;
mod picture;
mod scene;
pub mod srgb;
mod texture;

pub use number::*;
pub use picture::*;
pub use scene::*;
pub use texture::*;
