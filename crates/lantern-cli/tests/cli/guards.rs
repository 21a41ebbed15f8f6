//! A golden and a baseline go on guarding a shader, whatever else changes.

use crate::support::cases::BALL;
use crate::support::{Project, text};

const DIM: &str = "\
struct Look { gain: f32, lift: f32 }
@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;
@group(0) @binding(2) var<uniform> look: Look;
@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    let color = textureSample(source, smooth_sampler, uv).rgb;
    return vec4f(color * look.gain * 0.4 + 0.1 * look.lift, 1.0);
}
";
const SCALE: &str = "\
struct Item { position: vec2f, age: f32 }
@group(0) @binding(0) var<storage> items: array<Item>;
@group(0) @binding(1) var<storage, read_write> scaled: array<f32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&scaled) { scaled[id.x] = 0.4 * items[id.x].position.y + items[id.x].age; }
}
";
const VERTEX: &str =
    "@vertex fn vs(@location(0) p: vec4f) -> @builtin(position) vec4f { return p; }";
const MOVED: &str = "differs from its golden";

fn blessed(source: &str) -> Project {
    let project = Project::new(&[("a.wgsl", source)]);
    project.lantern("bless a.wgsl --size 24x24").exits(0).says("1 blessed");
    project
}

/// The shader passes as it is, and fails with another factor.
#[track_caller]
fn assert_guarded(project: &Project, file: &str, arguments: &str) {
    project.run(arguments).exits(0).says_times(0, "passed over");
    project.edit(file, "0.4", "0.45");
    project.run(arguments).exits(1).says(MOVED);
    project.edit(file, "0.45", "0.4");
}

#[test]
fn a_golden_holds_at_any_size() {
    let project = blessed(DIM);
    assert_guarded(&project, "a.wgsl", "a.wgsl");
    assert_guarded(&project, "a.wgsl", "a.wgsl --size 16x8");

    project.write("ball.toml", BALL);
    project.lantern("bless ball.toml").exits(0);
    project.run("ball.toml --size 40x40").exits(0);
    project.edit("ball.toml", "intensity = 2", "intensity = 3");
    project.run("ball.toml --size 40x40").exits(1).says("the reference has moved");
}

#[test]
fn a_golden_holds_after_anything_is_renamed() {
    let renames = [
        ("source", "albedo"),
        ("look", "params"),
        ("gain", "exposure"),
        ("uv", "st"),
        ("main", "fs"),
    ];
    let project = blessed(DIM);
    renames.into_iter().for_each(|(old, new)| project.edit("a.wgsl", old, new));
    assert_guarded(&project, "a.wgsl", "a.wgsl --size 16x16");

    let project = blessed(SCALE);
    let renames = [
        ("items", "particles"),
        ("age", "life"),
        ("storlife", "storage"),
        ("scaled", "out"),
        ("(64)", "(32)"),
    ];
    renames.into_iter().for_each(|(old, new)| project.edit("a.wgsl", old, new));
    assert_guarded(&project, "a.wgsl", "a.wgsl");
}

#[test]
fn a_golden_holds_on_its_own_inputs_when_others_are_made_up() {
    let project = Project::new(&[("a.wgsl", DIM), ("b/a.wgsl", DIM)]);
    project.lantern("bless a.wgsl --size 8x8").exits(0);
    // As if this release had made up another gain.
    let mut index: serde_json::Value =
        serde_json::from_slice(&project.read("golden/hashes.json")).unwrap();
    let inputs = index["records"]["a"]["launch"]["inputs"].as_array_mut().unwrap();
    inputs.iter_mut().find(|it| it["key"][1] == "gain").unwrap()["value"] = "0.125".into();
    project.write(
        "b/a.toml",
        "pass = 'shader'\nsize = [8, 8]\nshader.files = ['a.wgsl']\ninputs.look.gain = 0.125",
    );
    project.lantern("bless b/a.toml").exits(0);
    let other: serde_json::Value =
        serde_json::from_slice(&project.read("b/golden/hashes.json")).unwrap();
    assert_ne!(index["hashes"], other["hashes"]);
    index["hashes"] = other["hashes"].clone();
    project.write("golden/hashes.json", index.to_string());
    project.write("golden/a.png", project.read("b/golden/a.png"));
    assert_guarded(&project, "a.wgsl", "a.wgsl --size 8x8");
}

#[test]
fn a_case_that_gives_another_input_leaves_its_golden() {
    let case = "pass = 'shader'\nshader.files = ['a.wgsl']\ninputs.items = { length = 64, range = [0, 1] }";
    let project = Project::new(&[("a.wgsl", SCALE), ("a.toml", case)]);
    project.lantern("bless a.toml").exits(0);
    assert_guarded(&project, "a.wgsl", "a.toml");
    project.edit("a.toml", "[0, 1]", "[0, 2]");
    project.run("a.toml").exits(1).says(MOVED);
}

#[test]
fn a_golden_holds_as_entries_and_namesakes_come_and_go() {
    let project = blessed(DIM);
    project.write("a.wgsl", [DIM, VERTEX].concat());
    assert_guarded(&project, "a.wgsl", "a.wgsl --size 8x8");
    assert_eq!(project.each("verdict"), ["a-main fail", "a-vs pass"]);

    project.write("a.toml", BALL);
    project.lantern("bless a.toml a.wgsl --size 24x24").exits(0).says("2 blessed, 1 unchanged");
    project.run("a.toml").exits(0);
    project.write("a.wgsl", DIM);
    project.run("a.wgsl --size 8x8").exits(0).says("passed over: the entry point `vs` is gone");
    project.edit("a.wgsl", "0.4", "0.45");
    project.run("a.wgsl --size 8x8").exits(1).says(MOVED);
}

#[test]
fn a_golden_that_is_passed_over_says_so() {
    let project = blessed(&format!("{DIM}fn half(x: f32) -> f32 {{ return 0.5 * x; }}"));
    project.lantern("bless a.wgsl --entry half").exits(0);
    project
        .run("a.wgsl --size 8x8")
        .exits(0)
        .says("passed over: it needs `lantern run a.wgsl --entry half`");
    project.write("b.wgsl", DIM);
    project.remove("a.wgsl");
    project
        .run("b.wgsl --size 8x8")
        .exits(0)
        .says("the golden `a` was passed over: a.wgsl is gone");
}

#[test]
fn blessing_replaces_no_file_of_the_users() {
    let project = Project::new(&[("a.wgsl", DIM), ("golden/a.png", "mine")]);
    project.lantern("bless a.wgsl").exits(2).says("a.png").says("Move it away");
    assert_eq!(project.text("golden/a.png"), "mine");
}

#[test]
fn a_baseline_follows_the_file_and_the_entry() {
    let project = Project::new(&[("a.wgsl", DIM), ("b/a.wgsl", VERTEX)]);
    project.run("a.wgsl --size 16x16 --out main").exits(0);
    project.edit("a.wgsl", "0.4", "0.6");
    project.run("./a.wgsl b/a.wgsl --size 16x16 --baseline main").exits(0);
    assert_eq!(project.each("change"), ["a drifted", "b/a new"]);

    project.write("a.wgsl", [&DIM.replace("0.1 *", "sqrt(uv.x - 0.1) *"), VERTEX].concat());
    project.run("a.wgsl --size 16x16 --baseline main").exits(1).says("hazard at a.wgsl:7");
    assert_eq!(project.each("change"), ["a-main regressed", "a-vs new"]);
}

#[test]
fn a_new_entry_does_not_take_the_place_of_one_that_is_renamed() {
    let other = "@fragment fn added() -> @location(0) vec4f { return vec4f(0.5); }\n";
    let project = blessed(DIM);
    project.run("a.wgsl --size 16x16 --out main").exits(0);
    project.write("a.wgsl", [other, &DIM.replace("main", "fs")].concat());
    project.run("a.wgsl --size 16x16 --baseline main").exits(0).says_times(0, "passed over");
    assert_eq!(project.each("change"), ["a-added new", "a-fs identical"]);

    project.write("moved/a.wgsl", project.text("a.wgsl").replace("0.1 *", "sqrt(uv.x - 0.1) *"));
    project.run("moved/a.wgsl --size 16x16 --baseline main").exits(1);
    assert_eq!(project.each("change"), ["a-added new", "a-fs regressed"]);
}

/// Users keep these across releases, so that folder is never written again.
fn stored() -> Project {
    Project::copy_of("crates/lantern-cli/tests/format-1-shaders")
}

const BLESS_AGAIN: &str = "the made-up inputs have changed";
const STORED: &str = "curve.toml scale.toml tint.toml tint.wgsl pair.wgsl --size 8x8";

#[test]
fn the_first_release_of_shaders_cases_and_goldens_still_guards() {
    let project = stored();
    project.run(".").exits(0).says("3 passed").says_times(0, "passed over");
    // Other values are made up for two of its uniforms and for its vertices.
    project
        .run(STORED)
        .exits(1)
        .says("4 passed")
        .says_times(2, BLESS_AGAIN)
        .says_times(0, "passed over");
    project.run("tint.wgsl --size 4x4").exits(0).says("passed over: it has another size");

    let edits = [
        ("tint.wgsl", "0.5", "tint.toml --size 8x8"),
        ("pair.wgsl", "0.1", "pair.wgsl --size 8x8 --entry fs"),
        ("pair.wgsl", "3.0", "pair.wgsl --size 8x8 --entry ease"),
        ("scale.wgsl", "0.0", "scale.toml"),
    ];
    for (file, number, arguments) in edits {
        let project = stored();
        project.run(arguments).exits(0);
        project.edit(file, number, "0.375");
        project.run(arguments).exits(1).says(MOVED);
    }
    project.lantern("bless . ramp.wgsl").exits(0).says("1 blessed, 3 unchanged");
    project.run("ramp.wgsl").exits(0);
}

#[test]
fn a_golden_of_the_first_release_holds_when_its_file_gains_entries() {
    let project = stored();
    // The value that its release made up.
    project.edit(
        "ramp.wgsl",
        "@group(0) @binding(0) var<uniform> gain: f32;",
        "const gain = 0.94f;",
    );
    let other = "@fragment fn flat() -> @location(0) vec4f { return vec4f(0.5); }";
    project.write("ramp.wgsl", [other, VERTEX, &project.text("ramp.wgsl")].join("\n"));
    project.run("ramp.wgsl --size 8x8").exits(0);
    project.edit("ramp.wgsl", "0.25", "0.375");
    project.run("ramp.wgsl --size 8x8").exits(1).says(MOVED);
}

#[test]
fn a_report_of_the_first_release_of_shaders_opens_whole_and_is_a_baseline() {
    let project = stored();
    project.lantern("report report --out again").exits(0).says("6 passed");
    assert_eq!(project.report_in("again")["results"], project.report_in("report")["results"]);
    let adapter = text(&project.report_in("report")["adapters"][0]["kind"]).to_owned();
    let run = |arguments| {
        project.lantern(&format!("run {arguments} --adapter {adapter} --baseline report"))
    };
    project.lantern("bless tint.wgsl pair.wgsl --size 8x8").exits(0);
    run(STORED).exits(0).says_times(0, "missing").says_times(0, "regressed");

    project.write(
        "tint.wgsl",
        [&project.text("tint.wgsl").replace("0.5", "sqrt(uv.x - 0.1)"), VERTEX].concat(),
    );
    project.lantern("bless tint.wgsl --size 8x8").exits(0);
    run("tint.wgsl --size 8x8").exits(1).says("1 regressed");
}
