fn distribution_term(at: Shading) -> f32 {
    return own_call(
        at.n, at.v, at.l, at.h, at.n_dot_v, at.n_dot_l, at.n_dot_h, at.v_dot_h, at.l_dot_h,
        at.roughness, at.alpha, at.alpha2,
    );
}
