//! `lantern explain`.

use std::f64::consts::PI;

use crate::support::cases::{BALL, CHECKER};
use crate::support::{Project, adapter};

#[test]
fn the_terms_are_those_of_gltf_on_both_sides() {
    // n, v, l and h are all +Z.
    let head_on = BALL.replace("[0.3, 0.4, 0.8]", "[0, 0, 1]") + "[geometry]\nshape = 'screen'";
    let project = Project::new(&[("a.toml", &head_on)]);
    let outcome = project.lantern(&format!("explain a.toml 3,4 --adapter {}", adapter()));
    let outcome = outcome.exits(0).says("within the range allowed");
    let terms = [("D", 1.0 / (PI * 0.5f64.powi(4))), ("V", 0.25), ("F, dielectric", 0.04)];
    for (label, expected) in terms {
        let row = outcome.after(label);
        let sides: Vec<f64> = row.split(' ').map(|number| number.parse().unwrap()).collect();
        let is_near = |side: &f64| (side - expected).abs() < 1e-4;
        assert!(sides.len() == 2 && sides.iter().all(is_near), "{label} is {row}");
    }
}

#[test]
fn each_texel_is_shown_with_its_weight() {
    // A quarter of a texel to the right, at the end of a light cell.
    let moved = CHECKER.replace("nearest", "bilinear") + "[geometry]\nuv_offset = [0.015625, 0]";
    let outcome = Project::new(&[("a.toml", &moved)]).lantern("explain a.toml 3,1").exits(0);
    assert_eq!(outcome.after("level 0 texel 3,1"), "240 240 240 255 weight 0.7500");
    assert_eq!(outcome.after("level 0 texel 4,1"), "40 40 60 255 weight 0.2500");
    assert_eq!(outcome.after("pixel"), "190 190 195 255");
}

#[test]
fn a_pixel_off_the_shape_or_the_picture_is_told_so() {
    let project = Project::new(&[("a.toml", BALL)]);
    project.lantern("explain a.toml 0,0").exits(0).says("draws nothing here");
    project.lantern(&format!("explain a.toml 0,0 --adapter {}", adapter())).exits(0).says("within");
    project.lantern("explain a.toml 48,0").exits(2).says("outside the picture, which is 48×48");
}
