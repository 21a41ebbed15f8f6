//! Is this GPU shading right, and if it is not, what is wrong?
//!
//! Lantern computes what a picture should be, in exact integer arithmetic. It then judges the
//! picture that a GPU drew against all that a correct GPU may do, and names the bug if it fails.
//!
//! - [`assert_case`] draws a case, with your own WGSL function in it, on this machine's adapters.
//! - [`assert_picture`] judges a picture from your own renderer.
//!
//! ```test_harness
//! #[test]
//! fn my_distribution_is_right() {
//!     lantern_parity::assert_case("examples/ggx/ggx.toml");
//! }
//! ```
//!
//! `lantern init` writes such a case, and `lantern setup` fetches software adapters for a machine
//! with no GPU. Tests draw in their own process, so a driver that hangs will hang the test;
//! `lantern run` survives that. An unoptimised build is slow, which this in `Cargo.toml` cures:
//!
//! ```toml
//! [profile.dev.package."*"]
//! opt-level = 3
//! ```

mod assert;
mod case;
mod check;
mod command;
mod device;
mod draw;
mod error;
mod explain;
mod files;
mod golden;
mod init;
mod judge;
mod settings;
mod suite;
mod trial;

pub use assert::{assert_case, assert_picture};
use internal::{CaseFile, Device, Error, Settings, check, find_cases, judge};

/// What the `lantern` command is built from. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::check::{FOREIGN, check};
    pub use crate::device::{Device, Progress};
    pub use crate::draw::draw;
    pub use crate::error::Error;
    pub use crate::explain::explain;
    pub use crate::files::read_picture;
    pub use crate::golden::bless;
    pub use crate::init::init;
    pub use crate::judge::{error_result, judge};
    pub use crate::settings::Settings;
    pub use crate::suite::{CaseFile, find_cases};
}
