//! The library's ways in. The benchmark starts itself as a user's test, which opens its own device.

use std::f64::consts::PI;

use anyhow::Result;

use super::case::{ADAPTER, Case};
use super::ways::{GOAL, at_both_sizes};
use crate::process::{quiet, run};

pub(crate) fn assert_case() -> Result<()> {
    rows("assert_case", Case::lamps)
}

pub(crate) fn assert_function() -> Result<()> {
    rows("assert_function", Case::highlight)
}

fn rows(function: &str, case: fn([u32; 2]) -> Result<Case>) -> Result<()> {
    at_both_sizes(function, case, |name, case| {
        let mut test = quiet(&std::env::current_exe()?);
        test.args(["--as-test", function]).arg(case.file()).env("LANTERN_ADAPTER", ADAPTER);
        case.row_over_plain_run(name, GOAL, || run(&mut test, 0))
    })
}

/// Runs the test that these arguments ask for, and says whether they ask for one.
pub(crate) fn run_as_test(arguments: &[&str]) -> bool {
    match arguments {
        ["--as-test", "assert_case", case] => lantern_parity::assert_case(case),
        ["--as-test", "assert_function", case] => {
            lantern_parity::assert_function(case, "highlight", highlight);
        }
        _ => return false,
    }
    true
}

/// As in `lamps.wgsl`.
fn highlight([n_dot_h, l_dot_h, roughness]: [f64; 3]) -> [f64; 1] {
    let alpha_squared = roughness.powi(4);
    let spread = n_dot_h * n_dot_h * (alpha_squared - 1.0) + 1.0;
    let fresnel = 0.04 + 0.96 * (1.0 - l_dot_h).powi(5);
    [alpha_squared / (PI * spread * spread) * fresnel * 0.25 / (l_dot_h * l_dot_h)]
}
