// The softmax of each row of SIDE values. A workgroup finds its row's maximum and sum as trees.
const SIDE = 1024u;
const THREADS = 256u;

@group(0) @binding(0) var<storage> logits: array<f32>;
@group(0) @binding(1) var<storage, read_write> shares: array<f32>;

var<workgroup> partial: array<f32, THREADS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let row = group.x * SIDE;

    var most = logits[row + thread];
    for (var column = thread + THREADS; column < SIDE; column += THREADS) {
        most = max(most, logits[row + column]);
    }
    partial[thread] = most;
    workgroupBarrier();
    for (var half = THREADS / 2u; half > 0u; half /= 2u) {
        if thread < half {
            partial[thread] = max(partial[thread], partial[thread + half]);
        }
        workgroupBarrier();
    }
    most = partial[0];
    workgroupBarrier();

    var sum = 0.0;
    for (var column = thread; column < SIDE; column += THREADS) {
        sum += exp(logits[row + column] - most);
    }
    partial[thread] = sum;
    workgroupBarrier();
    for (var half = THREADS / 2u; half > 0u; half /= 2u) {
        if thread < half {
            partial[thread] += partial[thread + half];
        }
        workgroupBarrier();
    }

    for (var column = thread; column < SIDE; column += THREADS) {
        shares[row + column] = exp(logits[row + column] - most) / partial[0];
    }
}
