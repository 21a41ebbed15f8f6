//! Reads, writes, measures and compares images.
//!
//! Differences are given in *levels*: 255ths of the range from black to white.
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

mod channel;
mod describe;
mod diff;
mod error;
mod fault;
mod image;
mod metrics;
mod read;
mod scope;
mod write;

pub use describe::{ONLY_ALPHA, describe};
pub use diff::{
    Diff, Exact, LargestDifference, Limits, PairResult, Previews, Side, diagnose_picture,
};
pub use fault::{Diagnosis, GainOn, PictureFault};
pub use image::Depth;
pub use lantern_sampling::srgb::encode as srgb_encode;
use lantern_verdict::Error;
pub use lantern_verdict::grouped;
pub use metrics::Metrics;
use read::MAX_SIDE;
pub use read::{
    PictureHeader, Screenshot, Texels, decode_rgba8, decode_screenshot, decode_texels,
    decoded_size, read_header,
};
pub use scope::{Alpha, Mask, Scope};
pub use write::{encode_exr, encode_indexed_png, encode_png, encode_png_small, sha256_hex};
