//! The terminal's text, `junit.xml` and `summary.md`.

use std::fs;
use std::path::Path;

use lantern_report::{CaseResult, Cause, Report, Table, Verdict, summary};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use roxmltree::Document;
use tempfile::tempdir;

use crate::sample::{Flaw, LAVAPIPE, MARKUP, judged, marked_up, run};

fn written(report: &Report, file: &str) -> String {
    let out = tempdir().unwrap();
    report.write(out.path()).unwrap();
    fs::read_to_string(out.path().join(file)).unwrap()
}

fn marked_up_run() -> Report {
    let out = tempdir().unwrap();
    let mut report = run(MARKUP.map(|text| marked_up(out.path(), text)).into());
    MARKUP.into_iter().for_each(|text| report.add_problem(Cause::BadInput, text));
    report
}

/// [`MARKUP`] as it must be shown.
fn spelled_out() -> [String; 7] {
    let mut names = MARKUP.map(|text| text.replace('\n', "\\n"));
    names[5] = r"\u{1b}[2J\u{7}\u{0}\r\u{9b}\u{202e}\u{ffff}".to_owned();
    names
}

#[test]
fn a_pass_takes_one_row_and_a_failure_says_what_to_do_next() {
    let out = tempdir().unwrap();
    let table = Table::new(["ball"], [LAVAPIPE]);
    let entry =
        |flaw| table.entry(&judged(out.path(), "ball", LAVAPIPE, flaw), Some(Path::new("out")));
    assert_eq!(
        [table.header(), entry(Flaw::None)],
        [
            "verdict        case  adapter                   max      MAE   PSNR    outside  negatives  histogram",
            "pass           ball  vulkan-lavapipe-22.3.6      0        0      ∞          0        3/3  ▇········",
        ]
    );

    let (spot, gain) = (entry(Flaw::Spot), entry(Flaw::Gain));
    for words in [
        "▇▇··▂····",
        "9 pixels outside",
        "no known fault",
        "150,100 is",
        "ball-heat-",
        "lantern explain",
    ] {
        assert!(spot.contains(words), "{words}:\n{spot}");
    }
    for words in ["gain (×0.75 on the stored values)", "to 0.250", "Look for an exposure"] {
        assert!(gain.contains(words), "{words}:\n{gain}");
    }
}

#[test]
fn no_control_character_reaches_the_terminal() {
    let (report, table) = (marked_up_run(), Table::new(MARKUP, MARKUP));
    let out = Some(Path::new(MARKUP[5]));
    let entries = report.results().iter().map(|result| table.entry(result, out));
    for text in entries.chain([summary(&report, out)]) {
        assert!(
            !text.contains(|it: char| (it.is_control() && it != '\n') || it == '\u{202e}'),
            "{text:?}"
        );
    }
    assert!(report.results().iter().all(|result| !table.row(result).contains('\n')));
}

#[test]
fn junit_has_an_element_for_each_kind_of_outcome() {
    let mut known = CaseResult::new("c", LAVAPIPE, Verdict::Fail);
    crate::sample::declare_known_failure(&mut known, "a bug in the driver");
    let report = run(vec![
        CaseResult::new("a", LAVAPIPE, Verdict::Pass),
        judged(tempdir().unwrap().path(), "b", LAVAPIPE, Flaw::Spot),
        known,
        CaseResult::error("d", LAVAPIPE, lantern_verdict::Error::could_not_run("timed out")),
    ]);
    let text = written(&report, "junit.xml");
    let xml = Document::parse(&text).unwrap();
    let suite = xml.root_element().first_element_child().unwrap();
    let counts = ["tests", "failures", "errors", "skipped"].map(|it| suite.attribute(it).unwrap());
    assert_eq!(counts, ["4", "1", "1", "1"]);
    let outcomes = suite.children().filter_map(|test| test.first_element_child());
    let outcomes: Vec<_> =
        outcomes.map(|it| (it.tag_name().name(), it.attribute("message"))).collect();
    let expected = [
        ("system-out", None),
        ("failure", Some("9 pixels outside the tolerance; no known fault explains this picture")),
        ("skipped", Some("a bug in the driver")),
        ("error", Some("timed out")),
    ];
    assert_eq!(outcomes, expected);
    assert!(written(&run(vec![]), "junit.xml").contains("errors=\"1\""));
}

#[test]
fn markup_stays_text_in_junit() {
    let text = written(&marked_up_run(), "junit.xml");
    let xml = Document::parse(&text).unwrap();
    let tests: Vec<_> = xml.descendants().filter(|it| it.has_tag_name("testcase")).collect();
    assert_eq!(tests.len(), 2 * MARKUP.len());
    for name in spelled_out() {
        assert!(tests.iter().any(|test| test.attribute("name") == Some(&name)), "{name}");
    }
}

#[test]
fn markup_stays_text_in_markdown() {
    let text = written(&marked_up_run(), "summary.md");
    let (mut cells, mut cell, mut html, mut headings) =
        (Vec::new(), String::new(), String::new(), 0);
    for event in Parser::new_ext(&text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Start(Tag::TableCell) => cell.clear(),
            Event::Text(text) | Event::Code(text) => cell += &text,
            Event::End(TagEnd::TableCell) => cells.push(cell.clone()),
            Event::Html(text) | Event::InlineHtml(text) => html += &text,
            Event::Start(Tag::Heading { .. }) => headings += 1,
            Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::CodeBlock(_)) => {
                panic!("{text}")
            }
            _ => {}
        }
    }
    assert_eq!(headings, 1);
    for name in spelled_out() {
        // As the case, the adapter and the diagnosis.
        assert_eq!(cells.iter().filter(|cell| **cell == name).count(), 3, "{name}");
    }
    let html = format!("<body>{html}</body>");
    for node in Document::parse(&html).unwrap().descendants().filter(|node| node.is_element()) {
        assert!(["body", "details", "summary", "code", "pre"].contains(&node.tag_name().name()));
    }
}

#[test]
fn the_summary_of_a_large_run_fits_a_comment_and_starts_with_the_failures() {
    let out = tempdir().unwrap();
    let [pass, fail] = [Flaw::None, Flaw::Gain].map(|flaw| judged(out.path(), "", LAVAPIPE, flaw));
    let results = (0..2000).map(|index| CaseResult {
        case: format!("case-{index:04}"),
        ..if index < 1000 { &pass } else { &fail }.clone()
    });
    let text = written(&run(results.collect()), "summary.md");
    assert!(text.len() < 65_536, "{}", text.len());
    assert!(text.contains("1,000 failed, 1,000 passed") && text.contains("more results"));
    assert!(text.find("case-1000").unwrap() < text.find("case-0000").unwrap());
}
