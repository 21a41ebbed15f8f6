//! What the software adapters draw against the specifications. No range should allow for that.
//!
//! <https://docs.vulkan.org/spec/latest/chapters/primsrast.html#primsrast-polygons-basic>

use lantern_sampling::Compare;
use lantern_shader::Topology;

use super::scene::Scene;

/// Whether an adapter has no known defect that the scene may show.
pub(super) fn is_sound(id: &str, scene: &Scene) -> bool {
    match id {
        // wgpu leaves OpenGL to take a flat varying from the last corner.
        _ if id.starts_with("gl-") => false,
        _ if id.contains("lavapipe") => !trips_lavapipe(scene),
        _ if id.contains("swiftshader") => !trips_swiftshader(scene),
        _ => true,
    }
}

fn trips_lavapipe(scene: &Scene) -> bool {
    // It divides by the w of the pixel's centre, so that even a constant varies.
    let is_off_centre = scene.state.samples > 1
        && scene.has_perspective()
        && ["perspective, centroid", "perspective, sample"].iter().any(|it| scene.interpolates(it));
    // Its clipper measures a linear varying's share along x, even of an edge that runs along y.
    let clips_linear = scene.interpolates("linear") && scene.may_be_clipped();
    is_off_centre || clips_linear
}

fn trips_swiftshader(scene: &Scene) -> bool {
    // It too divides by the w of the pixel's centre.
    let is_off_centre =
        scene.is_per_sample() && scene.has_perspective() && scene.interpolates("perspective");
    // It takes a sample's depth at its mirror image in the pixel.
    let compares_depths =
        scene.state.depth.is_some_and(|it| !matches!(it.compare, Compare::Always | Compare::Never));
    // It projects corners before it clips them, and to 32-bit integers.
    let overflows = scene.corners().any(|[x, y, _, w]| x.abs().max(y.abs()) > 1e5 * w.abs());
    // And it turns a line over if an end lies behind the eye, so that nothing of it is drawn.
    let loses_lines = matches!(scene.geometry.topology, Topology::LineList | Topology::LineStrip)
        && scene.corners().any(|it| it[3] <= 0.0);
    scene.state.samples > 1 && (is_off_centre || compares_depths) || overflows || loses_lines
}
