// Hills that fill the view and hide each other, lit and textured.
@group(0) @binding(0) var ground: texture_2d<f32>;
@group(0) @binding(1) var ground_sampler: sampler;

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) to_eye: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
}

@vertex
fn place(@location(0) position: vec3f, @location(1) normal: vec3f) -> Surface {
    let to_eye = vec3f(0.0, 3.0, 3.5) - position;
    let up = dot(to_eye, vec3f(0.0, -0.6, 0.8));
    let depth = dot(to_eye, vec3f(0.0, 0.8, 0.6));
    let clip = vec4f(-1.6 * to_eye.x, 2.8 * up, 1.05 * (depth - 0.5), depth);
    return Surface(clip, to_eye, normal, position.xz * 0.25);
}

@fragment
fn shade(surface: Surface) -> @location(0) vec4f {
    let base = textureSample(ground, ground_sampler, surface.uv).rgb;
    let normal = normalize(surface.normal);
    let to_sun = vec3f(-0.48, 0.8, -0.36);
    let gloss = pow(max(dot(normal, normalize(to_sun + normalize(surface.to_eye))), 1e-4), 16.0);
    return vec4f(base * (0.2 + 0.7 * max(dot(normal, to_sun), 0.0)) + 0.1 * gloss, 1.0);
}
