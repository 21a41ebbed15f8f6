//! `index.html`: the files in `page/`, with the report's data inside them.

mod listed;
mod marks;

use maud::{DOCTYPE, PreEscaped, html};
use serde::Serialize;

use super::to_json;
use super::words::{self, Lines};
use crate::pictures::{SCALE, Scale};
use crate::{Adapter, Report, Status};
use listed::Listed;

macro_rules! page_files {
    ($($name:literal),+) => { &[$(include_str!(concat!("../../../page/", $name))),+] };
}

const BODY: &str = include_str!("../../../page/body.html");
const STYLES: &[&str] =
    page_files!("base.css", "grid.css", "result.css", "strip.css", "viewer.css", "shader.css");
/// Each comes after those that it imports.
#[rustfmt::skip]
const MODULES: &[&str] = page_files!(
    "dom.js", "numbers.js", "files.js", "address.js", "theme.js", "chains.js", "grid.js",
    "values.js", "paint.js", "layers.js", "charts.js", "inspector.js",
    "pane.js", "camera.js", "gestures.js", "toolbar.js", "viewer.js",
    "plot.js", "outputs.js", "source.js", "summary.js", "strip.js", "result.js", "main.js"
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
    results: Vec<Listed<'a>>,
}

pub(crate) fn page(report: &Report) -> String {
    let headline = words::headline(report);
    let run = Run {
        passed: report.status() == Status::Passed,
        headline: &headline,
        overview: words::overview(report),
        scale: SCALE,
        adapters: &report.adapters,
        results: report.results.iter().map(Listed::new).collect(),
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

/// A page opened from a file cannot import, so the modules are joined, each less its imports.
fn script() -> String {
    MODULES.iter().filter_map(|module| module.rsplit(".js\";").next()).collect()
}
