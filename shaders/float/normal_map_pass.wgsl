// The normal-map pass: the shading normal as a colour.

fn shade(fragment: Fragment) -> vec3f {
    return shading_normal(fragment) * 0.5 + 0.5;
}
