// Boxes on a floor, seen first from the sun and then from the eye.
struct Views {
    sun_from_world: mat4x4f,
    clip_from_world: mat4x4f,
    to_sun: vec3f,
    bias: f32,
}

@group(0) @binding(0) var<uniform> views: Views;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;

struct Box {
    @location(2) centre: vec3f,
    @location(3) reach: vec3f,
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) in_map: vec3f,
    @location(1) @interpolate(flat) normal: vec3f,
}

fn in_world(position: vec3f, box: Box) -> vec4f {
    return vec4f(box.centre + box.reach * position, 1.0);
}

@vertex
fn from_sun(@location(0) position: vec3f, box: Box) -> @builtin(position) vec4f {
    return views.sun_from_world * in_world(position, box);
}

@vertex
fn from_eye(@location(0) position: vec3f, @location(1) normal: vec3f, box: Box) -> Surface {
    let world = in_world(position, box);
    let seen = (views.sun_from_world * world).xyz;
    return Surface(views.clip_from_world * world, vec3f(seen.xy * vec2f(0.5, -0.5) + 0.5, seen.z), normal);
}

@fragment
fn shade(surface: Surface) -> @location(0) vec4f {
    let is_lit = textureSampleCompareLevel(shadow_map, shadow_sampler, surface.in_map.xy, surface.in_map.z - views.bias);
    let light = is_lit * max(dot(surface.normal, views.to_sun), 0.0);
    return vec4f(vec3f(0.1, 0.12, 0.2) + vec3f(0.9, 0.8, 0.6) * light, 1.0);
}
