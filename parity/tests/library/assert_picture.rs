//! `assert_picture`.

use lantern_parity::assert_picture;

use crate::{assert_holds, assert_shows_pictures, failure};

const CASE: &str = "examples/checker.toml";

fn checker(dark: [u8; 4]) -> Vec<u8> {
    let cells = [[240, 240, 240, 255], dark];
    (0..64 * 64).flat_map(|index| cells[(index % 64 / 8 + index / 64 / 8) % 2]).collect()
}

#[test]
fn the_right_picture_passes_and_a_fault_is_named() {
    assert_picture(CASE, 64, 64, &checker([40, 40, 60, 255]));
    let message = failure(|| assert_picture(CASE, 64, 64, &checker([60, 40, 40, 255])));
    assert_holds(&message, &["verdict", "2,048 pixels", "red-blue-swapped"]);
    assert_shows_pictures(&message);
}

#[test]
fn a_wrong_size_or_length_fails_with_the_numbers() {
    let rgba = checker([40, 40, 60, 255]);
    assert_holds(&failure(|| assert_picture(CASE, 128, 32, &rgba)), &["128×32", "64×64"]);
    assert_holds(&failure(|| assert_picture(CASE, 64, 64, &rgba[1..])), &["16383 bytes"]);
    for side in [0, 1 << 31, u32::MAX] {
        assert_holds(&failure(|| assert_picture(CASE, side, side, &[])), &["0 bytes"]);
    }
}
