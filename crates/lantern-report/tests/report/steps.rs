//! Cases with several steps: their JSON, and their order in each format.

use std::fs;

use lantern_report::{CaseResult, Change, Origin, Report, Selection, Verdict, summary};
use serde_json::json;
use tempfile::tempdir;

use crate::sample::{LAVAPIPE, SWIFTSHADER, names, run, run_of};
use crate::step_sample::{bare, chain, long};

/// By name alone, `fx-c` would come between the steps of `fx`, and those would be reversed.
const IN_ORDER: [&str; 5] = ["a", "fx-scene", "fx-blur", "fx-add", "fx-c"];

fn results(blur: Verdict) -> Vec<CaseResult> {
    let steps = [("scene", Verdict::Pass), ("blur", blur), ("add", Verdict::Pass)];
    let plain = ["fx-c", "a"].map(|case| CaseResult::new(case, LAVAPIPE, Verdict::Pass));
    let steps = chain("fx", steps.map(|(name, verdict)| (name, bare(verdict))).into());
    steps.into_iter().rev().chain(plain).collect()
}

fn cases(report: &Report) -> Vec<&str> {
    report.results().iter().map(|result| result.case.as_str()).collect()
}

/// The cases in the tables of `summary.md`.
fn rows(report: &Report) -> Vec<String> {
    let out = tempdir().unwrap();
    report.write(out.path()).unwrap();
    let text = fs::read_to_string(out.path().join("summary.md")).unwrap();
    let rows = text.lines().filter(|line| line.starts_with('|'));
    rows.filter_map(|row| row.split('`').nth(1)).map(String::from).collect()
}

#[test]
fn only_a_step_has_the_field_step() {
    let out = tempdir().unwrap();
    let report = run(results(Verdict::Pass));
    report.write(out.path()).unwrap();
    assert_eq!(Report::load(out.path()).unwrap(), report);
    let results = json!(report.results());
    assert_eq!(results[0].get("step"), None);
    let step = json!({ "chain": "fx", "name": "blur", "index": 1, "count": 3 });
    assert_eq!(results[2]["step"], step);
}

#[test]
fn steps_stand_together_in_their_order_each_with_its_adapters() {
    let elsewhere = |it| CaseResult { adapter: SWIFTSHADER.into(), ..it };
    let others = results(Verdict::Pass).into_iter().map(elsewhere);
    let report = run(others.chain(results(Verdict::Pass)).collect());
    let order: Vec<_> = report.results().iter().map(|it| (&*it.case, &*it.adapter)).collect();
    assert_eq!(order, IN_ORDER.map(|case| [(case, LAVAPIPE), (case, SWIFTSHADER)]).as_flattened());
}

#[test]
fn a_merge_puts_steps_in_order() {
    let root = tempdir().unwrap();
    let write = |result: CaseResult| {
        let folder = root.path().join(&result.case);
        run(vec![result]).write(&folder).unwrap();
        folder
    };
    let folders: Vec<_> = results(Verdict::Pass).into_iter().map(write).collect();
    assert_eq!(cases(&Report::merge(&folders, &root.path().join("out")).unwrap()), IN_ORDER);
}

#[test]
fn a_shard_that_is_dealt_a_chain_is_whole_and_another_does_not_miss_its_steps() {
    let (root, baseline) = (tempdir().unwrap(), run(results(Verdict::Pass)));
    let folders = [1, 2].map(|number| {
        let shard = format!("{number}/2").parse().unwrap();
        let selection =
            Selection { cases: names(&["a", "fx", "fx-c"]), shard, ..Selection::default() };
        let ours =
            results(Verdict::Pass).into_iter().filter(|it| it.step.is_some() == (number == 2));
        let mut report = run_of(selection, ours.collect());
        report.compare_with(&baseline);
        assert!(report.results().iter().all(|it| it.change == Some(Change::Identical)));
        let folder = root.path().join(number.to_string());
        report.write(&folder).unwrap();
        folder
    });
    assert_eq!(cases(&Report::merge(&folders, &root.path().join("out")).unwrap()), IN_ORDER);
}

#[test]
fn a_summary_keeps_a_chain_with_its_failure() {
    assert_eq!(rows(&run(results(Verdict::Pass))), IN_ORDER);
    let failed_first = ["fx-scene", "fx-blur", "fx-add", "a", "fx-c"];
    assert_eq!(rows(&run(results(Verdict::Fail))), failed_first);
}

#[test]
fn a_long_chain_crowds_no_failure_out_of_a_summary() {
    let rows = rows(&long(tempdir().unwrap().path()));
    let numbers: Vec<u32> =
        rows.iter().filter_map(|row| row.strip_prefix("fluid-pass")?.parse().ok()).collect();
    assert!(numbers.len() < 200 && numbers.is_sorted(), "{numbers:?}");
    assert!(numbers.contains(&150) && numbers.contains(&180), "{numbers:?}");
}

#[test]
fn steps_that_no_adapter_runs_are_named_in_order() {
    let steps = ["scene", "blur"].map(|name| (name, bare(Verdict::Skipped)));
    let text = summary(&run(chain("fx", steps.into())), None);
    assert!(text.find("fx-scene").unwrap() < text.find("fx-blur").unwrap(), "{text}");
}

#[test]
fn steps_of_one_entry_are_compared_by_name_and_a_missing_one_keeps_its_place() {
    let origin = Some(Origin { file: "fx.toml".into(), entry: Some("main".into()) });
    let of = |names: &[&str]| {
        let result = CaseResult { origin: origin.clone(), ..bare(Verdict::Pass) };
        run(chain("fx", names.iter().map(|&name| (name, result.clone())).collect()))
    };
    let mut report = of(&["across", "down"]);
    report.compare_with(&of(&["across", "diagonal", "down"]));
    assert_eq!(cases(&report), ["fx-across", "fx-diagonal", "fx-down"]);
    let changes: Vec<_> = report.results().iter().filter_map(|result| result.change).collect();
    assert_eq!(changes, [Change::Identical, Change::Missing, Change::Identical]);
}
