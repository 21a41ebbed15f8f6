use std::io::{BufRead, Seek};

use png::{BitDepth, ColorType, Decoder, DecodingError, Info, Reader, Transformations};

use super::widen;
use crate::ImageError;
use crate::channel::Channel;
use crate::image::{Buffer, Depth, Image, Pixels, Size};

pub(super) fn read(file: impl BufRead + Seek) -> Result<Image, ImageError> {
    let mut decoder = Decoder::new(file);
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
    let size = Size::checked(width.into(), height.into())?;
    let mut reader = decoder.read_info().map_err(damaged)?;

    let (pixels, depth) = if reader.output_color_type().1 == BitDepth::Sixteen {
        let mut pixels = read_pixels(&mut reader, size)?;
        pixels.iter_mut().for_each(|pixel| *pixel = pixel.map(u16::from_be));
        (Pixels::Sixteen(pixels), Depth::Sixteen)
    } else {
        (Pixels::Eight(read_pixels(&mut reader, size)?), Depth::Eight)
    };
    // Reading on to the last chunk is what finds a file that is cut off after its pixels.
    reader.finish().map_err(damaged)?;

    let info = reader.info();
    let unread = info.is_animated().then_some("the later frames of the animation");
    Ok(Image { unread, ..Image::new(size, pixels, depth, tags(info)) })
}

fn read_pixels<C: Channel>(
    reader: &mut Reader<impl BufRead + Seek>,
    size: Size,
) -> Result<Buffer<[C; 4]>, ImageError> {
    let mut pixels = Buffer::<[C; 4]>::zeroed(size)?;
    let frame = reader.next_frame(bytemuck::cast_slice_mut(&mut pixels)).map_err(damaged)?;
    // The decoder could add alpha itself, but that takes a quarter of its time.
    let opaque = C::from_unit(1.0);
    match frame.color_type {
        ColorType::Grayscale => widen(&mut pixels, |[grey]| [grey, grey, grey, opaque]),
        ColorType::GrayscaleAlpha => widen(&mut pixels, |[grey, alpha]| [grey, grey, grey, alpha]),
        ColorType::Rgb => widen(&mut pixels, |[r, g, b]| [r, g, b, opaque]),
        ColorType::Rgba | ColorType::Indexed => {}
    }
    Ok(pixels)
}

fn tags(info: &Info) -> Vec<String> {
    let chromaticities = info.chrm_chunk.map(|chunk| {
        let points = [chunk.red, chunk.green, chunk.blue, chunk.white];
        format!("cHRM {:?}", points.map(|(x, y)| (x.into_value(), y.into_value())))
    });
    let code_points = info.coding_independent_code_points.map(|chunk| {
        let range = if chunk.is_video_full_range_image { "full" } else { "narrow" };
        format!("cICP {}/{} ({range} range)", chunk.color_primaries, chunk.transfer_function)
    });
    let tags = [
        info.gama_chunk.map(|gamma| format!("gamma (gAMA) {}", gamma.into_value())),
        chromaticities,
        info.srgb.map(|intent| format!("sRGB ({intent:?})")),
        info.icc_profile.as_deref().map(super::profile_tag),
        code_points,
    ];
    tags.into_iter().flatten().collect()
}

fn damaged(cause: DecodingError) -> ImageError {
    ImageError::damaged("PNG", cause)
}
