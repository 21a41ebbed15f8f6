//! Reads, writes, measures and compares images.
//!
//! Differences are given in *levels*: 255ths of the range from black to white.
//!
//! ```no_run
//! use lantern_compare::{Diff, Limits, Verdict};
//!
//! let diff = Diff::new("expected".as_ref(), "actual".as_ref(), Limits::default())?;
//! for result in diff.results().filter(|result| result.verdict != Verdict::Pass) {
//!     println!("{}: {}", result.name, result.message.unwrap_or_default());
//! }
//! # Ok::<(), lantern_compare::DiffError>(())
//! ```

mod channel;
mod diff;
mod error;
mod fault;
mod image;
mod metrics;
mod read;
mod srgb;
mod write;

pub use diff::{Diff, DiffError, Limits, PairResult, Previews, Verdict};
pub use error::ImageError;
pub use fault::{Diagnosis, GainOn, PictureFault};
pub use image::Rgba8;
pub use metrics::Metrics;
pub use read::{MAX_SIDE, decode_rgba8};
pub use write::{encode_png, encode_png_small, sha256_hex};
