//! Reading files, and what can go wrong with them.

use std::io;
use std::path::Path;

use lantern_verdict::Error;

/// The contents of a file of at most `limit` bytes.
pub fn read_whole(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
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
pub const MAX_ASSET_BYTES: u64 = 1 << 30;

pub(crate) fn reading(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::bad_input(format!("cannot read {}: {cause}", path.display()))
}

pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::bad_input(format!("cannot write {}: {cause}", path.display()))
}

pub(crate) fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::in_file(path, format!("it is damaged, or is not a Lantern report: {cause}"))
}
