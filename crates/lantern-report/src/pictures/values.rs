//! Exact pixel values for the page, which `page/values.js` reads.
//!
//! A page opened from a file may show the pictures beside it but not read them. It may run a
//! script, so the values travel in one, as a zlib stream of three parts:
//!
//! 1. the reference, each byte less the one above it;
//! 2. the heat map's class of each pixel;
//! 3. for each marked pixel, its actual value and, if there are bounds, its low and high bound,
//!    each less the reference's value.
//!
//! Differences wrap. They are mostly near zero, which is what the fast compressor is tuned for.

use std::iter;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{HeatMap, Pixels};

pub(super) fn script(pixels: Pixels, heat: &HeatMap) -> String {
    let Pixels { width, height, reference, actual, bounds, .. } = pixels;
    let stride = width as usize * 4;
    let mut stream = Vec::with_capacity(reference.len() + 2 * heat.classes.len());
    stream.extend(&reference[..stride]);
    stream.extend(iter::zip(&reference[stride..], reference).map(|(a, b)| a.wrapping_sub(*b)));
    stream.extend(&heat.classes);

    let layers = iter::once(actual).chain(bounds.into_iter().flatten());
    let layers: Vec<&[[u8; 4]]> = layers.map(|layer| layer.as_chunks().0).collect();
    let reference: &[[u8; 4]] = reference.as_chunks().0;
    for index in heat.marked() {
        for layer in &layers {
            stream.extend([0, 1, 2, 3].map(|c| layer[index][c].wrapping_sub(reference[index][c])));
        }
    }

    let (layers, data) = (layers.len(), BASE64_STANDARD.encode(fdeflate::compress_to_vec(&stream)));
    format!(
        "document.currentScript.values = \
         {{ width: {width}, height: {height}, layers: {layers}, data: \"{data}\" }};\n"
    )
}
