//! What each fault does to a picture, and the fitting of gains.

use lantern_image::{GainOn, Metrics, PictureFault};

use crate::files::*;

fn numbered(width: u32, height: u32) -> Vec<Pixel> {
    grid(width, height, |x, y| [x as u8, y as u8, 7, 255])
}

#[test]
fn flips_and_shifts_move_pixels() {
    let moved = |fault: PictureFault| -> Vec<_> {
        fault.apply_rgba8(&numbered(3, 2), 3, 2).iter().map(|p| 10 * p[1] + p[0]).collect()
    };
    assert_eq!(moved(PictureFault::YFlipped), [10, 11, 12, 0, 1, 2]);
    assert_eq!(moved(PictureFault::Shifted { dx: 1, dy: 0 }), [0, 0, 1, 10, 10, 11]);
    assert_eq!(moved(PictureFault::Shifted { dx: -1, dy: 1 }), [1, 2, 2, 1, 2, 2]);
    assert_eq!(moved(PictureFault::Shifted { dx: 2, dy: -1 }), [10; 6]);
    assert_eq!(
        PictureFault::Shifted { dx: -1, dy: 1 }.detail().unwrap(),
        "1 px left and 1 px down"
    );
}

#[test]
fn row_padding_is_a_padded_buffer_read_as_tight() {
    for width in [1, 50, 64, 65, 200] {
        let pixels = numbered(width, 70);
        let mut buffer = Vec::new();
        for row in pixels.chunks(width as usize) {
            buffer.extend(row.as_flattened());
            buffer.resize(buffer.len().next_multiple_of(256), 0);
        }
        let faulty = PictureFault::RowPadding.apply_rgba8(&pixels, width, 70);
        assert_eq!(faulty.as_flattened(), &buffer[..4 * pixels.len()]);
    }
}

#[test]
fn colour_maps_give_known_codes() {
    let pixel = [0, 128, 255, 77];
    assert_eq!(PictureFault::RedBlueSwapped.recolor()(pixel), [255, 128, 0, 77]);
    assert_eq!(PictureFault::DoubleSrgb.recolor()(pixel), [0, 188, 255, 77]);
    assert_eq!(PictureFault::MissingSrgb.recolor()(pixel), [0, 55, 255, 77]);
    let halved = |on| PictureFault::Gain { factor: 0.5, on }.recolor()(pixel);
    assert_eq!(halved(GainOn::Codes), [0, 64, 128, 77]);
    assert_eq!(halved(GainOn::Light), [0, 92, 188, 77]);
}

#[test]
fn every_fault_is_its_source_and_a_monotone_colour_map() {
    assert_eq!(PictureFault::fixed().len(), 13);
    let gains = [GainOn::Light, GainOn::Codes].map(|on| PictureFault::Gain { factor: 1.7, on });
    for fault in PictureFault::fixed().into_iter().chain(gains) {
        let recolor = fault.recolor();
        assert!((0..=255).map(|code| recolor([code; 4])[0]).is_sorted(), "{fault:?}");
        for (width, height) in [(1, 1), (1, 5), (5, 1), (70, 9)] {
            let pixels = numbered(width, height);
            let expected = grid(width, height, |x, y| {
                let source = fault.source(x, y, width, height);
                source.map_or([0; 4], |(x, y)| recolor(pixels[(y * width + x) as usize]))
            });
            assert_eq!(fault.apply_rgba8(&pixels, width, height), expected, "{fault:?}");
        }
    }
}

fn gained(pixels: &[Pixel], factor: f64, on: GainOn, rounding: fn(f64) -> f64) -> Vec<Pixel> {
    let gain = |code: f64| match on {
        GainOn::Light => srgb_encode(srgb_decode(code) * factor),
        GainOn::Codes => code * factor,
    };
    let channel = |code: u8| rounding(gain(f64::from(code) / 255.0) * 255.0) as u8;
    pixels.iter().map(|&[r, g, b, a]| [channel(r), channel(g), channel(b), a]).collect()
}

fn fitted(right: &[Pixel], actual: &[Pixel], wanted: GainOn) -> Option<PictureFault> {
    let gains = PictureFault::fit_gains(right.iter().copied().zip(actual.iter().copied()));
    gains.into_iter().find(|gain| matches!(gain, PictureFault::Gain { on, .. } if *on == wanted))
}

#[test]
fn a_fitted_gain_is_within_a_level_despite_rounding_clipping_and_a_flat_background() {
    let right = grid(96, 96, |x, y| if y < 16 { quantize(scene(x, y)) } else { [11, 11, 11, 255] });
    for on in [GainOn::Light, GainOn::Codes] {
        for factor in [0.1, std::f64::consts::FRAC_1_PI, 0.97, 1.03, 1.5, std::f64::consts::PI, 8.0]
        {
            for rounding in [f64::round, f64::floor, f64::ceil] {
                let actual = gained(&right, factor, on, rounding);
                let refitted = fitted(&right, &actual, on).unwrap().apply_rgba8(&right, 96, 96);
                assert!(Metrics::of_rgba8(&actual, &refitted).max <= 1.0, "{factor} on {on:?}");
            }
        }
    }
}

#[test]
fn outliers_do_not_move_a_fitted_gain() {
    let right = grid(64, 64, |x, y| quantize(scene(x, y)));
    let mut actual = gained(&right, 1.25, GainOn::Light, f64::round);
    actual[..500].fill([3, 250, 3, 255]);
    let gain = fitted(&right, &actual, GainOn::Light).unwrap();
    assert_eq!(gain.detail().unwrap(), "×1.25 on linear light");
}

#[test]
fn equal_black_or_white_pictures_have_no_gain() {
    let right = grid(64, 64, |x, y| quantize(scene(x, y)));
    for actual in [right.clone(), vec![[0, 0, 0, 255]; 4096], vec![[255; 4]; 4096], vec![]] {
        assert_eq!(PictureFault::fit_gains(right.iter().copied().zip(actual)), []);
    }
}
