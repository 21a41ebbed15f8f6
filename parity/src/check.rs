//! Judging a picture that another engine made of a case.

use std::path::Path;

use lantern_core::{Arithmetic, Picture, Scene, render};
use lantern_gpu::Program;
use lantern_image::{Alpha, ONLY_ALPHA, Scope, describe};
use lantern_report::{CaseResult, Verdict};
use lantern_scene::{Gate, Judgement};

use crate::case::{Case, Purpose};
use crate::device::Observer;
use crate::files::read_screenshot;
use crate::judge::error_result;
use crate::trial::Trial;
use crate::{CaseFile, Error, Settings, shader};

/// The name that stands in the place of an adapter's for a picture made elsewhere.
pub const FOREIGN: &str = "picture";

/// What an engine made.
#[derive(Clone, Copy)]
pub enum Evidence<'a> {
    /// A file.
    Path(&'a Path),
    /// A picture in memory.
    Picture(&'a Picture),
}

/// Judges a picture that any engine made of a case. With `out`, its pictures go into that folder.
pub fn check(
    file: &CaseFile,
    settings: &Settings,
    evidence: Evidence,
    scope: &Scope,
    out: Option<&Path>,
    observer: &Observer,
) -> CaseResult {
    let result = match file.is_shader() {
        true => shader::check(file, settings, evidence, scope, out, observer),
        false => scene(file, settings, evidence, scope, out),
    };
    let mut result = result.unwrap_or_else(|error| error_result(file, FOREIGN, error));
    result.explain = settings.explain_command(file, &result, &[]);
    result
}

fn scene(
    file: &CaseFile,
    settings: &Settings,
    evidence: Evidence,
    scope: &Scope,
    out: Option<&Path>,
) -> Result<CaseResult, Error> {
    let mut case = Case::load(file, settings, Purpose::ReferenceOnly)?;
    let mut scope = scope.clone();
    let screenshot;
    let picture = match evidence {
        Evidence::Picture(picture) => picture,
        Evidence::Path(path) => {
            screenshot = read_screenshot(path)?;
            if !screenshot.has_alpha {
                scope.alpha = Alpha::AbsentFrom(path.display().to_string());
            }
            &screenshot.picture
        }
    };
    if picture.size() != case.scene.size {
        let message =
            format!("the picture is {}, but the case is {}", picture.size(), case.scene.size);
        return Ok(CaseResult {
            message: Some(message),
            ..CaseResult::new(&file.name, FOREIGN, Verdict::Fail)
        });
    }
    scope.check_size(picture.size()).map_err(Error::bad_input)?;
    case.allow_own_vertices();
    let mut trial = Trial::within(&file.name, FOREIGN, &case, &scope)?;
    let judgement = trial.judge(picture, out)?;
    if judgement.objection.is_some() {
        let is_diagnosed = !trial.result.diagnosis.is_empty();
        for remark in remarks(trial.gate(), picture, &judgement, is_diagnosed) {
            trial.object(Some(remark));
        }
    }

    // The reference stands in for the engine, whose floats are nearest to precise arithmetic.
    let arithmetic = match case.program {
        Program::Integer => Arithmetic::Classic,
        Program::Float | Program::Own(_) => Arithmetic::Precise,
    };
    let draw = |scene: &Scene| render(&Scene { arithmetic, ..scene.clone() });
    let stand_in = (arithmetic != case.scene.arithmetic).then(|| draw(&case.scene));
    // A fault that moves pixels must not bring in what the mask hides.
    let judged = scope.excuse(trial.reference(), stand_in.as_ref().unwrap_or(picture));
    trial.try_negatives(&judged, |faulty, _, _| Ok(draw(faulty)))?;
    Ok(trial.finish())
}

/// What else can be said of a picture that failed.
fn remarks(
    gate: &Gate,
    picture: &Picture,
    judgement: &Judgement,
    is_diagnosed: bool,
) -> Vec<String> {
    const OPAQUE: &str = "the background is opaque: clear to transparent black, and save the alpha";
    let (reference, scope) = (gate.picture(), gate.scope());
    let judged = scope.excuse(reference, picture);
    let is_opaque = |picture: &Picture| picture.pixels().iter().all(|pixel| pixel[3] == u8::MAX);
    let fills_background = is_opaque(&judged) && !is_opaque(reference);
    let mut remarks = Vec::from_iter(fills_background.then(|| OPAQUE.to_owned()));
    if gate.fails_only_in_alpha(picture) {
        remarks.insert(0, ONLY_ALPHA.to_owned());
    } else if !is_diagnosed {
        // If only the mean is at fault, every pixel that differs has a part in it.
        let size = picture.size();
        let mut wrong: Vec<_> = match &judgement.significant[..] {
            [] => (0..size.area()).collect(),
            outside => outside.iter().map(|&(pixel, _)| size.index_of(pixel)).collect(),
        };
        wrong.retain(|&index| reference.pixels()[index][..3] != judged.pixels()[index][..3]);
        remarks.extend(describe(reference, picture, scope, wrong.into_iter()));
    }
    remarks
}
