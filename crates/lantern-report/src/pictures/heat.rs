//! The heat map: how far each pixel is off, and whether that is allowed.

use lantern_compare::Rgba8;
use serde::Serialize;

use super::Pixels;

type Rgb = [u8; 3];

/// Band `b` holds differences from 2^b levels up to the next band's.
const BANDS: usize = 8;

/// The colours of the heat map. The scale is fixed, so that any two maps can be compared.
#[derive(Serialize)]
pub(crate) struct Scale {
    /// Where the reference draws nothing, and where it does.
    equal: [Rgb; 2],
    accepted: [Rgb; BANDS],
    /// Each is lighter than every accepted colour, so that hue is not needed to tell them apart.
    significant: [Rgb; BANDS],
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
};

const FIRST_ACCEPTED: u8 = 2;
const FIRST_SIGNIFICANT: u8 = FIRST_ACCEPTED + BANDS as u8;

/// For each pixel, the index of its colour in [`SCALE`].
pub(super) struct HeatMap {
    width: u32,
    height: u32,
    pub(super) classes: Vec<u8>,
}

impl HeatMap {
    pub(super) fn new(pixels: Pixels) -> Self {
        let (reference, actual) = (pixels.reference.as_chunks().0, pixels.actual.as_chunks().0);
        let mut classes: Vec<u8> = std::iter::zip(reference, actual).map(class).collect();
        for &index in pixels.significant {
            let band = classes[index].saturating_sub(FIRST_ACCEPTED) % BANDS as u8;
            classes[index] = FIRST_SIGNIFICANT + band;
        }
        Self { width: pixels.width, height: pixels.height, classes }
    }

    /// For differences measured elsewhere, the `significant` greatest of which are significant.
    pub(super) fn of_differences(reference: &Rgba8, differences: &[u8], significant: u64) -> Self {
        let mut counts = [0; 256];
        differences.iter().for_each(|&difference| counts[usize::from(difference)] += 1);
        let is_significant: [bool; 256] = std::array::from_fn(|difference| {
            counts[difference + 1..].iter().sum::<u64>() < significant
        });
        let class = |(pixel, &difference): (&[u8; 4], &u8)| match difference.checked_ilog2() {
            None => equal_class(pixel),
            Some(band) if is_significant[usize::from(difference)] => FIRST_SIGNIFICANT + band as u8,
            Some(band) => FIRST_ACCEPTED + band as u8,
        };
        let classes = std::iter::zip(reference.pixels(), differences).map(class).collect();
        Self { width: reference.width, height: reference.height, classes }
    }

    /// The indices of the pixels that differ or are significant.
    pub(super) fn marked(&self) -> impl Iterator<Item = usize> {
        let classes = self.classes.iter().enumerate();
        classes.filter(|(_, class)| **class >= FIRST_ACCEPTED).map(|(index, _)| index)
    }

    pub(super) fn to_png(&self) -> Vec<u8> {
        let palette = [&SCALE.equal[..], &SCALE.accepted, &SCALE.significant].concat();
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width, self.height);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette.as_flattened());
        encoder.set_compression(png::Compression::Fastest);
        encoder
            .write_header()
            .and_then(|mut png| png.write_image_data(&self.classes).and_then(|()| png.finish()))
            .expect("there is a class for each pixel");
        file
    }
}

fn class((reference, actual): (&[u8; 4], &[u8; 4])) -> u8 {
    if reference == actual {
        return equal_class(reference);
    }
    let difference = (0..4).map(|c| reference[c].abs_diff(actual[c])).fold(1, u8::max);
    FIRST_ACCEPTED + difference.ilog2() as u8
}

fn equal_class(pixel: &[u8; 4]) -> u8 {
    u8::from(pixel[3] > 0)
}
