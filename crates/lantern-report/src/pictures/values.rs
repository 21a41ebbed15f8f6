//! Exact pixel values for the page, which `page/values.js` reads.
//!
//! A page opened from a file may show the pictures beside it but not read them. It may run a
//! script, so the values travel in one, as a zlib stream of these parts:
//!
//! 1. the reference, each byte less the one above it;
//! 2. the heat map's shade of each pixel;
//! 3. for a shader, the classes of each pixel's channels, two bits each;
//! 4. if it is `sampled`, a 1 for each pixel that has no range and a 0 for each other;
//! 5. for each marked pixel, or for every pixel if the stream is `dense`, its actual value and,
//!    if it has bounds, its low and high bound, each byte less the reference's.
//!
//! Differences wrap. They are mostly near zero, which is what the fast compressor is tuned for.

use std::iter;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use super::HeatMap;

/// What the four channels of a pixel are stored as.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Encoding {
    /// Bytes, shown as they are.
    Bytes,
    /// Little-endian `f32` from 0 to 1, shown as they are and read in 255ths.
    Codes,
    /// Little-endian `f32` of linear light.
    Light,
}

/// The `PackedValues` of `page/types.ts`.
#[derive(Serialize)]
pub(super) struct Packed {
    width: u32,
    height: u32,
    encoding: Encoding,
    channels: usize,
    layers: usize,
    classified: bool,
    sampled: bool,
    dense: bool,
    rounded: bool,
    data: String,
}

/// The values of one picture. Every layer has four channels, whatever `channels` says.
pub(super) struct Layers<'a> {
    pub(super) encoding: Encoding,
    pub(super) channels: usize,
    /// Whether the floats have lost their last digits, to save space.
    pub(super) rounded: bool,
    pub(super) reference: &'a [u8],
    pub(super) actual: &'a [u8],
    /// Of the pixels that have a range.
    pub(super) bounds: Option<[&'a [u8]; 2]>,
    pub(super) classes: Option<&'a [u8]>,
    pub(super) unranged: Option<&'a [u8]>,
}

impl Layers<'_> {
    pub(super) fn pack(&self, heat: &HeatMap) -> Packed {
        let Self { encoding, channels, rounded, reference, actual, bounds, classes, unranged } =
            *self;
        let pixel_bytes = if encoding == Encoding::Bytes { 4 } else { 16 };
        let stride = heat.width as usize * pixel_bytes;
        let mut stream = Vec::with_capacity(reference.len() + 2 * heat.shades.len());
        stream.extend(&reference[..stride]);
        stream.extend(less(&reference[stride..], reference));
        stream.extend(&heat.shades);
        stream.extend(classes.unwrap_or_default());
        stream.extend(unranged.unwrap_or_default());

        let bytes_of = |index: usize| index * pixel_bytes..(index + 1) * pixel_bytes;
        // What a mask leaves out may differ, and yet is not marked.
        let is_hidden = |it| !heat.is_marked(it) && actual[bytes_of(it)] != reference[bytes_of(it)];
        let dense = classes.is_some() || (0..heat.shades.len()).any(is_hidden);
        let mut ranged = 0;
        for index in 0..heat.shades.len() {
            let has_range = unranged.is_none_or(|all| all[index] == 0);
            if dense || heat.is_marked(index) {
                let own = &reference[bytes_of(index)];
                stream.extend(less(&actual[bytes_of(index)], own));
                for layer in bounds.iter().filter(|_| has_range).flatten() {
                    stream.extend(less(&layer[bytes_of(ranged)], own));
                }
            }
            ranged += usize::from(has_range);
        }
        Packed {
            width: heat.width,
            height: heat.height,
            encoding,
            channels,
            layers: if bounds.is_some() { 3 } else { 1 },
            classified: classes.is_some(),
            sampled: unranged.is_some(),
            dense,
            rounded,
            data: BASE64_STANDARD.encode(fdeflate::compress_to_vec(&stream)),
        }
    }
}

fn less<'a>(bytes: &'a [u8], others: &'a [u8]) -> impl Iterator<Item = u8> + 'a {
    iter::zip(bytes, others).map(|(byte, other)| byte.wrapping_sub(*other))
}
