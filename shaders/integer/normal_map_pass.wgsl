// The normal-map pass: the shading normal as a colour, (N + 1) 255 / 2.

fn shade(fragment: Fragment) -> vec3u {
    return plain_codes(times(add3(shading_normal(fragment), Vec3(ONE)), 255 * HALF));
}
