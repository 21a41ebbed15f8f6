//! Fragment shaders that give no colour: they only discard, only write depth, or do nothing.

use crate::support::{ADAPTERS, Project, items, text};

const WGSL: &str = "\
@group(0) @binding(0) var t: texture_2d<f32>;
@group(0) @binding(1) var s: sampler;
@fragment fn main(@location(0) uv: vec2f) BODY";

const GLSL: &str = "\
#version 300 es
precision highp float;
uniform sampler2D t;
in vec2 uv;
void main() BODY";

fn project(file: &str, body: &str) -> Project {
    let frame = if file.ends_with(".wgsl") { WGSL } else { GLSL };
    Project::new(&[(file, &frame.replace("BODY", body))])
}

#[test]
fn each_passes_and_its_mutants_are_caught() {
    let passes = [
        ("a.wgsl", "{ if textureSample(t, s, uv).a < 0.5 { discard; } }", "drawn"),
        ("a.frag", "{ if (texture(t, uv).a < 0.5) discard; }", "drawn"),
        ("a.wgsl", "-> @builtin(sample_mask) u32 { return u32(uv.x > 0.3); }", "drawn"),
        ("a.wgsl", "-> @builtin(frag_depth) f32 { return 0.25 + 0.5 * uv.x; }", "depth"),
        ("a.frag", "{ gl_FragDepth = 0.25 + 0.5 * uv.x; }", "depth"),
        ("a.wgsl", "{}", "drawn"),
        ("a.frag", "{}", "drawn"),
    ];
    for (file, body, output) in passes {
        for adapter in ADAPTERS.iter().map(|it| text(&it["id"])) {
            // OpenGL cannot read depths back, and naga cannot write a sample mask for it.
            if adapter.starts_with("gl-") && (output == "depth" || body.contains("sample_mask")) {
                continue;
            }
            let project = project(file, body);
            project.lantern(&format!("run {file} --size 32x32 --adapter {adapter}")).exits(0);
            let result = &project.results()[0];
            let names: Vec<_> =
                items(&result["outputs"]).iter().map(|it| text(&it["name"])).collect();
            assert_eq!(names, [output], "{body}");
            assert!(body == "{}" || result["mutation"]["caught"].as_u64() > Some(0), "{body}");
        }
    }
}

#[test]
fn a_hazard_in_the_condition_of_a_discard_is_found() {
    for (file, body) in [
        ("a.wgsl", "{ if sqrt(uv.x - 0.25) < 0.5 { discard; } }"),
        ("a.frag", "{ if (sqrt(uv.x - 0.25) < 0.5) discard; }"),
    ] {
        let project = project(file, body);
        project.run(&format!("{file} --size 32x32 --strict")).exits(1).says("domain hazard");
    }
}

#[test]
fn one_that_stores_is_judged_by_what_it_stores() {
    let shader = "@group(0) @binding(0) var<storage, read_write> seen: array<f32, 64>;
        @fragment fn main(@builtin(position) p: vec4f) { seen[u32(p.x) + 8 * u32(p.y)] = p.x; }";
    let project = Project::new(&[("a.wgsl", shader)]);
    project.run("a.wgsl --size 8x8").exits(0);
    assert_eq!(items(&project.results()[0]["outputs"]).len(), 1);
}
