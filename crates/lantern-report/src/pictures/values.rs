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

use std::borrow::Cow;
use std::ops::Range;
use std::{io, iter};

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
    pub(super) reference: Layer<'a>,
    pub(super) actual: Layer<'a>,
    /// Of the pixels that have a range.
    pub(super) bounds: Option<[&'a [u8]; 2]>,
    pub(super) classes: Option<&'a [u8]>,
    pub(super) unranged: Option<&'a [u8]>,
}

/// One side's pixels.
#[derive(Clone, Copy)]
pub(super) enum Layer<'a> {
    Whole(&'a [u8]),
    /// Gives the bytes of some pixels. Floats take too much room to be held all at once.
    OnDemand(&'a dyn Fn(Range<usize>) -> Vec<u8>),
}

impl Layers<'_> {
    pub(super) fn pack(&self, heat: &HeatMap) -> Packed {
        let Self { encoding, channels, rounded, bounds, classes, unranged, .. } = *self;
        // What a mask leaves out may differ, and yet is not marked.
        let has_hidden = |row: Range<usize>| {
            let [reference, actual] = [self.reference, self.actual].map(|it| self.bytes(it, &row));
            let pairs =
                iter::zip(reference.chunks(self.pixel_bytes()), actual.chunks(self.pixel_bytes()));
            row.zip(pairs).any(|(index, (own, other))| !heat.is_marked(index) && own != other)
        };
        let dense = classes.is_some() || heat.rows().any(has_hidden);
        let stream = self.compressed(heat, dense).expect("a `Vec` takes all that is written");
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
            data: BASE64_STANDARD.encode(stream),
        }
    }

    fn compressed(&self, heat: &HeatMap, dense: bool) -> io::Result<Vec<u8>> {
        let (mut stream, size) = (fdeflate::Compressor::new(Vec::new())?, self.pixel_bytes());
        let mut above = Cow::from(vec![0; heat.width as usize * size]);
        for row in heat.rows().map(|row| self.bytes(self.reference, &row)) {
            stream.write_data(&Vec::from_iter(less(&row, &above)))?;
            above = row;
        }
        for part in [Some(&heat.shades[..]), self.classes, self.unranged].into_iter().flatten() {
            stream.write_data(part)?;
        }
        let (mut ranged, mut differences) = (0, Vec::new());
        for row in heat.rows() {
            let [reference, actual] = [self.reference, self.actual].map(|it| self.bytes(it, &row));
            for (index, (own, actual)) in
                row.zip(iter::zip(reference.chunks(size), actual.chunks(size)))
            {
                let has_range = self.unranged.is_none_or(|all| all[index] == 0);
                if dense || heat.is_marked(index) {
                    differences.extend(less(actual, own));
                    for layer in self.bounds.iter().filter(|_| has_range).flatten() {
                        differences.extend(less(&layer[ranged * size..], own));
                    }
                }
                ranged += usize::from(has_range);
            }
            stream.write_data(&differences)?;
            differences.clear();
        }
        stream.finish()
    }

    fn pixel_bytes(&self) -> usize {
        if self.encoding == Encoding::Bytes { 4 } else { 16 }
    }

    fn bytes<'a>(&self, layer: Layer<'a>, pixels: &Range<usize>) -> Cow<'a, [u8]> {
        match layer {
            Layer::Whole(all) => {
                all[pixels.start * self.pixel_bytes()..pixels.end * self.pixel_bytes()].into()
            }
            Layer::OnDemand(bytes) => bytes(pixels.clone()).into(),
        }
    }
}

fn less<'a>(bytes: &'a [u8], others: &'a [u8]) -> impl Iterator<Item = u8> + 'a {
    iter::zip(bytes, others).map(|(byte, other)| byte.wrapping_sub(*other))
}
