// Normal mapping.

fn shading_normal(fragment: Fragment) -> vec3f {
    var n = fragment.normal;
    if has_map(NORMAL) {
        let texel = sample_map(NORMAL, normal_texture, normal_sampler, fragment).rgb;
        n = normal_term(texel, fragment.tangent, fragment.bitangent, n, material.normal_scale);
    }
    n = select(n, -n, material.back_face != 0u);
    note(STEP_NORMAL, n);
    return n;
}

fn decode(texel: vec3f) -> vec3f {
    let decoded = texel * scene.conventions.normal_gain + scene.conventions.normal_bias;
    let rebuilt = sqrt(max(1.0 - dot(decoded.xy, decoded.xy), 0.0));
    return vec3f(decoded.xy, select(decoded.z, rebuilt, scene.conventions.rebuild_z != 0u));
}

fn orient(decoded: vec3f, scale: f32) -> vec3f {
    return renormalise(vec3f(decoded.xy * scale * scene.conventions.normal_signs, decoded.z));
}

fn to_world(local: vec3f, frame: mat3x3f) -> vec3f {
    return renormalise(select(frame * local, local * frame, scene.conventions.transpose_frame != 0u));
}

fn renormalise(n: vec3f) -> vec3f {
    return select(n, normalised(n), scene.conventions.renormalise != 0u);
}
