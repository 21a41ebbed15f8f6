//! Reads, writes, measures and compares images.
//!
//! Differences are given in *levels*: 255ths of the range from black to white.

mod error;
mod fault;
mod image;
mod metrics;
mod read;
mod write;

pub use error::ImageError;
pub use fault::{Diagnosis, GainOn, PictureFault};
pub use image::Rgba8;
pub use metrics::Metrics;
pub use read::{MAX_SIDE, decode_rgba8};
pub use write::{encode_png, encode_png_small, sha256_hex};
