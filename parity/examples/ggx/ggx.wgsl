const PI = 3.14159265;

// The GGX distribution. |n x h|^2 stands for 1 - (n.h)^2, which would cancel at the highlight.
fn ggx(n: vec3f, h: vec3f, alpha: f32) -> f32 {
    let n_cross_h = cross(n, h);
    let a = alpha * dot(n, h);
    let k = alpha / (dot(n_cross_h, n_cross_h) + a * a);
    return k * k / PI;
}
