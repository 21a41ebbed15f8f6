// Keeps one step on the way to a pixel, for `lantern explain`. Pictures are drawn without it.

override PROBING: bool;

// Add a slot to the first two, and twice a light's index to the last two.
const STEP_UV_AND_LOD = 0u;
const STEP_TEXEL = 5u;
const STEP_NORMAL = 10u;
const STEP_BASE_COLOR = 11u;
const STEP_SURFACE = 12u;
const STEP_COSINES = 13u;
const STEP_TERMS = 14u;

var<private> probed: vec3<Number>;

fn note(step: u32, value: vec3<Number>) {
    if PROBING {
        if step == scene.probe {
            probed = value;
        }
    }
}

fn probed_bits() -> vec4u {
    return vec4u(bitcast<vec3u>(probed), 1u);
}
