//! The commands other than a plain `lantern run`, each on a small and a large input.
//!
//! Their shader is not one of the verdicts', so that what is tuned to those does not flatter these.

use std::fs;

use anyhow::Result;

use super::case::{ADAPTER, Case, ROUNDS, SHADER};
use super::kernel::{Kernel, with_constant};
use super::watch::Watch;
use crate::process::run;
use crate::ratio::{Goal, row};

/// No way in should cost more than a verdict may.
pub(super) const GOAL: Goal = Goal { must: None, aim: 10.0 };

/// Calls `measure` with the name of a row, and a case of each size.
pub(super) fn at_both_sizes(
    way: &str,
    case: fn([u32; 2]) -> Result<Case>,
    measure: impl Fn(&str, &Case) -> Result<()>,
) -> Result<()> {
    [[128, 128], [1280, 720]].into_iter().try_for_each(|[width, height]| {
        measure(&format!("{way} at {width}×{height}"), &case([width, height])?)
    })
}

pub(crate) fn check() -> Result<()> {
    at_both_sizes("check", Case::lamps, |name, case| {
        // An adapter's picture differs from the CPU's here and there, as an engine's does.
        let draw = ["--adapter", ADAPTER, "--out", "drawn.png"];
        run(&mut case.command("render", &draw), 0)?;
        case.row_over_plain_run(name, GOAL, || run(&mut case.command("check", &["drawn.png"]), 0))
    })
}

pub(crate) fn explain() -> Result<()> {
    at_both_sizes("explain", Case::lamps, |name, case| {
        case.row_over_plain_run(name, GOAL, || run(&mut case.command("explain", &["40,60"]), 0))
    })
}

pub(crate) fn bless() -> Result<()> {
    at_both_sizes("bless", Case::lamps, |name, case| {
        case.row_over_plain_run(name, GOAL, || {
            let time = run(&mut case.command("bless", &[]), 0)?;
            // A golden that is up to date would not be written again.
            fs::remove_dir_all(case.path("golden"))?;
            Ok(time)
        })
    })
}

/// The reference is the same formula in other operations, so the last places differ.
pub(crate) fn against() -> Result<()> {
    at_both_sizes("run --against", Case::lamps, |name, case| {
        let wgsl = fs::read_to_string(case.path(SHADER))?;
        let other = wgsl.replace("normalize(offset)", "offset / length(offset)");
        fs::write(case.path("other.wgsl"), other)?;
        case.row_over_plain_run(name, GOAL, || {
            run(case.verdict().args(["--against", "other.wgsl"]), 0)
        })
    })
}

pub(crate) fn expect() -> Result<()> {
    [64, 384].into_iter().try_for_each(|side| {
        let kernel = Kernel::product(side);
        let case = kernel.case_expecting(&product_in_f64(&kernel, side as usize))?;
        let name = format!("[expect] on a {side}×{side}×{side} product");
        case.row_over_plain_run(&name, GOAL, || run(&mut case.verdict(), 0))
    })
}

fn product_in_f64(kernel: &Kernel, side: usize) -> Vec<f64> {
    let (a, b) = (&kernel.buffers[0].1, &kernel.buffers[1].1);
    let entry = |row: usize, column: usize| {
        (0..side).map(|k| f64::from(a[row * side + k]) * f64::from(b[k * side + column])).sum()
    };
    (0..a.len()).map(|at| entry(at / side, at % side)).collect()
}

/// A user waits for this one, so both sides are timed by the clock.
pub(crate) fn watch() -> Result<()> {
    at_both_sizes("--watch, by the clock,", Case::lamps, |name, case| {
        let (mut watch, mut lamps) = (Watch::start(case)?, 8);
        let wgsl = fs::read_to_string(case.path(SHADER))?;
        row(&format!("{name} / plain run"), GOAL, ROUNDS, || {
            lamps += 1;
            let wait = watch.verdict_on(&with_constant(&wgsl, "LAMPS", lamps))?;
            Ok([wait, run(&mut case.plain_run(), 0)?])
        })
    })
}
