// A textured model in the light of one lamp.
struct Camera {
    clip_from_world: mat4x4f,
    eye: vec3f,
}

struct Lamp {
    position: vec3f,
    shininess: f32,
    color: vec3f,
    ambient: f32,
}

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<uniform> lamp: Lamp;
@group(0) @binding(2) var albedo: texture_2d<f32>;
@group(0) @binding(3) var albedo_sampler: sampler;

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
}

@vertex
fn place(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) uv: vec2f) -> Surface {
    return Surface(camera.clip_from_world * vec4f(position, 1.0), position, normal, uv);
}

@fragment
fn shade(surface: Surface) -> @location(0) vec4f {
    let base = textureSample(albedo, albedo_sampler, surface.uv).rgb;
    let normal = normalize(surface.normal);
    let to_lamp = normalize(lamp.position - surface.world);
    let half_way = normalize(to_lamp + normalize(camera.eye - surface.world));
    let diffuse = max(dot(normal, to_lamp), 0.0);
    let gloss = pow(max(dot(normal, half_way), 1e-4), lamp.shininess);
    return vec4f(base * lamp.ambient + (base + 0.3 * gloss) * diffuse * lamp.color, 1.0);
}
