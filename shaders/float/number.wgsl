alias Number = f32;

// The zero vector stays zero, where `normalize` would give NaN.
fn normalised(v: vec3f) -> vec3f {
    return v * inverseSqrt(max(dot(v, v), 1e-30));
}
