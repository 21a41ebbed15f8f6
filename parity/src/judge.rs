//! Judging one case on an adapter.

use std::path::Path;
use std::time::Instant;

use lantern_core::{Scene, render};
use lantern_gpu::Program;
use lantern_report::{CaseResult, Verdict};
use lantern_wgsl::Sweep;

use crate::case::{Case, KnownFailure, Purpose};
use crate::trial::{Trial, milliseconds};
use crate::{CaseFile, Device, Error, Settings, golden};

/// Draws a case on `device` and judges it. Its pictures go into the report folder `out`.
pub fn judge(file: &CaseFile, settings: &Settings, device: &mut Device, out: &Path) -> CaseResult {
    let (start, id) = (Instant::now(), device.adapter().id.clone());
    let mut result = try_judge(file, settings, device, out)
        .unwrap_or_else(|error| error_result(file, &id, error));
    result.reproduce = Some(settings.run_command(file, &id));
    result.explain = settings.explain_command(file, &result, &["--adapter", &id]);
    result.timing.adapter_ms = Some(milliseconds(device.take_busy_time()));
    result.timing.total_ms = Some(milliseconds(start.elapsed()));
    result
}

/// The result of a case that could not be judged.
pub fn error_result(file: &CaseFile, adapter: &str, error: Error) -> CaseResult {
    CaseResult::error(&file.name, adapter, error.cause, error.message)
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
    match case.known_failures.iter().find(|known| known.is_for(device.adapter())) {
        Some(known) if is_excusable => result.declare_known_failure(&known.reason),
        // The adapter's name may be misspelt.
        None if result.verdict == Verdict::Fail => {
            let hint = |known: &KnownFailure| {
                format!("a failure is declared only for `{}`", known.adapter)
            };
            result.warnings.extend(case.known_failures.iter().map(hint));
        }
        _ => {}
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
