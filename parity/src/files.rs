//! Reading the user's pictures.

use std::path::Path;

use lantern_core::Picture;
use lantern_image::{Screenshot, decode_screenshot};
use lantern_report::{MAX_ASSET_BYTES, read_whole};

use crate::Error;

/// Reads a PNG, a JPEG or a WebP.
pub fn read_picture(path: &Path) -> Result<Picture, Error> {
    read_screenshot(path).map(|screenshot| screenshot.picture)
}

pub(crate) fn read_screenshot(path: &Path) -> Result<Screenshot, Error> {
    decode_screenshot(&read_whole(path, MAX_ASSET_BYTES)?)
        .map_err(|cause| Error::in_file(path, cause))
}
