//! `[shader]`: a user's function, through the command. The sweep is tested in `lantern-terms`.

use serde_json::json;

use crate::support::cases::{BALL, GGX, own_ball, own_ball_from, wrong_ball};
use crate::support::{Project, adapter, text};

const BUMPS: &str = "pass = 'normal-map'\nsize = [32, 32]\n[normal_map]\npattern = 'terrain'\n";
const NOISE: &str = "pass = 'filter'\nsize = [24, 24]\n[texture]\npattern = 'noise'\n";
const LOBE: &str = "ggx(n, h, alpha) * smith(n_dot_v, n_dot_l, alpha2)";
const FRAME: &str = "mat3x3f(tangent, bitangent, normal)";

fn project() -> Project {
    Project::new(&[("ggx.wgsl", GGX), ("terms.wgsl", include_str!("terms.wgsl"))])
}

fn case(scene: &str, term: &str, call: &str) -> String {
    format!(
        "{scene}[shader]\nterm = '{term}'\nfiles = ['ggx.wgsl', 'terms.wgsl']\ncall = '{call}'\n"
    )
}

/// `call` passes, and fails with `words` once `right` in it is replaced by `wrong`.
#[track_caller]
fn assert_term(scene: &str, term: &str, call: &str, [right, wrong]: [&str; 2], words: &str) {
    let project = project();
    project.write("right.toml", case(scene, term, call));
    project.write("wrong.toml", case(scene, term, &call.replace(right, wrong)));
    project.run(".").exits(1).says(words);
    assert_eq!(project.each("verdict"), ["right pass", "wrong fail"]);
    let [right, wrong] = [0, 1].map(|index| project.results()[index]["sweep"].clone());
    assert!(right["samples"].as_u64() > Some(1000) && right["non_finite"] == 0, "{right}");
    assert!(wrong["wrong"].as_u64() > Some(0) && wrong["worst"]["inputs"].is_object(), "{wrong}");
}

#[test]
fn distribution() {
    assert_term(
        BALL,
        "distribution",
        "ggx(n, h, alpha)",
        ["alpha", "roughness"],
        "roughness-not-squared",
    );
}

#[test]
fn visibility() {
    let call = "smith(n_dot_v, n_dot_l, alpha2)";
    assert_term(
        BALL,
        "visibility",
        call,
        [call, "0.25 / max(n_dot_v * n_dot_l, 1e-9)"],
        "no-masking",
    );
}

#[test]
fn fresnel() {
    assert_term(BALL, "fresnel", "schlick(f0, v_dot_h, 5.0)", ["5.0", "4.0"], "the sweep failed");
}

#[test]
fn specular() {
    let call = format!("{LOBE} * schlick(f0, v_dot_h, 5.0)");
    assert_term(BALL, "specular", &call, ["ggx", "PI * ggx"], "distribution-missing-pi");
}

#[test]
fn brdf() {
    let call = format!("surface({LOBE}, v_dot_h, base_color, metallic, 0.04)");
    assert_term(BALL, "brdf", &call, ["0.04", "0.08"], "wrong-f0");
}

#[test]
fn normal() {
    let call = format!("bend(2.0 * texel - 1.0, {FRAME}, scale)");
    assert_term(BUMPS, "normal", &call, ["2.0 * texel - 1.0", "texel"], "missing-remap");
}

#[test]
fn sample() {
    let call = "textureSampleLevel(tex, samp, uv, lod)";
    assert_term(NOISE, "sample", call, ["lod", "lod + 1.0"], "lod-plus-one");
}

#[test]
fn the_sampler_is_not_blamed_for_a_function_that_fails_its_sweep() {
    let project = project();
    let minified = format!("{NOISE}size = [16, 16]\n[geometry]\nuv_scale = [2, 2]\n");
    project.write(
        "a.toml",
        case(&minified, "sample", "textureSampleLevel(tex, samp, uv, lod + 0.25)"),
    );
    project.run("a.toml").exits(1).says("pixels lie outside").says_times(0, "legal but unusual");
}

#[test]
fn a_key_that_is_like_no_other_gets_no_guess() {
    let project = Project::new(&[("a.toml", &format!("{BALL}[[zebra]]\nhazard = 'domain'"))]);
    project.run("a.toml").exits(2).says("unknown key `zebra`. The choices are");
}

#[test]
fn the_sweep_finds_what_the_picture_misses_within_the_domain() {
    let project = project();
    let clamped = case(BALL, "distribution", "ggx(n, h, max(alpha, 0.089 * 0.089))");
    project.write("a.toml", &clamped);
    project.run("a.toml").exits(1).says_times(1, "NaN or infini").says("roughness = 0.045");
    let result = &project.results()[0];
    assert_eq!(result["metrics"]["significant_pixels"], 0);
    assert!(
        project.text(&format!("lantern-out/{}", text(&result["sweep"]["plot"]))).contains("<svg")
    );

    project.write("a.toml", clamped + "[shader.domain]\nroughness = [0.089, 1]");
    project.run("a.toml").exits(0);
}

#[test]
fn a_value_that_is_not_a_number_fails() {
    let project = project();
    project.write("a.toml", case(BALL, "fresnel", "f0 + (1.0 - f0) * pow(1.0 - v_dot_h, 5.0)"));
    project.run("a.toml").exits(1).says("`pow` of a negative");
    assert_eq!(project.results()[0]["sweep"]["worst"]["actual"][0], json!("NaN"));
}

#[test]
fn a_function_that_rebuilds_z_is_blessed_checked_and_explained_alike() {
    let project = project();
    let noisy = BUMPS.replace("terrain'", "noise'\nfilter = 'nearest'");
    let undeclared =
        case(&noisy, "normal", &format!("bend(from_two_channels(texel), {FRAME}, scale)"));
    project.write("declared.toml", format!("{undeclared}[shader.domain]\nrebuilds_z = true"));
    project.write("undeclared.toml", undeclared);
    project.lantern("bless .").exits(0);
    project.run(".").exits(0).says_times(1, "warning");

    let on_adapter = |command| project.lantern(&format!("{command} --adapter {}", adapter()));
    on_adapter("render declared.toml --out gpu.png").exits(0);
    project.lantern("check declared.toml gpu.png").exits(0);
    on_adapter("explain undeclared.toml 5,9").exits(0).says("within the range allowed");
}

#[test]
fn a_failure_gives_commands_that_work() {
    let project = Project::new(&[("a.toml", &wrong_ball())]);
    let outcome = project.run("a.toml").exits(1);
    project.paste(&outcome.after("explain")).exits(0).says("outside the range allowed");
    assert!(project.path(outcome.after("pictures")).is_file());
}

#[test]
fn an_error_in_wgsl_points_at_the_users_file_and_line() {
    let project = Project::new(&[("a.toml", &own_ball()), ("ggx.wgsl", GGX)]);
    project.edit("ggx.wgsl", "cross(n, h)", "cross(n, halfway)");
    project.run("a.toml").exits(2).says("ggx.wgsl:4:25").says("halfway");
    project.write("ggx.wgsl", GGX);
    project.edit("a.toml", "ggx(n, h, alpha)", "n");
    project.run("a.toml").exits(2).says("a.toml:15:8").says("f32");
    project.remove("ggx.wgsl");
    project.run("a.toml").exits(2).says("a.toml:14:10").says("cannot read");
}

#[cfg(unix)]
#[test]
fn a_preprocessor_runs_in_the_cases_folder() {
    let case = own_ball_from("command = ['sed', 's/HALF_TURN/3.14159265/', 'ggx.in']");
    let source = GGX.replace("3.14159265", "HALF_TURN");
    let project = Project::new(&[("cases/a.toml", &case), ("cases/ggx.in", &source)]);
    project.run("cases").exits(0);
    project.remove("cases/ggx.in");
    project.run("cases").exits(2).says("`sed` failed").says("No such file");
}

#[test]
fn a_declared_clamp_on_roughness_holds_in_the_picture_too() {
    let shiny = BALL.replace("roughness = 0.5", "roughness = 0.1");
    let clamped = case(&shiny, "distribution", "ggx(n, h, max(alpha, 0.09))");
    let project = project();
    project.write("a.toml", format!("{clamped}domain = {{ roughness = [0.3, 1], lod = [0, 1] }}"));
    project.run("a.toml").exits(0).says("`lod` has no effect on this term");
}

#[test]
fn roughness_for_alpha_in_one_term_is_named() {
    let project = project();
    project.write("a.toml", case(BALL, "distribution", "ggx(n, h, roughness)"));
    project.run("a.toml").exits(1).says("roughness-not-squared (in the distribution alone)");
}

#[test]
fn a_sweep_that_tells_the_cause_has_no_second_diagnosis() {
    let project = project();
    let half = format!("surface(0.5 * {LOBE}, v_dot_h, base_color, metallic, 0.04)");
    project.write("a.toml", case(BALL, "brdf", &half));
    let outcome =
        project.run("a.toml").exits(1).says("The specular part is 0.5 times the right one");
    outcome.says_times(0, "diagnosis");

    // In the picture, a diffuse part that is not the declared one looks like a gain.
    let plain = format!(
        "(1.0 - metallic) * base_color / PI + PI * {LOBE} * schlick(mix(vec3f(0.04), base_color, metallic), v_dot_h, 5.0)"
    );
    project.write("a.toml", case(BALL, "brdf", &plain));
    let outcome = project.run("a.toml").exits(1).says("`distribution-missing-pi`").says("lambert");
    outcome.says_times(0, "together with");
}

#[test]
fn a_hazard_in_a_term_is_reported_on_its_line() {
    let project = project();
    project.edit(
        "terms.wgsl",
        "pow(saturate(1.0 - v_dot_h), power)",
        "saturate(pow(1.0 - v_dot_h, power))",
    );
    project.write("a.toml", case(BALL, "fresnel", "schlick(f0, v_dot_h, 5.0)"));
    project.run("a.toml").exits(1).says("terms.wgsl:9");
    let hazard = &project.results()[0]["hazards"][0];
    assert_eq!([&hazard["kind"], &hazard["line"]], [&json!("domain"), &json!(9)]);
}

#[test]
fn a_hidden_nan_in_a_sample_call_is_reported_on_the_cases_line() {
    let project = project();
    let hidden = "1e-9 * saturate(sqrt(uv.x))";
    let case = case(NOISE, "sample", &format!("textureSampleLevel(tex, samp, uv, lod) + {hidden}"));
    project.write("a.toml", &case);
    project.run("a.toml").exits(1).says(&format!("a.toml:{}", case.lines().count()));
    assert_eq!(project.results()[0]["hazards"][0]["kind"], "domain");
    project.edit("a.toml", "sqrt(uv.x)", "sqrt(abs(uv.x))");
    project.run("a.toml").exits(0);
}

#[test]
fn a_term_that_never_ends_is_not_drawn() {
    let project = project();
    let spin = "fn spin(x: f32) -> f32 { var y = x; while y >= 0.0 { y *= 0.5; } return y; }";
    project.write("terms.wgsl", spin);
    project.write("a.toml", case(BALL, "distribution", "spin(n_dot_h)"));
    project.run("a.toml").exits(1).says("terms.wgsl:1");
    let result = &project.results()[0];
    assert_eq!(result["hazards"][0]["kind"], "endless-loop");
    assert!(result["gpu_sha256"].is_null(), "{result}");
}

#[test]
fn a_tolerance_or_a_reference_serves_for_a_choice_of_ones_own() {
    let project = project();
    let bright = case(BALL, "distribution", "1.004 * ggx(n, h, alpha)");
    project.write("untold.toml", format!("{bright}[tolerance]\nmax = 2"));
    project.write("told.toml", format!("{bright}[tolerance]\nmax = 2\nrelative = 0.01"));
    let capped = case(BALL, "distribution", "min(ggx(n, h, alpha), 2.0)");
    project.write(
        "same.toml",
        format!("{capped}[against]\ncall = 'clamp(ggx(n, h, alpha), 0.0, 2.0)'"),
    );
    project.write("other.toml", format!("{capped}[against]\ncall = 'ggx(n, h, alpha)'"));
    project.run(".").exits(1);
    assert_eq!(project.each("verdict"), ["other fail", "same pass", "told pass", "untold fail"]);
    assert!(project.results()[0]["metrics"]["significant_pixels"].as_u64() > Some(0));
}

#[test]
fn negative_cases_go_through_the_users_function() {
    let project = Project::new(&[("a.toml", &own_ball()), ("ggx.wgsl", GGX)]);
    project.run("a.toml").exits(0);
    let result = &project.results()[0];
    let negatives = crate::support::faults(&result["negatives"]);
    assert!(negatives.contains(&"missing-pi") && !negatives.contains(&"distribution-missing-pi"));
    assert!(result["mutation"]["caught"].as_u64() >= Some(3), "{}", result["mutation"]);
}
