//! The exit status and the score.

use lantern_report::{CaseResult, Cause, Status, Verdict, summary};

use crate::sample::{LAVAPIPE, names, negative, run};

fn result(verdict: Verdict) -> CaseResult {
    CaseResult::new("ball", LAVAPIPE, verdict)
}

#[test]
fn the_highest_status_wins() {
    let rising = [
        result(Verdict::Pass),
        result(Verdict::Fail),
        CaseResult::error("ball", LAVAPIPE, lantern_verdict::Error::bad_input("no such key")),
        CaseResult::error("ball", LAVAPIPE, lantern_verdict::Error::could_not_run("timed out")),
    ];
    for code in 0..4 {
        assert_eq!(run(rising[..=code].to_vec()).status() as usize, code);
    }
}

#[test]
fn nothing_judged_is_never_a_pass() {
    assert_eq!(run(vec![]).status(), Status::BadInput);
    assert!(summary(&run(vec![]), None).contains("nothing was judged"));
}

#[test]
fn a_problem_of_the_run_outweighs_its_passes() {
    let mut report = run(vec![result(Verdict::Pass)]);
    report.add_problem(Cause::CouldNotRun, "there is no hardware adapter");
    assert_eq!(report.status(), Status::CouldNotRun);
    assert!(summary(&report, None).contains("there is no hardware adapter"));
}

#[test]
fn a_declaration_excuses_a_failure_but_not_an_error() {
    let declared = |verdict| {
        let mut result = result(verdict);
        crate::sample::declare_known_failure(&mut result, "a bug in the driver");
        run(vec![result])
    };
    assert_eq!(declared(Verdict::Fail).results()[0].verdict, Verdict::KnownFailure);
    assert_eq!(declared(Verdict::Fail).status(), Status::Passed);
    assert_eq!(declared(Verdict::Error).status(), Status::CouldNotRun);
    assert!(summary(&declared(Verdict::Pass), None).contains("is a known failure, but passes"));
}

#[test]
fn a_fault_that_escapes_once_is_not_caught() {
    let with = |negatives| CaseResult { negatives, ..result(Verdict::Pass) };
    let report = run(vec![
        with(vec![negative("gain", true), negative("missing-pi", true)]),
        with(vec![negative("gain", false)]),
    ]);
    assert_eq!(report.score().caught, names(&["missing-pi"]));
    assert_eq!(report.score().escaped, names(&["gain"]));
    assert_eq!(report.score().unseen, names(&["no-fresnel", "y-flipped"]));
    assert!(summary(&report, None).contains("1 of 4 faults caught"));
}
