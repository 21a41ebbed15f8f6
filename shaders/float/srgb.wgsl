// IEC 61966-2-1. The passes encode for themselves, because Mesa's sRGB targets misround.

fn srgb_encode(light: vec3f) -> vec3f {
    let clamped = saturate(light);
    let curve = 1.055 * pow(max(clamped, vec3f(0.0031308)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curve, 12.92 * clamped, clamped <= vec3f(0.0031308));
}

fn srgb_decode(code: vec3f) -> vec3f {
    return select(pow((code + 0.055) / 1.055, vec3f(2.4)), code / 12.92, code <= vec3f(0.04045));
}
