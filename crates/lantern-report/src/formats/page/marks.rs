//! What the page shows in the user's source.

use itertools::Itertools;
use serde::Serialize;

use crate::{CaseResult, Hazard, PicturePath, Place};

/// The `Mark` of `page/types.ts`.
#[derive(Serialize)]
pub(super) struct Mark<'a> {
    tone: &'static str,
    hazard: Option<&'a str>,
    #[serde(flatten)]
    at: &'a Place,
    place: String,
    code: &'a str,
    title: String,
    notes: Vec<String>,
    case: Option<&'a PicturePath>,
}

impl<'a> Mark<'a> {
    fn new(tone: &'static str, at: &'a Place, title: String) -> Self {
        Self {
            tone,
            hazard: None,
            at,
            place: at.to_string(),
            code: "",
            title,
            notes: Vec::new(),
            case: None,
        }
    }

    fn of_hazard(hazard: &'a Hazard) -> Self {
        let new = if hazard.new { " (new since the baseline)" } else { "" };
        Self {
            hazard: Some(&hazard.kind),
            code: &hazard.code,
            notes: hazard.remarks(),
            case: hazard.case.as_ref(),
            ..Self::new(hazard.severity(), &hazard.place, hazard.title() + new)
        }
    }
}

/// The gravest come first.
pub(super) fn marks(result: &CaseResult) -> Vec<Mark<'_>> {
    let related = result.hazards.iter().flat_map(|hazard| {
        // One without a line would stand far from its hazard, whose own notes have it too.
        hazard.related.iter().filter(|remark| remark.place.line.is_some()).map(move |remark| {
            let title = format!("{} (see the hazard at {})", remark.message, hazard.place);
            Mark::new("related", &remark.place, title)
        })
    });
    let assumptions = result.assumptions.iter().flatten();
    let assumptions = assumptions.map(|it| Mark::new("assumption", &it.place, it.message.clone()));
    let survivors = result.mutation.iter().flat_map(|mutation| &mutation.survivors);
    let survivors = survivors.map(|it| {
        Mark::new("mutant", &it.place, format!("this edit would not be caught: {}", it.message))
    });
    let unreached =
        result.unreached.iter().map(|at| Mark::new("unreached", at, "never reached".to_owned()));
    let hazards = result.hazards.iter().sorted_by_key(|hazard| hazard.rank()).map(Mark::of_hazard);
    hazards.chain(related).chain(assumptions).chain(survivors).chain(unreached).collect()
}
