//! The ways in which image comparison tools pass or fail by mistake.

use lantern_image::{Diff, Limits};
use lantern_verdict::Verdict;
use png::{BitDepth, ColorType};

use crate::files::*;

const GREY: Pixel = [100, 100, 100, 255];

#[test]
fn different_sizes_fail_and_name_both() {
    let generous = Limits { max: Some(255.0), mae: Some(255.0) };
    for (width, pixels, size) in [(4, 20, "4×5"), (6, 24, "6×4")] {
        let other = rgba_png(width, &vec![GREY; pixels]);
        let result = compare_within(&rgba_png(4, &[GREY; 24]), &other, generous);
        assert_eq!(result.verdict, Verdict::Fail);
        assert_eq!(message(&result), format!("the sizes differ: 4×6 against {size}"));
    }
}

#[test]
fn a_difference_in_alpha_alone_fails() {
    let result = compare(&rgba_png(1, &[GREY]), &rgba_png(1, &[[100, 100, 100, 254]]));
    let metrics = result.metrics.unwrap();
    assert_eq!((result.verdict, metrics.max, metrics.mae), (Verdict::Fail, 1.0, 0.0));
}

#[test]
fn a_limit_on_the_mean_holds_alpha_too() {
    let (opaque, faded) = (rgba_png(2, &[GREY; 2]), rgba_png(2, &[GREY, [100, 100, 100, 245]]));
    for (mae, verdict) in [(5.0, Verdict::Pass), (4.9, Verdict::Fail)] {
        let limits = Limits { max: None, mae: Some(mae) };
        assert_eq!(compare_within(&opaque, &faded, limits).verdict, verdict);
    }
}

#[test]
fn a_difference_under_zero_alpha_fails() {
    let result = compare(&rgba_png(1, &[[0; 4]]), &rgba_png(1, &[[1, 0, 0, 0]]));
    assert_eq!(result.verdict, Verdict::Fail);
}

#[test]
fn one_level_in_one_pixel_of_a_4k_image_fails() {
    let mut pixels = grid(3840, 2160, |x, y| [x as u8, y as u8, 100, 255]);
    let reference = rgba_png(3840, &pixels);
    pixels.last_mut().unwrap()[2] += 1;
    let result = compare(&reference, &rgba_png(3840, &pixels));
    assert_eq!(result.verdict, Verdict::Fail);
    assert_eq!(
        message(&result),
        "1 of 8,294,400 pixels differs, by up to 1 level\nthe picture differs only in the blue channel; it differs at 3839,2159 alone; it is brighter where it differs"
    );
    assert_eq!(result.diagnosis, []);
}

#[test]
fn the_low_byte_of_sixteen_bits_fails_and_shows_in_the_heat_map() {
    let [a, b] =
        [0x8000, 0x8001].map(|low| png16(2, &[[0x8000; 4], [0x8000, low, 0x8000, 0x8000]]));
    let (result, previews) =
        with_diff(&a, &b, Limits::default(), |diff| diff.results_with_previews().next().unwrap());
    assert_eq!((result.verdict, result.metrics.unwrap().max), (Verdict::Fail, 1.0 / 257.0));
    assert_eq!(previews.actual.unwrap().bytes(), [128; 8]);
    assert_eq!(previews.differences.unwrap(), [0, 1]);
}

#[test]
fn a_fractional_limit_marks_each_pixel_at_full_precision() {
    // 0.39, 0.78 and 0.58 levels: all three round up to the same entry of the histogram.
    let [a, b] = [[0; 4], [100, 0, 200, 150]]
        .map(|rises: [u16; 4]| png16(2, &rises.map(|rise| [0x8000 + rise, 0, 0, 0xffff])));
    let limits = Limits { max: Some(0.5), mae: None };
    let (result, previews) =
        with_diff(&a, &b, limits, |diff| diff.results_with_previews().next().unwrap());
    assert_eq!(
        (previews.differences.unwrap(), previews.significant),
        (vec![1, 0, 1, 1], vec![2, 3])
    );
    assert_eq!(previews.exact.unwrap().actual[2][0], f32::from(0x8000_u16 + 200) / 65535.0);
    let worst = result.worst.unwrap();
    assert_eq!((worst.x, worst.y, worst.by), (0, 1, 200.0 / 257.0));
}

#[test]
fn the_worst_pixel_is_the_first_that_differs_most() {
    let mut pixels = vec![GREY; 1000 * 200];
    let reference = rgba_png(1000, &pixels);
    for (index, red) in [(5, 164), (70_001, 220), (70_002, 227), (70_003, 227), (190_000, 227)] {
        pixels[index][0] = red;
    }
    let worst = compare(&reference, &rgba_png(1000, &pixels)).worst.unwrap();
    assert_eq!((worst.x, worst.y, worst.by), (2, 70, 127.0));
    assert_eq!(compare(&reference, &reference).worst, None);
}

fn adam7_rows(side: usize, samples: &[u8]) -> Vec<u8> {
    let passes = [
        (0, 0, 8, 8),
        (4, 0, 8, 8),
        (0, 4, 4, 8),
        (2, 0, 4, 4),
        (0, 2, 2, 4),
        (1, 0, 2, 2),
        (0, 1, 1, 2),
    ];
    let mut rows = Vec::new();
    for (left, top, across, down) in passes {
        for y in (top..side).step_by(down) {
            rows.push(0);
            rows.extend((left..side).step_by(across).map(|x| samples[y * side + x]));
        }
    }
    rows
}

#[test]
fn the_same_pixels_pass_in_every_encoding() {
    use BitDepth::{Eight, Four, Sixteen};
    use ColorType::{Grayscale, GrayscaleAlpha, Indexed, Rgb};
    let nibbles = grid(10, 10, |x, y| (noise(x, y, 0) * 16.0) as u8);
    let packed: Vec<_> = nibbles.chunks(2).map(|pair| pair[0] << 4 | pair[1]).collect();
    let greys: Vec<_> = nibbles.iter().map(|nibble| nibble * 17).collect();
    let plain = |color, depth, repeats: usize, alpha: &[u8]| {
        let samples = greys.iter().flat_map(|&grey| [&vec![grey; repeats], alpha].concat());
        png_with(header(10, 10, color, depth), &Vec::from_iter(samples))
    };
    let indexed = |depth, indices: &[u8]| {
        let mut info = header(10, 10, Indexed, depth);
        info.palette = Some((0..16).flat_map(|index| [index * 17; 3]).collect());
        png_with(info, indices)
    };
    let mut interlaced = header(10, 10, Grayscale, Eight);
    interlaced.interlaced = true;
    let files = [
        plain(ColorType::Rgba, Eight, 3, &[255]),
        plain(Rgb, Eight, 3, &[]),
        plain(Rgb, Sixteen, 6, &[]),
        plain(Grayscale, Eight, 1, &[]),
        plain(Grayscale, Sixteen, 2, &[]),
        plain(GrayscaleAlpha, Eight, 1, &[255]),
        plain(GrayscaleAlpha, Sixteen, 2, &[255, 255]),
        png_with(header(10, 10, Grayscale, Four), &packed),
        indexed(Eight, &nibbles),
        indexed(Four, &packed),
        png_of_rows(interlaced, &adam7_rows(10, &greys)),
    ];
    for (i, a) in files.iter().enumerate() {
        for (j, b) in files.iter().enumerate() {
            let result = compare(a, b);
            assert_eq!(result.verdict, Verdict::Pass, "{i} and {j}: {}", message(&result));
            assert_eq!(result.notes, [""; 0]);
        }
    }
}

#[test]
fn other_colour_tags_pass_and_are_mentioned() {
    let tagged = |tag: fn(&mut png::Info)| {
        let mut info = header(1, 1, ColorType::Rgba, BitDepth::Eight);
        tag(&mut info);
        png_with(info, &GREY)
    };
    let files = [
        ("gamma (gAMA) 0.5", tagged(|info| info.source_gamma = Some(png::ScaledFloat::new(0.5)))),
        ("sRGB", tagged(|info| info.srgb = Some(png::SrgbRenderingIntent::Perceptual))),
        ("ICC profile", tagged(|info| info.icc_profile = Some(vec![1; 200].into()))),
    ];
    for (tag, file) in files {
        let result = compare(&tagged(|_| ()), &file);
        assert_eq!(result.verdict, Verdict::Pass);
        assert!(result.notes[0].contains(&format!("none against {tag}")), "{:?}", result.notes);
        assert_eq!(compare(&file, &file).notes, [""; 0]);
    }
}

#[test]
fn each_limit_given_must_hold() {
    let reference = rgba_png(2, &[GREY; 2]);
    let actual = rgba_png(2, &[[105, 100, 100, 255], [100, 101, 100, 255]]);
    for (max, mae, verdict, significant) in [
        (None, None, Verdict::Fail, 2),
        (Some(5.0), None, Verdict::Pass, 0),
        (Some(4.9), None, Verdict::Fail, 1),
        (None, Some(1.0), Verdict::Pass, 0),
        (None, Some(0.9), Verdict::Fail, 0),
        (Some(5.0), Some(0.9), Verdict::Fail, 0),
        (Some(1.0), Some(1.0), Verdict::Fail, 1),
    ] {
        let result = compare_within(&reference, &actual, Limits { max, mae });
        let found = (result.verdict, result.metrics.unwrap().significant_pixels);
        assert_eq!(found, (verdict, significant), "max {max:?}, mae {mae:?}");
    }
}

#[test]
fn a_limit_that_nothing_could_break_or_meet_is_refused() {
    for bad in [f64::NAN, f64::INFINITY, -1.0].map(Some) {
        for limits in [Limits { max: bad, mae: None }, Limits { max: None, mae: bad }] {
            let diff = Diff::new("a".as_ref(), "b".as_ref(), limits);
            assert!(diff.unwrap_err().message.starts_with("a limit must be a finite number"));
        }
    }
}

#[test]
fn two_equal_files_that_are_no_images_do_not_pass() {
    for bytes in [&b""[..], b"version https://git-lfs"] {
        assert_eq!(compare(bytes, bytes).verdict, Verdict::Error);
    }
}
