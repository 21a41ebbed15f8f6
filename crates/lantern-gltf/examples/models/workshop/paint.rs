//! Textures from formulas.

use glam::{DVec2, DVec3};
use lantern_core::Rgba;

/// An opaque texel, from channels between 0 and 1.
pub(crate) fn texel(channels: impl Into<DVec3>) -> Rgba {
    channels.into().extend(1.0).to_array().map(|channel| (channel * 255.0).round() as u8)
}

/// A normal map's texel for a unit `normal`: red points right in the image, and green up.
pub(crate) fn normal(normal: DVec3) -> Rgba {
    texel(normal * 0.5 + 0.5)
}

/// The normal map of a `height` that is measured in units of uv.
pub(crate) fn relief(height: impl Fn(DVec2) -> f64) -> impl Fn(DVec2) -> Rgba {
    const STEP: f64 = 1e-5;
    move |uv| {
        let slope = |axis: DVec2| (height(uv + axis * STEP) - height(uv)) / STEP;
        normal(DVec3::new(-slope(DVec2::X), slope(DVec2::Y), 1.0).normalize())
    }
}

/// Rises smoothly from 0 at `low` to 1 at `high`.
pub(crate) fn ramp(low: f64, high: f64, value: f64) -> f64 {
    let t = ((value - low) / (high - low)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Where `uv` lies in its cell of a grid, from −1 to 1.
pub(crate) fn in_cell(uv: DVec2, cells: f64) -> DVec2 {
    (uv * cells).fract_gl() * 2.0 - 1.0
}

/// 1 in the middle of each cell of a grid, and 0 between them.
pub(crate) fn studs(uv: DVec2, cells: f64) -> f64 {
    ramp(0.8, 0.1, in_cell(uv, cells).length())
}

/// 1 on each square tile of a grid, and 0 in the joints.
pub(crate) fn tiles(uv: DVec2, cells: f64) -> f64 {
    ramp(0.98, 0.74, in_cell(uv, cells).abs().max_element())
}

/// Whether `uv` lies on a light square of a chequerboard.
pub(crate) fn chequer(uv: DVec2, cells: f64) -> bool {
    (uv * cells).floor().element_sum() % 2.0 == 0.0
}
