//! The pictures of a shader's target or storage texture, of any format.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use lantern_image::{encode_png, srgb_encode};
use lantern_verdict::{Bound, Numbers};

use super::heat::{HeatMap, class_map};
use super::values::{Encoding, Layer, Layers};
use super::{PicturePath, Pictures, Pixels, store_all, store_data};
use crate::{Error, Grid, OutputValues};

/// Exact floats and their ranges take 64 bytes a pixel, so a larger picture keeps only its values,
/// with the precision of an `f16`.
const MAX_EXACT_PIXELS: usize = 512 * 512;
const F16_PRECISION: u32 = !0x1fff;

pub(crate) fn store_output_pictures(
    out: &Path,
    case: &str,
    values: &OutputValues,
    grid: Grid,
) -> Result<Pictures, Error> {
    let Grid { width, height, channels, is_unorm8 } = grid;
    assert_eq!(values.reference.len(), grid.area() * channels, "the values do not fit the picture");
    let (reference, actual) = (values.reference, values.actual.unwrap_or(values.reference));
    let previews = [reference, actual].map(|side| grid.preview_of(side));
    let significant: Vec<_> = values.outside.iter().map(|index| index / channels).collect();
    let pixels = Pixels {
        width,
        height,
        reference: &previews[0],
        actual: &previews[1],
        bounds: None,
        significant: &significant,
        scope: values.scope,
    };
    let mut differences = vec![0; grid.area()];
    for index in reference.differences(actual) {
        let most = &mut differences[index / channels];
        *most = difference(reference.at(index), actual.at(index)).max(*most);
    }
    let heat = HeatMap::of_differences(pixels, differences.into_iter());

    // A pixel's channels get their ranges together.
    let is_ranged = |pixel: usize| (values.is_ranged)(pixel * channels);
    let unranged: Vec<_> = (0..grid.area()).map(|pixel| u8::from(!is_ranged(pixel))).collect();
    let ranged = || (0..grid.area()).filter(|&pixel| unranged[pixel] == 0);
    let mut classes = vec![0; grid.area()];
    for pixel in ranged() {
        let class = |channel| (values.allowed)(pixel * channels + channel).class as u8;
        classes[pixel] = (0..channels).map(|channel| class(channel) << (2 * channel)).sum();
    }
    let rounded = !is_unorm8 && grid.area() > MAX_EXACT_PIXELS;
    let mask = if rounded { F16_PRECISION } else { u32::MAX };
    let bytes_of = |side| {
        move |pixels: Range<usize>| match is_unorm8 {
            true => grid.codes(side, pixels).into_owned(),
            false => grid.floats(pixels, |index| Numbers::at(side, index), mask),
        }
    };
    let ends = |end: fn(Bound) -> f64| match is_unorm8 {
        true => grid.preview(ranged(), |index| end((values.allowed)(index))),
        false => grid.floats(ranged(), |index| end((values.allowed)(index)), mask),
    };
    let bounds = (!rounded).then(|| [ends(|it| it.low), ends(|it| it.high)]);
    let layers = Layers {
        encoding: if is_unorm8 { Encoding::Bytes } else { Encoding::Light },
        channels,
        rounded,
        reference: Layer::OnDemand(&bytes_of(reference)),
        actual: Layer::OnDemand(&bytes_of(actual)),
        bounds: bounds.as_ref().map(|[low, high]| [&low[..], &high[..]]),
        classes: Some(&classes),
        unranged: unranged.contains(&1).then_some(&unranged),
    };

    let mut pictures = store_all(out, case, pixels, values.actual.is_some(), &heat, &layers)?;
    let map = class_map(width, height, &classes, &unranged);
    pictures.class_map = Some(PicturePath::store(out, case, "classes", "png", &map)?);
    if let Some(phone) = values.phone {
        let png = encode_png(width, height, &grid.preview_of(phone));
        let layers = Layers { actual: Layer::OnDemand(&bytes_of(phone)), bounds: None, ..layers };
        pictures.phone = Some(Box::new(Pictures {
            actual: Some(PicturePath::store(out, case, "phone", "png", &png)?),
            values: Some(store_data(out, case, "phone-values", &layers.pack(&heat))?),
            ..Pictures::default()
        }));
    }
    Ok(pictures)
}

/// Of two values that are not the same, rounded up to a whole level.
fn difference(reference: f64, actual: f64) -> u8 {
    match (reference - actual).abs() * 255.0 {
        // The margin keeps a whole number of levels, computed from fractions, from rounding up.
        levels @ ..255.0 => (levels - 1e-4).ceil().max(1.0) as u8,
        _ => u8::MAX,
    }
}

impl Grid {
    fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// A lone channel is shown as grey.
    fn rgba(self, pixel: usize, value: impl Fn(usize) -> f64) -> [f64; 4] {
        let mut rgba = [0.0, 0.0, 0.0, 1.0];
        for (channel, slot) in rgba.iter_mut().enumerate().take(self.channels) {
            *slot = value(pixel * self.channels + channel);
        }
        if self.channels == 1 { [rgba[0], rgba[0], rgba[0], 1.0] } else { rgba }
    }

    fn preview_of(self, values: &Numbers) -> Cow<'_, [u8]> {
        self.codes(values, 0..self.area())
    }

    fn codes(self, values: &Numbers, pixels: Range<usize>) -> Cow<'_, [u8]> {
        match values {
            Numbers::Levels(levels) if self.is_unorm8 && self.channels == 4 => {
                levels[4 * pixels.start..4 * pixels.end].into()
            }
            _ => self.preview(pixels, |index| values.at(index)).into(),
        }
    }

    fn preview(self, pixels: impl Iterator<Item = usize>, value: impl Fn(usize) -> f64) -> Vec<u8> {
        let code = |light| if self.is_unorm8 { light } else { srgb_encode(light) };
        let codes = pixels
            .map(|pixel| self.rgba(pixel, &value))
            .map(|[r, g, b, a]| [code(r), code(g), code(b), a]);
        codes
            .map(|codes| codes.map(|code| (code * 255.0).round() as u8))
            .collect::<Vec<_>>()
            .into_flattened()
    }

    fn floats(
        self,
        pixels: impl Iterator<Item = usize>,
        value: impl Fn(usize) -> f64,
        mask: u32,
    ) -> Vec<u8> {
        let bytes = |value: f64| ((value as f32).to_bits() & mask).to_le_bytes();
        let pixels: Vec<_> = pixels.map(|pixel| self.rgba(pixel, &value).map(bytes)).collect();
        pixels.into_flattened().into_flattened()
    }
}
