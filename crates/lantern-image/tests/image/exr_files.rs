//! Floating-point images: their values, channels and windows.

use std::io::Cursor;

use exr::prelude::*;
use lantern_image::Limits;
use lantern_verdict::Verdict;

use crate::files::*;

type Exr = Image<Layer<AnyChannels<FlatSamples>>>;

fn image(width: usize, channels: Vec<(&str, FlatSamples)>) -> Exr {
    let size = (width, channels[0].1.len() / width);
    let channels = channels.into_iter().map(|(name, values)| AnyChannel::new(name, values));
    let encoding = Encoding::SMALL_LOSSLESS;
    Image::from_encoded_channels(size, encoding, AnyChannels::sort(channels.collect()))
}

fn file(image: &Exr) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write().to_buffered(&mut bytes).expect("a valid image");
    bytes.into_inner()
}

fn floats(values: &[f32]) -> FlatSamples {
    FlatSamples::F32(values.into())
}

/// One row, with the same values in each named channel.
fn row(names: &[&str], values: &[f32]) -> Exr {
    image(values.len(), names.iter().map(|&name| (name, floats(values))).collect())
}

fn red(values: &[f32]) -> Vec<u8> {
    file(&row(&["R"], values))
}

#[test]
fn nan_against_a_number_fails_under_any_limit_and_is_counted() {
    let reference = red(&[0.5, 0.5, f32::INFINITY, f32::NAN, 0.5]);
    let actual = red(&[f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::INFINITY, 0.5]);
    let result = compare_within(&reference, &actual, Limits { max: Some(1e30), mae: Some(1e30) });
    assert_eq!(result.verdict, Verdict::Fail);
    let metrics = result.metrics.unwrap();
    assert_eq!(
        (metrics.non_finite, metrics.differing_pixels, metrics.significant_pixels),
        (4, 4, 4)
    );
    assert_eq!((metrics.max, metrics.mae), (255.0, 4.0 * 255.0 / 15.0));
}

#[test]
fn the_same_nans_infinities_and_zeros_pass() {
    let result =
        compare(&red(&[f32::NAN, f32::INFINITY, 0.0]), &red(&[-f32::NAN, f32::INFINITY, -0.0]));
    assert_eq!(result.verdict, Verdict::Pass);
}

#[test]
fn nothing_is_clamped_or_rounded() {
    for (a, b) in [(2.0, 4.0), (-1.0, -0.5), (0.5, 0.5_f32.next_up()), (f32::MIN, f32::MAX)] {
        let result = compare(&red(&[a]), &red(&[b]));
        assert_eq!(result.verdict, Verdict::Fail);
        let metrics = result.metrics.unwrap();
        assert_eq!(metrics.max, (f64::from(b) - f64::from(a)) * 255.0);
        assert!(metrics.psnr.unwrap().is_finite());
    }
}

#[test]
fn the_same_pixels_pass_in_every_encoding() {
    let values = [0.0, 0.25, 1.0, 7.5];
    let halves = FlatSamples::F16(values.map(f16::from_f32).into());
    let mut tiled = row(&["R", "G", "B"], &values);
    tiled.layer_data.encoding = Encoding::FAST_LOSSLESS;
    let others = [
        tiled,
        row(&["Y"], &values),
        row(&["beauty.R", "beauty.G", "beauty.B"], &values),
        image(4, vec![("Y", halves), ("A", floats(&[1.0; 4]))]),
    ];
    for other in others {
        let result = compare(&file(&row(&["R", "G", "B"], &values)), &file(&other));
        assert_eq!(result.verdict, Verdict::Pass, "{}", message(&result));
    }
}

#[test]
fn an_exr_and_a_png_are_compared_as_stored() {
    let codes = grid(256, 1, |x, _| [x as u8, 0, 0, 255]);
    let result = compare(&red(&grid(256, 1, |x, _| x as f32 / 255.0)), &rgba_png(256, &codes));
    assert_eq!(result.verdict, Verdict::Pass);
    assert!(result.notes[0].contains("stored values"));

    let linear = grid(256, 1, |x, _| srgb_decode(f64::from(x) / 255.0) as f32);
    let result = compare(&red(&linear), &rgba_png(256, &codes));
    assert_eq!((result.verdict, result.diagnosis), (Verdict::Fail, vec![]));
}

#[test]
fn channels_beside_the_picture_are_compared_too() {
    let with = |name, values| file(&image(1, vec![("R", floats(&[0.5])), (name, values)]));
    let depth = |z| with("Z", floats(&[z]));
    let id = |id| with("id", FlatSamples::U32(vec![id]));
    for (a, b, expected) in [
        (depth(1.0), depth(1.0), ""),
        (depth(1.0), depth(3.0), "the channel Z differs by up to 510 levels"),
        (depth(1.0), depth(f32::NAN), "the channel Z differs in a NaN or an infinity"),
        (depth(1.0), red(&[0.5]), "only one file has the channel Z"),
        (id(u32::MAX), id(u32::MAX - 1), "the channel id differs by up to 255 levels"),
    ] {
        let result = compare(&a, &b);
        assert_eq!(
            (message(&result), result.verdict == Verdict::Pass),
            (expected, expected.is_empty())
        );
    }
}

#[test]
fn every_part_of_a_file_is_compared() {
    let parts = |second: f32| {
        let layers = [("left", 0.5), ("right", second)].map(|(name, value)| Layer {
            attributes: LayerAttributes::named(name),
            ..row(&["R"], &[value]).layer_data
        });
        let mut bytes = Cursor::new(Vec::new());
        let image = Image::from_layers(ImageAttributes::with_size((1, 1)), layers.to_vec());
        image.write().to_buffered(&mut bytes).unwrap();
        bytes.into_inner()
    };
    let result = compare(&parts(0.5), &parts(1.5));
    assert_eq!(message(&result), "the channel right.R differs by up to 255 levels");
}

fn windowed(values: &[f32], data_x: i32, display_width: usize) -> Vec<u8> {
    let mut image = row(&["R"], values);
    image.layer_data.attributes.layer_position = Vec2(data_x, 0);
    image.attributes.display_window = IntegerBounds::from_dimensions((display_width, 1));
    file(&image)
}

#[test]
fn data_lies_where_its_window_says() {
    let cropped = windowed(&[1.0, 2.0], 1, 4);
    assert_eq!(compare(&cropped, &red(&[0.0, 1.0, 2.0, 0.0])).verdict, Verdict::Pass);
    assert_eq!(compare(&cropped, &windowed(&[1.0, 2.0], 2, 4)).verdict, Verdict::Fail);

    let overscan = |outside| windowed(&[outside, 2.0], -1, 1);
    assert_eq!(compare(&overscan(1.0), &overscan(3.0)).metrics.unwrap().max, 510.0);
}

#[test]
fn a_window_past_the_limit_is_refused() {
    let result = compare(&red(&[1.0]), &windowed(&[1.0], 1_000_000, 1));
    assert_eq!(result.verdict, Verdict::Error);
    assert!(message(&result).ends_with("1000001×1, and the limit is 16384 pixels a side"));
}

#[test]
fn a_file_cut_off_anywhere_is_an_error() {
    let whole = file(&image(2, vec![("R", floats(&grid(2, 40, |x, y| noise(x, y, 0) as f32)))]));
    for length in 0..whole.len() {
        assert_eq!(compare(&whole, &whole[..length]).verdict, Verdict::Error, "{length} bytes");
    }
}

#[test]
fn a_damaged_size_in_a_dwa_chunk_is_an_error() {
    let mut image = image(32, vec![("Y", FlatSamples::F16(vec![f16::ONE; 32 * 32]))]);
    image.layer_data.encoding.compression = Compression::DWAA(None);
    let whole = file(&image);
    assert_eq!(compare(&whole, &whole).verdict, Verdict::Pass);

    let points_past_itself = |&at: &usize| whole[at..].starts_with(&(at as u64 + 8).to_le_bytes());
    let counters = (0..whole.len()).find(points_past_itself).unwrap() + 16;
    for counter in 0..11 {
        let mut damaged = whole.clone();
        damaged[counters + 8 * counter + 6] = 1;
        assert_eq!(compare(&whole, &damaged).verdict, Verdict::Error, "counter {counter}");
    }
}

#[test]
fn previews_are_encoded_as_srgb() {
    let exr = red(&[0.5, 9.0]);
    let (_, previews) = with_diff(&exr, &exr, Limits::default(), |diff| {
        diff.results_with_previews().next().unwrap()
    });
    assert_eq!(previews.reference.unwrap().pixels(), [[188, 0, 0, 255], [255, 0, 0, 255]]);
}

#[test]
fn a_gain_is_found_above_one_too() {
    let light = |factor: f64| {
        let values = grid(50, 40, |x, y| f16::from_f64(scene(x, y)[0] * 30.0 * factor));
        file(&image(50, vec![("Y", FlatSamples::F16(values))]))
    };
    let diagnosis = compare(&light(1.0), &light(1.3)).diagnosis;
    assert_eq!(diagnosis[0].detail.as_deref(), Some("×1.3 on the stored values"));
}
