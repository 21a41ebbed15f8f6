//! The processor time of whole verdicts: ranges, hazards, the adapter and the default mutants.

use anyhow::Result;

use super::case::{Case, ROUNDS};
use super::kernel::Kernel;
use crate::process::{peak_megabytes, processor_time, run};
use crate::ratio::{Goal, print, row};

pub(crate) fn ray_march() -> Result<()> {
    over_plain_run("a ray march at 640×400", 10.0, &Case::ray_march([640, 400])?)?;
    over_plain_run("a ray march at 1920×1080", 6.0, &Case::ray_march([1920, 1080])?)
}

/// Each read has a range, so a comparison with it may go either way.
pub(crate) fn shadows() -> Result<()> {
    over_plain_run("32 compared reads at 256×256", 10.0, &Case::shadows([256, 256])?)
}

/// Its workgroups share memory, so every access is checked for races.
pub(crate) fn product() -> Result<()> {
    over_plain_run("a 512×512×512 tiled product", 15.0, &Kernel::tiled_product(512, 512).case()?)
}

pub(crate) fn softmax() -> Result<()> {
    over_plain_run("a softmax of 1024 rows of 1024", 15.0, &Kernel::softmax(1024, 1024).case()?)
}

/// No rounding to eight bits hides the last places of its values.
pub(crate) fn floats() -> Result<()> {
    over_plain_run("a ray march into 512×512 floats", 10.0, &Kernel::ray_march(512, 48).case()?)
}

pub(crate) fn growth() -> Result<()> {
    let (large, small) = (Case::ray_march([640, 400])?, Case::ray_march([160, 160])?);
    tenfold("a ray march, ten times the pixels", &large, &small)?;
    let product = |rows| Kernel::tiled_product(256, rows).case();
    tenfold("a tiled product, ten times the invocations", &product(480)?, &product(48)?)
}

pub(super) fn over_plain_run(subject: &str, goal: f64, case: &Case) -> Result<()> {
    let name = format!("verdict on {subject}");
    case.row_over_plain_run(&name, Goal::at_most(goal), || run(&mut case.verdict(), 0))
}

fn tenfold(subject: &str, large: &Case, small: &Case) -> Result<()> {
    let time = |case: &Case| processor_time(|| run(&mut case.verdict(), 0));
    row(&format!("verdict on {subject}"), Goal::new(12.0, 10.0), ROUNDS, || {
        Ok([time(large)?, time(small)?])
    })?;
    let peak = |case: &Case| peak_megabytes(&mut case.verdict(), 0);
    print("its peak memory", Goal::new(10.0, 3.0), "MB", &[[peak(large)?, peak(small)?]]);
    Ok(())
}
