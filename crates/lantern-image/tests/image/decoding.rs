//! Reading and writing 8-bit pictures.

use lantern_core::Size;
use lantern_image::{
    Depth, Metrics, decode_rgba8, decode_screenshot, decode_texels, decoded_size, encode_exr,
    encode_png_small, sha256_hex,
};
use png::{BitDepth, ColorType};

use crate::files::*;

#[test]
fn both_encoders_keep_every_byte() {
    for (width, height) in [(1, 1), (1, 9), (9, 1), (37, 21)] {
        let pixels =
            grid(width, height, |x, y| [0, 1, 2, 3].map(|c| (noise(x, y, c) * 256.0) as u8));
        for file in
            [rgba_png(width, &pixels), encode_png_small(width, height, pixels.as_flattened())]
        {
            let image = decode_rgba8(&file).unwrap();
            assert_eq!((image.size(), image.pixels()), (Size::new(width, height), &pixels[..]));
        }
    }
}

#[test]
fn sixteen_bits_go_to_the_nearest_level() {
    let pixels: Vec<_> = (0..=u16::MAX).map(|value| [value; 4]).collect();
    let image = decode_rgba8(&png16(256, &pixels)).unwrap();
    for (value, pixel) in (0..).zip(image.pixels()) {
        assert_eq!(*pixel, [(f64::from(value) / 257.0).round() as u8; 4], "{value}");
    }
}

#[test]
fn a_transparent_colour_becomes_alpha() {
    let mut info = header(2, 1, ColorType::Grayscale, BitDepth::Eight);
    info.trns = Some(vec![0, 7].into());
    let image = decode_rgba8(&png_with(info, &[7, 8])).unwrap();
    assert_eq!(image.pixels(), [[7, 7, 7, 0], [8, 8, 8, 255]]);
}

#[test]
fn jpegs_decode_to_what_was_encoded() {
    let pixels = grid(45, 31, |x, y| [x as u8 * 5, y as u8 * 7, 90, 255]);
    for progressive in [false, true] {
        let image = decode_rgba8(&jpeg(45, &pixels, progressive)).unwrap();
        assert_eq!(image.size(), Size::new(45, 31));
        assert!(Metrics::of_rgba8(&pixels, image.pixels()).max <= 4.0);
    }
}

#[test]
fn grey_and_cmyk_jpegs_become_opaque_rgb() {
    use jpeg_encoder::ColorType::{Cmyk, CmykAsYcck, Luma};
    let red: &[u8] = &[0, 255, 255, 0];
    let cases = [
        (Luma, &[77][..], [77, 77, 77, 255]),
        (Cmyk, red, [255, 0, 0, 255]),
        (CmykAsYcck, red, [255, 0, 0, 255]),
    ];
    for (color, stored, expected) in cases {
        let mut file = Vec::new();
        jpeg_encoder::Encoder::new(&mut file, 100)
            .encode(&stored.repeat(19 * 5), 19, 5, color)
            .unwrap();
        let image = decode_rgba8(&file).unwrap();
        assert!(Metrics::of_rgba8(&[expected; 19 * 5], image.pixels()).max <= 1.0, "{color:?}");
    }
}

#[test]
fn a_jpeg_that_stores_rgb_is_read_as_rgb() {
    let mut file = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, 100);
    encoder.add_app_segment(14, b"Adobe\0\x64\0\0\0\0\0").unwrap();
    encoder.encode(&[200, 30, 90].repeat(64), 8, 8, jpeg_encoder::ColorType::Ycbcr).unwrap();
    // A JFIF segment would say YCbCr, against the Adobe one.
    file.drain(2..20);
    assert_eq!(decode_rgba8(&file).unwrap().pixels(), [[200, 30, 90, 255]; 64]);
}

#[test]
fn a_jpeg_may_have_fill_bytes_a_thumbnail_and_a_trailer() {
    let pixels = grid(24, 24, |x, y| quantize(scene(x, y)));
    let plain = jpeg(24, &pixels, false);
    let mut file = plain.clone();
    for marker in [0xd9, 0xda, 0xc0] {
        let at = file.windows(2).position(|bytes| bytes == [0xff, marker]).unwrap();
        file.splice(at..at, [0xff; 3]);
    }
    let thumbnail = jpeg(1, &[[9; 4]], false);
    let length = (thumbnail.len() as u16 + 2).to_be_bytes();
    file.splice(20..20, [&[0xff, 0xe5][..], &length, &thumbnail].concat());
    assert!(decode_rgba8(&file[..file.len() - 40]).is_err());
    file.extend(b"more");
    assert_eq!(decoded_size(&file).unwrap(), [24, 24]);
    assert_eq!(decode_rgba8(&file).unwrap(), decode_rgba8(&plain).unwrap());
}

#[test]
fn a_lossless_webp_keeps_every_byte() {
    let pixels = grid(37, 21, |x, y| [0, 1, 2, 3].map(|c| (noise(x, y, c) * 256.0) as u8));
    assert_eq!(decode_rgba8(&webp(37, &pixels)).unwrap().pixels(), pixels);
}

#[test]
fn texels_keep_their_full_precision() {
    let values = [[-2.5, 1e-9, 7e20, 0.5], [0.1, 0.2, 0.3, f32::INFINITY]];
    let exr = decode_texels(&encode_exr(1, 2, &values)).unwrap();
    assert_eq!(
        (exr.size, &exr.values[..], exr.depth),
        (Size::new(1, 2), &values[..], Depth::Single)
    );
    let png = decode_texels(&png16(1, &[[1, 0, 13_107, 65_535]])).unwrap();
    assert_eq!((png.values, png.depth), (vec![[1.0 / 65_535.0, 0.0, 0.2, 1.0]], Depth::Sixteen));
}

#[test]
fn a_file_says_whether_it_has_alpha() {
    let mut keyed = header(1, 1, ColorType::Grayscale, BitDepth::Eight);
    keyed.trns = Some(vec![0, 7].into());
    for (file, has_alpha) in [
        (rgba_png(1, &[[255; 4]]), true),
        (png_with(keyed, &[8]), true),
        (rgb_png(1, &[[255; 4]]), false),
        (jpeg(1, &[[255; 4]], false), false),
    ] {
        assert_eq!(decode_screenshot(&file).unwrap().has_alpha, has_alpha);
    }
}

#[test]
fn a_file_cut_off_anywhere_is_an_error() {
    let pixels = grid(24, 24, |x, y| quantize(scene(x, y)));
    let files = [
        rgba_png(24, &pixels),
        jpeg(24, &pixels, false),
        jpeg(24, &pixels, true),
        webp(24, &pixels),
    ];
    for (kind, file) in files.iter().enumerate() {
        let accepted = (0..file.len()).filter(|&length| decode_rgba8(&file[..length]).is_ok());
        assert_eq!(accepted.collect::<Vec<_>>(), [0; 0], "file {kind}, {} bytes", file.len());
    }
}

#[test]
fn what_is_no_image_says_so() {
    assert_eq!(decode_rgba8(b"").unwrap_err().message, "the file is empty");
    let error = decode_rgba8(b"<html>").unwrap_err();
    assert_eq!(error.to_string(), "the file is not a PNG, JPEG or WebP image");
    for (start, name) in [(&b"GIF89a.."[..], "GIF"), (b"DDS |", "DDS"), (b"\xabKTX 20\xbb", "KTX2")]
    {
        let error = decode_rgba8(start).unwrap_err().to_string();
        assert_eq!(
            error,
            format!("the file's format is {name}, and only PNG, JPEG or WebP is read")
        );
    }
}

#[test]
fn the_limit_is_checked_on_the_header_alone() {
    assert!(decode_rgba8(&rgba_png(16_384, &[[1; 4]; 16_384])).is_ok());

    let png = png_of_rows(header(1, 16_385, ColorType::Rgba, BitDepth::Eight), &[0]);
    assert!(
        decode_rgba8(&png).unwrap_err().message.starts_with("the image is 1×16385, and the limit")
    );

    let mut jpeg = jpeg(8, &[[1; 4]; 64], false);
    let frame_header = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    jpeg[frame_header + 5..][..4].fill(0xff);
    let error = decode_rgba8(&jpeg).unwrap_err().to_string();
    assert_eq!(error, "the image is 65535×65535, and the limit is 16384 pixels a side");
}

#[test]
fn the_hash_is_sha256() {
    let fips_180 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_eq!(sha256_hex(b"abc"), fips_180);
}
