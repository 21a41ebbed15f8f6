//! Is this GPU shading right, and if it is not, what is wrong?
//!
//! Lantern runs your shader on the CPU, and derives the range that a correct GPU may give for each
//! value. It names the lines whose results differ between GPUs, and holds each adapter to the ranges.
//! For glTF shading it also computes what a picture should be, and names the bug if it is not that.
//!
//! - [`assert_case`] judges a shader or a case on this machine's adapters.
//! - [`assert_function`] holds a shader's function to a Rust closure.
//! - [`assert_picture`] judges a picture from your own renderer.
//!
//! ```test_harness
//! #[test]
//! fn my_shaders_are_right() {
//!     lantern_parity::assert_case("examples/vignette.wgsl");
//!     lantern_parity::assert_case("examples/ggx/ggx.toml");
//! }
//! ```
//!
//! `lantern init` writes a case, and `lantern setup` fetches software adapters for a machine
//! with no GPU. Tests draw in their own process, so a driver that hangs will hang the test;
//! `lantern run` survives that. An unoptimised build is slow, which this in `Cargo.toml` cures:
//!
//! ```toml
//! [profile.dev.package."*"]
//! opt-level = 3
//! ```

mod assert;
mod case;
mod command;
mod files;
mod golden;
mod init;
mod judge;
mod kind;
mod runner;
#[cfg(test)]
mod samplers;
mod settings;
mod suite;
mod threads;

pub use assert::{assert_case, assert_function, assert_picture};
use internal::{CaseFile, Device, Error, Settings, find_cases};

/// What the `lantern` command is built from. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use lantern_gpu::Device;
    pub use lantern_shader::{
        Launch, Launcher, Measurement, MutantCount, Run, Spot, Submission, measure,
    };
    pub use lantern_verdict::{Error, Halt, Observer, Profile, Progress};

    pub use crate::case::files_read;
    pub use crate::command::{flags, line as command_line, path as path_argument, quote};
    pub use crate::files::read_picture;
    pub use crate::init::init;
    pub use crate::judge::{CaseJudge, FOREIGN};
    pub use crate::kind::{Case, open};
    pub use crate::runner::{Errand, Runner};
    pub use crate::settings::Settings;
    pub use crate::suite::{CaseFile, find_cases};
}
