// The filter pass: the base colour map as it is sampled.

fn shade(fragment: Fragment) -> vec3u {
    return plain_codes(sample_map(BASE_COLOR, fragment));
}
