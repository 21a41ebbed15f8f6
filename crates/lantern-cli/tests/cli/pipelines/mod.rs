//! Whole draws, and cases with steps.

mod bad_cases;
mod commands;
mod draws;
mod examples;
mod hazards;
mod links;
mod search;
mod steps;

use std::panic::{AssertUnwindSafe, catch_unwind};

use npyz::NpyFile;
use serde_json::Value;

use crate::support::{Outcome, Project, items, text};

/// Gives each pixel the `tint` of its vertices, which are in clip space already.
const TINTED: &str = "struct Corner { @builtin(position) clip: vec4f, @location(0) tint: vec4f }
    @vertex fn vs(@location(0) position: vec4f, @location(1) tint: vec4f) -> Corner {
        return Corner(position, tint);
    }
    @fragment fn fs(corner: Corner) -> @location(0) vec4f { return corner.tint; }";

/// The positions of one triangle that covers the target.
const COVER: &str = "[[-1, -1, 0.5, 1], [3, -1, 0.5, 1], [-1, 3, 0.5, 1]]";

/// `a.wgsl`, and a case `a.toml` of 8×8 pixels. `keys` go on from `[shader]`, and start on line 5.
fn case(shader: &str, keys: &str) -> Project {
    let case = format!("pass = 'shader'\nsize = [8, 8]\n[shader]\nfiles = ['a.wgsl']\n{keys}\n");
    Project::new(&[("a.wgsl", shader), ("a.toml", &case)])
}

/// `lantern run` on one adapter, with no search and no mutants.
fn judge(project: &Project, arguments: &str) -> Outcome {
    project.run(&format!("{arguments} --search 0 --mutants 0"))
}

/// The hazards of the last run, each as `CASE KIND FILE:LINE`.
fn hazards(project: &Project) -> Vec<String> {
    let of = |result: &Value| {
        let line = |it: &Value| {
            let [case, kind, file] = [&result["case"], &it["kind"], &it["file"]].map(text);
            format!("{case} {kind} {file}:{}", it["line"])
        };
        Vec::from_iter(result.get("hazards").map_or(&[][..], items).iter().map(line))
    };
    project.results().iter().flat_map(of).collect()
}

/// The first result of the last run that does not pass, as `CASE VERDICT`.
fn first_failure(project: &Project) -> Option<String> {
    project.each("verdict").into_iter().find(|it| !it.ends_with(" pass"))
}

/// The numbers in a `.npy`.
#[track_caller]
fn numbers(project: &Project, name: &str) -> Vec<f64> {
    let bytes = project.read(name);
    let file = || NpyFile::new(&bytes[..]).expect("an array");
    match file().into_vec::<f32>() {
        Ok(floats) => floats.into_iter().map(f64::from).collect(),
        Err(_) => file().into_vec::<u32>().expect("integers").into_iter().map(f64::from).collect(),
    }
}

/// What the CPU makes of the first output of `a.toml`.
#[track_caller]
fn rendered(project: &Project, arguments: &str) -> Vec<f64> {
    project.lantern(&format!("render a.toml --out rendered.npy {arguments}")).exits(0);
    numbers(project, "rendered.npy")
}

/// Goes on after a row that fails, so that one run shows them all.
#[track_caller]
fn each_row<Row>(rows: impl IntoIterator<Item = Row>, check: impl Fn(Row)) {
    let failure = |(at, row)| catch_unwind(AssertUnwindSafe(|| check(row))).err().map(|_| at);
    let failed: Vec<usize> = rows.into_iter().enumerate().filter_map(failure).collect();
    assert!(failed.is_empty(), "the rows {failed:?} fail");
}
