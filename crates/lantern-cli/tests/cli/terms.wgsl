// glTF's terms, joined after a file that holds `PI` and `ggx`.

fn smith(n_dot_v: f32, n_dot_l: f32, alpha2: f32) -> f32 {
    let cosines = max(vec2f(n_dot_v, n_dot_l), vec2f(1e-5));
    return 0.5 / dot(cosines.yx, sqrt(alpha2 + (1.0 - alpha2) * cosines * cosines));
}

fn schlick(f0: vec3f, v_dot_h: f32, power: f32) -> vec3f {
    return mix(f0, vec3f(1.0), pow(saturate(1.0 - v_dot_h), power));
}

// `lobe` is D·V.
fn surface(lobe: f32, v_dot_h: f32, color: vec3f, metallic: f32, dielectric_f0: f32) -> vec3f {
    let dielectric = mix(color / PI, vec3f(lobe), schlick(vec3f(dielectric_f0), v_dot_h, 5.0));
    return mix(dielectric, lobe * schlick(color, v_dot_h, 5.0), metallic);
}

fn bend(local: vec3f, frame: mat3x3f, scale: f32) -> vec3f {
    return normalize(frame * vec3f(local.xy * scale, local.z));
}

fn from_two_channels(texel: vec3f) -> vec3f {
    let xy = 2.0 * texel.xy - 1.0;
    return vec3f(xy, sqrt(saturate(1.0 - dot(xy, xy))));
}
