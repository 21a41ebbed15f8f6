const WIDTH = 128u;
@group(0) @binding(0) var<storage> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;
var<workgroup> sums: array<u32, WIDTH>;

// Hillis and Steele 1986.
@compute @workgroup_size(WIDTH)
fn main(@builtin(local_invocation_index) local: u32) {
    var sum = input[min(local, arrayLength(&input) - 1)];
    for (var stride = 1u; stride < WIDTH; stride *= 2) {
        sums[local] = sum; // at:written at:read
        workgroupBarrier(); // guard:written
        if local >= stride { // guard:start
            sum += sums[local - stride]; // at:written at:read at:start
        } // guard:start
        workgroupBarrier(); // guard:read
    }
    if local >= arrayLength(&output) { return; } // guard:end
    output[local] = sum; // at:end
}
