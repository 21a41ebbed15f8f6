//! Lantern's reference renderer: texture filtering, normal mapping and PBR in integer arithmetic,
//! so that one [`Scene`] gives the same bytes on every processor, thread count and vector width.
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

mod clip;
pub mod formula;
mod lanes;
mod number;
mod picture;
mod raster;
mod reference;
mod scene;
mod shade;
pub mod srgb;
mod terms;
mod texture;
mod triangles;
mod variation;

pub use clip::cut;
pub use lanes::VectorLevel;
pub use number::{Depth, Q16, Q30, Subpixel, Triple};
pub use picture::{Picture, Pixel, Rgba, Size};
pub use raster::Contender;
pub use reference::{Reference, render};
pub use scene::{
    Arithmetic, Conventions, Diffuse, Frame, Fresnel, Geometry, Interpolation, Light, Map,
    Material, Mesh, Pass, Scene, Setting, Slot, SrgbDecode, Triangle, UvTransform, Vertex,
    Visibility,
};
pub use shade::brdf::{MIN_N_DOT_V, MIN_ROUGHNESS};
pub use shade::lod::flat_footprint;
pub use shade::{Encoding, Fragment, LightingTrace, MapTrace, Shaded, Tap, Terms, Trace};
pub use terms::{BrdfInput, NormalInput, brdf_terms, mapped_normals};
pub use texture::{ColorSpace, Filter, MipRule, Pattern, Texture, Wrap};
pub use triangles::Triangles;
pub use variation::{Drift, LodError, TexelError, Variation};
