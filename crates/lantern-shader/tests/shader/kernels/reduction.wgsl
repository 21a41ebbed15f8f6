const WIDTH = 64u;
@group(0) @binding(0) var<storage> input: array<f32>;
@group(0) @binding(1) var<storage, read_write> output: array<f32>;
var<workgroup> sums: array<f32, WIDTH>;

@compute @workgroup_size(WIDTH)
fn main(@builtin(local_invocation_index) local: u32, @builtin(workgroup_id) group: vec3u) {
    let index = group.x * WIDTH + local;
    if index < arrayLength(&input) { // guard:end
        sums[local] = input[index]; // at:end at:filled
    } // guard:end
    workgroupBarrier(); // guard:filled
    for (var stride = WIDTH / 2; stride > 0; stride /= 2) {
        if local < stride {
            sums[local] += sums[local + stride]; // at:filled at:step
        }
        workgroupBarrier(); // guard:step
    }
    if local == 0 { output[group.x] = sums[0]; }
}
