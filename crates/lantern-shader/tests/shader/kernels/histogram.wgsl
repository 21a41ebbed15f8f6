const BINS = 16u;
@group(0) @binding(0) var<storage> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<atomic<u32>, BINS>;
var<workgroup> bins: array<atomic<u32>, BINS>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    if id.x < arrayLength(&input) { // guard:end
        atomicAdd(&bins[input[id.x] % BINS], 1u); // at:end at:counted
    } // guard:end
    workgroupBarrier(); // guard:counted
    if local >= BINS { return; } // guard:bin
    atomicAdd(&output[local], atomicLoad(&bins[local])); // at:bin at:counted
}
