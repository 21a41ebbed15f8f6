// What a pixel sees of a screen or a sphere, and the entry points that shade it.

struct Fragment {
    uv: vec2<Q16>,
    tangent: Vec3,
    bitangent: Vec3,
    normal: Vec3,
    covered: bool,
}

fn on_screen_or_sphere(pixel: vec2u) -> Fragment {
    let s = div(from_whole(pixel.x) + HALF, from_whole(scene.width));
    let t = div(from_whole(pixel.y) + HALF, from_whole(scene.height));
    if SHAPE == SCREEN {
        return Fragment(vec2(s, t), normalised(scene.tangent), normalised(scene.bitangent), normalised(scene.normal), true);
    }
    let x = 2 * s - ONE;
    let y = ONE - 2 * t;
    let z_squared = complement(squared(x) + squared(y));
    let normal = Vec3(x, y, root(z_squared));
    let tangent = normalised(Vec3(normal.z, 0, -x));
    return Fragment(vec2(s, t), tangent, cross3(normal, tangent), normal, z_squared > 0);
}

// The whole codes of values that run from 0 to 255.
fn plain_codes(color: Vec3) -> vec3u {
    return vec3u(clamp(color, Vec3(0), Vec3(255 * ONE))) >> vec3u(16u);
}

@fragment
fn draw_flat(@builtin(position) position: vec4f) -> @location(0) vec4u {
    let fragment = on_screen_or_sphere(vec2u(position.xy));
    return select(vec4u(0u), vec4u(shade(fragment), 255u), fragment.covered);
}

@fragment
fn probe_flat(@builtin(position) position: vec4f) -> @location(0) vec4u {
    let fragment = on_screen_or_sphere(vec2u(position.xy));
    _ = shade(fragment);
    return select(vec4u(0u), probed_bits(), fragment.covered);
}
