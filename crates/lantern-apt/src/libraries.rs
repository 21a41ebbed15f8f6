//! Takes one shared library out of a package, with just those others that the machine lacks.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use walkdir::WalkDir;

use crate::{Apt, run};

/// The folder, beside an extracted library, of those that must be loaded before it.
pub const LIBRARIES: &str = "lib";

/// Copies the file `library` of `package` into `folder`, and into its [`LIBRARIES`] whatever else
/// it needs. The packages are unpacked beside `folder`.
pub fn extract_library(apt: &Apt, package: &str, library: &str, folder: &Path) -> io::Result<()> {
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

/// Whether `library` is in `folder` and still has all that it needs: an upgrade of the system may
/// have removed something.
pub fn library_loads(folder: &Path, library: &str) -> bool {
    missing_libraries(folder, library).is_ok_and(|missing| missing.is_empty())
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
