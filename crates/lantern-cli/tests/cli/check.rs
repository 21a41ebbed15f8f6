//! `lantern check`.

use png::{BitDepth, ColorType};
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
fn alpha_is_judged_unless_the_file_has_none_or_the_user_says_so() {
    let (project, reference) = project();
    let rgb = |picture: &Image| {
        picture.png_as(ColorType::Rgb, BitDepth::Eight, &[], |[r, g, b, _]| [r, g, b])
    };
    project.write("right.png", reference.png());
    project.write("rgb.png", rgb(&reference));
    project.write("opaque.png", reference.map(|_, _, [r, g, b, _]| [r, g, b, 255]).png());
    for command in ["check ball.toml", "diff right.png"] {
        project.lantern(&format!("{command} rgb.png")).exits(0).says("rgb.png has no alpha");
        let outcome = project.lantern(&format!("{command} opaque.png")).exits(1);
        outcome.says("only alpha differs").says("--ignore-alpha").says_times(0, "no known fault");
        let outcome = project.lantern(&format!("{command} opaque.png --ignore-alpha")).exits(0);
        outcome.says("alpha was not judged");
    }

    // The colours are still held to their ranges and their mean, and a fault is still named.
    project.write("rgb.png", rgb(&darkened(&reference, 1, |_, _| true)));
    project.lantern("check ball.toml rgb.png").exits(1).says("biased");
    project.write("rgb.png", rgb(&reference.map(|x, y, _| reference.at(x, 47 - y))));
    project.lantern("check ball.toml rgb.png").exits(1).says("y-flipped");
}

/// White where `is_judged`.
fn mask(is_judged: impl Fn(u32, u32) -> bool) -> Vec<u8> {
    Image::new(48, 48, |x, y| if is_judged(x, y) { [255; 4] } else { [0, 0, 0, 255] }).png()
}

#[test]
fn a_mask_leaves_out_its_black_pixels_and_no_others() {
    let (project, reference) = project();
    let with_overlay = |picture: &Image| {
        picture.map(|_, y, pixel| if y < 20 { [255, 0, 255, 255] } else { pixel }).png()
    };
    project.write("right.png", reference.png());
    project.write("engine.png", with_overlay(&reference));
    for command in ["check ball.toml engine.png", "diff right.png engine.png"] {
        let masked = format!("{command} --mask mask.png --json");
        project.write("mask.png", mask(|_, y| y >= 20));
        let result = project.lantern(&masked).exits(0).json();
        assert_eq!(result["warnings"], json!(["the mask leaves 1,344 of 2,304 pixels to judge"]));
        assert_eq!(result["metrics"]["mae"], 0.0);
        project.write("mask.png", mask(|x, y| y >= 20 || (x, y) == (3, 4)));
        assert_eq!(project.lantern(&masked).exits(1).json()["metrics"]["significant_pixels"], 1);
    }

    project.write("mask.png", mask(|_, y| y >= 20));
    project.write("rough.toml", BALL.replace("roughness = 0.5", "roughness = 0.70711"));
    project.write("engine.png", with_overlay(&project.reference("rough.toml")));
    let outcome = project.lantern("check ball.toml engine.png --mask mask.png").exits(1);
    project.paste(&outcome.after("reproduce")).exits(1).says("roughness-not-squared");
}

#[test]
fn the_heat_map_sets_masked_pixels_apart_and_ignores_an_alpha_that_is_not_judged() {
    let (project, reference) = project();
    let opaque = |_, y, [r, g, b, _]: [u8; 4]| if y < 10 { [255; 4] } else { [r, g, b, 255] };
    project.write("right.png", reference.png());
    project.write("engine.png", reference.map(opaque).png());
    project.write("mask.png", mask(|_, y| y >= 20));
    for command in ["check ball.toml", "diff right.png"] {
        let flags = "--mask mask.png --ignore-alpha --out report";
        project.lantern(&format!("{command} engine.png {flags}")).exits(0);
        let report = project.report_in("report");
        let path = text(&report["results"][0]["pictures"]["heat_map"]);
        let heat = lantern_image::decode_rgba8(&project.read(&format!("report/{path}"))).unwrap();
        let (masked, judged) = heat.pixels().split_at(20 * 48);
        assert!(masked.iter().all(|pixel| *pixel == masked[0]), "{command}");
        let is_equal = |pixel: &[u8; 4]| pixel[..3].iter().all(|&code| code < 40);
        assert!(judged.iter().all(is_equal) && !is_equal(&masked[0]), "{command}");
    }
}

#[test]
fn a_mask_that_leaves_nothing_to_judge_or_does_not_fit_is_an_error() {
    let (project, reference) = project();
    project.write("engine.png", reference.png());
    for (file, cause) in [
        (mask(|_, _| false), "black all over"),
        (mask(|x, y| x + y < 3), "proves nothing"),
        (Image::new(4, 4, |_, _| [255; 4]).png(), "the mask is 4×4, but the picture is 48×48"),
    ] {
        project.write("mask.png", file);
        let result = project.lantern("check ball.toml engine.png --mask mask.png --json");
        let result = result.exits(2).json();
        assert!(text(&result["message"]).contains(cause), "{result}");
    }
}

#[test]
fn a_failure_that_no_fault_explains_is_described() {
    let (project, reference) = project();
    let pictures = [
        (reference.map(|_, _, [r, g, b, a]| [r, g / 2, b, a]), "only in the green channel"),
        (
            reference.map(|_, _, it| if it[3] == 0 { [9, 9, 40, 255] } else { it }),
            "background, where",
        ),
    ];
    for (picture, words) in pictures {
        let result = check(&project, &picture, 1);
        assert!(text(&result["message"]).contains(words), "{result}");
    }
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
