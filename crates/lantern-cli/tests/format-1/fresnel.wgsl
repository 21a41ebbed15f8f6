fn schlick(f0: vec3f, v_dot_h: f32) -> vec3f {
    return mix(f0, vec3f(1.0), pow(saturate(1.0 - v_dot_h), POWER));
}
