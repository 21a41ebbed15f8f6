@vertex
fn vs(@location(0) corner: vec2f) -> @builtin(position) vec4f {
    return vec4f(0.5 * corner, 0.0, 1.0);
}

@fragment
fn fs(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(uv, sqrt(uv.x - 0.1), 1.0);
}

fn ease(x: f32) -> f32 {
    return x * x * (3.0 - 2.0 * x);
}
