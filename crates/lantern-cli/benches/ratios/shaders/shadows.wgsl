// Percentage-closer shadows: 32 filtered reads on a spiral, each compared with the receiver's depth.
const TAPS = 32;
const RADIUS = 0.03;
const GOLDEN_ANGLE = 2.39996323;

@group(0) @binding(0) var depths: texture_2d<f32>;
@group(0) @binding(1) var depths_sampler: sampler;

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    let receiver = 0.3 + 0.4 * uv.y;
    var lit = 0.0;
    for (var tap = 0; tap < TAPS; tap++) {
        let angle = GOLDEN_ANGLE * f32(tap);
        let reach = RADIUS * sqrt((f32(tap) + 0.5) / f32(TAPS));
        let at = uv + reach * vec2f(cos(angle), sin(angle));
        if textureSampleLevel(depths, depths_sampler, at, 0.0).r > receiver {
            lit += 1.0;
        }
    }
    return vec4f(mix(vec3f(0.1, 0.12, 0.2), vec3f(1.0, 0.95, 0.8), lit / f32(TAPS)), 1.0);
}
