//! Judging a picture that another engine made of a case.

use std::path::Path;

use lantern_core::{Arithmetic, Picture, Scene, render};
use lantern_gpu::Program;
use lantern_report::{CaseResult, Verdict};

use crate::case::{Case, Purpose};
use crate::judge::error_result;
use crate::trial::Trial;
use crate::{CaseFile, Error, Settings};

/// The name that stands in the place of an adapter's for a picture made elsewhere.
pub const FOREIGN: &str = "picture";

/// Judges a picture that any engine made of a case. With `out`, its pictures go into that folder.
pub fn check(
    file: &CaseFile,
    settings: &Settings,
    picture: &Picture,
    out: Option<&Path>,
) -> CaseResult {
    let mut result = try_check(file, settings, picture, out)
        .unwrap_or_else(|error| error_result(file, FOREIGN, error));
    result.explain = settings.explain_command(file, &result, &[]);
    result
}

fn try_check(
    file: &CaseFile,
    settings: &Settings,
    picture: &Picture,
    out: Option<&Path>,
) -> Result<CaseResult, Error> {
    let mut case = Case::load(file, settings, Purpose::ReferenceOnly)?;
    if picture.size() != case.scene.size {
        let message =
            format!("the picture is {}, but the case is {}", picture.size(), case.scene.size);
        return Ok(CaseResult {
            message: Some(message),
            ..CaseResult::new(&file.name, FOREIGN, Verdict::Fail)
        });
    }
    case.allow_own_vertices();
    let mut trial = Trial::new(&file.name, FOREIGN, &case)?;
    trial.judge(picture, out)?;
    let is_opaque = |picture: &Picture| picture.pixels().iter().all(|pixel| pixel[3] == u8::MAX);
    if trial.result.worst.is_some() && is_opaque(picture) && !is_opaque(trial.reference()) {
        let advice = "the background is opaque: clear to transparent black, and save the alpha";
        trial.object(Some(advice.to_owned()));
    }

    // The reference stands in for the engine, whose floats are nearest to precise arithmetic.
    let arithmetic = match case.program {
        Program::Integer => Arithmetic::Classic,
        Program::Float | Program::Own(_) => Arithmetic::Precise,
    };
    let draw = |scene: &Scene| render(&Scene { arithmetic, ..scene.clone() });
    let stand_in = (arithmetic != case.scene.arithmetic).then(|| draw(&case.scene));
    trial.try_negatives(stand_in.as_ref().unwrap_or(picture), |faulty, _, _| Ok(draw(faulty)))?;
    Ok(trial.finish())
}
