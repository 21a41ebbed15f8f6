//! Reading the user's files.

use std::path::Path;

use lantern_core::Picture;
use lantern_image::{Screenshot, decode_rgba8, decode_screenshot};

use crate::Error;

/// The contents of a file of at most `limit` bytes.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let metadata = path.metadata().map_err(|cause| Error::in_file(path, cause))?;
    match metadata.len() {
        _ if !metadata.is_file() => Err(Error::in_file(path, "this is not a file")),
        length if length > limit => Err(Error::in_file(
            path,
            format!("{length} bytes is over the limit of {} MiB", limit >> 20),
        )),
        _ => std::fs::read(path).map_err(|cause| Error::in_file(path, cause)),
    }
}

/// The largest image or model file.
pub(crate) const MAX_ASSET_BYTES: u64 = 1 << 30;

/// Reads a PNG, a JPEG or a WebP.
pub fn read_picture(path: &Path) -> Result<Picture, Error> {
    read_screenshot(path).map(|screenshot| screenshot.picture)
}

pub(crate) fn read_screenshot(path: &Path) -> Result<Screenshot, Error> {
    decode_screenshot(&read(path, MAX_ASSET_BYTES)?).map_err(|cause| Error::in_file(path, cause))
}

pub(crate) fn decode_picture(bytes: &[u8]) -> Result<Picture, Error> {
    decode_rgba8(bytes).map_err(Error::bad_input)
}
