//! Past a limit the refusal names it, and comes before the memory is taken.

#![cfg(target_os = "linux")]

mod files;
mod inputs;
mod nesting;
mod spirv;

use std::fs::File;

use serde_json::json;

use crate::models::triangle;
use crate::support::cases::{BALL, CHECKER, GGX, own_ball, showing};
use crate::support::image::{Image, png_header, speckle};
use crate::support::{Outcome, Project};

/// 512 MiB, which is too little for most of what these cases ask.
const CAP: &[&str] = &["-d 524288"];

/// The same, and many times the processor time that any of these needs.
const BOUNDED: &[&str] = &["-d 524288", "-t 20"];

fn render(project: &Project, case: &str) -> Outcome {
    project.limited(BOUNDED, &format!("render {case} --size 8x8 --out a.png"))
}

/// A fragment shader that shows what `top` makes of a float.
fn wgsl(functions: &str) -> String {
    let entry = "@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f";
    format!("{functions}\n{entry} {{ return vec4f(top(uv.x), 0.0, 0.0, 1.0); }}")
}

/// The same in GLSL.
fn glsl(functions: &str) -> String {
    let ports = "layout(location = 0) in vec2 uv; layout(location = 0) out vec4 color;";
    let entry = "void main() { color = vec4(top(uv.x), 0.0, 0.0, 1.0); }";
    format!("#version 450\n{ports}\n{functions}\n{entry}")
}

#[track_caller]
fn assert_refused(project: &Project, case: &str, words: &str) {
    project.limited(CAP, &format!("render {case} --out a.png")).exits(2).says(words);
}

/// Makes a file of zeros that takes no room on disk.
fn sparse(project: &Project, name: &str, length: u64) {
    File::create(project.path(name)).and_then(|file| file.set_len(length)).expect("a file");
}

#[test]
fn a_case_that_asks_too_much_is_refused() {
    let cases = [
        (BALL.replace("[48, 48]", "[16385, 1]"), "16384"),
        (BALL.replace("[48, 48]", "[16384, 16384]"), "33554432 pixels"),
        (CHECKER.replace("[16, 16]\ncell", "[99999, 99999]\ncell"), "8192"),
        (showing("wide.png", 8, 8), "the limit is 16384"),
        (showing("heavy.png", 8, 8), "limit of 1024 MiB"),
        (BALL.to_owned() + &"[[light]]\ndirection = [0, 0, 1]\n".repeat(4096), "limit of 4096"),
        (format!("size = {}", "[".repeat(100_000)), "a.toml:1"),
        (format!("{} = 1", ["a"; 100_000].join(".")), "a.toml:1"),
        (format!("geometry.triangles = [{}]", "[0, 1, 2],".repeat(1_000_000)), "limit of 4 MiB"),
    ];
    let project = Project::new(&[]);
    project.write("wide.png", png_header(100_000, 100_000));
    sparse(&project, "heavy.png", 3 << 30);
    for (case, words) in cases {
        project.write("a.toml", case);
        assert_refused(&project, "a.toml", words);
    }
    for command in ["check card-nearest wide.png", "diff wide.png wide.png"] {
        project.limited(CAP, command).exits(2).says("the limit is 16384");
    }
}

#[test]
fn a_model_that_asks_too_much_is_refused() {
    let project = triangle(|model| model["accessors"][0]["count"] = json!(3_000_000_000u32));
    assert_refused(&project, "model.gltf", "4000000");
    let chain = (1..2000).map(|child| json!({"children": [child]})).chain([json!({"mesh": 0})]);
    assert_refused(&triangle(|model| model["nodes"] = chain.collect()), "model.gltf", "1024");

    let project = triangle(|_| {});
    assert_refused(&project, "model.gltf --size 99999x99999", "16384");
    assert_refused(&project, "model.gltf --size 0x9", "16384");
    sparse(&project, "heavy.glb", 3 << 30);
    assert_refused(&project, "heavy.glb", "limit of 1024 MiB");
}

#[test]
fn a_shader_that_is_too_long_or_too_deep_is_bad_input() {
    let project = Project::new(&[("a.toml", &own_ball())]);
    sparse(&project, "ggx.wgsl", 3 << 30);
    project.run("a.toml").exits(2).says("limit of 4 MiB");
    for (open, close) in [("(", ")"), ("abs(", ")"), ("- ", ""), ("", " + k")] {
        let deep = format!("{}k{}", open.repeat(50_000), close.repeat(50_000));
        project.write("ggx.wgsl", GGX.replace("k * k", &deep));
        let outcome = project.run("a.toml").exits(2).says("ggx.wgsl").says("recursion limit");
        assert!(outcome.stdout.len() < 2000, "the whole line is quoted");
    }
}

#[test]
fn long_chains_in_generated_wgsl_do_no_harm() {
    let sum = format!("fn sum(x: f32) -> f32 {{ return x{}; }}", " + x".repeat(50_000));
    let choice = format!("fn choose(x: bool) {{ if x {{}}{} }}", " else if x {}".repeat(20_000));
    let source = [GGX, &sum, &choice].concat();
    Project::new(&[("a.toml", &own_ball()), ("ggx.wgsl", &source)]).run("a.toml").exits(0);
}

#[test]
fn an_adapters_own_limit_is_named() {
    let wide_picture = CHECKER.replacen("[16, 16]", "[8193, 16]", 1);
    let project = Project::new(&[("picture.toml", &wide_picture), ("z.toml", CHECKER)]);
    project.write("texture.toml", showing("wide.png", 16, 16));
    let wide = Image::new(8193, 1, speckle);
    project.write("wide.png", wide.png());
    let outcome = project.lantern("run . --adapter swiftshader").exits(2);
    outcome.says_times(2, "8193, but this adapter's limit max_texture_dimension_2d is 8192");
    assert_eq!(project.each("verdict"), ["picture error", "texture error", "z pass"]);
}
