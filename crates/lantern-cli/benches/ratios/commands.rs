//! Whole processes of the `lantern` command.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use lantern_compare::encode_png_small;
use lantern_core::{Geometry, Picture, Size, render};
use lantern_report::Report;

use crate::ratio::{Goal, print, row};
use crate::scenes::lit;

const CASE: &str = "pass = 'pbr'\n[material]\nroughness = 0.5\n[[light]]\ndirection = [1, 1, 1]\n";

pub(crate) fn suite() -> Result<()> {
    let (out, mut pairs) = (tempfile::tempdir()?, Vec::new());
    for _ in 0..3 {
        let whole = run(
            lantern("run")
                .args(["--adapter", "lavapipe", "--adapter", "swiftshader", "--out"])
                .arg(out.path()),
            0,
        )?;
        let in_adapters = Report::load(out.path())?
            .results()
            .iter()
            .filter_map(|result| result.timing.adapter_ms)
            .sum();
        pairs.push([whole.as_secs_f64() * 1e3, in_adapters]);
    }
    print("the built-in suite / its time in the adapters", Goal::new(1.5, 1.1), "ms", &pairs);
    Ok(())
}

pub(crate) fn many_cases() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let suite_of = |count: usize| -> Result<Command> {
        let folder = scratch.path().join(count.to_string());
        fs::create_dir(&folder)?;
        (0..count).try_for_each(|index| fs::write(folder.join(format!("{index}.toml")), CASE))?;
        let mut command = lantern("run");
        command.arg(&folder).args(["--adapter", "lavapipe", "--out"]).arg(folder.join("out"));
        Ok(command)
    };
    let (mut large, mut small) = (suite_of(300)?, suite_of(30)?);
    row("a run of ten times the cases", Goal::new(12.0, 10.0), 3, || {
        Ok([run(&mut large, 0)?, run(&mut small, 0)?])
    })?;
    print(
        "its peak memory",
        Goal::new(1.2, 1.1),
        "MB",
        &[[peak_megabytes(&mut large)?, peak_megabytes(&mut small)?]],
    );
    Ok(())
}

pub(crate) fn diff() -> Result<()> {
    let (scratch, odiff) = (tempfile::tempdir()?, odiff()?);
    let size = Size::new(3840, 2160);
    let right = render(&lit(size, Geometry::Sphere));
    let spotted = Picture::from_fn(size, |pixel| {
        if pixel.x / 64 == 30 && pixel.y / 64 == 16 { [255, 0, 0, 255] } else { right[pixel] }
    });
    let files = ["a.png", "b.png"].map(|name| scratch.path().join(name));
    for (file, picture) in files.iter().zip([&right, &spotted]) {
        fs::write(file, encode_png_small(size.width, size.height, picture.bytes()))?;
    }
    let (mut ours, mut theirs) = (lantern("diff"), quiet(&odiff));
    ours.args(&files);
    theirs.args(&files);
    // odiff's exit code for a difference is 22.
    row("diff of two 4K PNGs / odiff", Goal::new(1.0 / 1.4, 0.5), 21, || {
        Ok([run(&mut ours, 1)?, run(&mut theirs, 22)?])
    })?;
    print(
        "its peak memory / 100 MB",
        Goal::new(1.0, 1.0),
        "MB",
        &[[peak_megabytes(&mut ours)?, 100.0]],
    );
    Ok(())
}

/// The native program from npm's `odiff-bin`, without the Node.js launcher's start-up time.
fn odiff() -> Result<PathBuf> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("odiff");
    let platform = if std::env::consts::ARCH == "aarch64" { "arm64" } else { "x64" };
    let program = folder.join(format!("node_modules/@odiff/linux-{platform}/odiff"));
    if !program.exists() {
        run(quiet("npm".as_ref()).args(["install", "odiff-bin@4.5", "--prefix"]).arg(&folder), 0)
            .context("cannot get odiff")?;
    }
    Ok(program)
}

fn lantern(verb: &str) -> Command {
    let mut command = quiet(env!("CARGO_BIN_EXE_lantern").as_ref());
    command.arg(verb);
    command
}

fn quiet(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command
}

fn run(command: &mut Command, expected_code: i32) -> Result<Duration> {
    let start = Instant::now();
    let status = command.status()?;
    ensure!(status.code() == Some(expected_code), "{command:?} ended with {status}");
    Ok(start.elapsed())
}

/// The peak resident memory of a process plus that of its largest child, as Linux reports them.
fn peak_megabytes(command: &mut Command) -> Result<f64> {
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
    ensure!(own > 0.0, "peak memory is read from Linux's /proc");
    Ok((own + child) * 1024.0 / 1e6)
}
