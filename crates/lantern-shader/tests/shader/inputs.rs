//! What is made up, what a case may give, and what it may not.

use lantern_interp::{HazardKind, Options};
use lantern_shader::{DataFile, File, Launch};

use crate::{Case, bounds, narrow_share, passing};

const BLUR: &str = "
    struct Params { resolution: vec2f, radius: i32, tint: vec3f, unused: f32 }
    @group(0) @binding(0) var<uniform> params: Params;
    @group(0) @binding(1) var source: texture_2d<f32>;
    @group(0) @binding(2) var source_sampler: sampler;
    override gain = 0.9;
    @fragment fn blur(@location(0) uv: vec2f) -> @location(0) vec4f {
        var sum = vec3f();
        for (var x = -params.radius; x <= params.radius; x++) {
            sum += textureSampleLevel(source, source_sampler, uv + vec2f(f32(x), 0) / params.resolution, 0).rgb;
        }
        return vec4f(gain * params.tint * sum / f32(2 * params.radius + 1), 1);
    }";

const DOUBLE: &str = "
    @group(0) @binding(0) var<storage> input: array<f32>;
    @group(0) @binding(1) var<storage, read_write> output: array<f32>;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
        if id.x < arrayLength(&input) { output[id.x] = 2 * input[id.x]; }
    }";

fn values(launch: &Launch) -> Vec<f64> {
    launch.values(&Options::default()).unwrap().outputs.swap_remove(0).values.to_vec()
}

#[test]
fn only_what_is_read_and_not_given_is_made_up() {
    let launch = Case::new(BLUR).size([32, 16]).inputs("params.tint = [1, 0.9, 0.8]").launch();
    assert_eq!(
        launch.made_up(),
        ["uv", "params.resolution", "params.radius", "source", "source_sampler"]
    );
    assert!(launch.case_text("blur.wgsl").contains("params.resolution = [32, 16]"));
    assert!(narrow_share(&passing(&launch)) > 0.9);
    assert_eq!(Case::new(DOUBLE).launch().made_up(), ["input"]);
}

#[test]
fn the_written_case_gives_the_same_values_and_makes_up_nothing() {
    for case in [|| Case::new(BLUR).size([16, 16]), || Case::new(DOUBLE)] {
        let first = case().launch();
        let text = first.case_text("shader.wgsl");
        let second = case().inputs(text.split_once("[inputs]").unwrap().1).launch();
        assert_eq!(second.made_up(), [""; 0], "{text}");
        assert_eq!(values(&first), values(&second));
    }
}

#[test]
fn a_uv_spans_the_target() {
    let wgsl = "@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec2f { return uv; }";
    let picture = &passing(&Case::new(wgsl).size([4, 2]).launch()).values.outputs[0];
    let pixel =
        |at: u32| [(f64::from(at % 4) + 0.5) / 4.0, (f64::from(at / 4) + 0.5) / 2.0, 0.0, 1.0];
    for (found, wanted) in picture.values.iter().zip((0..8).flat_map(pixel)) {
        assert!((found - wanted).abs() <= 0.5 / 255.0, "{found} for {wanted}");
    }
}

#[test]
fn a_matrix_and_its_inverse_undo_each_other() {
    let wgsl = "struct View { clip_from_world: mat4x4f, world_from_clip: mat4x4f }
        @group(0) @binding(0) var<uniform> view: View;
        @vertex fn main(@location(0) position: vec3f) -> @builtin(position) vec4f {
            return view.world_from_clip * view.clip_from_world * vec4f(position, 1) - vec4f(position - 1, 0);
        }";
    let launch = Case::new(wgsl).size([8, 8]).launch();
    let found = passing(&launch).values.outputs[0].values.to_vec();
    assert_eq!(found.len(), 4 * 64);
    assert!(found.iter().all(|found| (found - 1.0).abs() < 1e-4));
}

#[test]
fn an_attribute_of_four_integers_holds_bytes_and_a_single_one_a_word() {
    let wgsl = "@vertex fn main(@location(0) four: vec4u, @location(1) one: u32) -> @builtin(position) vec4f {
        return vec4f(f32(four.x >> 2), f32(one >> 24), 0, 1);
    }";
    let found = values(&Case::new(wgsl).size([8, 8]).launch());
    let greatest = |lane| found.iter().skip(lane).step_by(4).copied().fold(0.0, f64::max);
    assert_eq!([greatest(0), greatest(1)], [63.0, 255.0]);
}

#[test]
fn a_function_is_swept_to_its_edges() {
    let case = Case::function("fn inverse(n_dot_v: f32) -> f32 { return 1 / n_dot_v; }", "inverse");
    let hazards = bounds(&case.launch()).hazards;
    assert_eq!(hazards.iter().map(|it| it.kind).collect::<Vec<_>>(), [HazardKind::Domain]);
    passing(&case.inputs("n_dot_v = { range = [0.01, 1] }").launch());
}

#[test]
fn every_kind_of_parameter_reaches_an_adapter() {
    let wgsl = "struct Pair { on: bool, weights: array<i32, 2> }
        fn f(pair: Pair, turn: mat2x2f, total: ptr<function, u32>) -> vec2f {
            *total += u32(pair.weights[1]);
            return select(turn[0], turn[1], pair.on);
        }";
    let given =
        "pair = { on = true, weights = [-1, 5] }\nturn = [[1, 2], [3, 4]]\ntotal = [10, 20]";
    let bounds = passing(&Case::function(wgsl, "f").inputs(given).launch());
    assert_eq!(bounds.values.outputs[0].values, [3.0, 4.0, 15.0, 3.0, 4.0, 25.0]);
}

#[test]
fn every_kind_of_texture_is_made_up() {
    for (ty, read) in [
        ("texture_1d<f32>", "textureLoad(map, i32(at.x), 0)"),
        ("texture_2d<u32>", "vec4f(textureLoad(map, vec2i(at.xy), 0)) / 16"),
        ("texture_2d_array<f32>", "textureSample(map, filtering, at.xy / 16, 1)"),
        ("texture_3d<f32>", "textureSample(map, filtering, at.xyz / 16)"),
        ("texture_cube<f32>", "textureSample(map, filtering, vec3f(at.xy - 8, 9))"),
        (
            "texture_depth_2d",
            "vec4f(textureSampleCompare(map, nearest_comparing, at.xy / 16, 0.5))",
        ),
        ("texture_multisampled_2d<f32>", "textureLoad(map, vec2i(at.xy), 2)"),
    ] {
        let wgsl = format!(
            "var map: {ty}; var filtering: sampler; var nearest_comparing: sampler_comparison;
             @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {{ return {read}; }}"
        );
        println!("{ty}");
        let picture =
            passing(&Case::new(&wgsl).size([16, 16]).launch()).values.outputs[0].values.to_vec();
        assert!(picture.chunks(4).any(|pixel| pixel != &picture[..4]), "{ty}");
    }
}

#[test]
fn an_output_as_npy_is_an_input_again() {
    let first = Case::new(DOUBLE).inputs("input = [1, 2.5, -3]").launch();
    let output = first.values(&Options::default()).unwrap().outputs.swap_remove(0);
    let file = DataFile::new("doubled.npy".as_ref(), first.to_npy(&output, &output.values))
        .unwrap()
        .content;
    let case = Case::new(DOUBLE).inputs("input = 'doubled.npy'");
    let second = Launch::new(&case.shader, &case.description, &|_| Ok(file.clone())).unwrap();
    assert_eq!(values(&second), [4.0, 10.0, -12.0]);
}

#[test]
fn a_bad_input_is_refused_by_name() {
    for (wgsl, given, wanted) in [
        (BLUR, "params.radios = 1", "did you mean `radius`?"),
        (BLUR, "radius = 1", "did you mean `params.radius`?"),
        (BLUR, "parms = 1", "did you mean `params`?"),
        (BLUR, "params.xyzzy = 1", "unknown member `xyzzy`. The choices are"),
        (BLUR, "params.radius = 1.5", "input `params.radius`: 1.5 is not a whole number"),
        (BLUR, "params.tint = [1, 2]", "expected a list of 3 numbers"),
        (BLUR, "params.tint = { range = [0, inf] }", "must be finite"),
        (BLUR, "gain = 'high'", "an override takes a number"),
        (BLUR, "source = 'gone.png'", "there is no gone.png"),
        (BLUR, "source = { size = [100000, 1] }", "the limit is 16384"),
        (BLUR, "source = { format = 'xyzzy' }", "depth16unorm, depth32float"),
        (BLUR, "source_sampler = { filter = 'bilinaer' }", "did you mean `bilinear`?"),
        (DOUBLE, "input = { length = 4000000000 }", "the limit is 134217728"),
        (DOUBLE, "input = { length = 0 }", "cannot be empty"),
        (DOUBLE, "input = []", "input `input`"),
        (DOUBLE, "id = 3", "it is a builtin"),
    ] {
        let error = Case::new(wgsl).size([4, 4]).inputs(given).try_subject().err().expect(given);
        assert!(error.message.contains(wanted), "{given}: {error}");
    }
}

#[test]
fn derivatives_of_a_buffer_hold_in_every_quad_of_an_odd_target() {
    let wgsl = "@group(0) @binding(0) var<storage> heights: array<f32, 64>;
        @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
            let height = heights[u32(at.x) + u32(at.y)];
            return vec4f(0.5 + dpdxFine(height), 0.5 + dpdyFine(height), 0, 1);
        }";
    for size in [[1, 1], [15, 9], [16, 16]] {
        passing(&Case::new(wgsl).size(size).inputs("heights = { range = [0.2, 0.6] }").launch());
    }
}

#[test]
fn a_fragment_shader_needs_no_target() {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
        @fragment fn main() { atomicAdd(&count, 1u); }";
    assert_eq!(passing(&Case::new(wgsl).size([5, 3]).launch()).values.outputs[0].values, [15.0]);
}

#[test]
fn a_quad_may_lie_over_the_edge_of_a_cube() {
    let wgsl = "var sky: texture_cube<f32>; var filtering: sampler; var<uniform> turn: mat3x3f;
        @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
            return textureSample(sky, filtering, normalize(turn * vec3f(3 * uv - 1.4, 1)));
        }";
    passing(&Case::new(wgsl).size([64, 64]).launch());
}

#[test]
fn a_buffer_that_is_written_before_it_is_read_is_not_made_up() {
    let made_up = |first: &str| {
        let body = format!("{first}; output[id.x] *= 3");
        Case::new(&DOUBLE.replace("output[id.x] = 2 * input[id.x]", &body)).launch().made_up()
    };
    assert_eq!(made_up("output[id.x] = input[id.x]"), ["input"]);
    assert_eq!(made_up("output[id.x] += input[id.x]"), ["input", "output"]);
    assert_eq!(made_up("if id.x != 77 { output[id.x] = input[id.x]; }"), ["input", "output"]);
    let rarely = "output[id.x] = select(input[id.x], 0, output[id.x] < -100)";
    assert_eq!(made_up(rarely), ["input", "output"]);
}

#[test]
fn made_up_weights_gains_and_counts_are_plausible() {
    let wgsl = "struct Light { count: u32, bounds: array<vec4f, 3> }
        var<storage> lights: array<Light, 64>;
        var<storage> gamma: array<f32, 64>;
        @vertex fn main(@builtin(vertex_index) index: u32, @location(0) joint_weights: vec4f)
        -> @builtin(position) vec4f {
            var sum = gamma[index];
            for (var i = 0u; i < lights[index].count; i++) { sum += lights[index].bounds[i].x; }
            return vec4f(gamma[index], sum, 1 / dot(joint_weights, vec4f(1)), 1);
        }";
    let found = passing(&Case::new(wgsl).size([8, 8]).launch()).values.outputs[0].values.to_vec();
    assert!(found.chunks(4).any(|vertex| vertex[0] != found[0]));
    // Four weights from 0.05 to 1 never add up to 0.
    assert!(found.chunks(4).all(|vertex| (0.25..=5.0).contains(&vertex[2])));
}

#[test]
fn a_made_up_rectangle_has_its_corners_in_order() {
    let wgsl = "@group(0) @binding(0) var<uniform> input_clamp: vec4f;
        @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
            return clamp(uv, input_clamp.xy, input_clamp.zw).xyxy;
        }";
    passing(&Case::new(wgsl).size([8, 8]).launch());
}

#[test]
fn the_bytes_of_a_uniform_may_be_padded() {
    let wgsl = "@group(0) @binding(0) var<uniform> gain: f32; fn f() -> f32 { return gain; }";
    let case = Case::function(wgsl, "f").inputs("gain = 'gain.bin'");
    let open = |_: &str| Ok(File::Raw([0.25f32, 9.0, 9.0, 9.0].map(f32::to_le_bytes).concat()));
    assert_eq!(values(&Launch::new(&case.shader, &case.description, &open).unwrap())[0], 0.25);
}

#[test]
fn a_function_that_needs_a_quad_is_refused_at_its_line() {
    let case = Case::function("\nfn edge(x: f32) -> f32 { return fwidth(x); }", "edge");
    let error = case.try_subject().err().unwrap();
    assert!(error.message.contains("needs a fragment shader around it"), "{error}");
    assert_eq!(case.line(error.span), 2);
}

#[test]
fn a_value_that_a_continue_may_skip_is_refused_at_its_line() {
    let wgsl = "fn f(x: f32) -> f32 { var sum = 0.0; loop { if x < sum { continue; }
        let step = x * x;
        continuing { sum += step; break if sum > 9.0; } } return sum; }";
    let case = Case::function(wgsl, "f");
    let error = case.try_subject().err().unwrap();
    assert!(error.message.contains("a `continue` may skip it"), "{error}");
    assert_eq!(case.line(error.span), 2);
}
