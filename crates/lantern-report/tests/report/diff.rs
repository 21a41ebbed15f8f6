//! The report of an image diff.

use std::fs;
use std::path::Path;

use lantern_compare::{Diff, Limits, decode_rgba8, encode_png};
use lantern_report::{Report, Status, Verdict};
use tempfile::tempdir;

fn greys(levels: &[u8]) -> Vec<u8> {
    let rgba: Vec<_> = levels.iter().flat_map(|&level| [level, level, level, 255]).collect();
    encode_png(levels.len() as u32, 1, &rgba)
}

/// Compares two folders, with a limit of two levels, and writes the report to `out`.
pub(crate) fn write_report(out: &Path) -> Report {
    let (a, b) = (tempdir().unwrap(), tempdir().unwrap());
    let pairs = [
        ("damaged.png", greys(&[9]), b"not a picture".to_vec()),
        ("off.png", greys(&[50, 50, 50, 50]), greys(&[50, 52, 53, 90])),
        ("same.png", greys(&[9]), greys(&[9])),
        ("sizes.png", greys(&[9, 200]), greys(&[9, 200, 9])),
    ];
    for (name, first, second) in pairs {
        fs::write(a.path().join(name), first).unwrap();
        fs::write(b.path().join(name), second).unwrap();
    }
    fs::write(a.path().join("unpaired.png"), greys(&[9])).unwrap();
    let diff = Diff::new(a.path(), b.path(), Limits { max: Some(2.0), mae: None }).unwrap();
    let report = Report::of_diff(&diff, Some(out)).unwrap();
    report.write(out).unwrap();
    report
}

#[test]
fn every_pair_is_a_result_and_the_heat_map_follows_the_limit() {
    let out = tempdir().unwrap();
    let report = write_report(out.path());
    let verdicts: Vec<_> = report.results().iter().map(|result| result.verdict).collect();
    assert_eq!(
        verdicts,
        [Verdict::Error, Verdict::Fail, Verdict::Pass, Verdict::Fail, Verdict::Fail]
    );
    assert_eq!(report.status(), Status::BadInput);

    let heat_map = |index: usize| report.results()[index].pictures.clone().unwrap().heat_map;
    let heat = decode_rgba8(&fs::read(heat_map(1).unwrap().within(out.path())).unwrap()).unwrap();
    let is_hot: Vec<_> = heat.pixels().iter().map(|pixel| pixel[0] == 255).collect();
    assert_eq!(is_hot, [false, false, true, true]);
    assert_eq!(heat_map(3), None);
}
