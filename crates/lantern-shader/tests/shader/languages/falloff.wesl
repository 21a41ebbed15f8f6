fn falloff(x: f32) -> f32 {
    return saturate(pow(x, 2.5));
}
