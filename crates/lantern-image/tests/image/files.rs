//! Makes image files, and compares them.

use std::fs;

use lantern_image::{Diff, Limits, PairResult, encode_png};
use png::{BitDepth, ColorType};

pub(crate) type Pixel = [u8; 4];

pub(crate) fn compare(reference: &[u8], actual: &[u8]) -> PairResult {
    compare_within(reference, actual, Limits::default())
}

pub(crate) fn compare_within(reference: &[u8], actual: &[u8], limits: Limits) -> PairResult {
    with_diff(reference, actual, limits, |diff| diff.results().next().expect("one pair"))
}

/// Both files are named .png, whatever they hold.
pub(crate) fn with_diff<T>(a: &[u8], b: &[u8], limits: Limits, then: impl Fn(Diff) -> T) -> T {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let paths = [("a.png", a), ("b.png", b)].map(|(name, bytes)| {
        let path = folder.path().join(name);
        fs::write(&path, bytes).expect("a writable folder");
        path
    });
    then(Diff::new(&paths[0], &paths[1], limits).expect("two files"))
}

pub(crate) fn message(result: &PairResult) -> &str {
    result.message.as_deref().unwrap_or_default()
}

pub(crate) fn grid<T>(width: u32, height: u32, at: impl Fn(u32, u32) -> T) -> Vec<T> {
    (0..width * height).map(|index| at(index % width, index / width)).collect()
}

/// Repeatable noise from 0 to 1.
pub(crate) fn noise(x: u32, y: u32, seed: u32) -> f64 {
    let mix = |word: u32| (word ^ word >> 15).wrapping_mul(0x9e37_79b1);
    f64::from(mix(mix(mix(x + 1) ^ y) ^ mix(seed + 7))) / f64::from(u32::MAX)
}

/// Waves, edges and some grain, from 0 to 1, with no symmetry.
pub(crate) fn scene(x: u32, y: u32) -> [f64; 3] {
    [0, 1, 2].map(|channel| {
        let phase = f64::from(x * (channel + 2)) / 41.0 + f64::from(y * (4 - channel)) / 29.0;
        let tile = noise(x / 9, y / 7, channel);
        0.28 * (1.0 + phase.sin()) + 0.38 * tile + 0.04 * noise(x, y, channel)
    })
}

pub(crate) fn quantize(color: [f64; 3]) -> Pixel {
    let [r, g, b] = color.map(|value| (value * 255.0).round() as u8);
    [r, g, b, 255]
}

pub(crate) fn srgb_encode(light: f64) -> f64 {
    if light <= 0.0031308 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

pub(crate) fn srgb_decode(code: f64) -> f64 {
    if code <= 0.04045 { code / 12.92 } else { ((code + 0.055) / 1.055).powf(2.4) }
}

pub(crate) fn rgba_png(width: u32, pixels: &[Pixel]) -> Vec<u8> {
    encode_png(width, pixels.len() as u32 / width, pixels.as_flattened())
}

/// Drops alpha.
pub(crate) fn rgb_png(width: u32, pixels: &[Pixel]) -> Vec<u8> {
    let bytes: Vec<_> = pixels.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect();
    png_with(header(width, pixels.len() as u32 / width, ColorType::Rgb, BitDepth::Eight), &bytes)
}

pub(crate) fn webp(width: u32, pixels: &[Pixel]) -> Vec<u8> {
    let mut file = Vec::new();
    let height = pixels.len() as u32 / width;
    image::codecs::webp::WebPEncoder::new_lossless(&mut file)
        .encode(pixels.as_flattened(), width, height, image::ExtendedColorType::Rgba8)
        .expect("a valid picture");
    file
}

pub(crate) fn png16(width: u32, pixels: &[[u16; 4]]) -> Vec<u8> {
    let bytes: Vec<_> = pixels.as_flattened().iter().flat_map(|v| v.to_be_bytes()).collect();
    let info = header(width, pixels.len() as u32 / width, ColorType::Rgba, BitDepth::Sixteen);
    png_with(info, &bytes)
}

pub(crate) fn header(
    width: u32,
    height: u32,
    color: ColorType,
    depth: BitDepth,
) -> png::Info<'static> {
    let mut info = png::Info::with_size(width, height);
    (info.color_type, info.bit_depth) = (color, depth);
    info
}

pub(crate) fn png_with(info: png::Info, samples: &[u8]) -> Vec<u8> {
    write_png(info, |writer| writer.write_image_data(samples))
}

/// A PNG whose filtered rows are given, whether or not they fit the header.
pub(crate) fn png_of_rows(info: png::Info, rows: &[u8]) -> Vec<u8> {
    write_png(info, |writer| writer.write_chunk(png::chunk::IDAT, &fdeflate::compress_to_vec(rows)))
}

fn write_png(
    info: png::Info,
    body: impl Fn(&mut png::Writer<&mut Vec<u8>>) -> Result<(), png::EncodingError>,
) -> Vec<u8> {
    let mut file = Vec::new();
    png::Encoder::with_info(&mut file, info)
        .and_then(png::Encoder::write_header)
        .and_then(|mut writer| body(&mut writer))
        .expect("a valid header");
    file
}

pub(crate) fn jpeg(width: u32, pixels: &[Pixel], progressive: bool) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, 95);
    encoder.set_progressive(progressive);
    let height = (pixels.len() as u32 / width) as u16;
    encoder
        .encode(pixels.as_flattened(), width as u16, height, jpeg_encoder::ColorType::Rgba)
        .expect("a valid picture");
    file
}
