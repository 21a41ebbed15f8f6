//! Gets the software drivers that the machine lacks.

use lantern_apt::Fetcher;
use lantern_verdict::Error;

use crate::software::SOFTWARE_DRIVERS;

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
    let mut fetcher = Fetcher::default();
    for driver in SOFTWARE_DRIVERS.iter().filter(|driver| driver.installed().is_none()) {
        let (name, advice) = (driver.kind.name(), driver.advice);
        if let Err(cause) = fetcher.provide(name, driver.package, driver.library, &mut progress) {
            failures.push(format!("cannot fetch {name}: {cause}\nTo get {name}, {advice}."));
        }
    }
    if failures.is_empty() { Ok(()) } else { Err(Error::could_not_run(failures.join("\n"))) }
}
