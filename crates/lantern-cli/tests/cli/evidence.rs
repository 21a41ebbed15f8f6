//! What a pass needs: enough of each component, alone and against a reference.

use crate::references::npy;
use crate::support::Project;

const NOISE: &str = "fract(sin(dot(uv, vec2f(12.9898, 78.233))) * 43758.5453)";

fn picture(color: &str) -> String {
    let color = color.replace("NOISE", NOISE);
    format!(
        "@fragment\nfn main(@location(0) uv: vec2f) -> @location(0) vec4f {{\n    return {color};\n}}\n"
    )
}

/// 64 invocations, each with its `i` and an `x` from 0 to 1.
fn kernel(element: &str, body: &str) -> String {
    format!(
        "@group(0) @binding(0) var<storage, read_write> out: array<{element}, 64>;
        @group(0) @binding(1) var<storage, read_write> count: atomic<u32>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {{
            let x = f32(i) / 63.0; let uv = vec2f(x, 0.3);
            {}
        }}",
        body.replace("NOISE", NOISE)
    )
}

fn case(rest: &str) -> String {
    format!("pass = 'shader'\nsize = [16, 16]\nshader.files = ['a.wgsl']\n{rest}")
}

fn project(shader: &str, rest: &str) -> Project {
    Project::new(&[("a.wgsl", shader), ("a.toml", &case(rest))])
}

#[test]
fn a_constant_channel_carries_no_pass_and_the_line_is_named() {
    let project = project(&picture("vec4f(uv.x, sqrt(-1.0 - uv.x), uv.y, 1.0)"), "");
    let outcome = project.run("a.toml").exits(1).says("`color.g` could not be judged: 0%");
    outcome.says("the cause is the `domain` hazard at a.wgsl:3").says_times(0, "nor could");
}

#[test]
fn what_an_allowed_hazard_spoils_is_left_out_unless_there_is_a_reference() {
    let allowed = "allow = [{ hazard = 'unstable', reason = 'grain' }]";
    let project = project(&picture("vec4f(uv, NOISE, 1.0)"), allowed);
    project.run("a.toml").exits(0).says("an allowed hazard spoils them. They are in `color.b`");
    let outcome =
        project.run("a.toml --against a.wgsl").exits(1).says("`color.b` could not be compared");
    outcome.says_times(0, "agrees with");
    project.reference("a.toml");
    project.lantern("check a.toml reference.png").exits(1).says("`color.b` could not be compared");
}

#[test]
fn a_reference_that_is_noise_is_shown_and_nothing_agrees_with_it() {
    let project = project(&picture("vec4f(0.0, uv.x, 0.0, 1.0)"), "");
    project.write("b.wgsl", picture("vec4f(vec3f(NOISE), 1.0)"));
    let outcome = project.run("a.toml --against b.wgsl").exits(1).says("in the reference");
    outcome.says("the cause is the `unstable` hazard at b.wgsl:3").says_times(0, "agrees with");
    assert_eq!(project.results()[0]["hazards"][0]["file"], "b.wgsl");
}

#[test]
fn a_case_may_set_another_share() {
    let mostly_undefined = picture("vec4f(uv, sqrt(uv.x - 0.875), 1.0)");
    project(&mostly_undefined, "").run("a.toml").exits(1).says("12.5% of its values");
    project(&mostly_undefined, "tolerance.narrow = 0.125").run("a.toml").exits(0);
    project(&mostly_undefined, "tolerance.narrow = 2").run("a.toml").exits(2).says("from 0 to 1");
}

#[test]
fn a_huge_channel_or_a_few_huge_values_do_not_hide_noise() {
    for color in ["vec4f(vec3f(NOISE), 500.0)", "vec4f(vec3f(select(NOISE, 1e4, uv.x < 0.1)), 1.0)"]
    {
        let project = project(&picture(color), "shader.format = 'rgba32float'");
        project.run("a.toml").exits(1).says("unstable").says("could not be judged");
    }
}

#[test]
fn each_member_and_each_field_must_be_judged() {
    let runs = |element, body| project(&kernel(element, body), "").run("a.toml");
    runs("vec4f", "out[i] = vec4f(x, x, x, NOISE);").exits(1).says("`out.w` could not be judged");
    let packed = "out[i] = ((i + 1000) << 16) | u32(NOISE * 65535.0);";
    runs("u32", packed).exits(1).says("the field in bits 0 to 15 of `out` could not be judged");
    runs("u32", "out[i] = bitcast<u32>(1.0 + 0.5 * NOISE);")
        .exits(1)
        .says("`out` could not be judged");
    runs("u32", "out[i] = pack4x8unorm(vec4f(sin(x), cos(x), 0.1 * x, 1.0));").exits(0);
}

#[test]
fn a_difference_in_any_field_of_a_packed_word_is_seen() {
    for (pack, rest) in [
        ("pack2x16unorm(vec2f", "sin(x)"),
        ("pack2x16float(vec2f", "cos(x)"),
        ("pack4x8snorm(vec4f", "sin(x), cos(x), x"),
    ] {
        let source = |first| kernel("u32", &format!("out[i] = {pack}({first}, {rest}));"));
        let project = project(&source("0.1 + 0.8 * x"), "");
        project.write("b.wgsl", source("mix(0.1, 0.9, x)"));
        project.run("a.toml --against b.wgsl").exits(0).says("agrees with");
        project.write("b.wgsl", source("0.15 + 0.8 * x"));
        project.run("a.toml --against b.wgsl").exits(1).says("values differ from");
    }
}

#[test]
fn what_depends_on_order_is_left_out_but_a_reference_holds_it() {
    let project = project(&kernel("u32", "out[i] = atomicAdd(&count, 1);"), "");
    project
        .run("a.toml")
        .exits(0)
        .says("64 of 65 values were not judged, since they depend on the order");
    project.write("a.toml", case("expect.out = 'out.npy'"));
    project.write("out.npy", npy(&Vec::from_iter((0..64).map(f64::from))));
    project.run("a.toml").exits(1).says("depends on the order of atomics: another order gives");
}

#[test]
fn a_sum_of_floats_by_atomics_is_held_to_its_reference() {
    let body = "var old = atomicLoad(&count);
        loop {
            let swap = atomicCompareExchangeWeak(&count, old, bitcast<u32>(bitcast<f32>(old) + sin(x)));
            if swap.exchanged { break; }
            old = swap.old_value;
        }
        out[i] = i;";
    let project = project(&kernel("u32", body), "expect.count = 'sum.npy'");
    let sum: f64 = (0..64).map(|i| (f64::from(i) / 63.0).sin()).sum();
    for (factor, code) in [(1.0, 0), (1.03, 1)] {
        project.write("sum.npy", npy(&[((factor * sum) as f32).to_bits().into()]));
        project.run("a.toml").exits(code);
    }
}

#[test]
fn a_png_cannot_vouch_for_what_it_cuts_off() {
    let checked = |color| {
        let project = project(&picture(color), "shader.format = 'rgba32float'");
        project.reference("a.toml");
        project.lantern("check a.toml reference.png")
    };
    checked("vec4f(uv, 0.0, 1.0)").exits(0);
    checked("vec4f(uv, 2.0 + uv.x, 1.0)")
        .exits(1)
        .says("`color.b` could not be compared")
        .says(".exr");
}

#[test]
fn a_scene_whose_pixels_may_be_anything_is_no_pass() {
    // Each pixel's centre is at a corner of four texels, any of which a GPU may take.
    let case = |shift| {
        format!("pass = 'filter'\nsize = [32, 32]\ngeometry = {{ shape = 'screen', uv_offset = [{shift}, {shift}] }}
            texture = {{ pattern = 'noise', size = [128, 128], filter = 'nearest' }}")
    };
    let project = Project::new(&[("tied.toml", &case(0.0)), ("clear.toml", &case(0.003))]);
    project.run("clear.toml").exits(0);
    project.run("tied.toml").exits(1).says("the picture's red").says("could not be judged");
}

#[test]
fn noise_in_a_low_field_is_seen_however_the_word_is_built() {
    let words = [
        "0xff000000u | level",
        "(255u << 24u) + level",
        "((i + 99) * 0x010101u & 0xffff00u) | level",
        "array(0x12345600u, 0x65432100u)[i % 2] | level",
        "(i + 9999) * 1000 + level",
        "insertBits((i + 9999) << 8, level, 0, 8)",
    ];
    for word in words {
        let body = format!("let level = u32(255.0 * NOISE); out[i] = {word};");
        project(&kernel("u32", &body), "").run("a.toml").exits(1).says("could not be judged");
    }
}

#[test]
fn arithmetic_on_integers_and_on_the_bits_of_floats_is_no_packing() {
    let words = [
        "u32(65536.0 * (1.5 + sin(x))) + (i << 2u)",
        "(bitcast<u32>(1.5 + sin(x)) + 0x8000u) & 0xffff0000u",
        "bitcast<u32>(1.5 + sin(x)) ^ 0x80000000u",
    ];
    for word in words {
        let project = project(&kernel("u32", &format!("out[i] = {word};")), "");
        project.run("a.toml --against a.wgsl").exits(0).says("agrees with");
    }
}

#[test]
fn noise_beside_larger_values_agrees_with_nothing() {
    let colors = [
        "vec4f(vec3f(select(DETAIL, 100.0 + sin(uv.x), uv.y < 0.6)), 1.0)",
        "vec4f(5e3 + sin(uv.x), vec2f(DETAIL), 1.0)",
    ];
    for color in colors {
        let project =
            project(&picture(&color.replace("DETAIL", "uv.x")), "shader.format = 'rgba32float'");
        project.write("b.wgsl", picture(&color.replace("DETAIL", "NOISE")));
        project.run("a.toml --against b.wgsl").exits(1).says_times(0, "agrees with");
    }
}

#[test]
fn appended_records_may_trade_places_only_whole_and_within_their_bin() {
    let source = |body: &str| {
        format!(
            "@group(0) @binding(0) var<storage, read_write> keys: array<u32, 64>;
            @group(0) @binding(1) var<storage, read_write> loads: array<u32, 64>;
            @group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>, 2>;
            @compute @workgroup_size(32) fn main(@builtin(local_invocation_index) l: u32) {{ {body} }}"
        )
    };
    // Each has the right and a wrong form of `X`.
    let kernels = [
        ("let bin = X; keys[16 * bin + atomicAdd(&counts[bin], 1)] = i;", "i & 1", "(i >> 1) & 1"),
        ("let at = atomicAdd(&counts[0], 1); keys[at] = i; loads[at] = X;", "3 * i", "3 * (i ^ 1)"),
        (
            "let at = atomicAdd(&counts[0], 2); keys[at] = i; keys[at + 1] = X;",
            "99 + i",
            "99 + (i ^ 1)",
        ),
    ];
    for (body, right, wrong) in kernels {
        let form = |index, x| source(&format!("let i = {index}; {}", body.replace('X', x)));
        let project = project(
            &form("l", right),
            "inputs = { counts = 0, keys = 0 }\nshader.dispatch = [1, 1, 1]",
        );
        project.write("b.wgsl", form("(l * 7) % 32", right));
        project.run("a.toml --against b.wgsl").exits(0).says("compared in any order");
        project.write("b.wgsl", form("(l * 7) % 32", wrong));
        project.run("a.toml --against b.wgsl").exits(1).says("values differ");
    }
}

#[test]
fn an_append_buffer_that_overflows_only_depends_on_order() {
    let body = "let at = 2 * atomicAdd(&count, 1); if at < 64 { out[at] = i; out[at + 1] = i; }";
    let outcome = project(&kernel("u32", body), "").run("a.toml").exits(0);
    outcome.says("64 of 65 values were not judged, since they depend on the order");
}
