//! Gets the software drivers that the machine lacks.

use std::io;
use std::path::Path;

use lantern_apt::{Apt, Staging, cache_folder, extract_library, library_loads};
use lantern_verdict::Error;

use crate::software::{SOFTWARE_DRIVERS, SoftwareDriver};

/// Makes sure that lavapipe and SwiftShader are present, on Linux; elsewhere it does nothing.
///
/// One that is not installed is downloaded with the machine's apt, without root, and unpacked into
/// the user's cache folder. `progress` hears of each download and wait, and of nothing else.
/// Several processes may call this at once.
///
/// # Errors
///
/// It names each driver that could not be had. The other is usable all the same.
pub fn fetch(mut progress: impl FnMut(&str)) -> Result<(), Error> {
    if !cfg!(target_os = "linux") {
        return Ok(());
    }
    let mut failures = Vec::new();
    let mut downloader = None;
    for driver in SOFTWARE_DRIVERS.iter().filter(|driver| driver.installed().is_none()) {
        let fetched = cache_folder()
            .and_then(|cache| provide(driver, &cache, &mut downloader, &mut progress));
        if let Err(cause) = fetched {
            let (name, advice) = (driver.kind.name(), driver.advice);
            failures.push(format!("cannot fetch {name}: {cause}\nTo get {name}, {advice}."));
        }
    }
    if failures.is_empty() { Ok(()) } else { Err(Error::could_not_run(failures.join("\n"))) }
}

/// The cache's lock and the package lists, which are got at most once and only when needed.
type Downloader = Option<(Staging, Apt)>;

fn provide(
    driver: &SoftwareDriver,
    cache: &Path,
    downloader: &mut Downloader,
    progress: &mut impl FnMut(&str),
) -> io::Result<()> {
    let (name, folder) = (driver.kind.name(), driver.folder_in(cache));
    let is_usable = || library_loads(&folder, driver.library);
    if is_usable() {
        return Ok(());
    }
    let (staging, apt) = match downloader {
        Some(downloader) => downloader,
        None => {
            let staging = Staging::lock(cache, || progress("waiting for another set-up"))?;
            if is_usable() {
                return Ok(());
            }
            progress("fetching the package lists");
            let apt = Apt::update(&staging.scratch().join("apt"))?;
            downloader.insert((staging, apt))
        }
    };
    progress(&format!("fetching {name} ({}) into {}", driver.package, folder.display()));
    let prepared = driver.folder_in(staging.scratch());
    extract_library(apt, driver.package, driver.library, &prepared)?;
    staging.publish(&prepared, name)
}
