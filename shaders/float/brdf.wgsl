// The terms of glTF's metallic-roughness BRDF.

// Keeps the visibility term finite at a silhouette.
const MIN_N_DOT_V = 1e-4;

// One light at one point. A case's `call` sees these names.
struct Shading {
    n: vec3f,
    v: vec3f,
    l: vec3f,
    h: vec3f,
    n_dot_v: f32,
    n_dot_l: f32,
    n_dot_h: f32,
    v_dot_h: f32,
    l_dot_h: f32,
    roughness: f32,
    alpha: f32,
    alpha2: f32,
}

fn shading(n: vec3f, v: vec3f, l: vec3f, given_roughness: f32) -> Shading {
    let h = normalised(l + v);
    let roughness = clamp(given_roughness, scene.conventions.least_roughness, 1.0);
    let alpha = roughness * select(1.0, roughness, scene.conventions.square_roughness != 0u);
    let n_dot_v = max(dot(n, v), MIN_N_DOT_V);
    let n_dot_l = max(dot(n, l), 0.0);
    return Shading(n, v, l, h, n_dot_v, n_dot_l, dot(n, h), dot(v, h), dot(l, h), roughness, alpha, alpha * alpha);
}

// GGX (Walter et al. 2007), with 1 - (n.h)^2 taken from |n x h|^2, which does not cancel at the peak.
fn stable_distribution(n: vec3f, h: vec3f, n_dot_h: f32, alpha: f32) -> f32 {
    let sine = cross(n, h);
    let scaled_cosine = alpha * n_dot_h;
    let ratio = alpha / max(dot(sine, sine) + scaled_cosine * scaled_cosine, 1e-12);
    return ratio * ratio / scene.conventions.distribution_divisor;
}

// R(c), from which both of Smith's terms for GGX are built.
fn smith_root(alpha2: f32, cosine: f32) -> f32 {
    return sqrt(alpha2 + (1.0 - alpha2) * cosine * cosine);
}

// G / (4 n.l n.v), fused so that nothing divides by a cosine.
fn visibility(model: u32, n_dot_l: f32, n_dot_v: f32, roughness: f32, alpha: f32) -> f32 {
    let cosines = vec2f(n_dot_l, n_dot_v);
    var roots = vec2f(smith_root(alpha * alpha, n_dot_l), smith_root(alpha * alpha, n_dot_v));
    if model == HEIGHT_CORRELATED {
        return 0.5 / dot(cosines.yx, roots);
    } else if model == SCHLICK {
        roots = mix(cosines, vec2f(1.0), alpha);
    } else if model == SCHLICK_REMAPPED {
        roots = mix(cosines, vec2f(1.0), 0.25 * (roughness + 1.0) * (roughness + 1.0));
    } else if model == UNMASKED {
        roots = cosines;
    }
    let sums = cosines + roots;
    return 1.0 / max(sums.x * sums.y, 1e-12);
}

// (1 - v.h)^5 (Schlick 1994).
fn schlick_weight(v_dot_h: f32) -> f32 {
    let c = max(1.0 - v_dot_h, 0.0);
    return (c * c) * (c * c) * c;
}

fn fresnel(f0: vec3f, weight: f32) -> vec3f {
    return f0 + (1.0 - f0) * weight;
}
