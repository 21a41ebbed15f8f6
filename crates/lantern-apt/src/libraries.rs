//! Takes one shared library out of a package, with just those others that the machine lacks.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use walkdir::WalkDir;

use crate::{Apt, Staging, cache_folder, run};

/// The folder, beside an extracted library, of those that must be loaded before it.
pub const LIBRARIES: &str = "lib";

/// Fetches libraries and programs into the cache. It takes the cache's lock and the package lists
/// at most once, and only when they are needed.
#[derive(Debug, Default)]
pub struct Fetcher(Option<(Staging, Apt)>);

impl Fetcher {
    /// Makes sure that the cache's entry `name` has a `library` that loads, from `package`.
    /// `progress` hears of each download and wait.
    pub fn provide(
        &mut self,
        name: &str,
        package: &str,
        library: &str,
        mut progress: impl FnMut(&str),
    ) -> io::Result<()> {
        let cache = cache_folder()?;
        let folder = cache.join(name);
        // An upgrade of the system may have removed something that it needs.
        let loads = || missing_libraries(&folder, library).is_ok_and(|missing| missing.is_empty());
        if loads() {
            return Ok(());
        }
        let (staging, apt) = match &mut self.0 {
            Some(ready) => ready,
            unready => {
                let staging = Staging::lock(&cache, || progress("waiting for another set-up"))?;
                if loads() {
                    return Ok(());
                }
                progress("fetching the package lists");
                let apt = Apt::update(&staging.scratch().join("apt"))?;
                unready.insert((staging, apt))
            }
        };
        progress(&format!("fetching {name} ({package}) into {}", folder.display()));
        let prepared = staging.scratch().join(name);
        extract_library(apt, package, library, &prepared)?;
        staging.publish(&prepared, name)
    }
}

/// Copies the file `library` of `package` into `folder`, and into its [`LIBRARIES`] whatever else
/// it needs. The packages are unpacked beside `folder`.
fn extract_library(apt: &Apt, package: &str, library: &str, folder: &Path) -> io::Result<()> {
    let root = folder.with_extension("unpacked");
    let copy = |name: &str, to: &Path| match find(&root, name)? {
        Some(file) => fs::copy(file, to.join(name)).map(drop),
        None => Err(io::Error::other(format!("the package {package} does not bring {name}"))),
    };
    let libraries = folder.join(LIBRARIES);
    fs::create_dir_all(&libraries)?;
    apt.unpack(&[package], &root)?;
    copy(library, folder)?;

    let mut missing = missing_libraries(folder, library)?;
    if !missing.is_empty() {
        apt.unpack_with_dependencies(package, &root)?;
    }
    // A library's own needs show only once it is there.
    while let Some(name) = missing.first() {
        if libraries.join(name).exists() {
            return Err(io::Error::other(format!("{name} does not suit this machine")));
        }
        copy(name, &libraries)?;
        missing = missing_libraries(folder, library)?;
    }
    Ok(())
}

fn missing_libraries(folder: &Path, library: &str) -> io::Result<Vec<String>> {
    // Relative paths, because LD_LIBRARY_PATH cannot hold a folder with a colon in its name.
    let listing = run(Command::new("ldd")
        .arg(Path::new(".").join(library))
        .current_dir(folder)
        .env("LD_LIBRARY_PATH", LIBRARIES))?;
    let missing = listing.lines().filter_map(|line| line.trim().strip_suffix(" => not found"));
    Ok(missing.map(str::to_owned).collect())
}

fn find(folder: &Path, name: &str) -> io::Result<Option<PathBuf>> {
    let entries = WalkDir::new(folder).into_iter().collect::<Result<Vec<_>, _>>()?;
    let folders = entries.iter().filter(|entry| entry.file_type().is_dir());
    Ok(folders.map(|folder| folder.path().join(name)).find(|file| file.is_file()))
}
