//! `index.html`: the files in `page/`, with the report's data inside them.

use maud::{DOCTYPE, PreEscaped, html};
use serde::Serialize;

use super::to_json;
use super::words::{self, Lines, Urgency};
use crate::pictures::{SCALE, Scale};
use crate::{Adapter, CaseResult, Report, Status};

macro_rules! page_files {
    ($($name:literal),+) => { concat!($(include_str!(concat!("../../page/", $name)), "\n"),+) };
}

const STYLE: &str = page_files!("base.css", "grid.css", "result.css");
const BODY: &str = page_files!("body.html");
/// A page opened from a file cannot import modules, so the scripts share one scope.
const SCRIPT: &str = page_files!(
    "dom.js",
    "values.js",
    "grid.js",
    "paint.js",
    "inspector.js",
    "viewer.js",
    "charts.js",
    "result.js",
    "main.js"
);

/// Whatever a report holds, the page reaches nothing but the files beside it.
const POLICY: &str = "default-src 'none'; img-src 'self' file: data:; \
                      script-src 'self' file: 'unsafe-inline'; style-src 'unsafe-inline'";

/// The `Run` of `page/types.d.ts`.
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
    findings: Lines,
    facts: Lines,
    commands: Lines,
}

pub(crate) fn page(report: &Report) -> String {
    let headline = words::headline(report);
    let entries = report.results.iter().map(|result| Entry {
        result,
        outcome: words::outcome(result),
        urgency: Urgency::of(result) as u8,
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
                title { "Lantern · " (headline) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                (PreEscaped(BODY))
                script #run type="application/json" { (PreEscaped(data)) }
                script type="module" { (PreEscaped(SCRIPT)) }
            }
        }
    };
    page.into_string()
}
