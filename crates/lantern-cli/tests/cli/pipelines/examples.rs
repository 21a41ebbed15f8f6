//! The pipelines of the built-in suite, as they are and with one bug in one step.

use lantern_core::Pass;
use lantern_gpu::Program;

use super::{each_row, first_failure, judge};
use crate::support::{Project, text};

/// With the float PBR pass as a file like the others.
fn examples() -> Project {
    let project = Project::copy_of("parity/cases/pipelines");
    let model = Project::copy_of("parity/cases/models").read("material-maps.glb");
    project.write("material-maps.glb", model);
    project.edit("lit-model.toml", "../models/", "");
    project.write("float-pbr.wgsl", Program::Float.source(Pass::Pbr).as_bytes());
    project.edit("float-pbr.toml", "lantern:float-pbr", "float-pbr.wgsl");
    project
}

/// Each bug is the result that must be the first to fail, a piece of the shader, and what that becomes.
#[track_caller]
fn assert_found(case: &str, bugs: &[(&str, &str, &str)]) {
    let (project, shader) = (examples(), format!("{case}.wgsl"));
    project.write("right.wgsl", project.read(&shader));
    // So small a picture is quick, but more of it is edge.
    let file = format!("{case}.toml");
    project.edit(&file, "pass = \"shader\"", "pass = \"shader\"\ntolerance.narrow = 0.5");
    let run = || judge(&project, &format!("{file} --against right.wgsl --size 64x64"));
    run().exits(0);
    each_row(bugs, |&(result, right, wrong)| {
        project.write(&shader, project.read("right.wgsl"));
        project.edit(&shader, right, wrong);
        run().exits(1);
        assert_eq!(first_failure(&project), Some(format!("{result} fail")), "{wrong}");
        let failed = project.results().into_iter().find(|it| it["case"] == result).unwrap();
        let reason = text(&failed["message"]);
        assert!(reason.contains("differ"), "{wrong}: {reason}");
    });
}

#[test]
fn nearly_every_value_of_every_step_is_narrow() {
    let project = examples();
    judge(&project, ".").exits(0).says("16 passed");
    each_row(project.results(), |result| {
        let [narrow, all] = ["narrow", "total"].map(|it| result["values"][it].as_f64().unwrap());
        assert!(narrow / all >= 0.95, "{}: {narrow} of {all}", text(&result["case"]));
    });
}

#[test]
fn a_bug_in_either_stage_of_the_lit_model_is_found() {
    assert_found(
        "lit-model",
        &[
            ("lit-model", "position, normal, uv);", "position, normal, vec2f(uv.x, 1.0 - uv.y));"),
            ("lit-model", "normalize(camera.eye - surface.world)", "(camera.eye - surface.world)"),
        ],
    );
}

#[test]
fn a_bug_in_either_stage_of_the_float_pbr_pass_is_found() {
    assert_found(
        "float-pbr",
        &[
            (
                "float-pbr",
                "vec4f(ndc.x, -ndc.y, given.w, 1.0) * w",
                "vec4f(ndc.x, -ndc.y, given.w, 1.0)",
            ),
            ("float-pbr", "at.n_dot_h, at.alpha, scene", "at.n_dot_h, at.roughness, scene"),
        ],
    );
}

#[test]
fn a_bug_in_the_shadow_map_is_found_at_its_step() {
    assert_found(
        "shadow-map",
        &[
            (
                "shadow-map-cast",
                "views.sun_from_world * in_world(position, box)",
                "views.sun_from_world * vec4f(box.reach * position, 1.0)",
            ),
            ("shadow-map-lit", "vec2f(0.5, -0.5)", "vec2f(0.5, 0.5)"),
            ("shadow-map-lit", "- views.bias", "+ views.bias"),
        ],
    );
}

#[test]
fn a_bug_in_the_bloom_is_found_at_its_step() {
    assert_found(
        "bloom",
        &[
            ("bloom-scene", "facing * facing * facing", "facing * facing"),
            ("bloom-bright", ".rgb - 1.0, vec3f(0.0))", ".rgb, vec3f(0.0))"),
            ("bloom-blur", "f32(tap - 3)", "f32(tap - 2)"),
            ("bloom-compose", "light / (1.0 + light)", "light"),
        ],
    );
}

#[test]
fn a_bug_in_the_sprites_is_found_at_its_step() {
    assert_found(
        "sprites",
        &[
            ("sprites-smoke", "disc.offset * 0.5 + 0.5", "disc.offset"),
            ("sprites-spark", "disc.tint.rgb * cover(disc)", "disc.tint.rgb"),
        ],
    );
}

#[test]
fn a_bug_in_the_scan_is_found_at_its_step() {
    assert_found(
        "scan",
        &[
            ("scan-within", "totals[block.x] = sum;", "totals[block.x] = sum - own;"),
            ("scan-within", "lane == BLOCK - 1u", "lane < BLOCK"),
            ("scan-across", "scan(lane, own) - own", "scan(lane, own)"),
            ("scan-add", "sums[id.x] += totals", "sums[id.x] = totals"),
        ],
    );
}

#[test]
fn a_bug_in_the_radix_sort_is_found_at_its_step() {
    assert_found(
        "radix-sort",
        &[
            ("radix-sort-count", "lane * blocks.x + block.x", "block.x * DIGITS + lane"),
            ("radix-sort-place", "index < id.x", "index <= id.x"),
            ("radix-sort-scatter", "other < index", "other <= index"),
        ],
    );
}

#[test]
fn numpy_alone_shows_a_bug_at_the_end_and_a_hazard_shows_one_at_its_step() {
    let bugs = [
        ("scan-add", "scan(lane, own) - own", "scan(lane, own)", "scan-sums.npy"),
        ("scan-within", "lane == BLOCK - 1u", "lane < BLOCK", "race"),
    ];
    each_row(bugs, |(result, right, wrong, words)| {
        let project = Project::copy_of("parity/cases/pipelines");
        project.edit("scan.wgsl", right, wrong);
        judge(&project, "scan.toml").exits(1).says(words);
        assert_eq!(first_failure(&project), Some(format!("{result} fail")));
    });
}
