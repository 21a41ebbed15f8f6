//! The npm packages that drive the report page in its tests.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::workspace::root;

/// Installs them, unless they were installed after the lock file last changed.
pub(crate) fn install() -> Result<()> {
    let folder = root().join("crates/lantern-report");
    let changed = |name| fs::metadata(folder.join(name)).and_then(|it| it.modified()).ok();
    if changed("node_modules/.package-lock.json") >= changed("package-lock.json") {
        return Ok(());
    }
    let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let mut install = Command::new(npm);
    let status = install.arg("ci").current_dir(folder).stdout(std::io::stderr()).status();
    let status = status.context("cannot run npm, which the tests of the report page need")?;
    ensure!(status.success(), "`npm ci` failed ({status})");
    Ok(())
}
