//! The metrics against their definitions.

use approx::assert_relative_eq;
use lantern_image::Metrics;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::files::*;

/// Runs of equal, nearly equal and unrelated pixels, some of them not drawn.
fn pictures() -> impl Strategy<Value = (Vec<Pixel>, Vec<Pixel>)> {
    let pixel = || (any::<[u8; 3]>(), prop_oneof![Just(0), Just(1), any::<u8>()]);
    let pixel = move || pixel().prop_map(|([r, g, b], a)| [r, g, b, a]);
    let pair = prop_oneof![
        pixel().prop_map(|a| (a, a)),
        (pixel(), 0..4_usize).prop_map(|(a, channel)| {
            let mut b = a;
            b[channel] ^= 1;
            (a, b)
        }),
        (pixel(), pixel()),
    ];
    let run = (pair, prop_oneof![1..4_usize, 1..1500_usize]).prop_map(|(pair, n)| vec![pair; n]);
    prop::collection::vec(run, 1..12).prop_map(|runs| runs.concat().into_iter().unzip())
}

fn assert_defined(metrics: &Metrics, a: &[[f64; 4]], b: &[[f64; 4]]) {
    let pairs = || a.iter().zip(b);
    let rgb = || pairs().flat_map(|(a, b)| (0..3).map(|c| (a[c] - b[c]).abs()));
    let largest = || pairs().map(|(a, b)| (0..4).map(|c| (a[c] - b[c]).abs()).fold(0.0, f64::max));
    let values = 3.0 * a.len() as f64;
    let mse = rgb().map(|d| d * d).sum::<f64>() / values;

    assert_relative_eq!(metrics.mae, rgb().sum::<f64>() / values, max_relative = 1e-9);
    assert_eq!(metrics.psnr.is_none(), mse == 0.0);
    if let Some(psnr) = metrics.psnr {
        assert_relative_eq!(psnr, 10.0 * (255.0 * 255.0 / mse).log10(), epsilon = 1e-9);
    }
    assert_relative_eq!(metrics.max, largest().fold(0.0, f64::max), max_relative = 1e-9);
    let mut histogram = [0; 256];
    largest().for_each(|d| histogram[(d - 1e-9).ceil() as usize] += 1);
    assert_eq!(metrics.histogram, histogram);
    assert_eq!(metrics.differing_pixels as usize, pairs().filter(|(a, b)| a != b).count());
    assert_eq!(metrics.drawn_pixels as usize, a.iter().filter(|a| a[3] > 0.0).count());
    let one_sided = pairs().filter(|(a, b)| (a[3] > 0.0) != (b[3] > 0.0));
    assert_eq!(metrics.coverage_mismatch as usize, one_sided.count());
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn eight_bits_follow_the_definitions((a, b) in pictures()) {
        let levels = |pixels: &[Pixel]| Vec::from_iter(pixels.iter().map(|p| p.map(f64::from)));
        assert_defined(&Metrics::of_rgba8(&a, &b), &levels(&a), &levels(&b));
    }

    #[test]
    fn sixteen_bits_follow_the_definitions((a, b) in pictures(), scale in 1..=257_u16) {
        let [a, b] = [a, b].map(|p| Vec::from_iter(p.iter().map(|p| p.map(|v| u16::from(v) * scale))));
        let metrics = compare(&png16(1, &a), &png16(1, &b)).metrics.unwrap();
        let [a, b] = [a, b].map(|p| Vec::from_iter(p.iter().map(|p| p.map(|v| f64::from(v) / 257.0))));
        assert_defined(&metrics, &a, &b);
    }
}

#[test]
fn the_largest_differences_do_not_overflow() {
    let metrics = Metrics::of_rgba8(&vec![[255; 4]; 1 << 20], &vec![[0; 4]; 1 << 20]);
    assert_eq!((metrics.mae, metrics.psnr, metrics.max), (255.0, Some(0.0), 255.0));
}

#[test]
fn json_has_the_documented_shape() {
    let mut metrics = Metrics::of_rgba8(&[[9, 9, 9, 2]], &[[9, 9, 9, 0]]);
    let mut histogram = vec![0; 256];
    histogram[2] = 1;
    let expected = json!({
        "mae": 0.0, "psnr": null, "max": 2, "histogram": histogram, "drawn_pixels": 1,
        "differing_pixels": 1, "significant_pixels": 0, "coverage_mismatch": 1,
    });
    assert_eq!(json!(metrics), expected);
    assert_eq!(serde_json::from_value::<Metrics>(expected).unwrap(), metrics);

    (metrics.max, metrics.non_finite) = (0.5, 3);
    assert_eq!((&json!(metrics)["max"], &json!(metrics)["non_finite"]), (&json!(0.5), &json!(3)));
}
