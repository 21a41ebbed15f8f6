@group(0) @binding(0) var<uniform> gain: f32;

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(uv * gain * 0.5, 0.25, 1.0);
}
