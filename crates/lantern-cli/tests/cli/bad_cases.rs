//! A mistake in a case: exit 2, its cause and its line.

use crate::support::Project;
use crate::support::cases::{BALL, CHECKER, own_ball};

const TRIANGLE: &str = r#"pass = "filter"
[geometry]
shape = "mesh"
vertices = [{ position = [0, 0] }, { position = [9, 0], w = 2 }, { position = [0, 9] }]
triangles = [[0, 1, 2]]
[texture]
pattern = "card"
"#;

/// Each edit is the old text, the new text, the line that is blamed, and words of the message.
#[track_caller]
fn assert_blamed(case: &str, edits: &[(&str, &str, u32, &str)]) {
    let project = Project::new(&[]);
    for (old, new, line, words) in edits {
        project.write("a.toml", case);
        project.edit("a.toml", old, new);
        let outcome = project.lantern("render a.toml --out a.png").exits(2);
        outcome.says(&format!("a.toml:{line}:")).says(words);
    }
    assert!(!project.path("a.png").exists());
}

#[test]
fn an_unknown_name_suggests_the_nearest() {
    let edits = [
        ("size", "sise", 2, "did you mean `size`"),
        ("\"pbr\"", "\"prb\"", 1, "did you mean `pbr`"),
        ("[material]", "[materials]", 4, "did you mean `material`"),
        ("base_color", "baseColour", 5, "did you mean `base_color`"),
        ("roughness", "Roughness", 7, "did you mean `roughness`"),
        ("[[light]]", "[[lights]]", 9, "did you mean `light`"),
        ("distribution", "distrib", 13, "did you mean `distribution`"),
        ("files", "file", 14, "did you mean `files`"),
        ("call", "domain.rougness = [0, 1]\ncall", 15, "did you mean `roughness`"),
        ("[shader]", "[texture]\nfiltre = 1\n[shader]", 13, "did you mean `filter`"),
    ];
    assert_blamed(&own_ball(), &edits);
    assert_blamed(CHECKER, &[("nearest", "bi-linear", 8, "did you mean `bilinear`")]);
}

#[test]
fn a_number_must_be_one_that_can_be_used() {
    let edits = [
        ("roughness = 0.5", "roughness = nan", 7, "finite"),
        ("intensity = 2", "intensity = -inf", 11, "finite"),
        ("intensity = 2", "intensity = 1e400", 11, "number"),
        ("intensity = 2", "intensity = 40000", 11, "from 0 to 32767"),
        ("intensity = 2", "intensity = \"2\"", 11, "takes a number"),
        ("[0.8, 0.5, 0.3]", "[204, 128, 77]", 5, "from 0 to 1"),
        ("[0.8, 0.5, 0.3]", "[0.8, 0.5]", 5, "3 numbers"),
        ("[0.3, 0.4, 0.8]", "[0, 0, 0]", 10, "cannot be zero"),
        ("[0.3, 0.4, 0.8]", "[0, 0, 1e-9]", 10, "cannot be zero"),
        ("[48, 48]", "[0, 48]", 2, "from 1 to"),
        ("[48, 48]", "[48.5, 48]", 2, "whole number"),
        ("call", "domain.roughness = [1, 0]\ncall", 15, "backwards"),
        ("call", "domain.roughness = [0, nan]\ncall", 15, "within"),
    ];
    assert_blamed(&own_ball(), &edits);
    let edits =
        [("[0, 1, 2]", "[0, 1, 3]", 5, "index 3 is out of range"), ("w = 2", "w = 0", 4, "`w`")];
    assert_blamed(TRIANGLE, &edits);
}

#[test]
fn what_is_in_doubt_is_not_guessed() {
    let edits = [
        ("roughness = 0.5", "roughness = 0,5", 7, "not a comma"),
        ("[0.8, 0.5, 0.3]", "[0,8, 0,5, 0,3]", 5, "not a comma"),
        ("[[light]]", "[light]", 9, "write `[[light]]`"),
        ("metallic", "roughness", 7, "duplicate"),
        ("\"pbr\"", "pbr", 1, "quote"),
        ("\"pbr\"", "“pbr”", 1, "U+201C"),
        (" \"pbr\"", "\u{a0}\"pbr\"", 1, "U+00A0"),
        ("['ggx.wgsl']", r#"["shaders\ggx.wgsl"]"#, 14, "backslash"),
        ("['ggx.wgsl']", r#"["shaders\new.wgsl"]"#, 14, "backslash"),
    ];
    assert_blamed(&own_ball(), &edits);
}

#[test]
fn parts_must_fit_together() {
    let edits = [
        ("pass = \"pbr\"", "", 1, "`pass` is missing"),
        ("\"pbr\"", "\"filter\"", 1, "needs a [texture]"),
        ("direction = [0.3, 0.4, 0.8]", "", 9, "`direction` is missing"),
        ("size", "gpu = 'integer'\narithmetic = 'precise'\nsize", 2, "classic"),
        ("[material]", "[camera]\n[material]", 4, "shape = \"gltf\""),
        ("[material]", "[normal_map]\n[material]", 4, "`file` or `pattern`"),
        ("[material]", "[[known_failure]]\nadapter = 'all'\n[material]", 4, "`reason`"),
    ];
    assert_blamed(BALL, &edits);
    let edits = [
        ("distribution", "normal", 13, "needs a normal map"),
        ("call", "command = []\ncall", 15, "not both"),
    ];
    assert_blamed(&own_ball(), &edits);
}
