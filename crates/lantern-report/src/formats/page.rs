//! `index.html`: the files in `page/`, with the report's data inside them.

use maud::{DOCTYPE, PreEscaped, html};
use serde::Serialize;

use super::to_json;
use super::words::{self, FIGURES, Lines, Urgency};
use crate::pictures::{SCALE, Scale};
use crate::{Adapter, CaseResult, Report, Status};

macro_rules! page_files {
    ($($name:literal),+) => { &[$(include_str!(concat!("../../page/", $name))),+] };
}

const BODY: &str = include_str!("../../page/body.html");
const STYLES: &[&str] = page_files!("base.css", "grid.css", "result.css", "viewer.css");
/// Each comes after those that it imports.
const MODULES: &[&str] = page_files!(
    "dom.js",
    "values.js",
    "grid.js",
    "pane.js",
    "inspector.js",
    "camera.js",
    "gestures.js",
    "viewer.js",
    "charts.js",
    "result.js",
    "main.js"
);

/// Whatever a report holds, the page reaches nothing but the files beside it.
const POLICY: &str = "default-src 'none'; img-src 'self' file: data:; \
                      script-src 'self' file: 'unsafe-inline'; style-src 'unsafe-inline'";

/// The `Run` of `page/types.ts`.
#[derive(Serialize)]
struct Run<'a> {
    passed: bool,
    headline: &'a str,
    overview: Lines,
    scale: Scale,
    adapters: &'a [Adapter],
    results: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    result: &'a CaseResult,
    outcome: String,
    urgency: u8,
    figures: Vec<Figure>,
    findings: Lines,
    facts: Lines,
    commands: Lines,
}

#[derive(Serialize)]
struct Figure {
    label: &'static str,
    now: String,
    before: Option<String>,
}

pub(crate) fn page(report: &Report) -> String {
    let headline = words::headline(report);
    let entries = report.results.iter().map(|result| Entry {
        result,
        outcome: words::outcome(result),
        urgency: Urgency::of(result) as u8,
        figures: figures(result),
        findings: words::findings(result),
        facts: words::facts(result),
        commands: words::commands(result),
    });
    let run = Run {
        passed: report.status() == Status::Passed,
        headline: &headline,
        overview: words::overview(report),
        scale: SCALE,
        adapters: &report.adapters,
        results: entries.collect(),
    };
    // Without a `<`, no text can end the script element.
    let data = to_json(&run).replace('<', "\\u003c");
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { "Lantern: " (headline) }
                style { (PreEscaped(STYLES.concat())) }
            }
            body {
                (PreEscaped(BODY))
                script #run type="application/json" { (PreEscaped(data)) }
                script type="module" { (PreEscaped(script())) }
            }
        }
    };
    page.into_string()
}

fn figures(result: &CaseResult) -> Vec<Figure> {
    let before = result.before.as_ref().and_then(|before| before.metrics.as_ref());
    let figures = result.metrics.iter().flat_map(|now| {
        FIGURES.map(|(label, show)| Figure { label, now: show(now), before: before.map(show) })
    });
    figures.collect()
}

/// A page opened from a file cannot import, so the modules are joined, each less its imports.
fn script() -> String {
    MODULES.iter().filter_map(|module| module.rsplit(".js\";").next()).collect()
}
