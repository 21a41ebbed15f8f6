//! `lantern bless`, and what a run makes of goldens.

use crate::support::cases::{BALL, CHECKER};
use crate::support::image::Image;
use crate::support::{Project, text};

fn blessed() -> Project {
    let project = Project::new(&[("cases/ball.toml", BALL)]);
    project.lantern("bless cases").exits(0).says("1 blessed, 0 unchanged");
    project
}

/// The run fails with `words`, and passes after the command that it gives.
#[track_caller]
fn assert_needs_blessing(project: &Project, words: &str) {
    project.run("cases").exits(1).says(words);
    let failure = project.results().into_iter().find(|result| result["verdict"] == "fail");
    let message = &failure.expect("a failure")["message"];
    project.paste(text(message).split('`').nth(1).expect("a command")).exits(0).says(words);
    project.run("cases").exits(0);
}

#[test]
fn a_golden_is_the_reference_and_is_written_once() {
    let project = blessed();
    let golden = Image::decode(&project.read("cases/golden/ball.png"));
    assert_eq!(golden, project.reference("cases/ball.toml"));
    project.lantern("bless cases").exits(0).says("0 blessed, 1 unchanged");
}

#[test]
fn a_moved_reference_fails_even_as_a_known_failure() {
    let project = blessed();
    let excuse = "intensity = 3\n[[known_failure]]\nadapter = 'all'\nreason = 'any'";
    project.edit("cases/ball.toml", "intensity = 2", excuse);
    assert_needs_blessing(&project, "the reference has moved");
}

#[test]
fn a_missing_or_damaged_golden_says_how_to_bless_it() {
    let project = blessed();
    project.write("cases/new.toml", CHECKER);
    assert_needs_blessing(&project, "the golden is missing");
    project.remove("cases/new.toml");
    for (file, words) in [("ball.png", "the golden is missing"), ("hashes.json", "has no hash")] {
        project.remove(&format!("cases/golden/{file}"));
        assert_needs_blessing(&project, words);
    }
    project.write("cases/golden/ball.png", "version 1");
    assert_needs_blessing(&project, "the golden is damaged");
    project.write("cases/golden/hashes.json", "<<<<<<< HEAD");
    project.run("cases").exits(2).says("hashes.json").says("bless again");
}

#[cfg(unix)]
#[test]
fn blesses_that_run_at_once_lose_no_hash() {
    let project = &Project::new(&[]);
    std::thread::scope(|scope| {
        for case in 0..16 {
            project.write(format!("{case}.toml"), CHECKER);
            scope.spawn(move || project.lantern(&format!("bless {case}.toml")).exits(0));
        }
    });
    project.lantern("bless .").exits(0).says("0 blessed, 16 unchanged");
}

#[test]
fn a_bad_case_does_not_stop_the_others_being_blessed() {
    let project = Project::new(&[("a.toml", "pass = 1"), ("b.toml", CHECKER)]);
    project.lantern("bless .").exits(2).says("a.toml:1:8").says("1 blessed");
}

#[test]
fn the_built_in_goldens_are_blessed_only_in_a_checkout() {
    let project = Project::new(&[]);
    project.lantern("bless").exits(2).says_times(1, "only in Lantern's checkout");
    project.write("golden/Cargo.toml", "");
    project.write("parity/cases/.keep", "");
    project.lantern("bless card-nearest").exits(0).says("1 blessed");
    let golden = Image::decode(&project.read("golden/references/card-nearest.png"));
    assert_eq!(golden, project.reference("card-nearest"));
}

/// Users keep cases and goldens across releases, so that folder is never written again.
#[test]
fn cases_and_goldens_of_the_first_release_still_pass() {
    let project = Project::copy_of("crates/lantern-cli/tests/format-1");
    project.lantern("bless .").exits(0).says("0 blessed, 3 unchanged");
    project.run(".").exits(0).says("3 passed");
}
