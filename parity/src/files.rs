//! Reading and writing the user's files.

use std::io::Write;
use std::path::Path;

use lantern_compare::decode_rgba8;
use lantern_core::{Picture, Size};

use crate::Error;

/// The contents of a file of at most `limit` bytes.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let metadata = path.metadata().map_err(|cause| Error::in_file(path, cause))?;
    match metadata.len() {
        _ if !metadata.is_file() => Err(Error::in_file(path, "this is not a file")),
        length if length > limit => {
            Err(Error::in_file(path, format!("{length} bytes is over the limit of {limit}")))
        }
        _ => std::fs::read(path).map_err(|cause| Error::in_file(path, cause)),
    }
}

/// The largest image or model file.
pub(crate) const MAX_ASSET_BYTES: u64 = 1 << 30;

/// Reads a PNG or a JPEG.
pub fn read_picture(path: &Path) -> Result<Picture, Error> {
    decode_picture(&read(path, MAX_ASSET_BYTES)?).map_err(|cause| Error::in_file(path, cause))
}

pub(crate) fn decode_picture(bytes: &[u8]) -> Result<Picture, Error> {
    let image = decode_rgba8(bytes).map_err(Error::bad_input)?;
    Picture::from_bytes(Size::new(image.width, image.height), image.bytes)
        .ok_or_else(|| Error::bad_input("the image has no pixels"))
}

/// Replaces a file in one step, so that a kill leaves the old one whole. Makes its folder if need be.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let write = || {
        let folder = std::path::absolute(path)?.with_file_name("");
        std::fs::create_dir_all(&folder)?;
        // Unlike a temporary file's own, these permissions follow the user's umask.
        let mut staged =
            tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        staged.write_all(bytes)?;
        staged.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|cause| Error::in_file(path, format!("cannot write: {cause}")))
}
