//! The search for the input that breaks a shader, and the grades of what it finds.

use serde_json::{Value, json};

use crate::support::{Outcome, Project, text};

/// A fragment shader with these uniforms, which gives `value` after `body`. Its line 4 is the body's first.
fn fragment(uniforms: &str, body: &str) -> String {
    format!(
        "struct U {{ {uniforms} }} @group(0) @binding(0) var<uniform> u: U;
        @group(0) @binding(1) var picture: texture_2d<f32>; @group(0) @binding(2) var filtering: sampler;
        @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {{ var value = uv.y;
        {body}
        return vec4f(value, uv, 1); }}"
    )
}

/// A kernel of 64 invocations, whose line 4 is the body's first.
fn kernel(body: &str) -> String {
    format!(
        "struct U {{ count: u32, other: u32 }} @group(0) @binding(0) var<uniform> u: U; var<workgroup> tile: array<f32, 64>;
        @group(0) @binding(1) var<storage> data: array<f32>; @group(0) @binding(2) var<storage, read_write> out: array<f32>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {{
        {body} }}"
    )
}

struct Judged {
    project: Project,
    result: Value,
}

fn judged(file: &str, source: &str, arguments: &str, code: i32) -> Judged {
    let project = Project::new(&[(file, source)]);
    project.run(&format!("{file} {arguments}")).exits(code);
    Judged { result: project.results()[0].clone(), project }
}

fn small(source: &str) -> Judged {
    judged("a.wgsl", source, "--size 32x32", 0)
}

impl Judged {
    fn hazards(&self) -> Vec<(&str, u64, &str)> {
        let all = self.result["hazards"].as_array().unwrap().iter();
        all.map(|it| {
            (
                text(&it["kind"]),
                it["line"].as_u64().unwrap(),
                it["when"].as_str().unwrap_or_default(),
            )
        })
        .collect()
    }

    fn assumptions(&self) -> String {
        let all = self.result["assumptions"].as_array().unwrap().iter();
        all.map(|it| format!("{}: {}\n", it["line"], text(&it["message"]))).collect()
    }

    /// Each warning's case gives every input, so that the hazard fails with no `--strict`.
    #[track_caller]
    fn assert_repeats(&self) {
        for hazard in self.result["hazards"].as_array().unwrap() {
            self.project
                .run(&format!("lantern-out/{} --out again", text(&hazard["case"])))
                .exits(1);
            let again = &self.project.report_in("again")["results"][0];
            let is_it = |it: &Value| {
                it["kind"] == hazard["kind"] && it["line"] == hazard["line"] && it["fails"] == true
            };
            assert!(again["hazards"].as_array().unwrap().iter().any(is_it), "{again}");
            assert_eq!(again["made_up"], json!([]));
        }
    }
}

const MODES: &str = "if u.mode == 1 { value = u.a * sin(uv.x); value += u.b; value *= 0.5; }
    else if u.mode == 3 { value = sqrt(uv.x - 0.5); }";

#[test]
fn a_mode_is_found_shrunk_and_repeated() {
    let found = small(&fragment("mode: u32, a: f32, b: f32", MODES));
    assert_eq!(found.hazards(), [("domain", 5, "`u.mode` = 3")]);
    assert_eq!(found.result["hazards"][0]["needs"], json!({ "u": { "mode": 3 } }));
    found.assert_repeats();
    found.project.run("a.wgsl --size 32x32 --strict").exits(1).says("when `u.mode` = 3");
}

#[test]
fn with_no_budget_nothing_is_searched_and_the_pass_says_what_it_left_out() {
    let source = fragment(
        "mode: u32, a: f32, b: f32",
        &MODES.replace("value = u.a", "value = u.a;\nvalue = u.b;\nvalue *= u.a"),
    );
    let Judged { project, result } =
        judged("a.wgsl", &source, "--size 32x32 --search 0 --strict", 0);
    assert_eq!((&result["hazards"], &result["unreached"][0]["line"]), (&json!([]), &json!(7)));
    let coverage = &result["coverage"];
    assert_eq!(
        (&coverage["risks"], &coverage["tried"], &coverage["trials"]),
        (&json!(1), &json!(0), &json!(0))
    );
    project.run("a.wgsl --size 32x32 --search 0").says("% of lines reached");
    project.run("a.wgsl --size 32x32").says("1 of 1 risky operation tried");
}

#[test]
fn a_branch_is_reached_by_solving_for_its_floats() {
    let body = "if u.a * 3.0 + u.b > 9.0 && u.c < 0.1 {\nvalue = log(uv.x - 0.5); }";
    let found = small(&fragment("a: f32, b: f32, c: f32", body));
    assert_eq!((found.hazards()[0].1, &found.result["unreached"]), (5, &json!([])));
    found.assert_repeats();
}

#[test]
fn a_clear_texel_is_a_warning_unless_it_is_guarded() {
    let read = |value: &str| {
        fragment(
            "a: f32",
            &format!("let c = textureSample(picture, filtering, uv); value = {value};"),
        )
    };
    let found = small(&read("c.r / c.a"));
    assert_eq!(found.hazards(), [("domain", 4, "`picture` has clear texels")]);
    found.assert_repeats();
    for guarded in ["select(0, c.r / c.a, c.a > 0)", "c.r / max(c.a, 1e-4)"] {
        let found = small(&read(guarded));
        assert_eq!((found.hazards(), found.assumptions()), (vec![], String::new()), "{guarded}");
    }
}

#[test]
fn what_uniforms_alone_decide_is_an_assumption_that_hides_nothing() {
    let source =
        fragment("near: f32, far: f32, z: f32", "value = uv.x / (u.far - u.near)\n+ log(-u.z);");
    let found = judged("a.wgsl", &source, "--size 32x32 --strict", 0);
    assert_eq!(found.hazards(), []);
    assert!(
        found.assumptions().contains("4: the host rules out that `u.far` = `u.near`"),
        "{}",
        found.assumptions()
    );
    assert!(found.assumptions().contains("5: the host rules out that `u.z`"));
    let behind = small(&source.replace("log(-u.z)", "sqrt(log(-u.z) * 0.01 + uv.x - 0.2)"));
    assert_eq!(behind.hazards().iter().map(|it| it.1).collect::<Vec<_>>(), [5]);
}

#[test]
fn one_hazard_does_not_hide_another_in_the_same_values() {
    let source = "@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
        let a = sqrt(at.x - 2);
        let b = log(at.x - 2);
        return vec4f(a + b); }";
    let found = judged("a.wgsl", source, "--size 32x32", 1);
    assert_eq!(found.hazards(), [("domain", 2, ""), ("domain", 3, "")]);
}

#[test]
fn a_missing_barrier_fails_unless_a_made_up_input_decides_it() {
    let body = "tile[lane] = data[lane];\nlet other = tile[63 - lane]; out[id.x] = other;";
    assert_eq!(judged("a.wgsl", &kernel(body), "", 1).result["hazards"][0]["fails"], true);
    let skipped = kernel(&body.replace("\n", "if u.other != 2 { workgroupBarrier(); }\n"));
    let found = judged("a.wgsl", &skipped, "--strict", 1);
    assert_eq!(found.hazards(), [("race", 5, "`u.other` = 2")]);
}

#[test]
fn a_count_that_is_rounded_up_overruns_an_array_of_that_length() {
    let blocks =
        |store: &str| kernel(&format!("for (var at = 0u; at < u.count; at += 64) {{ {store} }}"));
    let found = judged("a.wgsl", &blocks("out[at + lane] = 1;"), "", 0);
    assert_eq!(found.hazards(), [("out-of-bounds", 4, "`u.count` is no multiple of 64")]);
    found.assert_repeats();
    assert_eq!(
        judged("a.wgsl", &blocks("if at + lane < u.count { out[at + lane] = 1; }"), "--strict", 0)
            .hazards(),
        []
    );
}

#[test]
fn a_guard_that_is_one_off_is_found_and_a_longer_array_is_not() {
    let guarded = |test: &str, value: &str| {
        kernel(&format!("if id.x {test} u.count {{ return; }} out[id.x] = {value};"))
    };
    let found = judged("a.wgsl", &guarded(">", "1"), "", 0);
    assert_eq!(
        found.hazards(),
        [("out-of-bounds", 4, "`out` has no more than `u.count` elements")]
    );
    found.assert_repeats();
    for value in ["data[id.x + 1] - data[id.x]", "data[id.x / 2]", "data[3 * id.x + 2]"] {
        assert_eq!(judged("a.wgsl", &guarded(">=", value), "--strict", 0).hazards(), [], "{value}");
    }
}

#[test]
fn a_dispatch_with_no_count_is_assumed_and_a_vector_s_tail_is_not() {
    let found = judged("a.wgsl", &kernel("out[id.x] = 1;"), "--strict", 0);
    assert!(
        found.assumptions().contains("`out` is too short for the dispatch"),
        "{}",
        found.assumptions()
    );
    let pairs =
        kernel("if 4 * id.x < u.count { for (var k = 0u; k < 4; k++) { out[4 * id.x + k] = 1; } }");
    assert_eq!(
        judged("a.wgsl", &pairs, "", 0).hazards(),
        [("out-of-bounds", 4, "`u.count` is no multiple of 4")]
    );
}

#[test]
fn large_activations_overflow_an_unclamped_exponential() {
    let each = |value: &str| {
        kernel(&format!("if id.x < u.count {{ let x = data[id.x]; out[id.x] = {value}; }}"))
    };
    let found = judged("a.wgsl", &each("x * tanh(x)"), "", 0);
    assert_eq!(found.hazards(), [("overflow", 4, "`data` goes from -300 to 300")]);
    found.assert_repeats();
    assert_eq!(judged("a.wgsl", &each("x * tanh(clamp(x, -10, 10))"), "--strict", 0).hazards(), []);
}

#[test]
fn a_quotient_that_is_meant_to_be_whole_is_unstable() {
    let chunks = |value: &str| kernel(&format!("if id.x == 0 {{ out[0] = f32({value}); }}"));
    let found = judged("a.wgsl", &chunks("u32(ceil(f32(u.count) / f32(u.other)))"), "--strict", 1);
    assert_eq!(found.hazards()[0].0, "unstable");
    assert_eq!(
        judged("a.wgsl", &chunks("(u.count + u.other - 1) / u.other"), "--strict", 0).hazards(),
        []
    );
}

#[test]
fn an_hour_is_too_long_for_mediump() {
    let wave = |precision: &str| {
        format!(
            "precision {precision} float; varying vec2 uv; uniform float time;\nvoid main() {{ gl_FragColor = vec4(0.5 + 0.5 * sin(uv.x * 3.0 + time)); }}"
        )
    };
    let found = judged("a.frag", &wave("mediump"), "--size 32x32", 0);
    assert_eq!(found.hazards(), [("precision", 2, "`time` = 3600")]);
    assert_eq!(judged("a.frag", &wave("highp"), "--size 32x32 --strict", 0).hazards(), []);
}

#[test]
fn a_target_of_an_odd_size_has_a_pixel_in_its_middle() {
    let source = fragment("a: f32", "value = normalize(uv - 0.5).x;");
    let found = judged("a.wgsl", &source, "", 0);
    assert_eq!(found.hazards(), [("domain", 4, "the size is 63×35")]);
    found.assert_repeats();
    assert_eq!(small(&source).hazards(), []);
}

#[test]
fn a_loop_that_some_data_never_ends_is_found() {
    let body =
        "var x = data[lane]; var n = 0.0;\nwhile abs(x) < 4 { x *= 2; n += 1; } out[id.x] = n;";
    assert_eq!(
        judged("a.wgsl", &kernel(body), "", 0).hazards(),
        [("endless-loop", 5, "`data` = 0")]
    );
}

#[test]
fn a_name_hides_no_hazard() {
    for name in ["x", "dist", "roughness", "far", "n_dot_l", "time"] {
        for value in ["1.0 / NAME", "sqrt(NAME)"] {
            let source = "fn f(NAME: f32) -> f32 { return VALUE; }"
                .replace("VALUE", value)
                .replace("NAME", name);
            assert_eq!(
                judged("a.wgsl", &source, "--entry f --strict", 1).hazards()[0].0,
                "domain",
                "{source}"
            );
        }
    }
}

#[test]
fn two_inputs_are_not_taken_to_be_equal() {
    let source = "@fragment fn main(@location(0) eye: vec3f, @location(1) surface: vec3f) -> @location(0) vec4f {
        return vec4f(normalize(eye - surface), 1); }";
    let found = judged("a.wgsl", source, "--size 32x32 --strict", 0);
    assert!(found.assumptions().contains("`surface` = `eye`"), "{}", found.assumptions());
    let remap = "fn f(x: f32, a: f32, b: f32) -> f32 { return (x - a) / (b - a); }";
    assert_eq!(judged("a.wgsl", remap, "--entry f --strict", 0).hazards(), []);
}

#[test]
fn a_range_in_a_case_is_searched_but_never_left() {
    let project = Project::new(&[("a.wgsl", &fragment("a: f32", "value = uv.x / (u.a - 0.3);"))]);
    let with = |range: &str| {
        let inputs = format!("uv = {{ range = [0, 1] }}\nu.a = {{ range = {range} }}");
        project.write(
            "a.toml",
            format!(
                "pass = 'shader'\nsize = [16, 16]\n[shader]\nfiles = ['a.wgsl']\n[inputs]\n{inputs}"
            ),
        );
    };
    with("[0, 1]");
    project.run("a.toml").exits(0).says("when `u.a` = 0.3");
    project.run("a.toml --strict").exits(1);
    with("[0.5, 1]");
    project.run("a.toml --strict").exits(0);
    assert_eq!(project.results()[0]["assumptions"], json!([]));
}

#[test]
fn a_size_may_be_held_in_floats() {
    let source = "@group(0) @binding(0) var<uniform> board: vec2f;
        @group(0) @binding(1) var<storage, read_write> cells: array<u32>;
        @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
            let at = id.xy % vec2u(board);
            cells[at.x + u32(board.x) * at.y] = id.x; }";
    let found = judged("a.wgsl", source, "--strict", 0);
    assert_eq!((found.hazards(), &found.result["values"]["narrow"]), (vec![], &json!(1024)));
}

#[test]
fn adapters_that_really_differ_are_shown() {
    let body = "if u.mode == 1 { value = 0.1; value += uv.x;\nvalue *= 0.5; } else if u.mode == 3 { value = log(uv.x - 2.0); }";
    let project = Project::new(&[("a.wgsl", &fragment("mode: u32", body))]);
    project
        .lantern("run a.wgsl --size 16x16 --adapter lavapipe --adapter swiftshader")
        .exits(0)
        .says("seen: ");
    let adapters = &project.results()[1]["hazards"][0]["observed"]["adapters"];
    let values: Vec<_> = adapters.as_object().unwrap().values().collect();
    assert!(values.len() == 2 && values[0] != values[1], "{adapters}");
}

#[test]
fn the_findings_do_not_depend_on_the_number_of_threads() {
    let project = Project::new(&[(
        "a.wgsl",
        &fragment("mode: u32, a: f32, b: f32", &format!("{MODES} value /= u.a - u.b;")),
    )]);
    let found = ["1", "5"].map(|threads| {
        Outcome::of(
            project
                .command("run a.wgsl --size 64x64 --adapter lavapipe")
                .env("RAYON_NUM_THREADS", threads),
        )
        .exits(0);
        ["hazards", "assumptions", "coverage"].map(|key| project.results()[0][key].clone())
    });
    assert_eq!(found[0], found[1]);
    assert_ne!(found[0][1], json!([]));
}

#[test]
fn an_index_below_zero_is_a_warning_whatever_the_lengths() {
    let body = "if id.x >= u.count { return; } var sum = 0.0; let r = i32(u.other);\nfor (var k = -r; k <= r; k++) { sum += data[i32(id.x) + k]; } out[id.x] = sum;";
    let found = judged("a.wgsl", &kernel(body), "", 0);
    assert_eq!(
        found.hazards().iter().map(|it| (it.0, it.1)).collect::<Vec<_>>(),
        [("out-of-bounds", 5)]
    );
}

#[test]
fn a_count_that_is_given_still_says_how_long_the_arrays_are() {
    let project =
        Project::new(&[("a.wgsl", &kernel("if id.x > u.count { return; } out[id.x] = data[0];"))]);
    for count in ["100", "{ range = [1, 200] }"] {
        project.write(
            "a.toml",
            format!("pass = 'shader'\n[shader]\nfiles = ['a.wgsl']\n[inputs]\nu.count = {count}"),
        );
        project.run("a.toml --strict").exits(1).says("`out` has no more than `u.count` elements");
    }
}

#[test]
fn a_made_up_length_fits_even_where_the_values_are_wide() {
    let body = "if id.x >= u.count { return; } for (var k = 0u; k < 7; k++) { out[7 * id.x + k] = fract(sin(data[0]) * 1e7); }";
    let project = Project::new(&[("a.wgsl", &kernel(body))]);
    project.write(
        "a.toml",
        "pass = 'shader'\n[shader]\nfiles = ['a.wgsl']\n[inputs]\nu.count = 4\ndata = [0.7]",
    );
    project.run("a.toml").says_times(0, "out-of-bounds");
}

#[test]
fn a_grid_is_tried_in_shapes_that_are_not_square() {
    let grid = |test: &str, index: &str| {
        kernel(&format!("if id.x >= u.count {test} id.y >= u.other {{ return; }} out[{index}] = f32(id.x + 9 * id.y);"))
            .replace("workgroup_size(64)", "workgroup_size(8, 8)")
    };
    assert_eq!(judged("a.wgsl", &grid("||", "id.y * u.count + id.x"), "--strict", 0).hazards(), []);
    for wrong in [grid("&&", "id.y * u.count + id.x"), grid("||", "id.y * u.other + id.x")] {
        judged("a.wgsl", &wrong, "--strict", 1).assert_repeats();
    }
}

#[test]
fn a_texel_past_an_edge_that_follows_the_size_is_a_warning() {
    let body = "let p = vec2u(uv * 32); value = textureLoad(picture, vec2u(p.x, textureDimensions(picture).y - p.y), 0).r;";
    assert_eq!(small(&fragment("a: f32", body)).hazards(), [("out-of-bounds", 4, "")]);
}

#[test]
fn a_clock_is_known_by_its_use_and_a_frequency_is_none() {
    let wave = |phase: &str| {
        format!(
            "precision mediump float; varying vec2 uv; uniform float k;\nvoid main() {{ gl_FragColor = vec4(0.5 + 0.5 * sin({phase})); }}"
        )
    };
    assert_eq!(
        judged("a.frag", &wave("uv.x * 3.0 + 2.0 * k"), "--size 32x32", 0).hazards(),
        [("precision", 2, "`k` = 3600")]
    );
    assert_eq!(judged("a.frag", &wave("uv.x * k"), "--size 32x32 --strict", 0).hazards(), []);
}

#[test]
fn the_cured_shader_passes_the_case_that_showed_its_clear_texels() {
    let found = small(&fragment(
        "a: f32",
        "let c = textureSample(picture, filtering, uv); value = c.r / c.a;",
    ));
    found.project.edit("a.wgsl", "c.r / c.a", "c.r / max(c.a, 1e-4)");
    found
        .project
        .run(&format!(
            "lantern-out/{} --strict --out again",
            text(&found.result["hazards"][0]["case"])
        ))
        .exits(0);
}

#[test]
fn parallel_vectors_take_a_cosine_past_one() {
    let angle = |cosine: &str| {
        let source = format!(
            "@fragment fn main(@location(0) a: vec3f, @location(1) b: vec3f) -> @location(0) vec4f {{
            let d = dot(normalize(a), normalize(b));
            return vec4f(acos({cosine}) / 4); }}"
        );
        judged("a.wgsl", &source, "--size 32x32 --strict", 0).assumptions()
    };
    assert!(angle("d").contains("`acos` of a number past ±1"));
    assert!(!angle("clamp(d, -1, 1)").contains("acos"));
}

#[test]
fn a_barrier_is_missed_though_a_short_row_leaves_only_zeros_to_race() {
    let sum = |barrier: &str| {
        let source = format!(
            "@group(0) @binding(0) var<uniform> shape: vec4u;
            @group(0) @binding(1) var<storage, read_write> x: array<f32>;
            var<workgroup> sums: array<f32, 128>;
            @compute @workgroup_size(128) fn main(@builtin(local_invocation_index) i: u32) {{
                var own = 0.0;
                for (var k = i; k < shape[0] / 4; k += 128) {{ own += x[k]; }}
                sums[i] = own; {barrier}
                for (var half = 64u; half > 0; half /= 2) {{
                    if i < half {{ sums[i] += sums[i + half]; }}
                    workgroupBarrier();
                }}
                for (var k = i; k < shape[0] / 4; k += 128) {{ x[k] -= sums[0]; }}
            }}"
        );
        judged("a.wgsl", &source, "", 0)
    };
    assert_eq!(sum("").hazards(), [("race", 9, "`shape.x` = 512")]);
    assert_eq!(sum("workgroupBarrier();").hazards(), []);
}
