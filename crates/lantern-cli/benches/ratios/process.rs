//! Running other programs, and measuring them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

pub(crate) fn lantern(verb: &str) -> Command {
    let mut command = quiet(env!("CARGO_BIN_EXE_lantern").as_ref());
    command.arg(verb);
    command
}

pub(crate) fn quiet(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// The folder whose `node_modules` holds this package. It is fetched once.
pub(crate) fn npm_package(name: &str, version: &str) -> Result<PathBuf> {
    let package = format!("{name}@{version}");
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(&package);
    // npm writes this file last.
    if !folder.join("package-lock.json").exists() {
        run(quiet("npm".as_ref()).args(["install", &package, "--prefix"]).arg(&folder), 0)
            .with_context(|| format!("cannot get {package} from npm"))?;
    }
    Ok(folder)
}

pub(crate) fn run(command: &mut Command, expected_code: i32) -> Result<Duration> {
    let start = Instant::now();
    let status = command.status()?;
    check(command, status, expected_code)?;
    Ok(start.elapsed())
}

/// The mean processor time of the programs that `work` runs, with that of their workers.
///
/// Linux counts it in hundredths of a second, so short work is done again and again.
pub(crate) fn processor_time(mut work: impl FnMut() -> Result<Duration>) -> Result<Duration> {
    const ENOUGH: Duration = Duration::from_millis(500);
    let (start, mut spent, mut times) = (time_of_children()?, Duration::ZERO, 0);
    while spent < ENOUGH {
        work()?;
        (spent, times) = (time_of_children()? - start, times + 1);
    }
    Ok(spent / times)
}

/// The user and system time of the children that were waited for, and of those that they waited for.
fn time_of_children() -> Result<Duration> {
    // `cutime` and `cstime` in proc(5), counted from the field after the program's name.
    const FIELDS: std::ops::Range<usize> = 13..15;
    let stat = fs::read_to_string("/proc/self/stat").context("times come from Linux's /proc")?;
    let fields: Vec<_> = stat.rsplit(')').next().unwrap_or_default().split_whitespace().collect();
    let ticks = fields[FIELDS].iter().map(|field| field.parse::<u64>());
    Ok(Duration::from_millis(10 * ticks.sum::<Result<u64, _>>()?))
}

/// The peak resident memory of a process plus that of its largest child, as Linux reports them.
pub(crate) fn peak_megabytes(command: &mut Command, expected_code: i32) -> Result<f64> {
    let peak_of = |pid: &str| {
        let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
        status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?.strip_suffix("kB")?.trim().parse::<f64>().ok()
        })
    };
    let mut process = command.spawn()?;
    let (pid, mut own, mut child) = (process.id().to_string(), 0.0f64, 0.0);
    while process.try_wait()?.is_none() {
        let children =
            fs::read_to_string(format!("/proc/{pid}/task/{pid}/children")).unwrap_or_default();
        child = children.split_whitespace().filter_map(peak_of).fold(child, f64::max);
        own = own.max(peak_of(&pid).unwrap_or_default());
        std::thread::sleep(Duration::from_millis(1));
    }
    check(command, process.wait()?, expected_code)?;
    ensure!(own > 0.0, "peak memory is read from Linux's /proc");
    Ok((own + child) * 1024.0 / 1e6)
}

fn check(command: &Command, status: ExitStatus, expected_code: i32) -> Result<()> {
    ensure!(status.code() == Some(expected_code), "{command:?} ended with {status}");
    Ok(())
}
