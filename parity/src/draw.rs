//! Drawing a case, without judging it.

use lantern_core::{Picture, render};

use crate::case::{Case, Purpose};
use crate::{CaseFile, Device, Error, Settings};

/// A case's picture: the adapter's, or else the reference. The case's warnings come with it.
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
