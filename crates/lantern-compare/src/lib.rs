//! Reads, writes, measures and compares images.
//!
//! Differences are given in *levels*: 255ths of the range from black to white.
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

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
pub use metrics::{Metrics, grouped};
use read::MAX_SIDE;
pub use read::decode_rgba8;
pub use write::{encode_png, encode_png_small, sha256_hex};
