// The filter pass: the base colour map as it is sampled, encoded again if it was decoded.

fn shade(fragment: Fragment) -> vec3f {
    let texel = base_color_texel(fragment).rgb;
    if is_srgb(BASE_COLOR) {
        return srgb_encode(texel);
    }
    return texel;
}
