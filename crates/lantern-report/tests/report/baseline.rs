//! Comparing a run with an earlier one.

use lantern_report::Change::{Drifted, Identical, Improved, Missing, New, Regressed};
use lantern_report::Verdict::{Error, Fail, KnownFailure, Pass};
use lantern_report::{
    CaseResult, Change, Hazard, Report, Selection, Status, ValueCounts, Verdict, details, summary,
};
use tempfile::tempdir;

use crate::sample::{Flaw, LAVAPIPE, SWIFTSHADER, judged, names, run, run_of};
use crate::shader_sample::{hazard, place};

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
    report.compare_with_folder(out.path(), out.path()).unwrap();
    report.write(out.path()).unwrap();

    let pictures = report.results()[0].pictures.clone().unwrap();
    let earlier = pictures.baseline.unwrap().actual.unwrap();
    assert!(Some(&earlier) != pictures.actual.as_ref() && earlier.within(out.path()).is_file());
    let text = details(&Report::load(out.path()).unwrap().results()[0], None);
    let story = ["regressed: the verdict was pass\n", "the picture changed"];
    assert!(story.iter().all(|words| text.contains(words)), "{text}");
    assert!(text.contains("max 1 → 9") && text.contains("outside 0 → 9"), "{text}");
}

#[test]
fn the_headline_does_not_pass_some_regressions_off_as_all() {
    let headline = |other: Verdict| {
        let result = |case, verdict, narrow| CaseResult {
            values: Some(ValueCounts { total: 10, narrow, ..ValueCounts::default() }),
            ..CaseResult::new(case, LAVAPIPE, verdict)
        };
        let mut report = run(vec![result("a", Pass, 5), result("b", other, 10)]);
        report.compare_with(&run(vec![result("a", Pass, 10), result("b", Pass, 10)]));
        summary(&report, None).lines().next().unwrap().to_owned()
    };
    assert_eq!(headline(Pass), "1 regressed, 1 passed");
    assert_eq!(headline(Fail), "1 failed, 1 more regressed");
}

/// The change, the exit status and the differences in words.
fn compared(then: CaseResult, now: CaseResult) -> (Change, u8, String) {
    let mut report = run(vec![now]);
    report.compare_with(&run(vec![then]));
    let result = &report.results()[0];
    let words = result.before.as_ref().unwrap().differences.join("; ");
    (result.change.unwrap(), report.status() as u8, words)
}

#[test]
fn a_known_failure_may_not_grow() {
    let out = tempdir().unwrap();
    let [none, spot, gain] = [Flaw::None, Flaw::Spot, Flaw::Gain].map(|flaw| {
        let mut result = judged(out.path(), "ball", LAVAPIPE, flaw);
        crate::sample::declare_known_failure(&mut result, "a bug in the driver");
        result
    });
    let mut deeper = spot.clone();
    deeper.metrics.as_mut().unwrap().max = 90.0;
    let table = [
        (&none, &spot, Regressed, 1, "pixels outside the tolerance rose from 0 to 9"),
        (&spot, &gain, Regressed, 1, "pixels outside the tolerance rose from 9 to "),
        (&spot, &deeper, Regressed, 1, "the largest difference rose from 9 to 90"),
        (&spot, &spot, Identical, 0, ""),
        (&gain, &spot, Drifted, 0, "the picture changed"),
    ];
    for (then, now, change, code, words) in table {
        let found = compared(then.clone(), now.clone());
        assert!((found.0, found.1) == (change, code) && found.2.starts_with(words), "{found:?}");
    }
}

#[test]
fn a_new_hazard_or_a_far_smaller_narrow_share_is_a_regression() {
    let shader = |narrow, hazards: &[&Hazard]| CaseResult {
        values: Some(ValueCounts {
            total: 10_000,
            narrow,
            wide: 10_000 - narrow,
            ..ValueCounts::default()
        }),
        hazards: hazards.iter().copied().cloned().collect(),
        ..CaseResult::new("rim", LAVAPIPE, Pass)
    };
    let old = hazard(false);
    let moved = Hazard { place: place("rim.wgsl", 40, 2), ..old.clone() };
    let other = Hazard { place: place("rim.wgsl", 9, 1), code: "sqrt(x)".into(), ..old.clone() };
    let allowed = Hazard { allowed: Some("never negative".into()), ..other.clone() };
    let table = [
        (shader(9000, &[&moved]), Identical, 0, ""),
        (shader(9000, &[&other, &moved]), Regressed, 1, "the domain hazard at rim.wgsl:9:1 is new"),
        (shader(9000, &[&old, &allowed]), Drifted, 0, "an allowed hazard is new"),
        (shader(9000, &[]), Drifted, 0, "a hazard is gone"),
        (shader(6900, &[&old]), Regressed, 1, "the narrow share fell from 90% to 69%"),
        (shader(7100, &[&old]), Drifted, 0, "the ranges changed"),
        (shader(9900, &[&old]), Drifted, 0, "the ranges changed"),
    ];
    for (now, change, code, words) in table {
        let found = compared(shader(9000, &[&old]), now);
        assert!((found.0, found.1) == (change, code) && found.2.starts_with(words), "{found:?}");
    }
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
