//! A fault is named when it explains a difference, and only then.

use lantern_image::{Diagnosis, GainOn, PictureFault};
use lantern_verdict::Verdict;

use crate::files::*;

const WIDTH: u32 = 150;
const HEIGHT: u32 = 110;

fn picture(color: impl Fn(u32, u32) -> [f64; 3]) -> Vec<Pixel> {
    grid(WIDTH, HEIGHT, |x, y| quantize(color(x, y)))
}

fn toned(tone: impl Fn(f64) -> f64) -> Vec<Pixel> {
    picture(|x, y| scene(x, y).map(&tone))
}

fn faulty(right: &[Pixel], faults: &[PictureFault]) -> Vec<Pixel> {
    faults.iter().fold(right.into(), |pixels, fault| fault.apply_rgba8(&pixels, WIDTH, HEIGHT))
}

fn diagnosis(right: &[Pixel], actual: &[Pixel]) -> Vec<Diagnosis> {
    let result = compare(&rgba_png(WIDTH, right), &rgba_png(WIDTH, actual));
    assert_eq!(result.verdict, Verdict::Fail);
    result.diagnosis
}

fn names(diagnosis: &[Diagnosis]) -> Vec<&str> {
    diagnosis.iter().map(|entry| entry.fault.as_str()).collect()
}

fn every_fault() -> Vec<PictureFault> {
    let gains =
        [(0.5, GainOn::Light), (1.2, GainOn::Light), (0.8, GainOn::Codes), (2.0, GainOn::Codes)];
    let gains = gains.map(|(factor, on)| PictureFault::Gain { factor, on });
    PictureFault::fixed().into_iter().chain(gains).collect()
}

#[test]
fn each_fault_is_named_with_its_detail() {
    let in_corner = |x, y| (10..30).contains(&x) && (8..28).contains(&y);
    let small_object = picture(|x, y| if in_corner(x, y) { scene(x, y) } else { [0.0; 3] });
    for right in [picture(scene), small_object] {
        for fault in every_fault() {
            let found = diagnosis(&right, &faulty(&right, &[fault]));
            assert_eq!(names(&found), [fault.name()], "{fault:?}");
            assert_eq!((&found[0].detail, found[0].mae_after), (&fault.detail(), 0.0));
        }
    }
}

#[test]
fn each_fault_is_named_through_a_level_of_noise() {
    let right = picture(scene);
    let noisy = picture(|x, y| scene(x, y).map(|value| value + (noise(x, y, 9) - 0.5) / 128.0));
    for fault in every_fault() {
        assert_eq!(
            names(&diagnosis(&right, &faulty(&noisy, &[fault]))),
            [fault.name()],
            "{fault:?}"
        );
    }
}

#[test]
fn faults_made_before_rounding_are_named() {
    let exposed = |code| srgb_encode(srgb_decode(code) * std::f64::consts::PI);
    for (actual, name) in [
        (toned(srgb_encode), "double-srgb"),
        (toned(srgb_decode), "missing-srgb"),
        (toned(|code| code.powf(2.2)), "missing-srgb"),
        (toned(exposed), "gain"),
        (toned(|code| code * 1.03), "gain"),
    ] {
        assert_eq!(names(&diagnosis(&picture(scene), &actual)), [name]);
    }
}

#[test]
fn faults_are_named_in_a_jpeg_and_in_sixteen_bits() {
    let right = picture(scene);
    let flipped = jpeg(WIDTH, &faulty(&right, &[PictureFault::YFlipped]), false);
    assert_eq!(names(&compare(&rgba_png(WIDTH, &right), &flipped).diagnosis), ["y-flipped"]);

    let deep =
        |pixels: &[Pixel]| Vec::from_iter(pixels.iter().map(|p| p.map(|v| u16::from(v) * 257)));
    let swapped = png16(WIDTH, &deep(&faulty(&right, &[PictureFault::RedBlueSwapped])));
    assert_eq!(names(&compare(&rgba_png(WIDTH, &right), &swapped).diagnosis), ["red-blue-swapped"]);

    let pitch = (8 * WIDTH).next_multiple_of(256) / 8;
    let padded = grid(pitch, HEIGHT, |x, y| if x < WIDTH { quantize(scene(x, y)) } else { [0; 4] });
    let padded = png16(WIDTH, &deep(&padded[..right.len()]));
    assert_eq!(names(&compare(&png16(WIDTH, &deep(&right)), &padded).diagnosis), ["row-padding"]);
}

#[test]
fn a_shift_is_named_whatever_fills_the_edge_that_it_uncovers() {
    let smooth = |x: u32, y: u32| [f64::from(x) / 160.0, f64::from(y) / 120.0, 0.9];
    let wrapped = picture(|x, y| smooth((x + WIDTH - 1) % WIDTH, y));
    let black_edge = picture(|x, y| x.checked_sub(1).map_or([0.0; 3], |x| smooth(x, y)));
    for actual in [wrapped, black_edge] {
        let found = diagnosis(&picture(smooth), &actual);
        assert_eq!(
            (names(&found), found[0].detail.as_deref()),
            (vec!["shifted"], Some("1 px right"))
        );
    }
    let edge_alone = picture(|x, _| if x == 0 { [0.0; 3] } else { [0.5; 3] });
    assert_eq!(diagnosis(&toned(|_| 0.5), &edge_alone), []);
}

#[test]
fn two_faults_name_each_other() {
    use PictureFault::*;
    let right = picture(scene);
    for pair in [
        [YFlipped, RedBlueSwapped],
        [YFlipped, Shifted { dx: 1, dy: 0 }],
        [RowPadding, YFlipped],
        [RedBlueSwapped, MissingSrgb],
        [Shifted { dx: 0, dy: -1 }, Gain { factor: 0.7, on: GainOn::Light }],
    ] {
        let found = diagnosis(&right, &faulty(&right, &pair));
        assert_eq!(names(&found), pair.map(PictureFault::name));
        assert_eq!(found[0].together_with.as_deref(), Some(pair[1].name()));
        assert_eq!(found[1].together_with.as_deref(), Some(pair[0].name()));
    }
}

#[test]
fn other_differences_get_no_name() {
    let right = picture(scene);
    let left_only = |fault| {
        let all = faulty(&right, &[fault]);
        grid(WIDTH, HEIGHT, |x, y| [&right, &all][usize::from(x < 120)][(y * WIDTH + x) as usize])
    };
    let others = [
        ("noise", picture(|x, y| scene(x, y).map(|value| value + (noise(x, y, 9) - 0.5) / 20.0))),
        ("offset", toned(|code| code + 0.08)),
        ("small offset", toned(|code| code + 2.0 / 255.0)),
        ("contrast", toned(|code| 1.3 * code - 0.15)),
        ("gamma", toned(|code| code.powf(0.8))),
        ("inverted", toned(|code| 1.0 - code)),
        ("black", toned(|_| 0.0)),
        ("white", toned(|_| 1.0)),
        ("mirrored", picture(|x, y| scene(WIDTH - 1 - x, y))),
        ("far shift", picture(|x, y| scene(x + 3, y))),
        ("blur", picture(|x, y| [0, 1, 2].map(|c| scene(x, y)[c].midpoint(scene(x + 1, y)[c])))),
        ("rotated channels", picture(|x, y| [1, 2, 0].map(|c| scene(x, y)[c]))),
        ("tint", picture(|x, y| [0, 1, 2].map(|c| scene(x, y)[c] * [0.7, 0.7, 1.0][c]))),
        ("partly shifted", left_only(PictureFault::Shifted { dx: 1, dy: 0 })),
        ("partly swapped", left_only(PictureFault::RedBlueSwapped)),
    ];
    for (what, actual) in others {
        assert_eq!(diagnosis(&right, &actual), [], "{what}");
    }
}

#[test]
fn an_offset_over_a_narrow_range_is_no_gain() {
    assert_eq!(diagnosis(&toned(|_| 0.4), &toned(|_| 0.6)), []);
    assert_eq!(diagnosis(&toned(|code| 0.5 + code / 20.0), &toned(|code| 0.7 + code / 20.0)), []);
}
