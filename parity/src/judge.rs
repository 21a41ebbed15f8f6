//! Judging one case on an adapter.

use std::path::Path;
use std::time::Instant;

use lantern_core::{Scene, render};
use lantern_report::{CaseResult, Verdict};

use crate::case::{Case, KnownFailure, Purpose};
use crate::golden::SceneGolden;
use crate::trial::{Trial, milliseconds};
use crate::{CaseFile, Device, Error, Settings, golden, term};

/// Draws a case on `device` and judges it. Its pictures go into the report folder `out`.
pub(crate) fn judge(
    file: &CaseFile,
    settings: &Settings,
    device: &mut Device,
    out: &Path,
) -> Result<CaseResult, Error> {
    let start = Instant::now();
    device.take_busy_time();
    let mut result = try_judge(file, settings, device, out)?;
    result.timing.adapter_ms = Some(milliseconds(device.take_busy_time()));
    result.timing.total_ms = Some(milliseconds(start.elapsed()));
    Ok(result)
}

/// The result of a case that could not be judged.
pub fn error_result(file: &CaseFile, adapter: &str, error: Error) -> CaseResult {
    let mut result = CaseResult::new(&file.name, adapter, Verdict::Error);
    error.record_in(&mut result);
    result
}

fn try_judge(
    file: &CaseFile,
    settings: &Settings,
    device: &mut Device,
    out: &Path,
) -> Result<CaseResult, Error> {
    device.announce("loading", 0.0);
    let mut case = Case::load(file, settings, Purpose::Adapter)?;
    let declared = case.scene.clone();
    let mut sweep = term::sweep(&mut case, device)?;
    if let Some(endless) = sweep.take_if(|sweep| sweep.never_ends()) {
        let mut result = CaseResult::new(&file.name, &device.adapter().id, Verdict::Fail);
        result.message = term::record(endless, &case, &mut result, out)?;
        return Ok(result);
    }
    let (scene, program) = (&declared, &case.program);
    device.announce("drawing", 0.1);
    let first = device.run("drawing", |gpu| gpu.draw(scene, program))?.picture;
    let second = device.run("drawing again", |gpu| gpu.draw(scene, program))?;

    device.announce("shading the reference", 0.2);
    let mut trial = Trial::new(&file.name, &device.adapter().id, &case)?;
    trial.result.timing.gpu_ms = Some(milliseconds(second.elapsed));
    // A golden is of the case as it is written, whatever the sweep has found.
    let moved = match declared.conventions.rebuild_z == case.scene.conventions.rebuild_z {
        true => {
            golden::objection(file, settings, &SceneGolden { file, picture: trial.reference() })?
        }
        false => {
            golden::objection(file, settings, &SceneGolden { file, picture: &render(&declared) })?
        }
    };
    // A reference that has moved is no fault of one adapter, so no declaration excuses it.
    let is_excusable = moved.is_none();
    trial.object(moved);
    if let Some((_, theirs)) = &case.term.against {
        let drawn =
            device.run("drawing the reference function", |gpu| gpu.draw(&case.scene, theirs))?;
        trial.hold_to(drawn.picture, &case);
    }
    device.announce("judging", 0.3);
    trial.suspects_sampler = sweep.as_ref().is_none_or(lantern_terms::Sweep::passed);
    trial.judge_twice(&first, second.picture, out)?;
    // The catalogue holds faults of Lantern's reference, not of the user's.
    trial.result.diagnosis.retain(|_| case.term.against.is_none());
    if let Some(sweep) = sweep {
        let objection = term::record(sweep, &case, &mut trial.result, out)?;
        trial.object(objection);
    }

    let program = &case.program;
    trial.try_negatives(&first, |faulty: &Scene, name, share| {
        device.announce(name, 0.4 + 0.6 * share);
        Ok(device.run(&format!("drawing with {name}"), |gpu| gpu.draw(faulty, program))?.picture)
    })?;

    let mut result = trial.finish();
    if is_excusable {
        KnownFailure::apply(&case.known_failures, device.adapter(), &mut result);
    }
    Ok(result)
}
