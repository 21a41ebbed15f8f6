alias Real = f32;
const WIDTH = 32u;
@group(0) @binding(0) var<uniform> columns: u32;
@group(0) @binding(1) var<storage> input: array<Real>;
@group(0) @binding(2) var<storage, read_write> output: array<Real>;
var<workgroup> partial: array<Real, WIDTH>;

@compute @workgroup_size(WIDTH)
fn main(@builtin(local_invocation_index) local: u32, @builtin(workgroup_id) row: vec3u) {
    let index = row.x * columns + local;
    let logit = input[row.x * columns + min(local, columns - 1)];
    partial[local] = logit; // at:logits
    workgroupBarrier(); // guard:logits
    var largest = logit;
    for (var k = 0u; k < columns; k++) { largest = max(largest, partial[k]); } // at:logits at:largest
    workgroupBarrier(); // guard:largest
    let weight = exp(logit - largest);
    partial[local] = weight; // at:largest at:weights
    workgroupBarrier(); // guard:weights
    var sum = Real();
    for (var k = 0u; k < columns; k++) { sum += partial[k]; } // at:weights
    if local >= columns { return; } // guard:end
    output[index] = weight / sum; // at:end
}
