// Next to no work, so that only the size of its buffers counts.
const SIDE = 64u;

@group(0) @binding(0) var<storage> values: array<f32>;
@group(0) @binding(1) var<storage, read_write> scaled: array<f32>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) at: vec3u) {
    scaled[at.y * SIDE + at.x] = 0.3 * values[at.y * SIDE + at.x] + 1.0;
}
