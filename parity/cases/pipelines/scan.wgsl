// Running sums in three passes: within each block, over the blocks' totals, and then both together.
const BLOCK = 64u;

@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;
@group(0) @binding(2) var<storage, read_write> totals: array<u32>;

var<workgroup> partial: array<u32, BLOCK>;

// The sum of what this lane and those before it bring.
fn scan(lane: u32, own: u32) -> u32 {
    var sum = own;
    for (var reach = 1u; reach < BLOCK; reach *= 2u) {
        partial[lane] = sum;
        workgroupBarrier();
        if lane >= reach {
            sum += partial[lane - reach];
        }
        workgroupBarrier();
    }
    return sum;
}

@compute @workgroup_size(BLOCK)
fn within(@builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) block: vec3u) {
    let index = block.x * BLOCK + lane;
    var own = 0u;
    if index < arrayLength(&values) {
        own = values[index];
    }
    let sum = scan(lane, own);
    if index < arrayLength(&sums) {
        sums[index] = sum;
    }
    if lane == BLOCK - 1u {
        totals[block.x] = sum;
    }
}

// Leaves in each total the sum of those before it.
@compute @workgroup_size(BLOCK)
fn across(@builtin(local_invocation_index) lane: u32) {
    var own = 0u;
    if lane < arrayLength(&totals) {
        own = totals[lane];
    }
    let before = scan(lane, own) - own;
    if lane < arrayLength(&totals) {
        totals[lane] = before;
    }
}

@compute @workgroup_size(BLOCK)
fn add(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&sums) {
        sums[id.x] += totals[id.x / BLOCK];
    }
}
