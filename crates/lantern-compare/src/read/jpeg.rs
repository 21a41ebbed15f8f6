use std::io::{BufRead, Seek};

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::ImageError;
use crate::image::{Buffer, Depth, Image, Pixels, Size};

pub(super) fn read(file: impl BufRead + Seek) -> Result<Image, ImageError> {
    let damaged = |cause| ImageError::damaged("JPEG", cause);
    // Unless it is strict, the decoder paints what is missing from a cut-off file grey.
    let options = DecoderOptions::default()
        .set_strict_mode(true)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(file, options);
    decoder.decode_headers().map_err(damaged)?;
    let (width, height) = decoder.dimensions().expect("the headers are decoded");
    let size = Size::checked(width as u64, height as u64)?;

    let mut pixels = Buffer::<[u8; 4]>::zeroed(size)?;
    decoder.decode_into(pixels.as_flattened_mut()).map_err(damaged)?;
    super::widen(&mut pixels, |[r, g, b]| [r, g, b, u8::MAX]);
    let tags = decoder.icc_profile().as_deref().map(super::profile_tag).into_iter().collect();
    Ok(Image::new(size, Pixels::Eight(pixels), Depth::Eight, tags))
}
