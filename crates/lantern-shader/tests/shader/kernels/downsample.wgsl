@group(0) @binding(0) var input: texture_2d<f32>;
@group(0) @binding(1) var output: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var sum = vec4f();
    for (var corner = 0u; corner < 4; corner++) {
        sum += textureLoad(input, 2 * id.xy + vec2(corner % 2, corner / 2), 0);
    }
    // Past the edge, WGSL drops the store, so nothing needs a guard.
    textureStore(output, id.xy, sum / 4);
}
