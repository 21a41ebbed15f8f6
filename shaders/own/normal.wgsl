fn normal_term(texel: vec3f, tangent: vec3f, bitangent: vec3f, normal: vec3f, scale: f32) -> vec3f {
    return own_call(texel, tangent, bitangent, normal, scale);
}
