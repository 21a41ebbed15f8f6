//! One result, with the words that the page shows for it.

use serde::Serialize;

use super::marks::{Mark, marks};
use crate::formats::text::{grouped, percent};
use crate::formats::words::{self, FIGURES, Lines, Named, Urgency};
use crate::{CaseResult, Side, ValueCounts};

/// The `Result` of `page/types.ts`.
#[derive(Serialize)]
pub(super) struct Listed<'a> {
    #[serde(flatten)]
    result: &'a CaseResult,
    tags: Vec<String>,
    urgency: u8,
    fails_on_average: bool,
    figures: Vec<Figure>,
    findings: Lines,
    judged: Lines,
    facts: Lines,
    commands: Lines,
    marks: Vec<Mark<'a>>,
}

#[derive(Serialize)]
struct Figure {
    label: &'static str,
    now: String,
    before: Option<String>,
}

const SHADER_FIGURES: [Named<ValueCounts>; 4] = [
    ("narrow", |it| percent(it.narrow_share())),
    ("wide", |it| grouped(it.wide)),
    ("undefined", |it| grouped(it.undefined)),
    ("outside", |it| grouped(it.outside)),
];

impl<'a> Listed<'a> {
    pub(super) fn new(result: &'a CaseResult) -> Self {
        let before = result.before.as_ref();
        let mut figures = match (&result.values, &result.metrics) {
            (Some(now), _) => {
                figures(SHADER_FIGURES, now, before.and_then(|it| it.values.as_ref()))
            }
            (_, Some(now)) => figures(FIGURES, now, before.and_then(|it| it.metrics.as_ref())),
            (None, None) => Vec::new(),
        };
        let reached = words::share_reached(result);
        figures.extend(reached.map(|now| Figure { label: "lines reached", now, before: None }));
        Self {
            result,
            tags: tags(result),
            urgency: Urgency::of(result) as u8,
            fails_on_average: result.fails_on_average(),
            figures,
            findings: words::findings(result),
            judged: words::coverage(result),
            facts: words::facts(result),
            commands: words::commands(result),
            marks: marks(result),
        }
    }
}

fn figures<T>(names: [Named<T>; 4], now: &T, before: Option<&T>) -> Vec<Figure> {
    names.map(|(label, show)| Figure { label, now: show(now), before: before.map(show) }).into()
}

fn tags(result: &CaseResult) -> Vec<String> {
    let change = result.change.filter(|_| !result.is_missing()).map(|it| it.to_string());
    let only_in = result.only_in.map(|side| match side {
        Side::Reference => "only-in-reference",
        Side::Actual => "only-in-actual",
    });
    let hazard = result.hazards.iter().any(|it| it.allowed.is_none()).then_some("hazard");
    let rest = only_in.into_iter().chain(hazard).map(String::from);
    [words::outcome(result)].into_iter().chain(change).chain(rest).collect()
}
