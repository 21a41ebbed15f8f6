use std::io::Cursor;

use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage};
use png::{ColorType, Compression};
use sha2::{Digest, Sha256};

/// Encodes RGBA bytes as a PNG, as fast as possible.
///
/// # Panics
/// If a side is 0, or `rgba` does not hold `width * height` pixels.
pub fn encode_png(width: u32, height: u32, rgba: &[u8]) -> Vec<u8> {
    encode([width, height], None, rgba, Compression::Fastest)
}

/// Like [`encode_png`], but slow and well compressed, for files that are kept.
pub fn encode_png_small(width: u32, height: u32, rgba: &[u8]) -> Vec<u8> {
    encode([width, height], None, rgba, Compression::High)
}

/// Like [`encode_png`], for a picture whose every pixel is an index into `palette`.
pub fn encode_indexed_png(width: u32, height: u32, palette: &[[u8; 3]], indices: &[u8]) -> Vec<u8> {
    encode([width, height], Some(palette.as_flattened()), indices, Compression::Fastest)
}

fn encode(
    size: [u32; 2],
    palette: Option<&[u8]>,
    bytes: &[u8],
    compression: Compression,
) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size[0], size[1]);
    encoder.set_color(if palette.is_some() { ColorType::Indexed } else { ColorType::Rgba });
    palette.into_iter().for_each(|palette| encoder.set_palette(palette));
    encoder.set_compression(compression);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(bytes).and_then(|()| writer.finish()))
        .expect("the bytes fill a picture of this size");
    file
}

/// Encodes pixels as an EXR of 32-bit floats, without loss.
///
/// # Panics
/// If a side is 0, or there are fewer than `width * height` pixels.
pub fn encode_exr(width: u32, height: u32, pixels: &[[f32; 4]]) -> Vec<u8> {
    let (width, height) = (width as usize, height as usize);
    let channels = SpecificChannels::rgba(|Vec2(x, y): Vec2<usize>| {
        <(f32, f32, f32, f32)>::from(pixels[y * width + x])
    });
    let mut file = Cursor::new(Vec::new());
    let image = Image::from_channels((width, height), channels);
    image.write().to_buffered(&mut file).expect("the picture has pixels");
    file.into_inner()
}

/// The SHA-256 of `bytes`, in lower-case hexadecimal.
pub fn sha256_hex(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
