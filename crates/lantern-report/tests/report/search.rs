//! What a search for inputs adds to a result: triggers, cases, assumptions and coverage.

use std::fs;

use lantern_report::{CaseResult, Coverage, Report, Status, Table, annotations};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::sample::{LAVAPIPE, SWIFTSHADER, run};
use crate::shader_sample::{REPEATING_CASE, searched};

fn table() -> Table {
    Table::new(["fog"], [LAVAPIPE])
}

#[test]
fn the_fields_have_their_published_names() {
    let out = tempdir().unwrap();
    run(vec![searched(out.path())]).write(out.path()).unwrap();
    let json = fs::read(out.path().join("report.json")).unwrap();
    let json: Value = serde_json::from_slice(&json).unwrap();
    for (pointer, value) in [
        ("/hazards/0/needs", json!({ "params": { "mode": 3 } })),
        ("/hazards/0/observed/adapters", json!({ SWIFTSHADER: "NaN", LAVAPIPE: "0" })),
        ("/assumptions/0/file", json!("fog.wgsl")),
        ("/assumptions/0/line", json!(11)),
        ("/assumptions/0/needs/far", json!(1)),
        ("/coverage/reached", json!(120)),
    ] {
        assert_eq!(json["results"][0].pointer(pointer), Some(&value), "{pointer}");
    }
}

#[test]
fn a_case_goes_along_in_a_merge_and_is_removed_with_its_report() {
    let [shard, out] = [(); 2].map(|()| tempdir().unwrap());
    let report = run(vec![searched(shard.path())]);
    report.write(shard.path()).unwrap();
    let merged = Report::merge(&[shard.path()], out.path()).unwrap();
    assert_eq!(merged.results(), report.results());
    merged.write(out.path()).unwrap();
    let case = merged.results()[0].hazards[0].case.as_ref().unwrap();
    assert_eq!(fs::read_to_string(case.within(out.path())).unwrap(), REPEATING_CASE);
    run(Vec::new()).write(out.path()).unwrap();
    assert!(!case.within(out.path()).exists());

    // One that the user has edited is theirs.
    fs::write(case.within(shard.path()), "edited").unwrap();
    let merged = Report::merge(&[shard.path()], out.path()).unwrap();
    assert_eq!(merged.results()[0].hazards[0].case, None);
    run(Vec::new()).write(shard.path()).unwrap();
    assert!(case.within(shard.path()).exists());
}

#[test]
fn a_hazard_says_when_it_occurs_what_was_seen_and_how_to_repeat_it() {
    let result = searched(tempdir().unwrap().path());
    let case = result.hazards[0].case.as_ref().unwrap().within("my out".as_ref());
    let text = table().entry(&result, Some("my out".as_ref()));
    for words in [
        "fog.wgsl:2:11\n    = when `mode` = 3\n    = example: ".to_owned(),
        format!("= seen: color[3,4].r is NaN on {SWIFTSHADER}, and 0 on {LAVAPIPE}\n"),
        format!(
            "\n    = repeat: lantern run '{}' --strict --out lantern-out/again\n",
            case.display()
        ),
    ] {
        assert!(text.contains(&words), "{words}:\n{text}");
    }
    assert!(!table().entry(&result, None).contains("repeat"));
}

#[test]
fn assumptions_are_listed_and_raise_no_alarm() {
    let out = tempdir().unwrap();
    let result = CaseResult { hazards: Vec::new(), ..searched(out.path()) };
    let text = table().color(true).entry(&result, None);
    assert!(text.starts_with("\x1b[32mpass") && !text.contains("hazard"), "{text}");
    assert!(text.contains("assumes        fog.wgsl:11: not `far` = `near`, which"), "{text}");
    assert_eq!(text.matches("not `far`").count(), 12);
    assert!(text.contains("and 2 more"), "{text}");

    let earlier = CaseResult { assumptions: None, ..result.clone() };
    run(vec![earlier]).write(out.path()).unwrap();
    let mut report = run(vec![result]);
    report.compare_with_folder(out.path(), out.path()).unwrap();
    report.write(out.path()).unwrap();
    assert_eq!(report.status(), Status::Passed);
    assert!(annotations(&report).is_empty());
    assert!(!fs::read_to_string(out.path().join("hazards.sarif")).unwrap().contains("fog.wgsl"));
}

#[test]
fn a_pass_says_how_much_was_reached_and_tried() {
    let result = searched(tempdir().unwrap().path());
    let usual = result.coverage.unwrap();
    let says = |coverage, words: &str| {
        let text = table().entry(&CaseResult { coverage: Some(coverage), ..result.clone() }, None);
        text.contains(words)
    };
    assert!(says(usual, "85% of lines reached, 1 hazard"));
    assert!(says(usual, "120 of 140 reached; the adapter ran 96 of them"));
    assert!(says(usual, "31 of 35 risky operations tried, in 412 runs; the budget ran out"));
    assert!(says(Coverage { lines: 1000, reached: 999, ..usual }, "99% of lines"));
    assert!(says(
        Coverage { trials: 0, ..usual },
        "none was made; the inputs ran 31 of 35 risky operations"
    ));
    let whole = Coverage { judged: 140, reached: 140, is_cut_short: false, ..usual };
    assert!(says(whole, "140 of 140 reached\n"));
    assert!(!says(whole, "% of lines") && !says(whole, "budget"));
}
