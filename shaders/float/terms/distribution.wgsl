fn distribution_term(at: Shading) -> f32 {
    return stable_distribution(at.n, at.h, at.n_dot_h, at.alpha);
}
