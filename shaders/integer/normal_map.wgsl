// Normal mapping.

fn shading_normal(fragment: Fragment) -> Vec3 {
    var n = fragment.normal;
    if has_map(NORMAL) {
        n = to_world(orient(decode(sample_map(NORMAL, fragment)), material.normal_scale), fragment);
    }
    note(STEP_NORMAL, n);
    return n;
}

fn decode(codes: Vec3) -> Vec3 {
    return over(times(codes, scene.conventions.normal_gain), 255 * ONE) + scene.conventions.normal_bias;
}

fn orient(decoded: Vec3, scale: Q16) -> Vec3 {
    let signs = scene.conventions.normal_signs;
    return renormalise(mul3(decoded, Vec3(mul(scale, signs.x), mul(scale, signs.y), ONE)));
}

fn to_world(local: Vec3, frame: Fragment) -> Vec3 {
    let across = add3(times(frame.tangent, local.x), times(frame.bitangent, local.y));
    var world = add3(across, times(frame.normal, local.z));
    if scene.conventions.transpose_frame != 0u {
        world = Vec3(dot3(frame.tangent, local), dot3(frame.bitangent, local), dot3(frame.normal, local));
    }
    return renormalise(world);
}

fn renormalise(n: Vec3) -> Vec3 {
    return select(n, normalised(n), scene.conventions.renormalise != 0u);
}
