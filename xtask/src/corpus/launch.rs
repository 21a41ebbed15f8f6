//! Runs `lantern run` on one case.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::Value;

pub(super) enum Ending {
    Report(Value),
    /// It took the command or the case for bad input, and wrote no report.
    Refused,
    Crashed,
    Hung,
}

/// The report goes into a folder beside the case, and what is printed into a `.log` beside it.
pub(super) fn launch(
    mut lantern: Command,
    case: &Path,
    options: &[OsString],
    limit: Duration,
) -> Result<Ending> {
    let (folder, printed) =
        (case.with_extension(""), fs::File::create(case.with_extension("log"))?);
    let _ = fs::remove_dir_all(&folder);
    lantern.arg("run").arg(case).arg("--out").arg(&folder).args(options);
    let start = Instant::now();
    let mut child = lantern.stdout(printed.try_clone()?).stderr(printed).spawn()?;
    let code = loop {
        match child.try_wait()? {
            Some(status) => break status.code(),
            None if start.elapsed() > limit => {
                child.kill()?;
                child.wait()?;
                return Ok(Ending::Hung);
            }
            None => std::thread::sleep(Duration::from_millis(10)),
        }
    };
    Ok(match (code, fs::read(folder.join("report.json"))) {
        (Some(0..=3), Ok(report)) => Ending::Report(serde_json::from_slice(&report)?),
        (Some(2), _) => Ending::Refused,
        _ => Ending::Crashed,
    })
}
