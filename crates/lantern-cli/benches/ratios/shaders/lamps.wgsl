// A rippled, glossy sheet under a ring of lamps, with a tone curve.
const LAMPS = 8u;

fn fresnel(cosine: f32) -> f32 {
    return 0.04 + 0.96 * pow(1.0 - saturate(cosine), 5.0);
}

// GGX's distribution, with Kelemen's visibility.
fn highlight(n_dot_h: f32, l_dot_h: f32, roughness: f32) -> f32 {
    let alpha = roughness * roughness;
    let spread = n_dot_h * n_dot_h * (alpha * alpha - 1.0) + 1.0;
    let distribution = alpha * alpha / (3.14159265 * spread * spread);
    return distribution * fresnel(l_dot_h) * 0.25 / (l_dot_h * l_dot_h);
}

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    let place = vec3f(2.0 * uv - 1.0, 0.0);
    let normal = normalize(vec3f(0.2 * sin(3.0 * place.xy), 1.0));
    let to_eye = normalize(vec3f(0.0, 0.0, 3.0) - place);
    var light = vec3f(0.02);
    for (var lamp = 0u; lamp < LAMPS; lamp++) {
        let share = f32(lamp) / f32(LAMPS);
        let angle = 6.2831853 * (share - 0.5);
        let offset = vec3f(cos(angle), sin(angle), 0.8) - place;
        let to_lamp = normalize(offset);
        let halfway = normalize(to_lamp + to_eye);
        let gloss = highlight(saturate(dot(normal, halfway)), dot(to_lamp, halfway), 0.4);
        let color = mix(vec3f(1.0, 0.4, 0.1), vec3f(0.1, 0.5, 1.0), share);
        light += color * (0.2 + gloss) * saturate(dot(normal, to_lamp)) / dot(offset, offset);
    }
    return vec4f(pow(light / (1.0 + light), vec3f(1.0 / 2.2)), 1.0);
}
