fn sample_term(tex: texture_2d<f32>, samp: sampler, uv: vec2f, lod: f32) -> vec4f {
    return own_call(tex, samp, uv, lod);
}
