fn visibility_term(at: Shading) -> f32 {
    return visibility(scene.conventions.visibility, at.n_dot_l, at.n_dot_v, at.roughness, at.alpha);
}
