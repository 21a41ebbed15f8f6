//! Whole processes of the `lantern` command.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use lantern_core::{Geometry, Picture, Size, render};
use lantern_image::encode_png_small;
use lantern_report::Report;

use crate::process::{lantern, npm_package, peak_megabytes, quiet, run};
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
        &[[peak_megabytes(&mut large, 0)?, peak_megabytes(&mut small, 0)?]],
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
        &[[peak_megabytes(&mut ours, 1)?, 100.0]],
    );
    Ok(())
}

/// The native program from npm's `odiff-bin`, without the Node.js launcher's start-up time.
fn odiff() -> Result<PathBuf> {
    let platform = if std::env::consts::ARCH == "aarch64" { "arm64" } else { "x64" };
    Ok(npm_package("odiff-bin", "4.5")?.join(format!("node_modules/@odiff/linux-{platform}/odiff")))
}
