use std::io::Cursor;

use crate::{ImageError, Rgba8};

/// The longest side of an image that is read.
pub const MAX_SIDE: u32 = 16_384;

/// Decodes a PNG or a JPEG, whichever the content is. 16-bit samples go to the nearest level.
pub fn decode_rgba8(bytes: &[u8]) -> Result<Rgba8, ImageError> {
    match bytes {
        [] => Err(ImageError::Empty),
        [0x89, b'P', b'N', b'G', ..] => {
            let damaged = |cause| ImageError::damaged("PNG", cause);
            let mut decoder = png::Decoder::new(Cursor::new(bytes));
            decoder.set_transformations(png::Transformations::ALPHA);
            let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
            if width.max(height) > MAX_SIDE {
                return Err(ImageError::TooLarge { width: width.into(), height: height.into() });
            }
            let mut reader = decoder.read_info().map_err(damaged)?;
            let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
            let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
            reader.finish().map_err(damaged)?;
            if frame.bit_depth == png::BitDepth::Sixteen {
                let nearest = |&pair| ((u32::from(u16::from_be_bytes(pair)) + 128) / 257) as u8;
                bytes = bytes.as_chunks().0.iter().map(nearest).collect();
            }
            if frame.color_type == png::ColorType::GrayscaleAlpha {
                bytes = bytes.as_chunks().0.iter().flat_map(|&[y, a]| [y, y, y, a]).collect();
            }
            Ok(Rgba8 { width, height, bytes })
        }
        [0xff, 0xd8, 0xff, ..] => {
            use zune_jpeg::zune_core::{colorspace::ColorSpace, options::DecoderOptions};
            let damaged = |cause| ImageError::damaged("JPEG", cause);
            let options = DecoderOptions::default()
                .set_strict_mode(true)
                .jpeg_set_out_colorspace(ColorSpace::RGBA);
            let mut decoder = zune_jpeg::JpegDecoder::new_with_options(Cursor::new(bytes), options);
            let bytes = decoder.decode().map_err(damaged)?;
            let (width, height) = decoder.dimensions().unwrap_or_default();
            Ok(Rgba8 { width: width as u32, height: height as u32, bytes })
        }
        _ => Err(ImageError::UnknownFormat { expected: "PNG or JPEG" }),
    }
}
