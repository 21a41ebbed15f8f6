//! The search reaches what a draw or a step makes up, and the case that it stores fails.

use super::{case, hazards};
use crate::support::{Project, items, text};

/// The only hazard is a warning that needs `mode` to be 3. Its case makes nothing up, so there it fails.
#[track_caller]
fn assert_warns(project: &Project, place: &str) {
    project.run("a.toml --search 0 --mutants 0").exits(0).says_times(0, "hazard");
    project.run("a.toml --mutants 0").exits(0).says("`mode` = 3");
    assert_eq!(hazards(project), [place]);
    let results = project.results();
    let hazard = results.iter().find_map(|it| items(&it["hazards"]).first()).unwrap();
    assert_eq!(hazard["needs"]["mode"], 3);

    project.run(&format!("lantern-out/{} --mutants 0 --out again", text(&hazard["case"]))).exits(1);
    let again = project.report_in("again");
    let failed = items(&again["results"]).iter().find(|it| it["verdict"] != "pass").unwrap();
    let repeated = &failed["hazards"][0];
    assert_eq!((&repeated["kind"], &repeated["line"]), (&hazard["kind"], &hazard["line"]));
    assert!(repeated["fails"] == true && items(&failed["made_up"]).is_empty(), "{failed}");
    project.run("a.toml --mutants 0 --strict").exits(1);
}

/// A draw. Only a `mode` of 3 takes the root of a negative number, in the stage that calls `shaped`.
fn shader(in_vertex: &str, in_fragment: &str) -> String {
    format!(
        "@group(0) @binding(0) var<uniform> mode: u32;
        fn shaped(x: f32) -> f32 {{
            if mode == 1 {{ let wave = sin(x); let half = wave * 0.5; return half + 0.5; }}
            if mode == 3 {{ return sqrt(x - 0.5); }}
            return x;
        }}
        struct Corner {{ @builtin(position) clip: vec4f, @location(0) level: f32 }}
        @vertex fn vs(@location(0) position: vec4f, @location(1) uv: vec2f) -> Corner {{
            return Corner(position, {in_vertex}(uv.x));
        }}
        @fragment fn fs(corner: Corner) -> @location(0) vec4f {{ return vec4f({in_fragment}(corner.level)); }}
        @group(0) @binding(1) var source: texture_2d<f32>;
        @fragment fn after(@builtin(position) at: vec4f) -> @location(0) vec4f {{
            return vec4f(shaped(textureLoad(source, vec2u(at.xy), 0).r));
        }}"
    )
}

const DRAW: &str = "vertex = 'vs'\nentry = 'fs'\nmesh = 'quad'";

#[test]
fn a_uniform_of_the_vertex_shader_is_searched() {
    assert_warns(&case(&shader("shaped", ""), DRAW), "a domain a.wgsl:4");
}

#[test]
fn a_uniform_of_the_fragment_shader_is_searched() {
    assert_warns(&case(&shader("", "shaped"), DRAW), "a domain a.wgsl:4");
}

#[test]
fn a_uniform_of_a_later_step_is_searched_on_what_the_first_has_drawn() {
    let steps =
        format!("[[step]]\n{DRAW}\n[[step]]\nentry = 'after'\ninputs.source.from = 'fs.color'");
    assert_warns(&case(&shader("", ""), &steps), "a-after domain a.wgsl:4");
}

#[test]
fn a_uniform_of_the_vertex_shader_of_a_step_is_searched() {
    let steps = format!(
        "[[step]]\n{DRAW}\n[[step]]\nentry = 'after'\ninputs = {{ source.from = 'fs.color', mode = 0 }}"
    );
    assert_warns(&case(&shader("shaped", ""), &steps), "a-fs domain a.wgsl:4");
}

#[test]
fn a_uniform_of_an_earlier_step_is_searched_for_what_it_does_to_a_later_one() {
    let shader = "@group(0) @binding(0) var<storage, read_write> levels: array<f32, 4>;
        @group(0) @binding(1) var<uniform> mode: u32;
        @compute @workgroup_size(4) fn fill(@builtin(local_invocation_index) i: u32) {
            if mode == 3 { levels[i] = -1; } else { let level = f32(i + 1); let half = level / 2; levels[i] = half; }
        }
        @compute @workgroup_size(4) fn root(@builtin(local_invocation_index) i: u32) { levels[i] = sqrt(levels[i]); }";
    let steps = "dispatch = [1, 1, 1]\n[[step]]\nentry = 'fill'\n[[step]]\nentry = 'root'";
    assert_warns(&case(shader, steps), "a-root domain a.wgsl:6");
}

#[test]
fn what_an_earlier_step_wrote_is_not_searched() {
    let shader = "@group(0) @binding(0) var<storage, read_write> levels: array<f32, 4>;
        @compute @workgroup_size(4) fn fill(@builtin(local_invocation_index) i: u32) { levels[i] = f32(i + 1); }
        @compute @workgroup_size(4) fn invert(@builtin(local_invocation_index) i: u32) { levels[i] = 1 / levels[i]; }";
    let project =
        case(shader, "dispatch = [1, 1, 1]\n[[step]]\nentry = 'fill'\n[[step]]\nentry = 'invert'");
    project.run("a.toml --strict").exits(0).says_times(0, "hazard").says_times(0, "made up");
}
