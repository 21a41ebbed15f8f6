//! Drawing a case, without judging it.

use std::path::{Path, PathBuf};

use lantern_core::render;
use lantern_image::encode_png;
use lantern_report::write_whole;

use crate::case::{Case, Purpose};
use crate::device::Observer;
use crate::runner::{Runner, Task};
use crate::{CaseFile, Device, Error, Settings, shader};

/// Writes what a case gives: on the adapter, or else in the reference. Gives the case's warnings.
pub fn draw(
    file: &CaseFile,
    settings: &Settings,
    runner: Option<&mut dyn Runner>,
    out: &Path,
    observer: &Observer,
) -> Result<Vec<String>, Error> {
    if file.is_shader() {
        return shader::render(file, settings, runner, out, observer);
    }
    if out.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("png")) {
        // A shader's case that cannot be read comes here too.
        Case::load(file, settings, Purpose::ReferenceOnly)?;
        return Err(Error::in_file(
            out,
            "a scene's picture is a PNG, so its name must end in .png",
        ));
    }
    match runner {
        Some(runner) => runner.ask(file, settings, Task::DrawScene { out: out.to_owned() }),
        None => scene(file, settings, None, out),
    }
}

/// Refuses to write over one of the files that a case reads.
pub(crate) fn spare_inputs(inputs: &[PathBuf], out: &Path) -> Result<(), Error> {
    let mut inputs = inputs.iter().flat_map(|input| input.canonicalize());
    match out.canonicalize().is_ok_and(|out| inputs.any(|input| input == out)) {
        true => Err(Error::in_file(out, "the case reads this file, so it is not replaced")),
        false => Ok(()),
    }
}

pub(crate) fn scene(
    file: &CaseFile,
    settings: &Settings,
    device: Option<&mut Device>,
    out: &Path,
) -> Result<Vec<String>, Error> {
    let purpose = if device.is_some() { Purpose::Adapter } else { Purpose::ReferenceOnly };
    let Case { scene, program, warnings, images, .. } = Case::load(file, settings, purpose)?;
    spare_inputs(&images, out)?;
    let picture = match device {
        Some(device) => device.run("drawing", |gpu| gpu.draw(&scene, &program))?.picture,
        None => render(&scene),
    };
    write_whole(out, &encode_png(scene.size.width, scene.size.height, picture.bytes()))?;
    Ok(warnings)
}
