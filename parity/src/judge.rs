//! Judging one case: on an adapter, or against a picture that another engine made.

use std::path::Path;
use std::time::Instant;

use lantern_core::{Arithmetic, Picture, Scene, render};
use lantern_gpu::Program;
use lantern_report::{CaseResult, Verdict};
use lantern_wgsl::Sweep;

use crate::case::{Case, Purpose};
use crate::trial::{Trial, milliseconds};
use crate::{CaseFile, Device, Error, Settings, golden};

/// The name that stands in the place of an adapter's for a picture made elsewhere.
pub const FOREIGN: &str = "picture";

/// Draws a case on `device` and judges it. Its pictures go into the report folder `out`.
pub fn judge(file: &CaseFile, settings: &Settings, device: &mut Device, out: &Path) -> CaseResult {
    let (start, id) = (Instant::now(), device.adapter().id.clone());
    let mut result = try_judge(file, settings, device, out)
        .unwrap_or_else(|error| error_result(file, &id, error));
    result.reproduce = Some(settings.run_command(file, &id));
    result.explain = explain_command(file, settings, &result, &["--adapter", &id]);
    result.timing.adapter_ms = Some(milliseconds(device.take_busy_time()));
    result.timing.total_ms = Some(milliseconds(start.elapsed()));
    result
}

/// Judges a picture that any engine made of a case. With `out`, its pictures go into that folder.
pub fn check(
    file: &CaseFile,
    settings: &Settings,
    picture: &Picture,
    out: Option<&Path>,
) -> CaseResult {
    let mut result = try_check(file, settings, picture, out)
        .unwrap_or_else(|error| error_result(file, FOREIGN, error));
    result.explain = explain_command(file, settings, &result, &[]);
    result
}

/// The result of a case that could not be judged.
pub fn error_result(file: &CaseFile, adapter: &str, error: Error) -> CaseResult {
    CaseResult::error(&file.name, adapter, error.cause, error.message)
}

/// A case's picture: the adapter's, or else the reference.
pub fn draw(
    file: &CaseFile,
    settings: &Settings,
    device: Option<&mut Device>,
) -> Result<(Picture, Vec<String>), Error> {
    let purpose = if device.is_some() { Purpose::Adapter } else { Purpose::ReferenceOnly };
    let Case { scene, program, warnings, .. } = Case::load(file, settings, purpose)?;
    let picture = match device {
        Some(device) => device.run("drawing", |gpu| gpu.draw(&scene, &program))?.picture,
        None => render(&scene),
    };
    Ok((picture, warnings))
}

fn try_judge(
    file: &CaseFile,
    settings: &Settings,
    device: &mut Device,
    out: &Path,
) -> Result<CaseResult, Error> {
    device.announce("loading", 0.0);
    let mut case = Case::load(file, settings, Purpose::Adapter)?;
    let (scene, program) = (&case.scene, &case.program);
    device.announce("drawing", 0.1);
    let first = device.run("drawing", |gpu| gpu.draw(scene, program))?.picture;
    let second = device.run("drawing again", |gpu| gpu.draw(scene, program))?;
    let declared = case.scene.clone();
    let sweep = sweep(&mut case, device)?;

    device.announce("shading the reference", 0.2);
    let mut trial = Trial::new(&file.name, &device.adapter().id, &case)?;
    trial.result.timing.gpu_ms = Some(milliseconds(second.elapsed));
    // A golden is of the case as it is written, whatever the sweep has found.
    let moved = match declared.conventions.rebuild_z == case.scene.conventions.rebuild_z {
        true => golden::objection(file, settings, trial.reference())?,
        false => golden::objection(file, settings, &render(&declared))?,
    };
    // A reference that has moved is no fault of one adapter, so no declaration excuses it.
    let is_excusable = moved.is_none();
    trial.object(moved);
    device.announce("judging", 0.3);
    trial.judge_twice(&first, second.picture, out)?;
    if let Some(sweep) = sweep {
        trial.add_sweep(sweep, out)?;
    }

    // A user's function ignores the conventions of the term that it replaces, so faults go into ours.
    let program = if let Program::Own(_) = case.program { &Program::Float } else { &case.program };
    trial.try_negatives(&first, |faulty: &Scene, name, share| {
        device.announce(name, 0.4 + 0.6 * share);
        Ok(device.run(&format!("drawing with {name}"), |gpu| gpu.draw(faulty, program))?.picture)
    })?;

    let mut result = trial.finish();
    let known = case.known_failures.iter().find(|known| device.adapter().matches(&known.adapter));
    if let Some(known) = known.filter(|_| is_excusable) {
        result.declare_known_failure(&known.reason);
    }
    Ok(result)
}

/// Sweeps the case's own function, if it has one. What that finds to be legitimate, the picture
/// must allow too, so the case is changed to match.
pub(crate) fn sweep(case: &mut Case, device: &mut Device) -> Result<Option<Sweep>, Error> {
    let Program::Own(own) = &case.program else { return Ok(None) };
    let sweep = device.run("sweeping the function", |gpu| {
        lantern_wgsl::sweep(gpu, own, &case.scene, &case.domain)
    })?;
    case.precision.cancels |= sweep.cancels;
    case.scene.conventions.rebuild_z = sweep.rebuilds_z;
    Ok(Some(sweep))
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
    if case.scene.geometry.mesh().is_some_and(|mesh| mesh.snapped) {
        case.precision = case.precision.with_own_vertices();
    }
    let mut trial = Trial::new(&file.name, FOREIGN, &case)?;
    trial.judge(picture, out)?;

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

fn explain_command(
    file: &CaseFile,
    settings: &Settings,
    result: &CaseResult,
    flags: &[&str],
) -> Option<String> {
    let pixel = result.worst.map(|worst| format!("{},{}", worst.x, worst.y))?;
    Some(settings.command("explain", file, &[&[pixel.as_str()], flags].concat()))
}
