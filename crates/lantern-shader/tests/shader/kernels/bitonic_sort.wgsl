const WIDTH = 128u;
@group(0) @binding(0) var<storage> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;
var<workgroup> keys: array<u32, WIDTH>;

// Batcher 1968.
@compute @workgroup_size(WIDTH)
fn main(@builtin(local_invocation_index) local: u32) {
    var key = 0xffffffffu;
    if local < arrayLength(&input) { // guard:input
        key = input[local]; // at:input
    } // guard:input
    for (var run = 2u; run <= WIDTH; run *= 2) {
        for (var stride = run / 2; stride > 0; stride /= 2) {
            keys[local] = key; // at:written at:read
            workgroupBarrier(); // guard:written
            let other = keys[local ^ stride]; // at:written at:read
            workgroupBarrier(); // guard:read
            let keeps_least = ((local & run) == 0) == ((local & stride) == 0);
            key = select(max(key, other), min(key, other), keeps_least);
        }
    }
    if local >= arrayLength(&output) { return; } // guard:output
    output[local] = key; // at:output
}
