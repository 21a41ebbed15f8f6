// The terms of the classic BRDF, each step in the reference's order.

// 0.0001, rounded down.
const MIN_N_DOT_V: Q16 = 6;

struct Surface {
    base_color: Vec3,
    metallic: Q16,
    roughness: Q16,
    alpha: Q16,
    n_dot_v: Q16,
}

// V as G over 4 n.l n.v, since classic divides last.
struct Ratio {
    numerator: Q16,
    divisor: Q16,
}

// GGX (Walter et al. 2007). It divides by t twice because t squared underflows.
fn textbook_distribution(alpha2: Q16, n_dot_h: Q16) -> Q16 {
    let t = add(mul(squared(n_dot_h), alpha2 - ONE), ONE);
    return div(div(alpha2, t), mul(t, scene.conventions.distribution_divisor));
}

// R(c), from which both of Smith's terms for GGX are built.
fn smith_root(alpha2: Q16, cosine: Q16) -> Q16 {
    return root(add(alpha2, mul(complement(alpha2), squared(cosine))));
}

// The R(c) of the scene's visibility term.
fn model_root(surface: Surface, cosine: Q16) -> Q16 {
    switch scene.conventions.visibility {
        case SCHLICK: { return lerp(cosine, ONE, surface.alpha); }
        case SCHLICK_REMAPPED: { return lerp(cosine, ONE, squared(surface.roughness + ONE) >> 2u); }
        case UNMASKED: { return cosine; }
        default: { return smith_root(squared(surface.alpha), cosine); }
    }
}

// G1(c) = 2c / (c + R(c)).
fn masking(cosine: Q16, cosine_root: Q16) -> Q16 {
    return div(add(cosine, cosine), add(cosine, cosine_root));
}

fn visibility(surface: Surface, n_dot_l: Q16) -> Ratio {
    let n_dot_v = surface.n_dot_v;
    let light_root = model_root(surface, n_dot_l);
    let view_root = model_root(surface, n_dot_v);
    if scene.conventions.visibility == HEIGHT_CORRELATED {
        let sum = add(mul(n_dot_v, light_root), mul(n_dot_l, view_root));
        return Ratio(div(ONE, add(sum, sum)), ONE);
    }
    let g = mul(masking(n_dot_v, view_root), masking(n_dot_l, light_root));
    return Ratio(g, mul(mul(n_dot_l, n_dot_v), 4 * ONE));
}

// (1 - v.h)^5 (Schlick 1994).
fn schlick_weight(v_dot_h: Q16) -> Q16 {
    let c = max(complement(v_dot_h), 0);
    return mul(squared(squared(c)), c);
}

fn fresnel(f0: Vec3, weight: Q16) -> Vec3 {
    return add3(f0, times(ONE - f0, weight));
}

// D V F, or 0 where the divisor is.
fn specular(d: Q16, v: Ratio, f: Vec3) -> Vec3 {
    return select(Vec3(0), over(times(f, mul(d, v.numerator)), v.divisor), v.divisor > 0);
}

fn brdf(surface: Surface, d: Q16, v: Ratio, grazing: Q16) -> Vec3 {
    let f = fresnel(Vec3(scene.conventions.dielectric_f0), grazing).x;
    let diffuse = over(times(surface.base_color, complement(f)), scene.conventions.diffuse_divisor);
    let dielectric = add3(diffuse, Vec3(specular(d, v, Vec3(f)).x));
    let metal = specular(d, v, fresnel(surface.base_color, grazing));
    return add3(times(dielectric, complement(surface.metallic)), times(metal, surface.metallic));
}
