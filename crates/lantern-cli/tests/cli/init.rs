//! `lantern init`, and a new user's next steps.

use crate::support::{Project, adapter};

#[test]
fn the_example_passes_and_its_suggested_break_is_explained() {
    let project = Project::new(&[]);
    let welcome = project.lantern("init 'my shaders'").exits(0).says("remove the `/ PI`");
    let next = format!("run {} --adapter {}", welcome.after("lantern run"), adapter());
    project.lantern(&next).exits(0).says_times(0, "warning");
    project.edit("my shaders/ggx.wgsl", "/ PI", "");
    project.lantern(&next).exits(1).says("distribution-missing-pi");
}

#[test]
fn nothing_is_overwritten() {
    let project = Project::new(&[("ggx.wgsl", "mine")]);
    project.lantern("init").exits(2).says("ggx.wgsl").says("exists already");
    assert_eq!(project.text("ggx.wgsl"), "mine");
    assert!(!project.path("ggx.toml").exists());
}
