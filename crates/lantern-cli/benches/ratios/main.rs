//! What Lantern costs, as ratios to the work that a CI job does anyway. Run it with `cargo xtask bench`.
//!
//! Both sides of a ratio are timed in turn, again and again, on the same cores. An argument keeps
//! only the groups whose names hold it.

mod commands;
mod passes;
mod process;
mod ratio;
mod scenes;
mod shaders;

use anyhow::Result;

use shaders::{draws, library, memory, values, verdicts, ways};

/// Measures some rows, and prints them.
type Group = fn() -> Result<()>;

const GROUPS: &[(&str, Group)] = &[
    ("passes", passes::against_adapters),
    ("growth", passes::growth),
    ("cases", commands::many_cases),
    ("diff", commands::diff),
    ("suite", commands::suite),
    ("shaders-peer", values::against_peer),
    ("shaders-values", values::against_swiftshader),
    ("shaders-verdict-march", verdicts::ray_march),
    ("shaders-verdict-shadows", verdicts::shadows),
    ("shaders-verdict-product", verdicts::product),
    ("shaders-verdict-softmax", verdicts::softmax),
    ("shaders-verdict-floats", verdicts::floats),
    ("shaders-draw-verdict", draws::verdict),
    ("shaders-draw-values", draws::against_swiftshader),
    ("shaders-tenfold", verdicts::growth),
    ("shaders-memory-pixels", memory::for_pixels),
    ("shaders-memory-buffers", memory::for_values),
    ("shaders-memory-steps", memory::for_steps),
    ("ways-check", ways::check),
    ("ways-explain", ways::explain),
    ("ways-bless", ways::bless),
    ("ways-against", ways::against),
    ("ways-expect", ways::expect),
    ("ways-watch", ways::watch),
    ("ways-assert-case", library::assert_case),
    ("ways-assert-function", library::assert_function),
];

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    if library::run_as_test(&arguments) {
        return Ok(());
    }
    let filter = arguments.into_iter().find(|it| !it.starts_with('-')).unwrap_or_default();
    println!(
        "{} threads. Each ratio is a time over a time, so less is better.",
        std::thread::available_parallelism()?
    );
    ratio::header();
    GROUPS.iter().filter(|(name, _)| name.contains(filter)).try_for_each(|(_, group)| group())
}
