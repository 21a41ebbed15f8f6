//! What is said of a difference that no fault explains.

use crate::files::*;

const SIDE: u32 = 96;

/// An orange ball with a highlight, in linear light. The point is in pixels.
fn ball(x: f64, y: f64) -> Option<[f64; 3]> {
    let (x, y) = (x / 40.0 - 1.2, y / 40.0 - 1.2);
    let z = (1.0 - x * x - y * y).sqrt();
    let facing = (0.3 * x - 0.4 * y + 0.866 * z).max(0.0);
    (z > 0.0).then(|| {
        [0.4, 0.25, 0.1].map(|color| color * (0.15 + 0.6 * facing) + 0.5 * facing.powi(60))
    })
}

/// The ball on black, after `change` has had each pixel's place and light.
fn picture(change: impl Fn(u32, u32, [f64; 3]) -> [f64; 3]) -> Vec<u8> {
    let pixel = |x, y| {
        let light = ball(f64::from(x) + 0.5, f64::from(y) + 0.5);
        let [r, g, b, _] = quantize(change(x, y, light.unwrap_or_default()).map(srgb_encode));
        [r, g, b, if light.is_some() { 255 } else { 0 }]
    };
    rgba_png(SIDE, &grid(SIDE, SIDE, pixel))
}

/// Checks that the description has `words`, and claims no other place or channel.
#[track_caller]
fn assert_described(words: &[&str], change: impl Fn(u32, u32, [f64; 3]) -> [f64; 3]) {
    let result = compare(&picture(|_, _, light| light), &picture(change));
    assert_eq!(result.diagnosis, []);
    let description = message(&result).lines().nth(1).expect("a second line");
    for words in words {
        assert!(description.contains(words), "{description}");
    }
    for claim in ["edges", "highlights", "darkest", "background", "channel", "alone", "tinted"] {
        let is_due = words.iter().any(|words| words.contains(claim));
        assert_eq!(description.contains(claim), is_due, "{description}");
    }
}

#[test]
fn darker_by_an_uneven_factor() {
    assert_described(&["darker by a factor of about 0.60"], |x, y, light| {
        light.map(|light| light * (0.45 + 0.3 * noise(x, y, 0)))
    });
}

#[test]
fn tinted() {
    assert_described(&["tinted", "×0.80 red, ×1.00 green, ×1.50 blue"], |_, _, [r, g, b]| {
        [0.8 * r, g, 1.5 * b]
    });
}

#[test]
fn at_edges() {
    let smoothed = |x: u32, y: u32, light| {
        let corners = [(0, 0), (0, 1), (1, 0), (1, 1)];
        let covered =
            corners.iter().filter(|(dx, dy)| ball((x + dx).into(), (y + dy).into()).is_some());
        let coverage = covered.count() as f64 / 4.0;
        if coverage < 1.0 { [0.06, 0.04, 0.015].map(|rim| rim * coverage) } else { light }
    };
    assert_described(&["only at edges"], smoothed);
    assert_described(&["mostly at edges"], |x, y, light| {
        let is_stray = x == SIDE / 2 && y % 2 == 0;
        smoothed(x, y, if is_stray { light.map(|light| 0.8 * light) } else { light })
    });
}

#[test]
fn only_in_highlights() {
    assert_described(&["only in highlights", "darker"], |_, _, light| {
        if light[1] > 0.25 { light.map(|light| 0.8 * light) } else { light }
    });
}

#[test]
fn only_in_the_darkest_parts() {
    assert_described(&["darkest parts", "brighter"], |_, _, light| {
        if light[0] > 0.0 && light[0] < 0.16 { light.map(|light| light + 0.03) } else { light }
    });
}

#[test]
fn only_in_one_channel() {
    assert_described(&["only in the green channel"], |x, y, [r, g, b]| {
        [r, g * (0.5 + noise(x, y, 0)), b]
    });
}

#[test]
fn only_in_the_background() {
    assert_described(&["only in the background", "`--mask`"], |_, _, light| {
        if light == [0.0; 3] { [0.1; 3] } else { light }
    });
}

#[test]
fn a_blemish_is_located() {
    assert_described(&["between 55,30 and 57,32 alone"], |x, y, light| {
        if (55..58).contains(&x) && (30..33).contains(&y) { [0.0; 3] } else { light }
    });
}

#[test]
fn noise_goes_both_ways() {
    assert_described(&["% of the pixels that differ, and brighter in"], |x, y, light| {
        light.map(|light| light * (0.7 + 0.6 * noise(x, y, 0)))
    });
}
