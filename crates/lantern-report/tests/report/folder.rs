//! What a run leaves in its folder.

use std::fs;

use lantern_image::decode_rgba8;
use lantern_report::{Report, prepare_folder};
use tempfile::tempdir;

use crate::sample::{Flaw, LAVAPIPE, MARKUP, SIDE, SPOT, ball, file_names, judged, names, run};

#[test]
fn the_pictures_hold_the_pixels_and_the_heat_map_sets_significant_ones_apart() {
    let out = tempdir().unwrap();
    let pictures = judged(out.path(), "ball", LAVAPIPE, Flaw::Spot).pictures.unwrap();
    let [reference, actual, heat] = [pictures.reference, pictures.actual, pictures.heat_map]
        .map(|path| decode_rgba8(&fs::read(path.unwrap().within(out.path())).unwrap()).unwrap());
    let spot = (SPOT.1 * SIDE + SPOT.0) as usize;
    assert_eq!(reference.pixels()[spot], ball(SPOT.0, SPOT.1));
    assert_eq!(actual.pixels()[spot][0], ball(SPOT.0, SPOT.1)[0] - 9);

    let luma = |at: usize| {
        let [r, g, b, _] = heat.pixels()[at].map(u32::from);
        (3 * r + 6 * g + b) / 10
    };
    let (equal, accepted) = (spot - 2, spot - 1);
    assert!(luma(equal) < luma(accepted) && luma(accepted) < 128);
    assert_eq!((0..heat.pixels().len()).filter(|&at| luma(at) > 128).count(), 9);
}

#[test]
fn any_case_name_gives_plain_file_names_that_do_not_collide() {
    let out = tempdir().unwrap();
    let long = "long-".repeat(200);
    for name in MARKUP.into_iter().chain(["", ".", "-rf", "nul", &long]) {
        judged(out.path(), name, LAVAPIPE, Flaw::None);
    }
    assert_eq!(file_names(out.path()), names(&["pictures"]));
    for file in file_names(&out.path().join("pictures")) {
        let is_plain = |it: char| matches!(it, 'a'..='z' | '0'..='9' | '-' | '.');
        assert!(file.len() < 80 && file.chars().all(is_plain) && !file.starts_with('-'), "{file}");
    }

    let [upper, lower] = [("Ball", Flaw::Spot), ("ball", Flaw::Gain)].map(|(name, flaw)| {
        judged(out.path(), name, LAVAPIPE, flaw).pictures.unwrap().actual.unwrap()
    });
    assert_ne!(String::from(upper).to_lowercase(), String::from(lower).to_lowercase());
}

#[test]
fn a_run_removes_its_predecessors_pictures_and_nobody_elses() {
    let (out, fresh) = (tempdir().unwrap(), tempdir().unwrap());
    let pictures = out.path().join("pictures");
    run(vec![judged(out.path(), "old", LAVAPIPE, Flaw::Gain)]).write(out.path()).unwrap();
    let others = ["holiday.png", "ball-actual-0123456789abcdef.png"];
    others.iter().for_each(|name| fs::write(pictures.join(name), "mine").unwrap());
    fs::write(out.path().join("notes.txt"), "mine").unwrap();
    fs::write(out.path().join(".lantern-killed.partial"), "half").unwrap();

    for folder in [out.path(), fresh.path()] {
        run(vec![judged(folder, "ball", LAVAPIPE, Flaw::Spot)]).write(folder).unwrap();
    }
    assert_eq!(
        file_names(&pictures),
        &file_names(&fresh.path().join("pictures")) | &names(&others)
    );
    let expected = [
        "hazards.sarif",
        "index.html",
        "junit.xml",
        "notes.txt",
        "pictures",
        "report.json",
        "summary.md",
    ];
    assert_eq!(file_names(out.path()), names(&expected));
}

#[test]
fn a_run_that_stops_short_leaves_the_old_report_and_its_pictures_whole() {
    let out = tempdir().unwrap();
    let old = run(vec![judged(out.path(), "ball", LAVAPIPE, Flaw::Spot)]);
    old.write(out.path()).unwrap();
    let summary = fs::read(out.path().join("summary.md")).unwrap();

    prepare_folder(out.path()).unwrap();
    let new = run(vec![judged(out.path(), "ball", LAVAPIPE, Flaw::Gain)]);
    fs::remove_file(out.path().join("index.html")).unwrap();
    fs::create_dir(out.path().join("index.html")).unwrap();
    assert!(new.write(out.path()).unwrap_err().to_string().contains("index.html"));

    assert_eq!(fs::read(out.path().join("summary.md")).unwrap(), summary);
    // Merging checks each picture against its hash.
    let merged = Report::merge(&[out.path()], tempdir().unwrap().path()).unwrap();
    assert_eq!(merged.results(), old.results());
}

#[test]
fn a_folder_that_cannot_be_written_is_found_before_the_run() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("file"), "").unwrap();
    let message = prepare_folder(&folder.path().join("file/out")).unwrap_err().to_string();
    assert!(message.starts_with("cannot write") && message.contains("out"), "{message}");
}

#[cfg(unix)]
#[test]
fn the_files_are_as_readable_as_any_other() {
    let out = tempdir().unwrap();
    run(vec![]).write(out.path()).unwrap();
    fs::write(out.path().join("plain"), "").unwrap();
    let mode = |name| fs::metadata(out.path().join(name)).unwrap().permissions();
    assert_eq!(mode("index.html"), mode("plain"));
}
