//! A case whose picture has the user's own function in the place of one term.

use std::path::Path;

use lantern_core::Scene;
use lantern_gpu::{OwnTerm, Program};
use lantern_report::{CaseResult, Mutation, Number, SweepSample, store_plot, store_source};
use lantern_shader::Stage;
use lantern_terms::{Domain, Linked, Subject, Sweep, TriedMutant};
use lantern_verdict::Margin;

use crate::case::Case;
use crate::shader::hazards;
use crate::{Device, Error};

/// The user's function, and what its sweep is held to.
#[derive(Default)]
pub(crate) struct TermRules {
    /// None if the case has no such function, or it is not needed.
    pub(crate) function: Option<Linked>,
    /// The user's own reference, and the passes with that in the term's place.
    pub(crate) against: Option<(Linked, Program)>,
    pub(crate) domain: Domain,
    pub(crate) margin: Margin,
}

/// Sweeps the case's own function, if it has one. What the CPU finds to be legitimate in its
/// source, the picture must allow too, so the case is changed to match.
pub(crate) fn sweep(case: &mut Case, device: &mut Device) -> Result<Option<Sweep>, Error> {
    let TermRules { function, against, domain, margin } = &case.term;
    let (Some(function), Program::Own(own)) = (function, &case.program) else { return Ok(None) };
    let against = against.as_ref().map(|(function, _)| function);
    let subject = Subject {
        function,
        own,
        against,
        scene: &case.scene,
        domain,
        precision: case.precision,
        margin: *margin,
    };
    let mut evaluate = |own: &OwnTerm, scene: &Scene, inputs: &[Vec<f32>]| {
        device.run("sweeping the function", |gpu| gpu.evaluate(own, scene, inputs))
    };
    let sweep = lantern_terms::sweep(subject, &mut evaluate)?;
    case.precision.cancels |= sweep.cancels;
    case.scene.conventions.rebuild_z = sweep.rebuilds_z;
    Ok(Some(sweep))
}

/// Adds a sweep to the result of its picture, and gives its objection if it has one.
pub(crate) fn record(
    sweep: Sweep,
    case: &Case,
    result: &mut CaseResult,
    out: &Path,
) -> Result<Option<String>, Error> {
    let Some(Linked { shader, .. }) = &case.term.function else { return Ok(None) };
    let objection = (!sweep.passed()).then(|| {
        ["the sweep failed.".to_owned(), sweep.causes.join(" ")].join(" ").trim_end().to_owned()
    });
    // A picture sees few inputs, so a fault can fit it by chance.
    if sweep.wrong > 0 {
        let is_found = |fault: &String| sweep.faults.contains(&fault.as_str());
        result.diagnosis.retain(|it| is_found(&it.fault) && it.together_with.iter().all(is_found));
    }
    result.warnings.extend(sweep.warnings);
    result.hazards = sweep
        .hazards
        .iter()
        .map(|found| hazards::report(shader, Stage::Function, &[], found, true))
        .collect();
    let is_caught = |mutant: &&TriedMutant| mutant.caught && mutant.rejected != Some(false);
    let (caught, survivors): (Vec<_>, Vec<_>) = sweep.mutants.iter().partition(is_caught);
    result.mutation = (!sweep.mutants.is_empty()).then(|| Mutation {
        tried: sweep.mutants.len() as u64,
        caught: caught.len() as u64,
        survivors: survivors.iter().map(|it| hazards::remark(shader, it.span, &it.edit)).collect(),
    });
    let numbers = |values: Vec<f32>| values.into_iter().map(Number).collect();
    result.sweep = Some(lantern_report::Sweep {
        samples: sweep.samples,
        non_finite: sweep.non_finite,
        wrong: sweep.wrong,
        worst: sweep.worst.map(|worst| SweepSample {
            inputs: worst
                .inputs
                .into_iter()
                .map(|(name, values)| (name.to_owned(), numbers(values)))
                .collect(),
            expected: numbers(worst.expected),
            actual: numbers(worst.actual),
        }),
        plot: sweep.plot.map(|svg| store_plot(out, &result.case, &svg)).transpose()?,
    });
    // The page shows a hazard on its line.
    let files = shader
        .files()
        .iter()
        .filter(|file| result.hazards.iter().any(|it| it.place.file == file.name()));
    result.sources =
        files.map(|file| store_source(out, file.name(), file.text())).collect::<Result<_, _>>()?;
    Ok(objection)
}
