//! Mip chains, the sRGB tables and the patterns.

use lantern_core::srgb::{Linear, TABLES};
use lantern_core::*;

use crate::in_reals::{srgb_decode, srgb_encode};
use crate::scenes::{Dice, pixels_of};

fn seeded_pictures() -> impl Iterator<Item = Picture> {
    (0..60).map(|seed| {
        let mut dice = Dice::new(seed, Arithmetic::Precise);
        let size = Size::new(dice.rng.u32(1..24), dice.rng.u32(1..24));
        dice.picture(size)
    })
}

/// The share of new texel `new` that old texel `old` covers, along one axis.
fn share(old: u32, old_side: u32, new: u32, new_side: u32) -> f64 {
    let start = (old * new_side).max(new * old_side);
    let end = ((old + 1) * new_side).min((new + 1) * old_side);
    f64::from(end.saturating_sub(start)) / f64::from(old_side)
}

#[test]
fn a_precise_level_is_the_area_weighted_mean() {
    for (level, color_space) in
        seeded_pictures().zip([ColorSpace::Linear, ColorSpace::Srgb].iter().cycle())
    {
        let (old, next) = (level.size(), MipRule::Area(*color_space).halve(&level));
        let new = next.size();
        assert_eq!(new, Size::new((old.width / 2).max(1), (old.height / 2).max(1)));
        for (texel, channel) in pixels_of(new).flat_map(|texel| [0, 1, 2, 3].map(|c| (texel, c))) {
            let [decode, encode]: [fn(f64) -> f64; 2] = match color_space {
                ColorSpace::Srgb if channel < 3 => [srgb_decode, srgb_encode],
                _ => [std::convert::identity; 2],
            };
            let part = |under: Pixel| {
                share(under.x, old.width, texel.x, new.width)
                    * share(under.y, old.height, texel.y, new.height)
                    * decode(f64::from(level[under][channel]) / 255.0)
            };
            let mean = 255.0 * encode(pixels_of(old).map(part).sum());
            assert_eq!(next[texel][channel], (mean + 0.5 + 1e-9) as u8, "{old} at {texel}: {mean}");
        }
    }
}

#[test]
fn a_classic_level_is_the_sum_of_four_shifted_down() {
    for (level, (rule, extra)) in
        seeded_pictures().zip([(MipRule::DropOdd, 0), (MipRule::ClampOdd, 1)].into_iter().cycle())
    {
        let Size { width, height } = level.size();
        let size = Size::new(((width + extra) / 2).max(1), ((height + extra) / 2).max(1));
        let expected = Picture::from_fn(size, |Pixel { x, y }| {
            let four = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(right, down)| {
                level
                    [Pixel { x: (2 * x + right).min(width - 1), y: (2 * y + down).min(height - 1) }]
            });
            [0, 1, 2, 3]
                .map(|c| (four.iter().map(|codes| u32::from(codes[c])).sum::<u32>() >> 2) as u8)
        });
        assert_eq!(rule.halve(&level), expected, "{rule:?}");
    }
}

#[test]
fn a_precise_chain_keeps_the_mean_down_to_one_texel() {
    let mean = |level: &Picture| {
        level.bytes().iter().map(|&code| f64::from(code)).sum::<f64>() / level.bytes().len() as f64
    };
    for base in seeded_pictures() {
        let longest = base.size().width.max(base.size().height);
        let texture = Texture::new(base, MipRule::Area(ColorSpace::Linear));
        assert_eq!(texture.levels().len() as u32, longest.ilog2() + 1);
        for [finer, coarser] in texture.levels().array_windows() {
            assert!((mean(finer) - mean(coarser)).abs() <= 0.5, "{finer:?}");
        }
    }
}

#[test]
fn the_srgb_tables_follow_the_curve() {
    for code in 0..=255 {
        let (light, threshold) = (TABLES.decoded[code], TABLES.thresholds[code]);
        let real = |code: f64| 255.0 * srgb_decode(code.max(0.0) / 255.0);
        assert!((light.to_num::<f64>() - real(code as f64)).abs() < 1e-6, "code {code}");
        assert!((threshold.to_num::<f64>() - real(code as f64 - 0.5)).abs() < 1e-6, "code {code}");
        let around = [threshold.saturating_sub(Linear::DELTA), threshold, light];
        assert_eq!(around.map(|at| usize::from(TABLES.encode(at))), [code.max(1) - 1, code, code]);
    }
    for light in (0..=u32::MAX).step_by(40_009).map(Linear::from_bits) {
        let real = 255.0 * srgb_encode(light.to_num::<f64>() / 255.0);
        assert!((f64::from(TABLES.encode(light)) - real).abs() < 0.50001, "{light}");
    }
}

#[test]
fn no_flip_leaves_the_card_unchanged() {
    let size = Pattern::Card.default_size();
    let card = Pattern::Card.draw(size);
    let flips: [fn(u32, u32) -> [u32; 2]; 4] =
        [|x, y| [63 - x, y], |x, y| [x, 63 - y], |x, y| [63 - x, 63 - y], |x, y| [y, x]];
    for flip in flips {
        let source = |texel: Pixel| flip(texel.x, texel.y);
        let flipped = |texel| card[Pixel { x: source(texel)[0], y: source(texel)[1] }];
        assert_ne!(Picture::from_fn(size, flipped), card);
    }
    assert_eq!(card[Pixel { x: 32, y: 32 }], [255, 0, 0, 255]);
    assert_eq!(card[Pixel { x: 63, y: 63 }], [255; 4]);
}

#[test]
fn noise_is_shared_by_each_block_and_changes_with_its_seed() {
    let [noise, other] = [0, 1].map(|seed| Pattern::Noise { seed }.draw(Size::new(64, 64)));
    let corner = |Pixel { x, y }| noise[Pixel { x: x & !1, y: y & !1 }];
    assert_eq!(Picture::from_fn(noise.size(), corner), noise);
    let same = pixels_of(noise.size()).filter(|&texel| noise[texel] == other[texel]);
    assert_eq!(same.count(), 0);
}

#[test]
fn no_two_coordinates_are_alike() {
    let picture = Pattern::Coordinates.draw(Size::new(256, 256));
    assert_eq!(picture.pixels().iter().collect::<std::collections::HashSet<_>>().len(), 65_536);
}
