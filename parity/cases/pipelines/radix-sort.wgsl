// One digit of a radix sort: count it in each block, turn the counts into places, and move the keys there.
const BLOCK = 64u;
const DIGITS = 16u;

@group(0) @binding(0) var<uniform> shift: u32;
@group(0) @binding(1) var<storage> keys: array<u32>;
@group(0) @binding(2) var<storage, read_write> sorted: array<u32>;
// Digit after digit, and within each block after block.
@group(0) @binding(3) var<storage, read_write> counts: array<u32>;
@group(0) @binding(4) var<storage, read_write> places: array<u32>;

var<workgroup> tally: array<atomic<u32>, DIGITS>;

fn digit_at(index: u32) -> u32 {
    return (keys[index] >> shift) % DIGITS;
}

@compute @workgroup_size(BLOCK)
fn count(
    @builtin(local_invocation_index) lane: u32,
    @builtin(workgroup_id) block: vec3u,
    @builtin(num_workgroups) blocks: vec3u,
) {
    let index = block.x * BLOCK + lane;
    if index < arrayLength(&keys) {
        atomicAdd(&tally[digit_at(index)], 1u);
    }
    workgroupBarrier();
    if lane < DIGITS {
        counts[lane * blocks.x + block.x] = atomicLoad(&tally[lane]);
    }
}

@compute @workgroup_size(BLOCK)
fn place(@builtin(global_invocation_id) id: vec3u) {
    var before = 0u;
    for (var index = 0u; index < id.x; index++) {
        before += counts[index];
    }
    places[id.x] = before;
}

@compute @workgroup_size(BLOCK)
fn scatter(
    @builtin(local_invocation_index) lane: u32,
    @builtin(workgroup_id) block: vec3u,
    @builtin(num_workgroups) blocks: vec3u,
) {
    let index = block.x * BLOCK + lane;
    if index >= arrayLength(&keys) {
        return;
    }
    let digit = digit_at(index);
    var rank = 0u;
    for (var other = index - lane; other < index; other++) {
        rank += u32(digit_at(other) == digit);
    }
    sorted[places[digit * blocks.x + block.x] + rank] = keys[index];
}
