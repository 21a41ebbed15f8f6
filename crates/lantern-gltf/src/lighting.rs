//! The lights under which a model is judged when its case names none.

use glam::DVec3;
use lantern_core::{Light, Scene};

use crate::camera::Eye;
use crate::number::q16;

/// Direction in the eye's space, colour and intensity. The colours differ, so that a normal that
/// tilts the wrong way changes hue even where it keeps its brightness.
const LIGHTS: [([f64; 3], [f64; 3], f64); 3] = [
    // The key, from the upper left: bumps show, and metals have a highlight.
    ([-0.6, 0.65, -0.7], [1.0, 0.95, 0.86], 2.1),
    // The fill, from the lower right.
    ([0.75, -0.25, -0.7], [0.72, 0.84, 1.0], 0.7),
    // The rim, from above and behind: Fresnel and masking show at grazing angles.
    ([0.55, 0.6, 0.55], [1.0, 1.0, 1.0], 1.2),
];

/// Shows occlusion maps, and the colour of metals away from their highlights.
const AMBIENT: f64 = 0.18;

pub(crate) fn light(scene: &mut Scene, eye: &Eye) {
    let light = |(direction, color, intensity): ([f64; 3], [f64; 3], f64)| Light {
        direction: (eye.axes * DVec3::from(direction).normalize()).to_array().map(q16),
        color: color.map(q16),
        intensity: q16(intensity),
    };
    scene.lights = LIGHTS.map(light).into();
    scene.ambient = [q16(AMBIENT); 3];
}
