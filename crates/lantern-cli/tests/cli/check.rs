//! `lantern check`.

use serde_json::{Value, json};

use crate::support::cases::BALL;
use crate::support::image::Image;
use crate::support::{Project, faults, text};

fn project() -> (Project, Image) {
    let project = Project::new(&[("ball.toml", BALL)]);
    let reference = project.reference("ball.toml");
    (project, reference)
}

#[track_caller]
fn check(project: &Project, picture: &Image, code: i32) -> Value {
    project.write("engine.png", picture.png());
    project.lantern("check ball.toml engine.png --json").exits(code).json()
}

fn darkened(picture: &Image, levels: u8, is_inside: impl Fn(u32, u32) -> bool) -> Image {
    picture.map(|x, y, [r, g, b, a]| {
        let darken = |code: u8| if is_inside(x, y) { code.saturating_sub(levels) } else { code };
        [darken(r), darken(g), darken(b), a]
    })
}

#[test]
fn the_right_picture_passes() {
    let (project, reference) = project();
    let result = check(&project, &reference, 0);
    assert_eq!((&result["verdict"], &result["metrics"]["psnr"]), (&json!("pass"), &Value::Null));
    assert!(faults(&result["negatives"]).contains(&"roughness-not-squared"));
}

#[test]
fn a_fault_is_named() {
    let (project, reference) = project();
    // α = r is what a roughness of √r gives.
    project.write("rough.toml", BALL.replace("roughness = 0.5", "roughness = 0.70711"));
    let pictures = [
        ("roughness-not-squared", project.reference("rough.toml")),
        ("y-flipped", reference.map(|x, y, _| reference.at(x, 47 - y))),
        ("red-blue-swapped", reference.map(|_, _, [r, g, b, a]| [b, g, r, a])),
    ];
    for (fault, picture) in pictures {
        assert_eq!(check(&project, &picture, 1)["diagnosis"][0]["fault"], fault);
    }
    let outcome = project.lantern("check ball.toml engine.png --out report").exits(1);
    project.paste(&outcome.after("reproduce")).exits(1);
    project.paste(&outcome.says("red-blue-swapped").after("explain")).exits(0);
    assert_eq!(project.report_in("report")["results"][0]["verdict"], "fail");
}

#[test]
fn a_small_blemish_fails_and_names_nothing() {
    let (project, reference) = project();
    let blemished = darkened(&reference, 9, |x, y| (20..23).contains(&x) && (25..28).contains(&y));
    let result = check(&project, &blemished, 1);
    assert_eq!(result["metrics"]["significant_pixels"], 9);
    assert_eq!(result["diagnosis"], json!([]));
}

#[test]
fn one_level_over_the_whole_picture_fails() {
    let (project, reference) = project();
    let result = check(&project, &darkened(&reference, 1, |_, _| true), 1);
    assert!(text(&result["message"]).contains("biased"), "{result}");
}

#[test]
fn another_size_fails_naming_both() {
    let (project, reference) = project();
    let result = check(&project, &Image::new(48, 47, |x, y| reference.at(x, y)), 1);
    let message = text(&result["message"]);
    assert!(message.contains("48×47") && message.contains("48×48"), "{message}");
}

#[test]
fn a_fixed_tolerance_replaces_the_derived_one() {
    let (project, reference) = project();
    let picture = darkened(&reference, 4, |_, _| true);
    for (tolerance, code) in [("max = 4", 0), ("max = 3", 1), ("max = 4\nmae = 0.5", 1)] {
        project.write("ball.toml", format!("{BALL}[tolerance]\n{tolerance}"));
        check(&project, &picture, code);
    }
}

#[test]
fn a_limit_on_the_mean_does_not_pass_an_invisible_picture() {
    let (project, reference) = project();
    project.write("ball.toml", format!("{BALL}[tolerance]\nmae = 1"));
    let result = check(&project, &reference.map(|_, _, [r, g, b, _]| [r, g, b, 0]), 1);
    assert!(text(&result["message"]).contains("alpha"), "{result}");
}

#[test]
fn the_integer_twin_stays_exact_under_a_fixed_tolerance() {
    let project =
        Project::new(&[("ball.toml", &format!("gpu = 'integer'\n{BALL}[tolerance]\nmax = 9"))]);
    let picture = darkened(&project.reference("ball.toml"), 1, |x, y| (x, y) == (24, 24));
    assert!(text(&check(&project, &picture, 1)["warnings"][0]).contains("no effect"));
}

#[test]
fn an_opaque_background_is_pointed_out() {
    let (project, reference) = project();
    let result = check(&project, &reference.map(|_, _, [r, g, b, _]| [r, g, b, 255]), 1);
    assert!(text(&result["message"]).contains("transparent black"), "{result}");
}

#[test]
fn the_command_lines_profile_replaces_the_cases() {
    let (project, reference) = project();
    assert_eq!(check(&project, &reference, 0)["tolerance"], "derived, typical");
    project.write("ball.toml", format!("{BALL}[tolerance]\nprofile = 'conformant'"));
    assert_eq!(check(&project, &reference, 0)["tolerance"], "derived, conformant");
    project
        .lantern("check ball.toml engine.png --profile Typical")
        .exits(0)
        .says("derived, typical");
}

#[test]
fn a_case_that_sees_no_fault_is_an_error() {
    let (project, reference) = project();
    project.write("ball.toml", format!("{BALL}[tolerance]\nmax = 255"));
    assert!(text(&check(&project, &reference, 2)["message"]).contains("proves nothing"));
    project.write("ball.toml", "pass = 'pbr'\nsize = [48, 48]");
    assert!(text(&check(&project, &reference, 2)["message"]).contains("Does a light reach it?"));
}
