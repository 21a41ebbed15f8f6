fn specular_term(at: Shading, f0: vec3f) -> vec3f {
    return distribution_term(at) * visibility_term(at) * fresnel_term(at, f0);
}
