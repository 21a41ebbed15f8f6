//! The formats with 8 or 16 bits a channel.

use std::io::{BufRead, Seek};

use ::image::{ImageDecoder, ImageError, ImageFormat, ImageReader};
use lantern_core::Size;

use super::{PictureHeader, container};
use crate::channel::Channel;
use crate::error::{damaged, unsupported};
use crate::image::{Buffer, Depth, Image, Pixels, checked_size};
use crate::{Error, sha256_hex};

pub(super) fn size(file: impl BufRead + Seek, format: ImageFormat) -> Result<[u32; 2], Error> {
    let size = ImageReader::with_format(file, format).into_dimensions();
    size.map(Into::into).map_err(|cause| refused(format, cause))
}

pub(super) fn header(
    file: impl BufRead + Seek,
    format: ImageFormat,
) -> Result<PictureHeader, Error> {
    let decoder = ImageReader::with_format(file, format).into_decoder();
    let decoder = decoder.map_err(|cause| refused(format, cause))?;
    let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
    let is_deep = color.bytes_per_pixel() != color.channel_count();
    Ok(PictureHeader { size: checked_size(width.into(), height.into())?, is_deep })
}

pub(super) fn read(mut file: impl BufRead + Seek, format: ImageFormat) -> Result<Image, Error> {
    let refused = |cause| refused(format, cause);
    let container = match format {
        ImageFormat::Png => container::png(&mut file),
        ImageFormat::Jpeg => container::jpeg(&mut file),
        _ => container::webp(&mut file),
    }?;
    file.rewind().map_err(Error::bad_input)?;
    let mut decoder = ImageReader::with_format(file, format).into_decoder().map_err(refused)?;
    let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
    let size = checked_size(width.into(), height.into())?;
    if size.area() == 0 {
        return Err(damaged(name(format), "it has no pixels"));
    }
    let profile = decoder.icc_profile().map_err(refused)?;
    let profile = profile.map(|profile| format!("ICC profile {}", &sha256_hex(&profile)[..8]));

    let (pixels, depth) = if color.bytes_per_pixel() == color.channel_count() {
        (Pixels::Eight(read_pixels(decoder, size, refused)?), Depth::Eight)
    } else {
        (Pixels::Sixteen(read_pixels(decoder, size, refused)?), Depth::Sixteen)
    };
    Ok(Image {
        size,
        pixels,
        depth,
        has_alpha: color.has_alpha(),
        tags: container.tags.into_iter().chain(profile).collect(),
        unread: container.is_animated.then_some("the later frames of the animation"),
        other_channels: Default::default(),
    })
}

fn read_pixels<C: Channel>(
    decoder: impl ImageDecoder,
    size: Size,
    refused: impl Fn(ImageError) -> Error,
) -> Result<Buffer<[C; 4]>, Error> {
    let (channels, length) = (decoder.color_type().channel_count(), decoder.total_bytes() as usize);
    let mut pixels = Buffer::<[C; 4]>::zeroed(size)?;
    decoder.read_image(&mut bytemuck::cast_slice_mut(&mut pixels)[..length]).map_err(refused)?;
    let opaque = C::from_unit(1.0);
    match channels {
        1 => widen(&mut pixels, |[grey]| [grey, grey, grey, opaque]),
        2 => widen(&mut pixels, |[grey, alpha]| [grey, grey, grey, alpha]),
        3 => widen(&mut pixels, |[r, g, b]| [r, g, b, opaque]),
        _ => {}
    }
    Ok(pixels)
}

/// Spreads out the pixels of `N` channels that lie packed at the start. Going backwards never
/// overwrites one that is still needed.
fn widen<C: Copy, const N: usize>(pixels: &mut [[C; 4]], to_rgba: impl Fn([C; N]) -> [C; 4]) {
    for index in (0..pixels.len()).rev() {
        pixels[index] = to_rgba(pixels.as_flattened().as_chunks().0[index]);
    }
}

fn refused(format: ImageFormat, cause: ImageError) -> Error {
    match cause {
        ImageError::Unsupported(feature) => unsupported(feature),
        // Its own words only repeat the format.
        cause => damaged(name(format), std::error::Error::source(&cause).unwrap_or(&cause)),
    }
}

fn name(format: ImageFormat) -> &'static str {
    match format {
        ImageFormat::Png => "PNG",
        ImageFormat::Jpeg => "JPEG",
        _ => "WebP",
    }
}
