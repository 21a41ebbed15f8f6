//! The cache folder, in which an entry appears whole or not at all.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::{env, io, process};

/// Where fetched files are kept: `LANTERN_CACHE`, `XDG_CACHE_HOME/lantern` or `~/.cache/lantern`,
/// then the processor's name, since a home folder may be shared between machines.
pub fn cache_folder() -> io::Result<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let folder = variable("LANTERN_CACHE")
        .or_else(|| Some(variable("XDG_CACHE_HOME")?.join("lantern")))
        .or_else(|| Some(env::home_dir()?.join(".cache/lantern")))
        .ok_or_else(|| io::Error::other("there is no home folder; set LANTERN_CACHE"))?;
    Ok(std::path::absolute(folder)?.join(env::consts::ARCH))
}

/// The sole right to change a cache folder, with a scratch folder in which to prepare entries.
#[derive(Debug)]
pub struct Staging {
    cache: PathBuf,
    scratch: PathBuf,
    _lock: File,
}

impl Staging {
    /// Waits for the right to change `cache`, and calls `waiting` if another process has it.
    pub fn lock(cache: &Path, waiting: impl FnOnce()) -> io::Result<Self> {
        Self::acquire(cache, waiting).map_err(|error| {
            let cache = cache.display();
            let advice = "LANTERN_CACHE names another folder";
            io::Error::new(error.kind(), format!("cannot write to {cache}: {error}; {advice}"))
        })
    }

    fn acquire(cache: &Path, waiting: impl FnOnce()) -> io::Result<Self> {
        fs::create_dir_all(cache)?;
        let lock = File::create(cache.join("lock"))?;
        if let Err(error) = lock.try_lock() {
            let TryLockError::WouldBlock = error else { return Err(error.into()) };
            waiting();
            lock.lock()?;
        }
        // The children of a killed fetch may still be writing to its scratch folder. So removing
        // that can fail, and ours has another name.
        let staging = cache.join("staging");
        let _ = fs::remove_dir_all(&staging);
        let scratch = staging.join(process::id().to_string());
        fs::create_dir_all(&scratch)?;
        Ok(Self { cache: cache.to_owned(), scratch, _lock: lock })
    }

    /// A folder that is removed when this value is dropped.
    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    /// Makes `prepared`, a folder under [`Self::scratch`], the cache's entry `name`.
    pub fn publish(&self, prepared: &Path, name: &str) -> io::Result<()> {
        let entry = self.cache.join(name);
        if entry.exists() {
            fs::rename(&entry, self.scratch.join(format!("{name}.old")))?;
        }
        fs::rename(prepared, entry)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.cache.join("staging"));
    }
}
