//! Runs that are too large for every value to get a range, and what a sample must not miss in them.

use crate::references::npy_of;
use crate::support::image::Image;
use crate::support::{Project, adapter, items};

const NOISE: &str = "fract(sin(f32(i % 1000u) * 0.003 + 0.1) * 43758.5453)";

/// So many invocations, each with its `i`, and `length` values to write.
fn kernel(element: &str, [invocations, length]: [u32; 2], body: &str) -> Project {
    let shader = format!(
        "@group(0) @binding(0) var<storage, read_write> out: array<{element}>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
            let i = id.x;
            {}
        }}",
        body.replace("NOISE", NOISE)
    );
    let case = format!(
        "pass = 'shader'\nshader = {{ files = ['a.wgsl'], dispatch = [{}, 1, 1] }}
        inputs.out = {{ length = {length}, range = [0, 0] }}",
        invocations / 64
    );
    Project::new(&[("a.wgsl", &shader), ("a.toml", &case)])
}

fn count(project: &Project, class: &str) -> u64 {
    project.results()[0]["values"][class].as_u64().unwrap()
}

#[test]
fn a_sample_is_declared_and_exhaustive_needs_none() {
    let project = kernel("f32", [1 << 16; 2], "out[i] = sqrt(f32(i));");
    project.run("a.toml").exits(0).says("are counted on a sample");
    assert!(count(&project, "ranged") < 1 << 14);
    assert_eq!(count(&project, "narrow"), 1 << 16);
    project.run("a.toml --exhaustive").exits(0).says_times(0, "on a sample");
    assert_eq!(count(&project, "ranged"), 1 << 16);
}

#[test]
fn one_wrong_value_in_a_million_fails() {
    let project = kernel("f32", [1 << 20; 2], "out[i] = sqrt(f32(i));");
    let mut roots: Vec<_> = (0..1 << 20).map(|it| f64::from(it).sqrt()).collect();
    project.write("out.npy", npy_of::<f32>("(1048576,)", &roots));
    project.lantern("check a.toml out.npy").exits(0);
    roots[777_777] *= 1.00001;
    project.write("out.npy", npy_of::<f32>("(1048576,)", &roots));
    project.lantern("check a.toml out.npy").exits(1).says("out[777777]");
}

#[test]
fn a_hazard_in_one_invocation_is_found() {
    let project = kernel("f32", [1 << 18; 2], "out[i] = 1.0 / (f32(i) - 123457.0);");
    project.run("a.toml").exits(1).says("123457").says("on a sample");
    assert_eq!(items(&project.results()[0]["hazards"])[0]["count"], 1);
}

#[test]
fn a_few_counts_that_hang_on_a_rounding_are_found() {
    let powers =
        "out[i] = i; if i == 4321u || i == 54321u { out[i] = u32(pow(10.0, f32(i % 7u))); }";
    for body in ["out[i] = u32(log2(f32(i + 1u)));", powers] {
        let project = kernel("u32", [1 << 17; 2], body);
        project.run("a.toml").exits(1).says("may go either way").says("on a sample");
    }
}

#[test]
fn an_invocation_that_writes_many_values_does_not_outweigh_the_rest() {
    let tail =
        |value: &str| format!("for (var i = 0u; i < 8000u; i++) {{ out[65536u + i] = {value}; }}");
    for (most, last, wide) in [("NOISE", "0.5", 65_536), ("0.5", "NOISE", 8000)] {
        let body = format!("out[i] = {most}; if i == 777u {{ {} }}", tail(last));
        let project = kernel("f32", [65_536, 73_536], &body);
        project.run("a.toml").says("on a sample");
        assert!(count(&project, "wide").abs_diff(wide) < 400, "{}", count(&project, "wide"));
    }
}

#[test]
fn what_a_mask_leaves_is_what_counts() {
    let shader = format!(
        "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {{
            let i = u32(p.x) + 32u * u32(p.y);
            return vec4f(select(sqrt(p.x) / 16.0, {NOISE}, max(p.x, p.y) < 32.0), p.y / 256.0, 0.25, 1.0);
        }}"
    );
    let case = "pass = 'shader'\nsize = [256, 256]\nshader.files = ['a.wgsl']";
    let project = Project::new(&[("a.wgsl", &shader), ("a.toml", case)]);
    project.reference("a.toml");
    let check = |pixel| {
        let mask = Image::new(256, 256, |x, y| [255 * u8::from((x, y) == pixel), 0, 0, 255]);
        project.write("mask.png", mask.png());
        project.lantern("check a.toml reference.png --mask mask.png --mutants 0")
    };
    check((5, 7)).exits(1).says("`color.r` could not be compared");
    check((105, 77)).exits(0).says("4 narrow values of 4");
}

#[test]
fn two_buffers_of_the_greatest_size_take_32_bytes_a_value_at_most() {
    let shader = "@group(0) @binding(0) var<storage> terms: array<vec4f>;
        @group(0) @binding(1) var<storage, read_write> out: array<vec4f>;
        @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
            out[id.x] = 2.0 * terms[id.x];
        }";
    let case = "pass = 'shader'\nshader = { files = ['a.wgsl'], dispatch = [32768, 1, 1] }
        inputs = { terms = { length = 8388608, range = [1, 2] }, out.length = 8388608 }";
    let project = Project::new(&[("a.wgsl", shader), ("a.toml", case)]);
    let run = format!("run a.toml --adapter {}", adapter());
    project.limited(&["-d 2097152", "-t 300"], &run).exits(0).says("33,554,432 narrow");
}
