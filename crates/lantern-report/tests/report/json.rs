//! `report.json`: its spelling, and reading it back.

use std::fs;
use std::path::Path;

use lantern_report::{CaseResult, Change, Number, Report, Sweep, SweepSample, Verdict};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::sample::{Flaw, LAVAPIPE, file_names, judged, run};

#[test]
fn the_fields_have_their_published_names() {
    let out = tempdir().unwrap();
    let report = run(vec![judged(out.path(), "ball", LAVAPIPE, Flaw::None)]);
    report.write(out.path()).unwrap();
    assert_eq!(Report::load(out.path()).unwrap(), report);

    let json: Value =
        serde_json::from_slice(&fs::read(out.path().join("report.json")).unwrap()).unwrap();
    assert_eq!(json["format"], 1);
    let expected = [
        ("/case", json!("ball")),
        ("/adapter", json!(LAVAPIPE)),
        ("/verdict", json!("pass")),
        ("/metrics/psnr", Value::Null),
        ("/metrics/histogram/0", json!(65536)),
        ("/deterministic", json!(true)),
        ("/gpu_sha256", json["results"][0]["reference_sha256"].as_str().unwrap().into()),
        ("/negatives/0", json!({ "fault": "gain", "rejected": true, "mae": 21.4, "psnr": 17.9 })),
        ("/diagnosis", json!([])),
        ("/timing/reference_ms", json!(3.1)),
        ("/timing/gpu_ms", json!(2.4)),
    ];
    for (pointer, value) in expected {
        assert_eq!(json["results"][0].pointer(pointer), Some(&value), "{pointer}");
    }
    assert_eq!(json!(Verdict::KnownFailure), "known-failure");
}

#[test]
fn a_sweep_keeps_values_that_json_lacks() {
    let actual = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 0.045].map(Number).to_vec();
    let worst = Some(SweepSample { actual, ..SweepSample::default() });
    let sweep = Some(Sweep { samples: 9, non_finite: 1, worst, ..Sweep::default() });
    let result = CaseResult { sweep, ..CaseResult::new("own", LAVAPIPE, Verdict::Fail) };
    let text = serde_json::to_string(&result).unwrap();
    assert!(text.contains(r#""actual":["NaN","inf","-inf",0.045]"#), "{text}");
    assert_eq!(serde_json::from_str::<CaseResult>(&text).unwrap(), result);
}

fn load(text: &str) -> Result<Report, String> {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("report.json"), text).unwrap();
    Report::load(folder.path()).map_err(|error| error.to_string())
}

#[test]
fn a_damaged_or_newer_report_is_refused_by_name() {
    let refusals = [
        ("", "damaged"),
        (r#"{"format": 1, "results": [{"case": "a", "ada"#, "damaged"),
        (r#"{"format": 1}"#, "missing field `results`"),
        (r#"{"format": 0, "results": []}"#, "no format 0"),
        (r#"{"format": 1, "results": [], "selection": {"shard": "0/0"}}"#, "not a shard"),
        (r#"{"format": 2, "results": "anything"}"#, "has format 2"),
    ];
    for (text, words) in refusals {
        let message = load(text).unwrap_err();
        assert!(message.contains(words) && message.contains("report.json"), "{message}");
    }
}

#[test]
fn a_picture_cannot_lie_outside_the_report() {
    let with = |path: &str| {
        let pictures = json!({ "reference": path, "actual": path });
        let result =
            json!({ "case": "a", "adapter": "b", "verdict": "pass", "pictures": pictures });
        load(&json!({ "format": 1, "results": [result] }).to_string())
    };
    with("pictures/a-0123456789abcdef.png").unwrap();
    for path in
        ["../a.png", "/a.png", "pictures/../a.png", "pictures/..\\a.png", "pictures/c:a.png"]
    {
        assert!(with(path).unwrap_err().contains("not one of its own pictures"), "{path}");
    }
}

/// Reports outlive releases as baselines, so this folder is never written again.
#[test]
fn a_stored_format_1_run_opens_merges_and_serves_as_a_baseline() {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1");
    let baseline = Report::load(&stored).unwrap();
    let has = |verdict| baseline.results().iter().any(|result| result.verdict == verdict);
    assert!(
        [Verdict::Pass, Verdict::Fail, Verdict::KnownFailure, Verdict::Error].into_iter().all(has)
    );

    let out = tempdir().unwrap();
    let mut merged = Report::merge(&[&stored], out.path()).unwrap();
    assert_eq!(merged.results(), baseline.results());
    merged.compare_with(&baseline);
    merged.write(out.path()).unwrap();
    assert!(merged.results().iter().all(|result| result.change == Some(Change::Identical)));
    assert_eq!(file_names(&out.path().join("pictures")), file_names(&stored.join("pictures")));
}
