// A glowing ball. What is brighter than white is blurred at half the size, and added again.
@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var glow: texture_2d<f32>;
@group(0) @binding(2) var linear: sampler;
@group(0) @binding(3) var<uniform> along: vec2f;

struct Ball {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
}

@vertex
fn place(@location(0) position: vec3f, @location(1) normal: vec3f) -> Ball {
    return Ball(vec4f(0.7 * position.xy, 0.5 - 0.25 * position.z, 1.0), normal);
}

@fragment
fn shine(ball: Ball) -> @location(0) vec4f {
    let facing = max(dot(normalize(ball.normal), vec3f(-0.48, 0.6, 0.64)), 0.0);
    return vec4f(vec3f(0.1, 0.15, 0.3) + vec3f(3.0, 2.0, 1.0) * facing * facing * facing, 1.0);
}

@fragment
fn bright(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(max(textureSampleLevel(source, linear, uv, 0.0).rgb - 1.0, vec3f(0.0)), 1.0);
}

@fragment
fn blur(@location(0) uv: vec2f) -> @location(0) vec4f {
    let weights = array(1.0, 6.0, 15.0, 20.0, 15.0, 6.0, 1.0);
    let step = 2.0 * along / vec2f(textureDimensions(source));
    var sum = vec3f(0.0);
    for (var tap = 0; tap < 7; tap++) {
        sum += weights[tap] * textureSampleLevel(source, linear, uv + f32(tap - 3) * step, 0.0).rgb;
    }
    return vec4f(sum / 64.0, 1.0);
}

@fragment
fn compose(@location(0) uv: vec2f) -> @location(0) vec4f {
    let light = textureSampleLevel(source, linear, uv, 0.0).rgb + textureSampleLevel(glow, linear, uv, 0.0).rgb;
    return vec4f(light / (1.0 + light), 1.0);
}
