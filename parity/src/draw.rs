//! Drawing a case, without judging it.

use std::path::Path;

use lantern_compare::encode_png;
use lantern_core::render;
use lantern_report::write_whole;

use crate::case::{Case, Purpose};
use crate::{CaseFile, Device, Error, Settings};

/// Writes a case's picture as a PNG: the adapter's, or else the reference. Gives the case's warnings.
pub fn draw(
    file: &CaseFile,
    settings: &Settings,
    device: Option<&mut Device>,
    out: &Path,
) -> Result<Vec<String>, Error> {
    let purpose = if device.is_some() { Purpose::Adapter } else { Purpose::ReferenceOnly };
    let Case { scene, program, warnings, images, .. } = Case::load(file, settings, purpose)?;
    let mut images = images.iter().flat_map(|image| image.canonicalize());
    if out.canonicalize().is_ok_and(|out| images.any(|image| image == out)) {
        return Err(Error::in_file(out, "the case reads this file, so it is not replaced"));
    }
    let picture = match device {
        Some(device) => device.run("drawing", |gpu| gpu.draw(&scene, &program))?.picture,
        None => render(&scene),
    };
    write_whole(out, &encode_png(scene.size.width, scene.size.height, picture.bytes()))?;
    Ok(warnings)
}
