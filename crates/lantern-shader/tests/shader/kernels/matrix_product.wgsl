const TILE = 8u;
struct Sides { rows: u32, inner: u32, columns: u32 }
@group(0) @binding(0) var<uniform> sides: Sides;
@group(0) @binding(1) var<storage> left: array<f32>;
@group(0) @binding(2) var<storage> right: array<f32>;
@group(0) @binding(3) var<storage, read_write> output: array<f32>;
var<workgroup> left_tile: array<array<f32, TILE>, TILE>;
var<workgroup> right_tile: array<array<f32, TILE>, TILE>;

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u) {
    var sum = 0.0;
    for (var start = 0u; start < sides.inner; start += TILE) {
        var pair = vec2f();
        if start + local.x < sides.inner { // guard:left
            pair.x = left[min(id.y, sides.rows - 1) * sides.inner + start + local.x]; // at:left
        } // guard:left
        if start + local.y < sides.inner { // guard:right
            pair.y = right[(start + local.y) * sides.columns + min(id.x, sides.columns - 1)]; // at:right
        } // guard:right
        left_tile[local.y][local.x] = pair.x; // at:filled at:used
        right_tile[local.y][local.x] = pair.y; // at:filled at:used
        workgroupBarrier(); // guard:filled
        for (var k = 0u; k < TILE; k++) {
            sum += left_tile[local.y][k] * right_tile[k][local.x]; // at:filled at:used
        }
        workgroupBarrier(); // guard:used
    }
    if id.y >= sides.rows { return; } // guard:row
    if id.x >= sides.columns { return; } // guard:column
    output[id.y * sides.columns + id.x] = sum; // at:row at:column
}
