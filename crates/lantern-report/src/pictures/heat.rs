//! The heat map, which says how far each pixel is off and whether that is allowed, and the map of
//! a shader's classes.

use std::ops::Range;

use lantern_image::encode_indexed_png;
use serde::Serialize;

use super::Pixels;

type Rgb = [u8; 3];

/// Band `b` holds differences from 2^b levels up to the next band's.
const BANDS: usize = 8;

/// The colours of both maps. The scale is fixed, so that any two maps can be compared.
#[derive(Serialize)]
pub(crate) struct Scale {
    /// Where the reference draws nothing, and where it does.
    equal: [Rgb; 2],
    accepted: [Rgb; BANDS],
    /// Each is lighter than every accepted colour, so that hue is not needed to tell them apart.
    significant: [Rgb; BANDS],
    /// What a mask leaves out.
    masked: Rgb,
    /// In the order of [`Class`](crate::Class), and each lighter than the one before.
    classes: [Rgb; 4],
    /// A pixel that has needed no range.
    unranged: Rgb,
}

#[rustfmt::skip]
pub(crate) const SCALE: Scale = Scale {
    equal: [[10, 11, 15], [30, 32, 38]],
    accepted: [
        [28, 62, 122], [26, 72, 138], [23, 82, 152], [19, 92, 164],
        [14, 102, 174], [8, 112, 180], [2, 122, 184], [0, 132, 186],
    ],
    significant: [
        [255, 92, 84], [255, 122, 62], [255, 150, 44], [255, 176, 36],
        [255, 201, 50], [255, 223, 96], [255, 241, 164], [255, 255, 240],
    ],
    masked: [92, 88, 82],
    classes: [[10, 11, 15], [22, 84, 74], [222, 148, 28], [255, 176, 244]],
    unranged: [44, 48, 58],
};

const FIRST_ACCEPTED: u8 = 2;
const FIRST_SIGNIFICANT: u8 = FIRST_ACCEPTED + BANDS as u8;
const MASKED: u8 = FIRST_SIGNIFICANT + BANDS as u8;

/// For each pixel, the index of its colour in [`SCALE`].
pub(super) struct HeatMap {
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) shades: Vec<u8>,
}

impl HeatMap {
    pub(super) fn of_pixels(pixels: Pixels) -> Self {
        let (reference, actual) = (pixels.reference.as_chunks().0, pixels.actual.as_chunks().0);
        let channels = if pixels.scope.judges_alpha() { 4 } else { 3 };
        let difference = |(a, b): (&[u8; 4], &[u8; 4])| match a == b {
            true => 0,
            false => (0..channels).map(|c| a[c].abs_diff(b[c])).fold(0, u8::max),
        };
        Self::of_differences(pixels, std::iter::zip(reference, actual).map(difference))
    }

    /// For `differences`, in whole levels, that were measured more precisely than `pixels` show.
    pub(super) fn of_differences(pixels: Pixels, differences: impl Iterator<Item = u8>) -> Self {
        let shade = |(pixel, difference): (&[u8; 4], u8)| match difference.checked_ilog2() {
            None => u8::from(pixel[3] > 0),
            Some(band) => FIRST_ACCEPTED + band as u8,
        };
        let reference = pixels.reference.as_chunks().0;
        let mut shades: Vec<u8> = std::iter::zip(reference, differences).map(shade).collect();
        if pixels.scope.mask.is_some() {
            for (at, shade) in shades.iter_mut().enumerate() {
                *shade = if pixels.scope.judges(at) { *shade } else { MASKED };
            }
        }
        for &index in pixels.significant {
            let band = shades[index].saturating_sub(FIRST_ACCEPTED) % BANDS as u8;
            shades[index] = FIRST_SIGNIFICANT + band;
        }
        Self { width: pixels.width, height: pixels.height, shades }
    }

    /// The indices of each one's pixels.
    pub(super) fn rows(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let width = self.width as usize;
        (0..self.height as usize).map(move |row| row * width..(row + 1) * width)
    }

    /// Whether a pixel is judged, and differs or is significant.
    pub(super) fn is_marked(&self, index: usize) -> bool {
        (FIRST_ACCEPTED..MASKED).contains(&self.shades[index])
    }

    pub(super) fn to_png(&self) -> Vec<u8> {
        let palette =
            [&SCALE.equal[..], &SCALE.accepted, &SCALE.significant, &[SCALE.masked]].concat();
        encode_indexed_png(self.width, self.height, &palette, &self.shades)
    }
}

/// Each pixel is coloured by the greatest of its channels' `classes`, which take two bits each, unless it
/// is `unranged`.
pub(super) fn class_map(width: u32, height: u32, classes: &[u8], unranged: &[u8]) -> Vec<u8> {
    let greatest = |bits: &u8| (0..4).map(|channel| (bits >> (2 * channel)) & 3).fold(0, u8::max);
    let index = |(bits, &is_unranged)| {
        if is_unranged == 1 { SCALE.classes.len() as u8 } else { greatest(bits) }
    };
    let indices: Vec<_> = classes.iter().zip(unranged).map(index).collect();
    encode_indexed_png(width, height, &[&SCALE.classes[..], &[SCALE.unranged]].concat(), &indices)
}
