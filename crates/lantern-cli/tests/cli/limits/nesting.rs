//! How deep calls and blocks may nest, and how large a shader may be with its calls written out.

use super::{BOUNDED, glsl, render, spirv, wgsl};
use crate::support::{Project, adapter};

const CALLS: &str = "calls nest deeper than the limit of 64";
const BLOCKS: &str = "blocks nest deeper than the limit of 512";
const OPERATIONS: &str = "limit of 2097152 operations";

/// `top` and the functions below it, `count` in all. In `body`, `NEXT` is the one below.
fn wgsl_chain(count: usize, body: &str) -> String {
    let link = |at: usize| {
        let name = if at + 1 == count { "top".to_owned() } else { format!("link{at}") };
        let body = body.replace("NEXT", &format!("link{}", at - 1));
        format!("fn {name}(x: f32) -> f32 {{ {body} }}\n")
    };
    wgsl(&format!(
        "fn link0(x: f32) -> f32 {{ return 0.5 * x; }}\n{}",
        String::from_iter((1..count).map(link))
    ))
}

/// With `shortcuts`, `top` also calls each link itself.
fn glsl_chain(count: usize, shortcuts: bool) -> String {
    let link = |at| format!("float link{at}(float x) {{ return link{}(x) + 0.001; }}\n", at - 1);
    let called = if shortcuts { 0..count - 1 } else { count - 2..count - 1 };
    glsl(&format!(
        "float link0(float x) {{ return 0.5 * x; }}\n{}float top(float x) {{\n{}return x; }}",
        String::from_iter((1..count - 1).map(link)),
        String::from_iter(called.map(|at| format!("x = link{at}(x);\n"))),
    ))
}

fn chains(count: usize) -> [(&'static str, Vec<u8>); 3] {
    [
        ("a.wgsl", wgsl_chain(count, "return NEXT(x) + 0.001;").into()),
        ("a.frag", glsl_chain(count, false).into()),
        ("a.spv", spirv::nested(count, 0)),
    ]
}

/// A chain of `else if`, or in SPIR-V each `if` within the one before it.
fn ladders(count: usize) -> [(&'static str, Vec<u8>); 3] {
    let rungs = (0..count).map(|at| format!("if (k == {at}) {{ y = 0.25; }}\n"));
    let rungs = Vec::from_iter(rungs).join("else ");
    let in_wgsl =
        format!("fn top(x: f32) -> f32 {{ var y = x; let k = i32(x) - 9; {rungs} return y; }}");
    let in_glsl = format!("float top(float y) {{ int k = int(y) - 9; {rungs} return y; }}");
    [
        ("a.wgsl", wgsl(&in_wgsl).into()),
        ("a.frag", glsl(&in_glsl).into()),
        ("a.spv", spirv::nested(0, count)),
    ]
}

fn project(name: &str, source: impl AsRef<[u8]>) -> Project {
    let project = Project::new(&[]);
    project.write(name, source);
    project
}

#[test]
fn calls_as_deep_as_the_limit_are_judged() {
    for (name, source) in chains(64) {
        let run = format!("run {name} --size 8x8 --adapter {}", adapter());
        project(name, source).limited(&["-d 1048576", "-t 60"], &run).exits(0);
    }
}

#[test]
fn deeper_calls_are_refused() {
    for (name, source) in [65, 10_000].into_iter().flat_map(chains) {
        render(&project(name, source), name).exits(2).says(CALLS);
    }
    render(&project("a.frag", glsl_chain(65, true)), "a.frag").exits(2).says(CALLS);
}

#[test]
fn glsl_has_a_limit_on_who_calls_whom() {
    let calling = |pairs: usize| {
        let leaf = |at| format!("float leaf{at}(float x) {{ return x; }}\n");
        let calls = String::from_iter((1..pairs).map(|at| format!("x = leaf{at}(x);\n")));
        let leaves = String::from_iter((1..pairs).map(leaf));
        project("a.frag", glsl(&format!("{leaves}float top(float x) {{ {calls} return x; }}")))
    };
    render(&calling(4096), "a.frag").exits(0);
    render(&calling(4097), "a.frag").exits(2).says("limit of 4096 pairs");
}

#[test]
fn blocks_as_deep_as_the_limit_get_their_ranges() {
    // Of all blocks, a loop's takes the most levels in the interpreter.
    let (open, close) = ("loop {".repeat(16), "break; }".repeat(16));
    let loops = wgsl_chain(33, &format!("var y = x; {open} y = NEXT(x); {close} return y;"));
    for (name, source) in ladders(512).into_iter().chain([("a.wgsl", loops.into())]) {
        let project = project(name, source);
        render(&project, name).exits(0);
        project.limited(BOUNDED, &format!("check {name} a.png --size 8x8")).exits(0);
    }
}

#[test]
fn deeper_blocks_are_refused() {
    for (name, source) in [513, 5000].into_iter().flat_map(ladders) {
        render(&project(name, source), name).exits(2).says(BLOCKS);
    }
    let (open, close) = ("if x < 9.0 {".repeat(100), "}".repeat(100));
    let through_calls = wgsl_chain(60, &format!("{open} return NEXT(x); {close} return x;"));
    render(&project("a.wgsl", through_calls), "a.wgsl").exits(2).says(BLOCKS);
}

#[test]
fn many_calls_cost_no_more_than_their_number() {
    let returning_early = wgsl_chain(16, "if x > 9.0 { return 0.0; } return NEXT(NEXT(x));");
    let project = project("a.wgsl", returning_early);
    project.limited(&["-d 1048576", "-t 20"], "explain a.wgsl 1,1 --size 2x2").exits(0);
}

#[test]
fn too_many_operations_are_refused() {
    let calls = |name: &str| format!("{name}();").repeat(1000);
    let idle = format!(
        "fn a() {{}} fn b() {{ {} }} fn c() {{ {} }} fn top(x: f32) -> f32 {{ {} return x; }}",
        calls("a"),
        calls("b"),
        calls("c")
    );
    let copies = format!(
        "var<private> a: array<f32, 30000>; var<private> b: array<f32, 30000>;
        fn top(x: f32) -> f32 {{ {} return a[0]; }}",
        "a = b; b = a;".repeat(1000)
    );
    for source in [wgsl_chain(64, "return NEXT(NEXT(x));"), wgsl(&idle)] {
        render(&project("a.wgsl", source), "a.wgsl").exits(2).says(OPERATIONS);
    }
    // Scalars are counted as they are written out, which takes what the largest shader does.
    let (project, command) = (project("a.wgsl", wgsl(&copies)), "render a.wgsl --out a.png");
    project.limited(&["-d 1048576", "-t 20"], command).exits(2).says(OPERATIONS);
}
