//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::Error;
use crate::files::writing;

const PREFIX: &str = ".lantern-";
const SUFFIX: &str = ".partial";

/// A file written beside its destination, which it replaces in one step.
pub(crate) struct Staged {
    file: NamedTempFile,
    destination: PathBuf,
}

impl Staged {
    pub(crate) fn new(folder: &Path, name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self, Error> {
        fs::create_dir_all(folder).map_err(writing(folder))?;
        let destination = folder.join(name);
        let write = || {
            if destination.is_dir() {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            // `tempfile`'s own files are private to their owner, which a report must not be.
            let mut file = tempfile::Builder::new()
                .prefix(PREFIX)
                .suffix(SUFFIX)
                .make_in(folder, |path| File::create_new(path))?;
            file.write_all(bytes)?;
            Ok(file)
        };
        Ok(Self { file: write().map_err(writing(&destination))?, destination })
    }

    pub(crate) fn commit(self) -> Result<(), Error> {
        let persisted = self.file.persist(&self.destination);
        persisted.map(drop).map_err(|failure| writing(&self.destination)(failure.error))
    }
}

/// Replaces a file in one step, so that a kill leaves the old one whole. Makes its folder if need be.
///
/// A link, a pipe or a device such as `/dev/null` is written to, and not replaced.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let is_special = path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file());
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) if !is_special => Staged::new(folder, name, bytes)?.commit(),
        _ => fs::write(path, bytes).map_err(writing(path)),
    }
}

/// Whether this names a staged file, such as a killed run leaves behind.
pub(crate) fn is_leftover(name: &str) -> bool {
    name.starts_with(PREFIX) && name.ends_with(SUFFIX)
}
