//! Builds glTF models, for the built-in suite and for the loader's tests.

pub(crate) mod builder;
mod lantern;
pub(crate) mod paint;
mod samples;
pub(crate) mod shape;

pub(crate) use samples::knot;

/// The built-in suite's models, with their file names.
pub(crate) fn suite() -> Vec<(&'static str, builder::Builder)> {
    vec![
        ("dense-rings.glb", samples::dense_rings()),
        ("floor.glb", samples::floor()),
        ("lantern.glb", lantern::lantern()),
        ("material-maps.glb", samples::material_maps()),
        ("mirrored-uv.glb", samples::mirrored_uv()),
    ]
}
