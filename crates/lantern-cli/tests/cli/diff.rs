//! `lantern diff`. What counts as a difference is tested in `lantern-image`.

use serde_json::json;

use crate::support::image::{Image, speckle};
use crate::support::{Project, faults, text};

fn project() -> Project {
    let (project, image) = (Project::new(&[]), Image::new(10, 10, speckle));
    project.write("a.png", image.png());
    let nudge = |x, y, [r, g, b, a]: [u8; 4]| [if (x, y) == (0, 0) { r + 3 } else { r }, g, b, a];
    project.write("nudged.png", image.map(nudge).png());
    project.write("flipped.png", image.map(|x, y, _| image.at(x, 9 - y)).png());
    project
}

#[test]
fn any_difference_fails_unless_a_limit_allows_it() {
    let project = project();
    project.lantern("diff a.png a.png").exits(0);
    let limits = [("", 1), ("--max 3", 0), ("--max 2", 1), ("--mae 0.011", 0), ("--mae 0.009", 1)];
    for (limit, code) in limits {
        let result =
            project.lantern(&format!("diff a.png nudged.png --json {limit}")).exits(code).json();
        assert_eq!(result["verdict"], ["pass", "fail"][code as usize]);
        assert_eq!(result["metrics"]["max"], 3);
        assert_eq!(result["diagnosis"], json!([]));
    }
    project.lantern("diff a.png a.png --max nan").exits(2).says("finite");
}

#[test]
fn a_fault_is_named_in_json_and_in_the_report() {
    let project = project();
    let result = project.lantern("diff a.png flipped.png --json --out report").exits(1).json();
    assert_eq!(faults(&result["diagnosis"]), ["y-flipped"]);
    assert!(project.text("report/index.html").contains("y-flipped"));
}

#[test]
fn every_pair_of_two_folders_is_judged() {
    let project = project();
    for name in ["old/same.png", "new/same.png", "old/gone.png"] {
        project.write(name, project.read("a.png"));
    }
    project.lantern("diff old new").exits(1).says("gone.png");
    project.write("old/cut.png", project.read("a.png"));
    project.write("new/cut.png", &project.read("a.png")[..60]);
    let report = project.lantern("diff old new --json --out lantern-out").exits(2).json();
    assert_eq!(report, project.report_in("lantern-out"));
    assert_eq!(project.each("verdict"), ["cut.png error", "gone.png fail", "same.png pass"]);
    project.lantern("diff old new --out new/report").exits(2).says("would join its images");
    project.lantern("diff old a.png").exits(2).says("two images or two folders");
    project.lantern("diff a.png absent.png").exits(2).says("absent.png");
}

#[test]
fn each_pair_has_a_command_that_gives_its_verdict_again() {
    let project = project();
    for (name, new) in [("far off.png", "flipped.png"), ("sub/near.png", "nudged.png")] {
        project.write(format!("old/{name}"), project.read("a.png"));
        project.write(format!("new/{name}"), project.read(new));
    }
    project.write("old/gone.png", project.read("a.png"));
    project.lantern("diff old new --max 3 --out lantern-out").exits(1);
    let outcomes = [(1, "1 failed"), (1, "gone.png"), (0, "1 passed")];
    assert_eq!(project.results().len(), outcomes.len());
    for (result, (code, words)) in project.results().iter().zip(outcomes) {
        project.paste(text(&result["reproduce"])).exits(code).says(words);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn json_that_cannot_be_written_is_no_pass() {
    project().limited(&[], "diff a.png a.png --json > /dev/full").exits(2).says("standard output");
}
