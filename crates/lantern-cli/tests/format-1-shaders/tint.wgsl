struct Look { tint: vec3f, strength: f32 }
@group(0) @binding(0) var<uniform> look: Look;
@group(0) @binding(1) var scene: texture_2d<f32>;
@group(0) @binding(2) var smooth_sampler: sampler;

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    let color = textureSample(scene, smooth_sampler, uv).rgb;
    return vec4f(mix(color, color * look.tint, look.strength * 0.5), 1.0);
}
