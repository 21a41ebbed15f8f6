//! Writes the reports that the tests in `tests/page/` open, and runs those in each browser.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use lantern_report::{CaseResult, Report, Sweep, SweepSample, Verdict, store_plot};

use crate::sample::{Flaw, LAVAPIPE, MARKUP, SWIFTSHADER, judged, marked_up, run};
use crate::shader_sample::{fade, rim, scan, searched};
use crate::step_sample;

type Write = fn(&Path) -> Report;

/// They are left in place, to be looked at.
static REPORTS: LazyLock<PathBuf> = LazyLock::new(|| {
    let reports: [(&str, Write); 11] = [
        ("mixed", mixed),
        ("shaders", |out| run(vec![fade(out), rim(out), scan(out)])),
        ("search", |out| run(vec![searched(out)])),
        ("markup", |out| run(MARKUP.map(|text| marked_up(out, text)).into())),
        ("large", large),
        ("steps", step_sample::of_every_kind),
        ("long-chain", step_sample::long),
        ("step-markup", step_sample::marked_up),
        ("diff", crate::diff::with_a_limit_on_each_pixel),
        ("mean", crate::diff::with_a_limit_on_the_mean),
        ("format-1", |out| Report::merge(&[crate_folder().join("tests/format-1")], out).unwrap()),
    ];
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pages");
    fs::remove_dir_all(&root).ok();
    for (name, write) in reports {
        write(&root.join(name)).write(&root.join(name)).unwrap();
    }
    root
});

fn crate_folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A run with every kind of result, written over its own baseline.
fn mixed(out: &Path) -> Report {
    let on = |case, adapter, flaw| judged(out, case, adapter, flaw);
    let earlier =
        [("brick", SWIFTSHADER), ("gold", LAVAPIPE), ("gold", SWIFTSHADER), ("old", LAVAPIPE)];
    run(earlier.map(|(case, id)| on(case, id, Flaw::Rounding)).into()).write(out).unwrap();

    let mut known = on("plastic", LAVAPIPE, Flaw::Gain);
    crate::sample::declare_known_failure(&mut known, "the driver rounds `exposure`");
    known.warnings = vec!["A warning that takes a line of its own.".into(); 40];
    let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" width="64" height="32"/>"#;
    let worst = SweepSample {
        inputs: [("roughness".to_owned(), vec![0.045.into()])].into(),
        expected: vec![77625.0.into()],
        actual: vec![f32::NAN.into()],
    };
    let plot = Some(store_plot(out, "own", svg).unwrap());
    let sweep = Some(Sweep { samples: 4096, non_finite: 3, wrong: 0, worst: Some(worst), plot });
    let message = "11,312 pixels lie outside the tolerance\nthe sweep failed. It is 0.75 times it.";
    let wordy = CaseResult {
        message: Some(message.into()),
        sweep: sweep.clone(),
        ..on("gold", SWIFTSHADER, Flaw::Gain)
    };
    let mut report = run(vec![
        on("brick", LAVAPIPE, Flaw::None),
        on("brick", SWIFTSHADER, Flaw::Uneven),
        on("gold", LAVAPIPE, Flaw::Spot),
        wordy,
        CaseResult { sweep, verdict: Verdict::Fail, ..on("own", LAVAPIPE, Flaw::None) },
        known,
        CaseResult::error(
            "plastic",
            SWIFTSHADER,
            lantern_verdict::Error::could_not_run("timed out"),
        ),
    ]);
    report.compare_with_folder(out, out).unwrap();
    report
}

fn large(out: &Path) -> Report {
    let passed = judged(out, "ball", LAVAPIPE, Flaw::Rounding);
    let copies =
        (0..499).map(|index| CaseResult { case: format!("case-{index}"), ..passed.clone() });
    run(copies.chain([judged(out, "last", LAVAPIPE, Flaw::Spot)]).collect())
}

fn test_in(browser: &str) {
    let output = Command::new("node")
        .args(["--test-reporter=spec", "tests/page/main.js", browser])
        .arg(&*REPORTS)
        .current_dir(crate_folder())
        .output()
        .expect("the page's tests need Node.js, and `npm ci` in crates/lantern-report");
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{said}");
}

#[test]
fn in_chromium() {
    test_in("chromium");
}

#[test]
fn in_firefox() {
    test_in("firefox");
}
