// What every pass knows of the scene. `Number` is f32 in the float passes, Q16.16 in the integer twin.

const SCREEN = 0u;
const SPHERE = 1u;
const MESH = 2u;
const MODEL = 3u;

const BASE_COLOR = 0u;
const NORMAL = 1u;
const METALLIC_ROUGHNESS = 2u;
const OCCLUSION = 3u;
const EMISSIVE = 4u;

const HEIGHT_CORRELATED = 0u;
const SEPARABLE = 1u;
const SCHLICK = 2u;
const SCHLICK_REMAPPED = 3u;
const UNMASKED = 4u;

override SHAPE: u32;
// One bit for each slot: whether it has a map, whether that is sRGB, and whether its lod is given.
override MAPS: u32;
override SRGB_MAPS: u32;
override GIVEN_LODS: u32;

// The choices that renderers make silently. A negative case differs only in these.
struct Conventions {
    normal_signs: vec2<Number>,
    normal_gain: Number,
    normal_bias: Number,
    texel_centre: Number,
    lod_bias: Number,
    diffuse_divisor: Number,
    distribution_divisor: Number,
    fresnel_weight: Number,
    dielectric_f0: Number,
    least_roughness: Number,
    visibility: u32,
    roughness_channel: u32,
    metallic_channel: u32,
    perspective: u32,
    truncate_indices: u32,
    renormalise: u32,
    transpose_frame: u32,
    use_tangent_sign: u32,
    square_roughness: u32,
    rebuild_z: u32,
}

struct Scene {
    tangent: vec3<Number>,
    width: u32,
    bitangent: vec3<Number>,
    height: u32,
    normal: vec3<Number>,
    light_count: u32,
    ambient: vec3<Number>,
    exposure: Number,
    conventions: Conventions,
    // Which step of a pixel `note` keeps.
    @align(16) probe: u32,
}

struct Light {
    direction: vec3<Number>,
    intensity: Number,
    color: vec3<Number>,
}

struct Map {
    u_row: vec3<Number>,
    lod: Number,
    v_row: vec3<Number>,
    // The longer side of a pixel's footprint on a screen or a sphere, for the integer twin.
    footprint: Number,
    size: vec2u,
    wrap: vec2u,
    last_level: u32,
    uv_set: u32,
    bilinear: u32,
    magnify_bilinear: u32,
    blends_mips: u32,
    // Where its levels start in the integer twin's `texels`.
    first_texel: u32,
}

struct Material {
    base_color: vec3<Number>,
    alpha: Number,
    emissive: vec3<Number>,
    alpha_cutoff: Number,
    metallic: Number,
    roughness: Number,
    normal_scale: Number,
    occlusion_strength: Number,
    maps: array<Map, 5>,
    back_face: u32,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var<storage> lights: array<Light>;
@group(1) @binding(0) var<uniform> material: Material;

fn has_map(slot: u32) -> bool {
    return (MAPS & (1u << slot)) != 0u;
}

fn is_srgb(slot: u32) -> bool {
    return (SRGB_MAPS & (1u << slot)) != 0u;
}

fn has_given_lod(slot: u32) -> bool {
    return (GIVEN_LODS & (1u << slot)) != 0u;
}

// One triangle that covers the picture.
@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}
