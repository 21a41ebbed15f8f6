fn fresnel_term(at: Shading, f0: vec3f) -> vec3f {
    return fresnel(f0, schlick_weight(at.v_dot_h) * scene.conventions.fresnel_weight);
}
