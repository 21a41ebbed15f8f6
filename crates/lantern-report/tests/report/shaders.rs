//! A shader's result, in each format.

use std::fs;

use lantern_report::{CaseResult, Hazard, Report, Status, Table, Verdict, annotations, details};
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::sample::{LAVAPIPE, MARKUP, SWIFTSHADER, run};
use crate::shader_sample::{fade, hazard, place, rim, scan};

/// `rim` is on two adapters.
fn write_run() -> (Report, TempDir) {
    let out = tempdir().unwrap();
    let again = CaseResult { adapter: SWIFTSHADER.into(), ..rim(out.path()) };
    let report = run(vec![rim(out.path()), again, scan(out.path())]);
    report.write(out.path()).unwrap();
    (report, out)
}

fn read(out: &TempDir, file: &str) -> String {
    fs::read_to_string(out.path().join(file)).unwrap()
}

fn with_hazard(hazard: Hazard) -> Report {
    run(vec![CaseResult { hazards: vec![hazard], ..CaseResult::new("a", LAVAPIPE, Verdict::Pass) }])
}

#[test]
fn the_fields_have_their_published_names_and_survive_a_merge() {
    let (report, out) = write_run();
    let json: Value = serde_json::from_str(&read(&out, "report.json")).unwrap();
    let values = json!({ "total": 16384, "narrow": 14848, "wide": 512, "undefined": 1024, "outside": 0, "ranged": 16384 });
    let expected = [
        ("/0/values", values),
        ("/0/hazards/0/kind", json!("domain")),
        ("/0/hazards/0/file", json!("rim.wgsl")),
        ("/0/hazards/0/line", json!(4)),
        ("/0/hazards/0/column", json!(23)),
        ("/0/hazards/0/count", json!(1024)),
        ("/0/hazards/0/fails", json!(true)),
        ("/0/mutation/caught", json!(7)),
        ("/0/unreached", json!([{ "file": "rim.wgsl", "line": 6 }])),
        ("/0/outputs/0/worst/0/reference", json!("NaN")),
        ("/2/made_up", json!(["params.count"])),
        ("/2/values/outside", json!(2)),
        ("/2/outputs/1/worst/0/name", json!("sums[4321]")),
        ("/2/outputs/1/worst/1/name", json!("sums[17]")),
    ];
    for (pointer, value) in expected {
        assert_eq!(json["results"].pointer(pointer), Some(&value), "{pointer}");
    }
    let merged = Report::merge(&[out.path()], tempdir().unwrap().path()).unwrap();
    assert_eq!(merged.results(), report.results());
}

#[test]
fn the_terminal_and_every_text_file_give_the_hazard_and_the_worst_value() {
    let (report, out) = write_run();
    let table = Table::new(["scan"], [LAVAPIPE]);
    let terminal: String = report.results().iter().map(|it| table.entry(it, None)).collect();
    for text in [terminal, read(&out, "junit.xml"), read(&out, "summary.md")] {
        for words in [
            "error: domain hazard: `pow` of a negative number",
            "┌─ rim.wgsl:4:23",
            "= it spoils 1,024 pixels",
            "warning: race hazard",
            "16,384 in all: 14,848 narrow, 512 wide, 1,024 undefined",
            "sums[4321] is 0; expected 4321",
            "params.count",
        ] {
            assert!(text.contains(words), "{words}:\n{text}");
        }
    }
}

#[test]
fn an_8_bit_value_is_given_in_levels() {
    let text = details(&fade(tempdir().unwrap().path()), None);
    let expected = "color.r at 1,0 is 200/255; reference 128/255; allowed 127/255 to 128/255";
    assert!(text.contains(expected), "{text}");
}

#[test]
fn sarif_has_each_hazard_once_at_its_line() {
    let (_, out) = write_run();
    let sarif: Value = serde_json::from_str(&read(&out, "hazards.sarif")).unwrap();
    assert_eq!(sarif["version"], "2.1.0");
    let [domain, race] = &sarif["runs"][0]["results"].as_array().unwrap()[..] else {
        panic!("{sarif}")
    };
    assert_eq!(
        [&domain["ruleId"], &domain["level"], &race["level"]],
        ["domain", "error", "warning"]
    );
    let location = json!({
        "artifactLocation": { "uri": "rim.wgsl" },
        "region": { "startLine": 4, "startColumn": 23 },
    });
    assert_eq!(domain["locations"][0]["physicalLocation"], location);
    assert_eq!(race["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 20);
}

#[test]
fn an_annotation_names_the_file_from_the_top_of_its_repository() {
    let top = tempdir().unwrap();
    [".git", "my shaders"].iter().for_each(|name| fs::create_dir(top.path().join(name)).unwrap());
    let file = top.path().join("my shaders/a,b.wgsl");
    fs::write(&file, "").unwrap();
    let hazard = Hazard { place: place(file.to_str().unwrap(), 4, 23), ..hazard(false) };
    let expected = "::warning file=my shaders/a%2Cb.wgsl,line=4,col=23,title=domain hazard in a::\
                    `pow` of a negative number%0Aexample: at pixel 0,0";
    let found = annotations(&with_hazard(hazard));
    assert!(found.len() == 1 && found[0].starts_with(expected), "{found:?}");
}

#[test]
fn a_case_that_fails_for_no_hazard_is_annotated_once() {
    let failed = |adapter| CaseResult {
        message: Some("2 values lie outside their ranges".into()),
        ..CaseResult::new("a", adapter, Verdict::Fail)
    };
    let passed = CaseResult::new("b", LAVAPIPE, Verdict::Pass);
    let found = annotations(&run(vec![failed(LAVAPIPE), failed(SWIFTSHADER), passed]));
    assert_eq!(
        found,
        [format!("::error title=a on {LAVAPIPE}::2 values lie outside their ranges")]
    );
    let for_hazard = CaseResult { hazards: vec![hazard(true)], ..failed(LAVAPIPE) };
    assert_eq!(annotations(&run(vec![for_hazard])).len(), 1);
}

#[test]
fn an_annotation_is_one_line_whatever_it_says() {
    for text in MARKUP {
        let hazard = Hazard { place: place(text, 1, 1), message: text.into(), ..hazard(true) };
        let line = annotations(&with_hazard(hazard)).concat();
        assert!(!line.contains(char::is_control), "{line:?}");
    }
}

#[test]
fn an_allowed_hazard_is_no_alert_and_no_annotation() {
    let report = with_hazard(Hazard { allowed: Some("never negative".into()), ..hazard(false) });
    assert_eq!(annotations(&report), [""; 0]);
    let out = tempdir().unwrap();
    report.write(out.path()).unwrap();
    let sarif: Value = serde_json::from_str(&read(&out, "hazards.sarif")).unwrap();
    assert_eq!(sarif["runs"][0]["results"], Value::Array(Vec::new()));
}

#[test]
fn a_skip_is_no_failure_unless_no_adapter_can_run_the_case() {
    let on = |adapter, verdict| CaseResult::new("half", adapter, verdict);
    let partly = run(vec![on(LAVAPIPE, Verdict::Pass), on(SWIFTSHADER, Verdict::Skipped)]);
    assert_eq!(partly.status(), Status::Passed);
    assert_eq!(run(vec![on(SWIFTSHADER, Verdict::Skipped)]).status(), Status::CouldNotRun);
}
