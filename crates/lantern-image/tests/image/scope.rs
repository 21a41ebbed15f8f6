//! Alpha that is absent or ignored, and masks.

use lantern_core::{Picture, Size};
use lantern_image::{Alpha, Limits, Mask, PairResult, Scope};
use lantern_verdict::Verdict;

use crate::files::*;

const SIDE: u32 = 40;

/// A textured square on a transparent background.
fn cut_out() -> Vec<Pixel> {
    let inside = |at| (5..35).contains(&at);
    grid(SIDE, SIDE, |x, y| if inside(x) && inside(y) { quantize(scene(x, y)) } else { [0; 4] })
}

fn opaque(pixels: &[Pixel]) -> Vec<Pixel> {
    pixels.iter().map(|&[r, g, b, _]| [r, g, b, 255]).collect()
}

fn mask(side: u32, is_judged: impl Fn(u32, u32) -> bool) -> Result<Mask, lantern_verdict::Error> {
    let color = |at: lantern_core::Pixel| [0, 0, u8::from(is_judged(at.x, at.y)), 255];
    Mask::new(&Picture::from_fn(Size::new(side, side), color))
}

fn masked(is_judged: impl Fn(u32, u32) -> bool) -> Scope {
    Scope { mask: Some(mask(SIDE, is_judged).expect("some pixels")), ..Scope::default() }
}

fn within(scope: &Scope, reference: &[Pixel], actual: &[Pixel]) -> PairResult {
    with_diff(&rgba_png(SIDE, reference), &rgba_png(SIDE, actual), Limits::default(), |diff| {
        diff.within(scope.clone()).results().next().expect("one pair")
    })
}

#[test]
fn a_file_without_alpha_is_judged_on_its_colour() {
    let mut pixels = cut_out();
    let (with, without) = (rgba_png(SIDE, &pixels), rgb_png(SIDE, &pixels));
    for (result, file) in [(compare(&with, &without), "b.png"), (compare(&without, &with), "a.png")]
    {
        assert_eq!(result.verdict, Verdict::Pass);
        assert!(result.notes[0].starts_with("alpha was not judged"), "{:?}", result.notes);
        assert!(result.notes[0].ends_with(&format!("{file} has no alpha channel")));
    }
    pixels[0][2] = 1;
    assert_eq!(compare(&with, &rgb_png(SIDE, &pixels)).verdict, Verdict::Fail);
}

#[test]
fn a_difference_in_alpha_alone_names_the_flag_that_accepts_it() {
    let (reference, mut actual) = (cut_out(), opaque(&cut_out()));
    let result = within(&Scope::default(), &reference, &actual);
    assert!(message(&result).contains("only alpha differs: `--ignore-alpha`"), "{result:?}");

    let colors = Scope { alpha: Alpha::Ignored, mask: None };
    let result = within(&colors, &reference, &actual);
    assert_eq!(
        (result.verdict, result.notes),
        (Verdict::Pass, vec!["alpha was not judged".into()])
    );

    actual[0][0] = 1;
    assert_eq!(within(&colors, &reference, &actual).metrics.unwrap().differing_pixels, 1);
    assert!(!message(&within(&Scope::default(), &reference, &actual)).contains("alpha"));
}

#[test]
fn a_mask_leaves_pixels_out_of_the_verdict_and_the_means() {
    let (reference, mut actual) = (cut_out(), cut_out());
    actual[..4 * SIDE as usize].fill([255; 4]);
    let scope = masked(|_, y| y >= 30);
    let result = within(&scope, &reference, &actual);
    assert_eq!((result.verdict, result.worst), (Verdict::Pass, None));
    assert_eq!(result.notes, ["the mask leaves 400 of 1,600 pixels to judge"]);

    actual[39 * SIDE as usize][1] = 12;
    let result = within(&scope, &reference, &actual);
    assert_eq!((result.verdict, result.worst.unwrap().y), (Verdict::Fail, 39));
    assert_eq!(result.metrics.unwrap().mae, 12.0 / (3.0 * 400.0));
}

#[test]
fn a_fault_is_named_through_a_mask() {
    let reference = cut_out();
    let mut flipped = grid(SIDE, SIDE, |x, y| reference[((SIDE - 1 - y) * SIDE + x) as usize]);
    flipped[..12 * SIDE as usize].fill([255; 4]);
    assert_eq!(within(&Scope::default(), &reference, &flipped).diagnosis, []);
    assert_eq!(
        within(&masked(|_, y| y >= 12), &reference, &flipped).diagnosis[0].fault,
        "y-flipped"
    );
}

#[test]
fn a_mask_that_is_black_or_of_another_size_is_an_error() {
    assert!(mask(SIDE, |_, _| false).unwrap_err().message.contains("black all over"));
    let scope = Scope { mask: mask(8, |_, _| true).ok(), ..Scope::default() };
    let result = within(&scope, &cut_out(), &cut_out());
    assert_eq!(result.verdict, Verdict::Error);
    assert_eq!(message(&result), "the mask is 8×8, but the picture is 40×40");
}
