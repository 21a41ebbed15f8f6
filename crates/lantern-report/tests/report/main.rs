//! Tests of reports, through the crate's public interface.
#![expect(clippy::unwrap_used, reason = "the tests' helpers fail by panicking too")]

mod baseline;
mod diff;
mod folder;
mod json;
mod page;
mod sample;
mod search;
mod shader_sample;
mod shaders;
mod shards;
mod status;
mod step_sample;
mod steps;
mod text;
