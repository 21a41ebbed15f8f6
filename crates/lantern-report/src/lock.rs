//! One writer at a time for a folder.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use crate::Error;
use crate::files::writing;

/// A folder that no other Lantern writes to until this is dropped, or its process ends.
#[must_use]
pub struct Turn(#[expect(dead_code, reason = "it is held for its lock")] Option<File>);

/// Makes `folder` if need be, and waits until no other process has it. `on_wait` is told if one has.
///
/// Where a folder cannot be locked, as on Windows and some network drives, nothing is waited for.
pub fn lock_folder(folder: &Path, on_wait: impl FnOnce()) -> Result<Turn, Error> {
    fs::create_dir_all(folder).map_err(writing(folder))?;
    let handle = File::open(folder).ok();
    if let Some(handle) = &handle
        && let Err(TryLockError::WouldBlock) = handle.try_lock()
    {
        on_wait();
        handle.lock().map_err(writing(folder))?;
    }
    Ok(Turn(handle))
}
