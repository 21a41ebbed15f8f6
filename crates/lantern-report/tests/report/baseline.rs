//! Comparing a run with an earlier one.

use lantern_report::Change::{Drifted, Identical, Improved, Missing, New, Regressed};
use lantern_report::Verdict::{Error, Fail, KnownFailure, Pass};
use lantern_report::{CaseResult, Change, Report, Selection, Status, Verdict, details};
use tempfile::tempdir;

use crate::sample::{Flaw, LAVAPIPE, SWIFTSHADER, judged, names, run, run_of};

const UPGRADED: &str = "vulkan-lavapipe-26.0.1";

fn passes(results: &[(&str, &str)]) -> Vec<CaseResult> {
    results.iter().map(|&(case, adapter)| CaseResult::new(case, adapter, Pass)).collect()
}

fn changes(report: &Report) -> Vec<(&str, &str, Change)> {
    report.results().iter().map(|it| (&*it.case, &*it.adapter, it.change.unwrap())).collect()
}

#[test]
fn the_verdicts_and_the_pictures_decide_the_change() {
    let one = |verdict: Verdict, hash: &str| {
        let gpu_sha256 = Some(hash.to_owned());
        run(vec![CaseResult { gpu_sha256, ..CaseResult::new("ball", LAVAPIPE, verdict) }])
    };
    let table = [
        (Pass, Pass, "same", Identical, 0),
        (Pass, Pass, "other", Drifted, 0),
        (Pass, Fail, "other", Regressed, 1),
        (Pass, Fail, "same", Regressed, 1),
        (Pass, Error, "other", Regressed, 3),
        (Pass, KnownFailure, "other", Drifted, 0),
        (Fail, Fail, "same", Identical, 1),
        (Fail, Fail, "other", Drifted, 1),
        (Fail, KnownFailure, "same", Drifted, 0),
        (Fail, Pass, "other", Improved, 0),
        (KnownFailure, Pass, "other", Improved, 0),
        (KnownFailure, Fail, "same", Regressed, 1),
        (Error, Pass, "other", Improved, 0),
    ];
    for (then, now, hash, change, code) in table {
        let mut report = one(now, hash);
        report.compare_with(&one(then, "same"));
        let found = (report.results()[0].change, report.status() as u8);
        assert_eq!(found, (Some(change), code), "{then} to {now}, {hash} picture");
    }
}

#[test]
fn a_folder_can_be_its_own_baseline() {
    let out = tempdir().unwrap();
    run(vec![judged(out.path(), "ball", LAVAPIPE, Flaw::Rounding)]).write(out.path()).unwrap();
    let mut report = run(vec![judged(out.path(), "ball", LAVAPIPE, Flaw::Spot)]);
    report.compare_with(&Report::load(out.path()).unwrap());
    report.write(out.path()).unwrap();

    let text = details(&Report::load(out.path()).unwrap().results()[0], None);
    assert!(text.contains("regressed: the verdict was pass; the picture changed"), "{text}");
    assert!(text.contains("max 1 → 9") && text.contains("outside 0 → 9"), "{text}");
}

#[test]
fn an_upgraded_driver_is_compared_with_its_predecessor() {
    let baseline = run(passes(&[("a", LAVAPIPE), ("gone", LAVAPIPE), ("a", SWIFTSHADER)]));
    let mut report = run(passes(&[("a", UPGRADED), ("b", UPGRADED), ("a", SWIFTSHADER)]));
    report.compare_with(&baseline);
    let expected = [
        ("a", UPGRADED, Identical),
        ("a", SWIFTSHADER, Identical),
        ("b", UPGRADED, New),
        ("gone", UPGRADED, Missing),
    ];
    assert_eq!(changes(&report), expected);
    let text = details(&report.results()[0], None);
    assert!(text.contains(&format!("the adapter changed from {LAVAPIPE} to {UPGRADED}")), "{text}");
}

#[test]
fn a_second_driver_beside_the_first_is_new() {
    let mut report = run(passes(&[("a", LAVAPIPE), ("a", UPGRADED)]));
    report.compare_with(&run(passes(&[("a", LAVAPIPE)])));
    assert_eq!(changes(&report), [("a", LAVAPIPE, Identical), ("a", UPGRADED, New)]);
}

#[test]
fn what_is_left_out_on_purpose_is_not_missing() {
    let baseline = run(passes(&[("a", LAVAPIPE), ("b", LAVAPIPE), ("a", SWIFTSHADER)]));
    let missing_under = |selection| {
        let mut report = run_of(selection, passes(&[("a", LAVAPIPE)]));
        report.compare_with(&baseline);
        assert_eq!(report.status(), Status::Passed);
        let missing = changes(&report).into_iter().filter(|it| it.2 == Missing);
        missing.map(|(case, adapter, _)| format!("{case} {adapter}")).collect::<Vec<_>>()
    };
    let only_a = Selection { cases: names(&["a"]), ..Selection::default() };
    let filtered = Selection { filtered_out: names(&["b"]), ..only_a.clone() };
    let sharded =
        Selection { cases: names(&["a", "b"]), shard: "1/2".parse().unwrap(), ..only_a.clone() };
    assert_eq!(missing_under(only_a), [format!("b {LAVAPIPE}")]);
    assert!(missing_under(sharded).is_empty() && missing_under(filtered.clone()).is_empty());
    let on_every_adapter = Selection { every_adapter: true, ..filtered };
    assert_eq!(missing_under(on_every_adapter), [format!("a {SWIFTSHADER}")]);
}

#[test]
fn a_missing_result_is_no_pass_and_is_reported_once() {
    let mut emptied = run(vec![]);
    emptied.compare_with(&run(passes(&[("a", LAVAPIPE)])));
    assert_eq!((emptied.results()[0].verdict, emptied.status()), (Error, Status::BadInput));

    let mut next = run(passes(&[("b", LAVAPIPE)]));
    next.compare_with(&emptied);
    assert_eq!(changes(&next), [("b", LAVAPIPE, New)]);
}
