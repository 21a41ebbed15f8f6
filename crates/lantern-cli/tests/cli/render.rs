//! `lantern render`.

use serde_json::json;

use crate::models::triangle;
use crate::support::cases::{CHECKER, own_ball_from, showing, wrong_ball};
use crate::support::image::{Image, speckle};
use crate::support::{Project, adapter};

#[test]
fn both_sides_draw_the_checker() {
    let project = Project::new(&[("a.toml", CHECKER)]);
    let cells = [[240, 240, 240, 255], [40, 40, 60, 255]];
    let expected = Image::new(16, 16, |x, y| cells[(x / 4 + y / 4) as usize % 2]);
    assert_eq!(project.reference("a.toml"), expected);
    project.lantern(&format!("render a.toml --out new/gpu.png --adapter {}", adapter())).exits(0);
    assert_eq!(Image::decode(&project.read("new/gpu.png")), expected);
}

#[test]
fn only_an_adapter_draws_with_the_users_function() {
    let absent = own_ball_from("command = ['no-such-program']");
    let project = Project::new(&[("wrong.toml", &wrong_ball()), ("absent.toml", &absent)]);
    let reference = project.reference("absent.toml");
    assert_eq!(project.reference("wrong.toml"), reference);

    let on_adapter = format!("--out gpu.png --adapter {}", adapter());
    project.lantern(&format!("render absent.toml {on_adapter}")).exits(2).says("no-such-program");
    project.lantern(&format!("render wrong.toml {on_adapter}")).exits(0);
    assert!(Image::decode(&project.read("gpu.png")).at(28, 20)[0] > reference.at(28, 20)[0] + 5);
}

#[test]
fn a_key_without_effect_gets_a_warning() {
    let project = Project::new(&[("a.toml", &format!("exposure = 2\n{CHECKER}"))]);
    let outcome = project.lantern("render a.toml --out a.png").exits(0);
    outcome.says("warning: line 1: `exposure` has no effect");
}

#[test]
fn a_picture_does_not_replace_a_texture_of_its_case() {
    let texture = Image::new(4, 4, speckle).png();
    let project = triangle(|model| model["images"] = json!([{"uri": "brick%20wall.png"}]));
    project.write("a.toml", showing("brick wall.png", 8, 8));
    project.write("brick wall.png", &texture);
    for case in ["a.toml", "model.gltf"] {
        let outcome = project.lantern(&format!("render {case} --out './brick wall.png'"));
        outcome.exits(2).says("the case reads this file");
    }
    assert_eq!(project.read("brick wall.png"), texture);
}
