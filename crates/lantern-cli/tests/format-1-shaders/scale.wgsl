@group(0) @binding(0) var<storage> given: array<f32>;
@group(0) @binding(1) var<storage, read_write> scaled: array<f32>;
@group(0) @binding(2) var<storage, read_write> signs: array<u32>;

@compute @workgroup_size(8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    scaled[id.x] = 1.5 * given[id.x];
    signs[id.x] = u32(given[id.x] > 0.0);
}
