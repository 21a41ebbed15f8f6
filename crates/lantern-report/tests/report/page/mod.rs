//! The page, in a real browser.

mod browser;

use std::path::Path;

use lantern_report::{CaseResult, Cause, Sweep, SweepSample, Verdict, store_plot};
use tempfile::tempdir;

use crate::sample::{Flaw, LAVAPIPE, MARKUP, SPOT, SWIFTSHADER, ball, judged, marked_up, run};
use browser::Browser;

const CASES: &str = "#grid tbody th";
const SELECTED: &str = "article h2, article header .muted";
const PIXEL: &str = "#inspector h3";

/// A run with every kind of result.
fn open_mixed_run(out: &Path) -> Browser {
    let on = |case, adapter, flaw| judged(out, case, adapter, flaw);
    let mut known = on("plastic", LAVAPIPE, Flaw::Gain);
    known.declare_known_failure("the driver rounds the exposure");
    let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" width="64" height="32"/>"#;
    let worst = SweepSample {
        inputs: [("roughness".to_owned(), vec![0.045.into()])].into(),
        expected: vec![77625.0.into()],
        actual: vec![f32::NAN.into()],
    };
    let plot = Some(store_plot(out, "own", svg).unwrap());
    let sweep = Some(Sweep { samples: 4096, non_finite: 3, wrong: 0, worst: Some(worst), plot });
    let mut report = run(vec![
        on("brick", LAVAPIPE, Flaw::None),
        on("brick", SWIFTSHADER, Flaw::Rounding),
        on("gold", LAVAPIPE, Flaw::Spot),
        on("gold", SWIFTSHADER, Flaw::Gain),
        CaseResult { sweep, verdict: Verdict::Fail, ..on("own", LAVAPIPE, Flaw::None) },
        known,
        CaseResult::error("plastic", SWIFTSHADER, Cause::CouldNotRun, "timed out"),
    ]);
    let earlier =
        [("brick", SWIFTSHADER), ("gold", LAVAPIPE), ("gold", SWIFTSHADER), ("old", LAVAPIPE)];
    report.compare_with(&run(earlier.map(|(case, id)| on(case, id, Flaw::None)).into()));
    report.write(out).unwrap();
    Browser::open(out)
}

#[test]
fn the_grid_puts_failures_first_and_obeys_the_filter_and_the_keys() {
    let out = tempdir().unwrap();
    let mut page = open_mixed_run(out.path());
    assert_eq!(page.texts(CASES), ["gold", "own", "plastic", "old", "brick"]);
    assert_eq!(page.texts(SELECTED), ["gold", LAVAPIPE]);

    page.press("j j");
    assert_eq!(page.texts(SELECTED), ["own", LAVAPIPE]);
    assert!(page.texts(".findings").concat().contains("gives NaN; expected 77625.0"));
    assert_eq!(page.eval("one('.plot').decode().then(() => one('.plot').naturalWidth)"), 64);
    page.press("ArrowDown ArrowRight");
    assert_eq!(page.texts(SELECTED), ["plastic", SWIFTSHADER]);
    assert_eq!(page.texts(".findings dd"), ["timed out"]);

    page.press("/ B r i");
    assert_eq!(page.texts(CASES), ["brick"]);
    page.press("Enter");
    assert_eq!(page.texts(SELECTED), ["brick", LAVAPIPE]);
    page.press("/ g a i n");
    assert_eq!(page.texts(CASES), ["gold", "plastic"]);
    assert_eq!(page.texts("#shown"), ["2 of 8 shown"]);
    page.click("#chips [data-word=known-failure]");
    assert_eq!(page.texts(CASES), ["plastic"]);

    page.eval(&format!("location.hash = 'case=old&adapter={LAVAPIPE}'"));
    assert_eq!(page.texts("article header .badge"), ["missing"]);
    page.assert_quiet();
}

#[test]
fn the_viewer_zooms_to_exact_values_and_wipes_and_flickers() {
    let out = tempdir().unwrap();
    let mut page = open_mixed_run(out.path());
    let [r, g, b, _] = ball(SPOT.0, SPOT.1);
    let (reference, darkened) = ([r, g, b, 255], [r - 9, g - 9, b - 9, 255]);
    let row = |page: &mut Browser, row| {
        page.texts(&format!("#inspector tbody tr:nth-child({row}) > *")).join(" ")
    };

    assert_eq!(page.texts("#zoom"), ["1×"]);
    page.press("+ +");
    assert_eq!(page.texts("#zoom"), ["4×"]);
    page.press("0 w");
    assert_eq!(page.texts("#zoom"), ["64×"]);
    assert_eq!(page.texts(PIXEL), ["Pixel 150,100 outside the tolerance"]);
    assert_eq!(row(&mut page, 1), format!("Reference {r} {g} {b} 255"));
    assert_eq!(row(&mut page, 2), format!("GPU {} {} {} 255", r - 9, g - 9, b - 9));
    assert!(row(&mut page, 4).starts_with(&format!("Allowed {}–{} ", r - 1, r + 1)));

    // Within the worst pixel, which is in the middle, and clear of its numbers.
    page.press("2");
    let [left, middle, right, far] = [-22.0, 0.0, 22.0, 200.0].map(|x| page.place("canvas", x));
    assert_eq!([page.color_at(left), page.color_at(right)], [reference, darkened]);
    page.drag(middle, far);
    assert_eq!(page.color_at(right), reference);
    page.press(&["["; 10].join(" "));
    assert_eq!(page.color_at(left), darkened);

    page.press("f");
    assert_eq!((page.texts("figcaption"), page.color_at(left)), (vec!["GPU".into()], darkened));
    page.press("f");
    assert_eq!(page.color_at(left), reference);
    page.press("3");
    page.eval("new Promise((done) => new MutationObserver(() => one('figcaption').textContent == 'GPU' && done()).observe(one('figcaption'), { childList: true }))");

    page.press("1 ArrowLeft");
    assert_eq!(page.texts(PIXEL), ["Pixel 149,100 within the tolerance"]);
    assert_eq!(row(&mut page, 3), "Difference 0 +1 0 0");
    assert!(row(&mut page, 4).starts_with("Allowed, at least"));
    page.press("ArrowLeft");
    assert_eq!(page.texts(PIXEL), ["Pixel 148,100 equal"]);
    page.press("n n n n");
    assert_eq!(page.texts(PIXEL), ["Pixel 150,101 outside the tolerance"]);
    page.click("canvas");
    assert_eq!(page.texts(PIXEL), ["Pixel 150,101 outside the tolerance"]);
    let [from, to] = [64.0, -64.0].map(|x| page.place("canvas", x));
    page.drag(from, to);
    page.click("canvas");
    assert_eq!(page.texts(PIXEL), ["Pixel 152,101 outside the tolerance"]);

    let light = page.color_at([2.0, 2.0]);
    page.click("#theme");
    assert!(light[0].abs_diff(page.color_at([2.0, 2.0])[0]) > 200);
    page.assert_quiet();
}

#[test]
fn markup_stays_text() {
    let out = tempdir().unwrap();
    let report = run(MARKUP.map(|text| marked_up(out.path(), text)).into());
    report.write(out.path()).unwrap();
    let mut page = Browser::open(out.path());
    for result in report.results() {
        assert_eq!(page.texts(SELECTED), [&*result.case, &result.adapter]);
        assert_eq!(page.eval("all('img').length"), 0);
        page.press("j");
    }
    assert_eq!(page.eval("document.title"), "Lantern: 7 failed");
    page.assert_quiet();
}

#[test]
fn a_thousand_results_load_the_pictures_of_only_one() {
    let out = tempdir().unwrap();
    let passed = judged(out.path(), "ball", LAVAPIPE, Flaw::Rounding);
    let copies =
        (0..999).map(|index| CaseResult { case: format!("case-{index}"), ..passed.clone() });
    let failed = judged(out.path(), "last", LAVAPIPE, Flaw::Spot);
    run(copies.chain([failed]).collect()).write(out.path()).unwrap();

    let mut page = Browser::open(out.path());
    assert_eq!(page.texts(CASES).len(), 1000);
    assert_eq!(page.texts(SELECTED), ["last", LAVAPIPE]);
    assert_eq!(page.requests().len(), 5, "the page, three pictures and their values");
    page.press("/ 9 9 8");
    assert_eq!(page.texts(CASES), ["case-998"]);
    page.assert_quiet();
}

#[test]
fn a_diff_has_the_same_page() {
    let out = tempdir().unwrap();
    crate::diff::write_report(out.path());
    let mut page = Browser::open(out.path());
    page.press("j w");
    assert_eq!(page.texts(PIXEL), ["Pixel 3,0 outside the tolerance"]);
    assert_eq!(page.texts("figcaption"), ["Reference", "Actual", "Heat map"]);
    page.press("j");
    assert_eq!(page.texts(SELECTED), ["sizes.png", "diff"]);
    assert_eq!(page.texts("figcaption"), ["Reference", "Actual"]);
    page.assert_quiet();
}
