//! The peak memory of whole verdicts.

use anyhow::Result;

use super::case::Case;
use super::kernel::Kernel;
use crate::process::peak_megabytes;
use crate::ratio::{Goal, print};

pub(crate) fn for_pixels() -> Result<()> {
    for_a_picture("a ray march at 1920×1080", &Case::ray_march([1920, 1080])?)
}

pub(super) fn for_a_picture(subject: &str, case: &Case) -> Result<()> {
    print(
        &format!("peak memory for {subject} / 250 MB"),
        Goal::at_most(1.0),
        "MB",
        &[[peak(case)?, 250.0]],
    );
    Ok(())
}

/// The slope between two sizes leaves out what the driver and the program take anyway.
pub(crate) fn for_values() -> Result<()> {
    let (large, small) = (Kernel::one_line(2048), Kernel::one_line(1024));
    let more_bytes = 1e6 * (peak(&large.case()?)? - peak(&small.case()?)?);
    let pair = [more_bytes / (large.values() - small.values()) as f64, 32.0];
    print("peak memory for each value of a buffer / 32 bytes", Goal::at_most(1.0), "B", &[pair]);
    Ok(())
}

/// More work for the same outputs should take no more memory.
pub(crate) fn for_steps() -> Result<()> {
    let peak_at = |steps| peak(&Kernel::ray_march(128, steps).case()?);
    let pair = [peak_at(480)?, peak_at(48)?];
    print("peak memory for a ray march, ten times the steps", Goal::new(1.5, 1.1), "MB", &[pair]);
    Ok(())
}

fn peak(case: &Case) -> Result<f64> {
    peak_megabytes(&mut case.verdict(), 0)
}
