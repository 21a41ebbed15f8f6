//! A browser for the test that drives the report page.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use lantern_apt::{Apt, Staging, cache_folder};

use crate::workspace::root;

/// Tells the test which browser to start.
pub(crate) const VARIABLE: &str = "LANTERN_CHROMIUM";

const PROGRAMS: [&str; 5] =
    ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];

/// The user's choice, else a browser on the `PATH`, else Debian's, unpacked into the cache.
pub(crate) fn provide() -> Result<PathBuf> {
    match env::var_os(VARIABLE).map(PathBuf::from).or_else(on_path) {
        Some(browser) => Ok(browser),
        None => fetch().with_context(|| {
            format!("cannot fetch Chromium (install it or Chrome, or name one in {VARIABLE})")
        }),
    }
}

fn on_path() -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .flat_map(|folder| PROGRAMS.map(|program| folder.join(program)))
        .map(|program| program.with_extension(env::consts::EXE_EXTENSION))
        .find(|program| program.is_file())
}

fn fetch() -> Result<PathBuf> {
    ensure!(cfg!(target_os = "linux"), "that works only on Linux");
    let cache = cache_folder()?;
    let launcher = cache.join("chromium/launch.sh");
    let staging = Staging::lock(&cache, || eprintln!("waiting for another set-up"))?;
    if Command::new(&launcher).arg("--version").output().is_ok_and(|run| run.status.success()) {
        return Ok(launcher);
    }
    eprintln!("fetching Chromium into {}", cache.display());
    let prepared = staging.scratch().join("chromium");
    // Unlike a driver, it opens libraries and data by name as it runs, so everything is kept.
    Apt::update(&staging.scratch().join("apt"))?.unpack_with_dependencies("chromium", &prepared)?;
    for file in ["launch.sh", "fonts.conf"] {
        fs::copy(root().join("xtask/chromium").join(file), prepared.join(file))?;
    }
    staging.publish(&prepared, "chromium")?;
    Ok(launcher)
}
