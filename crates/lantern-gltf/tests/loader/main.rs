//! The loader against the glTF specification, mostly by way of rendered pixels.

mod cameras;
mod files;
mod geometry;
mod materials;
mod mutation;
mod normals;
mod refusals;
mod suite;
mod support;
#[path = "../../examples/models/workshop/mod.rs"]
mod workshop;
