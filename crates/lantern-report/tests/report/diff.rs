//! The report of an image diff.

use std::fs;
use std::path::Path;

use lantern_image::{Diff, Limits, decode_rgba8, encode_png};
use lantern_report::{Report, Status, Verdict};
use tempfile::tempdir;

fn greys(levels: &[u8]) -> Vec<u8> {
    let rgba: Vec<_> = levels.iter().flat_map(|&level| [level, level, level, 255]).collect();
    encode_png(levels.len() as u32, 1, &rgba)
}

fn deep_greys(codes: &[u16]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, codes.len() as u32, 1);
    encoder.set_depth(png::BitDepth::Sixteen);
    let bytes: Vec<_> = codes.iter().flat_map(|code| code.to_be_bytes()).collect();
    encoder.write_header().unwrap().write_image_data(&bytes).unwrap();
    file
}

/// Pairs of files, of which an empty one is left out.
fn compare(pairs: &[(&str, Vec<u8>, Vec<u8>)], limits: Limits, out: &Path) -> Report {
    let (a, b) = (tempdir().unwrap(), tempdir().unwrap());
    for (name, first, second) in pairs {
        for (folder, file) in [(&a, first), (&b, second)].iter().filter(|it| !it.1.is_empty()) {
            fs::write(folder.path().join(name), file).unwrap();
        }
    }
    Report::of_diff(&Diff::new(a.path(), b.path(), limits).unwrap(), Some(out)).unwrap()
}

/// The limit is 2.5, which the second pixel of `sixteen.png` is within and the third is not.
pub(crate) fn with_a_limit_on_each_pixel(out: &Path) -> Report {
    let pairs = [
        ("damaged.png", greys(&[9]), b"not a picture".to_vec()),
        ("off.png", greys(&[50; 5]), greys(&[50, 52, 53, 85, 90])),
        ("same.png", greys(&[9]), greys(&[9])),
        ("sixteen.png", deep_greys(&[2570; 3]), deep_greys(&[2570, 2570 + 600, 2570 + 700])),
        ("sizes.png", greys(&[9, 200]), greys(&[9, 200, 9])),
        ("unpaired.png", greys(&[9]), Vec::new()),
    ];
    compare(&pairs, Limits { max: Some(2.5), mae: None }, out)
}

pub(crate) fn with_a_limit_on_the_mean(out: &Path) -> Report {
    let pairs = [("faint.png", greys(&[50; 4]), greys(&[51, 51, 50, 51]))];
    compare(&pairs, Limits { max: Some(2.0), mae: Some(0.5) }, out)
}

#[test]
fn every_pair_is_a_result_and_the_heat_map_follows_the_limit() {
    use Verdict::{Error, Fail, Pass};
    let out = tempdir().unwrap();
    let report = with_a_limit_on_each_pixel(out.path());
    let verdicts: Vec<_> = report.results().iter().map(|result| result.verdict).collect();
    assert_eq!(verdicts, [Error, Fail, Pass, Fail, Fail, Fail]);
    assert_eq!(report.status(), Status::BadInput);

    let heat_map = |index: usize| report.results()[index].pictures.clone().unwrap().heat_map;
    let hot_pixels = |index| {
        let file = fs::read(heat_map(index).unwrap().within(out.path())).unwrap();
        decode_rgba8(&file).unwrap().pixels().iter().map(|it| it[0] == 255).collect::<Vec<_>>()
    };
    assert_eq!(hot_pixels(1), [false, false, true, true, true]);
    assert_eq!(hot_pixels(3), [false, false, true]);
    assert_eq!(heat_map(4), None);
}
