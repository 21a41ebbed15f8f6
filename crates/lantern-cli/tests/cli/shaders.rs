//! `lantern run` on a shader, with and without a case.

use serde_json::{Value, json};

use crate::references::ROW_SUMS;
use crate::support::{ADAPTERS, Project, items, text};

pub(crate) const RAMP: &str = "\
@fragment
fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
    let across = p.x / 16.0;
    return vec4f(across, p.y / 8.0, 0.25 * across, 1.0);
}
";

pub(crate) const SQUARES: &str = "\
struct Pair { root: u32, square: f32 }
@group(0) @binding(0) var<storage, read_write> pairs: array<Pair, 8>;
@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
    let root = i + 2u;
    pairs[i] = Pair(root, f32(root * root));
}
";

const TWO_ENTRIES: &str = "\
fn half(x: f32) -> f32 { return 0.5 * x; }
@vertex
fn place(@location(0) corner: vec2f) -> @builtin(position) vec4f {
    return vec4f(corner, half(1.0), 1.0);
}
@fragment
fn paint(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(uv, half(uv.x), 1.0);
}
";

#[test]
fn a_shader_alone_passes_on_every_adapter_and_says_how_much_was_judged() {
    let project = Project::new(&[("ramp.wgsl", RAMP)]);
    project.lantern("run ramp.wgsl --size 16x8").exits(0).says("100% narrow");
    assert_eq!(project.results().len(), ADAPTERS.len());
    for result in project.results() {
        let all = json!({ "total": 512, "narrow": 512, "wide": 0, "undefined": 0, "outside": 0, "ranged": 512 });
        assert_eq!((&result["case"], &result["values"]), (&"ramp".into(), &all));
        assert_eq!((&result["hazards"], &result["made_up"]), (&json!([]), &json!([])));
        assert_eq!(result["metrics"]["drawn_pixels"], 128);
        let negatives = items(&result["negatives"]);
        assert!(!negatives.is_empty() && negatives.iter().all(|it| it["rejected"] == true));
        project.paste(text(&result["reproduce"])).exits(0);
    }
}

#[test]
fn what_a_compute_shader_does_not_write_is_not_counted() {
    let project = Project::new(&[("squares.wgsl", SQUARES)]);
    project.run("squares.wgsl").exits(0);
    assert_eq!(project.results()[0]["values"]["total"], 8);
}

#[test]
fn each_entry_point_is_a_case() {
    let project = Project::new(&[("quad.wgsl", TWO_ENTRIES)]);
    project.run("quad.wgsl --size 8x8").exits(0);
    assert_eq!(project.each("verdict"), ["quad-paint pass", "quad-place pass"]);
    project.run("quad.wgsl --entry half").exits(0);
    assert_eq!(project.each("verdict"), ["quad-half pass"]);
    project.run("quad.wgsl --entry pant").exits(2).says("half, place, paint");
}

#[test]
fn cases_of_one_stem_in_two_folders_run_together() {
    let project = Project::new(&[("a/ramp.wgsl", RAMP), ("b/deep/ramp.wgsl", SQUARES)]);
    project.lantern("bless a/ramp.wgsl b/deep/ramp.wgsl").exits(0);
    project.run("a/ramp.wgsl b/deep/ramp.wgsl").exits(0);
    assert_eq!(project.each("verdict"), ["a/ramp pass", "b/deep/ramp pass"]);
}

#[test]
fn survivors_and_lines_never_reached_are_listed() {
    // With `+` for its `*`, this is another order of the same terms, which only rounds otherwise.
    let shader = ROW_SUMS.replace("INDEX", "(37u * i) % 64u");
    let shader =
        shader.replace("    sums[", "    if row > 99u {\n        sum = 0.5;\n    }\n    sums[");
    let project = Project::new(&[("sums.wgsl", &shader)]);
    project.run("sums.wgsl --mutants all").exits(0).says("sums.wgsl:7:35: `*` becomes `+`");
    let result = &project.results()[0];
    assert_eq!(result["unreached"][0]["line"], 10);
    let count = |field: &str| result["mutation"][field].as_u64().unwrap() as usize;
    assert_eq!(count("tried"), count("caught") + items(&result["mutation"]["survivors"]).len());
    assert!(count("caught") > 8, "{}", result["mutation"]);

    project.run("sums.wgsl --mutants 2").exits(0);
    assert_eq!(project.results()[0]["mutation"]["tried"], 2);
}

#[test]
fn nothing_judged_is_no_pass() {
    let idle = SQUARES.replace("    let root", "    if i < 9u { return; }\n    let root");
    let noise = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {\n\
        return vec4f(fract(sin(p.x + 9.1 * p.y) * 43758.5));\n}";
    let allowed = "pass = 'shader'\nsize = [8, 8]\nshader.files = ['noise.wgsl']\n\
        allow = [{ hazard = 'unstable', reason = 'noise' }]";
    let loose =
        "pass = 'shader'\nsize = [16, 8]\nshader.files = ['ramp.wgsl']\ntolerance.absolute = 2";
    let project = Project::new(&[
        ("idle.wgsl", &idle),
        ("noise.wgsl", noise),
        ("noise.toml", allowed),
        ("ramp.wgsl", RAMP),
        ("loose.toml", loose),
    ]);
    project.run("idle.wgsl").exits(2).says("writes nothing");
    project.run("noise.toml").exits(1).says("nothing was judged");
    project.run("loose.toml").exits(2).says("proves nothing");
}

#[test]
fn a_uniform_matrix_with_two_rows_fails_on_no_adapter() {
    let turned = RAMP.replace("p.x / 16.0", "(turn * p.xy).x / 32.0");
    let shader = format!("@group(0) @binding(0) var<uniform> turn: mat2x2f;\n{turned}");
    Project::new(&[("turn.wgsl", &shader)]).lantern("run turn.wgsl --size 16x8").exits(0);
}

#[test]
fn no_mutant_must_fail_by_the_order_of_what_it_appends() {
    let shader = "@group(0) @binding(0) var<storage, read_write> counts: array<atomic<u32>, 2>;
        @group(0) @binding(1) var<storage, read_write> bins: array<u32, 64>;
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {
            let slot = atomicAdd(&counts[i % 2u], 1u);
            bins[(i % 2u) * 16u + slot] = i + 1u;
        }";
    let case = "pass = 'shader'\n[shader]\nfiles = ['bin.wgsl']\n[inputs]\ncounts = [0, 0]";
    let project = Project::new(&[("bin.wgsl", shader), ("bin.toml", case)]);
    project.run("bin.toml --mutants all").exits(0);
    let negatives = items(&project.results()[0]["negatives"]).to_vec();
    assert!(!negatives.is_empty() && negatives.iter().all(|it| it["rejected"] == true));
}

#[test]
fn an_adapter_that_lacks_a_feature_is_skipped_with_the_reason() {
    let shader = format!(
        "enable f16;\n{}",
        SQUARES.replace("f32(root * root)", "f32(sqrt(f16(root) - 3h))")
    );
    let project = Project::new(&[("half.wgsl", &shader)]);
    project
        .lantern("run half.wgsl --adapter swiftshader")
        .exits(3)
        .says("f16")
        .says("domain hazard");
    assert_eq!(project.each("verdict"), ["half skipped"]);
}

#[test]
fn bad_shaders_and_cases_name_the_cause() {
    let project = Project::new(&[
        ("ramp.wgsl", RAMP),
        ("any.bin", ""),
        ("typo.wgsl", &RAMP.replace("0.25 * across", "acros")),
    ]);
    project.run("typo.wgsl").exits(2).says("typo.wgsl:4:");
    project.run("gone.wgsl").exits(2).says("gone.wgsl");
    project.run("ramp.wgsl --size 100000x100000").exits(2).says("limit");
    for (line, words) in [
        ("inputs.tint = 1", "unknown input `tint`"),
        ("shader.format = 'rgba16flot'", "did you mean `rgba16float`?"),
        ("allow = [{ hazard = 'domain' }]", "`reason` is missing"),
        ("tolerance.max = 2", "unknown key `max`"),
        ("expect.colour = 'any.bin'", "did you mean `color`?"),
        ("against.call = '1.0'", "plain function"),
    ] {
        project.write(
            "bad.toml",
            format!("pass = 'shader'\nsize = [8, 8]\nshader.files = ['ramp.wgsl']\n{line}"),
        );
        project.run("bad.toml").exits(2).says(words);
    }
}

/// A picture of each with one constant off by 5% must fail.
#[test]
fn long_chains_of_arithmetic_stay_narrow_enough_to_catch_a_small_bug() {
    let project = Project::copy_of("parity/cases/shaders");
    for (name, least_share, constant, off) in [
        ("tone-curve", 1.0, "EXPOSURE = 0.6;", "EXPOSURE = 0.63;"),
        ("rotations", 1.0, "TWIST = 0.06;", "TWIST = 0.063;"),
        ("sine-warps", 0.9, "STRENGTH = 0.45;", "STRENGTH = 0.4725;"),
        ("ray-march", 0.95, "RADIUS = 0.7;", "RADIUS = 0.735;"),
    ] {
        project
            .lantern(&format!("run {name}.wgsl --size 64x64 --adapter lavapipe,swiftshader"))
            .exits(0);
        let values: &Value = &project.results()[0]["values"];
        let share = values["narrow"].as_f64().unwrap() / values["total"].as_f64().unwrap();
        assert!(share >= least_share, "{name}: {values}");

        project.write("off.wgsl", project.text(&format!("{name}.wgsl")));
        project.edit("off.wgsl", constant, off);
        project.lantern("render off.wgsl --size 64x64 --out off.png").exits(0);
        project
            .lantern(&format!("check {name}.wgsl off.png --size 64x64"))
            .exits(1)
            .says("outside");
    }
}

#[test]
fn a_fine_ramp_passes_in_every_encoding_of_a_target() {
    let ramp = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
        return vec4f((floor(p.y) * 256.0 + floor(p.x)) / 65536.0);
    }";
    let project = Project::new(&[("a.wgsl", ramp)]);
    for format in ["rgba8unorm", "rgba8unorm-srgb", "rgb10a2unorm", "rgba16float"] {
        let shader = format!("shader = {{ files = ['a.wgsl'], format = '{format}' }}");
        project.write(format!("{format}.toml"), format!("pass = 'shader'\n{shader}"));
    }
    project.lantern("run . --adapter lavapipe --adapter swiftshader").exits(0).says("8 passed");
}

#[test]
fn the_budget_of_the_search_is_checked_and_repeated() {
    let project = Project::new(&[("ramp.wgsl", RAMP)]);
    project.run("ramp.wgsl --size 16x8 --search 0.5").exits(0);
    assert!(project.each("reproduce")[0].contains(" --search 0.5 "));
    for bad in ["-1", "inf", "NaN", "lots"] {
        project
            .run(&format!("ramp.wgsl --search {bad}"))
            .exits(2)
            .says("a number that is 0 or more");
    }
}

#[test]
fn a_case_that_a_report_keeps_is_run_only_by_name() {
    let case = "pass = 'shader'\nsize = [16, 8]\nshader.files = ['ramp.wgsl']";
    let project = Project::new(&[("ramp.wgsl", RAMP), ("ramp.toml", case)]);
    let out = project.path("earlier");
    let kept = case.replace("ramp.wgsl", "../../ramp.wgsl");
    let kept = lantern_report::store_case(&out, "ramp", &kept).unwrap();
    project.run(".").exits(0);
    assert_eq!(project.results().len(), 1);
    project.run(&format!("earlier/{}", String::from(kept))).exits(0);
}
