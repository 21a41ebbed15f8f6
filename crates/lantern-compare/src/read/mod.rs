//! Decodes files. The content decides the format, never the name.

mod exr;
mod jpeg;
mod png;

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::Path;

use crate::image::Image;
use crate::{ImageError, Rgba8, sha256_hex};

/// The longest side of an image that is read.
pub(crate) const MAX_SIDE: u32 = 16_384;

/// Decodes a PNG or a JPEG, whichever the content is. 16-bit samples go to the nearest level.
/// Gamma and colour profiles are not applied.
pub fn decode_rgba8(bytes: &[u8]) -> Result<Rgba8, ImageError> {
    read_png_or_jpeg(Cursor::new(bytes), "PNG or JPEG")?.to_rgba8(std::convert::identity)
}

pub(crate) fn read_file(path: &Path) -> Result<Image, ImageError> {
    let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
    if file.fill_buf()?.starts_with(&::exr::meta::magic_number::BYTES) {
        return exr::read(file);
    }
    read_png_or_jpeg(file, "PNG, JPEG or EXR")
}

fn read_png_or_jpeg(
    mut file: impl BufRead + Seek,
    expected: &'static str,
) -> Result<Image, ImageError> {
    match file.fill_buf()? {
        [] => Err(ImageError::Empty),
        [0x89, b'P', b'N', b'G', ..] => png::read(file),
        [0xff, 0xd8, 0xff, ..] => jpeg::read(file),
        _ => Err(ImageError::UnknownFormat { expected }),
    }
}

fn profile_tag(profile: &[u8]) -> String {
    format!("ICC profile {}", &sha256_hex(profile)[..8])
}

/// Spreads out the pixels of `N` channels that lie packed at the start. Going backwards never
/// overwrites one that is still needed.
fn widen<C: Copy, const N: usize>(pixels: &mut [[C; 4]], to_rgba: impl Fn([C; N]) -> [C; 4]) {
    for index in (0..pixels.len()).rev() {
        pixels[index] = to_rgba(pixels.as_flattened().as_chunks().0[index]);
    }
}
