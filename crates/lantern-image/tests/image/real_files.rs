//! Other people's images: PngSuite, the OpenEXR samples and a pair of photographs.

use std::path::PathBuf;

use approx::assert_abs_diff_eq;
use lantern_image::{Diff, Limits, PairResult};
use lantern_verdict::Verdict;

use crate::files::message;

fn data(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("LANTERN_TEST_DATA").expect("LANTERN_TEST_DATA is set"))
        .join(name)
}

fn results(reference: PathBuf, actual: PathBuf) -> Vec<PairResult> {
    Diff::new(&reference, &actual, Limits::default()).expect("images").results().collect()
}

#[test]
#[ignore = "needs LANTERN_TEST_DATA"]
fn no_valid_file_is_refused() {
    for folder in ["pngsuite", "openexr", "photo-pair"].map(data) {
        for result in results(folder.clone(), folder) {
            assert_eq!(result.verdict, Verdict::Pass, "{}: {}", result.name, message(&result));
        }
    }
}

#[test]
#[ignore = "needs LANTERN_TEST_DATA"]
fn interlacing_chunking_and_compression_make_no_difference() {
    let suite = data("pngsuite");
    let kinds = "0g01 0g02 0g04 0g08 0g16 2c08 2c16 3p01 3p02 3p04 3p08 4a08 4a16 6a08 6a16";
    let interlaced = kinds.split(' ').map(|kind| [format!("basn{kind}"), format!("basi{kind}")]);
    let others = [["oi1n2c16", "oi9n2c16"], ["z00n2c08", "z09n2c08"], ["s07n3p02", "s07i3p02"]];
    for names in interlaced.chain(others.map(|names| names.map(String::from))) {
        let [a, b] = names.each_ref().map(|name| suite.join(format!("{name}.png")));
        assert_eq!(results(a, b)[0].verdict, Verdict::Pass, "{names:?}");
    }
}

#[test]
#[ignore = "needs LANTERN_TEST_DATA"]
fn the_photographs_have_their_published_metrics_and_no_fault() {
    let pair = data("photo-pair");
    let result = results(pair.join("tree-ref.png"), pair.join("tree-test.png")).remove(0);
    let metrics = result.metrics.unwrap();
    assert_abs_diff_eq!(metrics.mae, 8.5536, epsilon = 5e-5);
    assert_abs_diff_eq!(metrics.psnr.unwrap(), 22.284, epsilon = 5e-4);
    assert_eq!((metrics.max, result.diagnosis), (221.0, vec![]));
}

#[test]
#[ignore = "needs LANTERN_TEST_DATA"]
fn the_exr_samples_differ_where_they_should() {
    let exr = data("openexr");
    let rings = results(exr.join("BrightRings.exr"), exr.join("BrightRingsNanInf.exr")).remove(0);
    assert_eq!((rings.verdict, rings.metrics.unwrap().non_finite), (Verdict::Fail, 18));
    let windows = results(exr.join("t01.exr"), exr.join("t07.exr")).remove(0);
    assert_eq!(message(&windows), "the sizes differ: 400×300 against 481×371");
}
